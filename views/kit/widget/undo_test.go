package widget_test

import (
	"slices"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/views/kit/widget"
)

func TestUndoGoesBackAWordAtATimeAndRedoEndsWithAnEdit(t *testing.T) {
	e := widget.NewEditor([]byte("\xff"))
	for _, r := range "ab cd" {
		e.Key(tea.KeyMsg{Type: map[bool]tea.KeyType{true: tea.KeySpace, false: tea.KeyRunes}[r == ' '], Runes: []rune{r}})
	}
	e.Key(tea.KeyMsg{Type: tea.KeyBackspace})
	e.Key(tea.KeyMsg{Type: tea.KeyBackspace})
	e.Replace([]byte("other"))
	var versions []string
	for e.Undo() {
		versions = append(versions, e.Text())
	}
	if want := []string{"\xffab ", "\xffab cd", "\xffab ", "\xffab", "\xff"}; !slices.Equal(versions, want) {
		t.Errorf("got %q, want %q", versions, want)
	}
	e.Redo()
	e.Key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("!")})
	if e.Text() != "\xffab!" || e.Redo() {
		t.Errorf("got %q", e.Text())
	}
}

func TestATabReachesTheNextStopAndColouringKeepsEveryByte(t *testing.T) {
	e := widget.NewEditor([]byte("{\"é\x00\":\t1,\n\t\t\"b\": \"\\"))
	e.Multiline, e.JSON = true, true
	var rows []string
	for _, line := range e.Render("", false, 40, 5) {
		rows = append(rows, line.String())
	}
	if want := []string{`{"é\x00":→  1,`, `→   →   "b": "\`}; !slices.Equal(rows, want) {
		t.Errorf("got %q, want %q", rows, want)
	}
}
