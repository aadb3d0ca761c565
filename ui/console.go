package ui

import (
	"unicode/utf16"

	tea "github.com/charmbracelet/bubbletea"
)

// console mends the keys of a Windows console, which Bubble Tea hands over one UTF-16 unit at a time.
type console struct {
	// half is the first unit of a character that takes two.
	half rune
}

// character reports false for a key that has written nothing yet. Ctrl or alt alone comes as a NUL, which a field would take.
func (c *console) character(key tea.KeyMsg) (tea.KeyMsg, bool) {
	if key.Type != tea.KeyRunes || key.Paste || len(key.Runes) != 1 {
		return key, true
	}
	switch unit := key.Runes[0]; {
	case !utf16.IsSurrogate(unit):
		return key, unit != 0
	case c.half == 0:
		c.half = unit
		return key, false
	default:
		key.Runes, c.half = []rune{utf16.DecodeRune(c.half, unit)}, 0
		return key, true
	}
}
