package ui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka/kafkatest"
)

func TestAWindowsConsolesUnitsBecomeTheCharactersThatWereTyped(t *testing.T) {
	var c console
	typed := ""
	for _, unit := range []rune{'v', 0, 0xd83d, 0xde80, 'я', 0} {
		if key, whole := c.character(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{unit}}); whole {
			typed += string(key.Runes)
		}
	}
	kafkatest.Equal(t, "typed", typed, "v🚀я")

	_, whole := c.character(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{0}, Paste: true})
	kafkatest.Equal(t, "a pasted NUL is kept", whole, true)
}
