package compose

import (
	"bytes"
	"encoding/json"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka/format/serde"
	"batchscope/keymap"
	"batchscope/state/storage"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// editBindings change the text of the focused field.
func (v *view) editBindings() []views.Binding {
	editor := v.editors[v.focus]
	reformat := views.Bind(keymap.Reformat, v.reformat).Unless(v.record() == nil, "only the key and the value can be JSON").Unless(editor.Held(), "it is too large to edit here")
	if bytes.IndexByte(editor.Bytes(), '\n') >= 0 {
		reformat = reformat.As("compact")
	}
	reformat.Quiet = !editor.JSON
	bindings := []views.Binding{reformat, views.Do(keymap.ClearField, func() {
		editor.Replace(nil)
		v.edited()
	}).Quietly()}
	// Outside a field, the key for undo suspends the program.
	if !v.typing {
		return bindings
	}
	restore := func(action keymap.Action, move func() bool) views.Binding {
		return views.Bind(action, func() views.Effect {
			if !move() {
				return views.Notice{Text: "There is nothing to " + string(action) + " in this field."}
			}
			v.edited()
			return nil
		})
	}
	tab := views.Bind(keymap.InsertTab, func() views.Effect { return v.Type(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{'\t'}}) })
	return append(bindings, restore(keymap.Undo, editor.Undo), restore(keymap.Redo, editor.Redo).Quietly(), tab.Quietly())
}

// reformat indents JSON that is on one line, and makes any other compact.
func (v *view) reformat() views.Effect {
	editor := v.editors[v.focus]
	var compact bytes.Buffer
	err := json.Compact(&compact, editor.Bytes())
	changed := compact.Bytes()
	if err == nil && bytes.IndexByte(editor.Bytes(), '\n') < 0 {
		changed, err = widget.IndentJSON(changed)
	}
	if err != nil {
		return views.Notice{Text: "The text is unchanged, since it cannot be laid out as JSON: " + err.Error()}
	}
	editor.Replace(changed)
	v.edited()
	return nil
}

// looksLikeJSON reports whether a field is coloured as JSON.
func looksLikeJSON(field storage.Field) bool {
	start := bytes.TrimLeft(field.Text, " \t\r\n")
	return field.Format == serde.JSON || field.Format == serde.String && (bytes.HasPrefix(start, []byte("[")) || bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("{{")))
}
