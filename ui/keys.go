package ui

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/ui/terminal"
	"batchscope/views"
)

// focus is what has the keyboard: the dialog if there is one, else the top view.
type focus interface {
	Bindings() []views.Binding
}

func (m *model) focus() focus {
	if m.dialog != nil {
		return m.dialog
	}
	return m.top().view
}

func (m *model) typist() (views.Typist, bool) {
	typist, ok := m.focus().(views.Typist)
	return typist, ok && typist.Typing()
}

// bindings is all that can be done now. Keys, hints, help and the palette all read it.
func (m *model) bindings() []views.Binding {
	root, first := m.rootBindings(), []views.Binding(nil)
	if m.guided() {
		first = m.panel().Bindings()
	}
	if m.dialog != nil {
		root = []views.Binding{views.Bind(keymap.Quit, m.quit).Quietly(), m.suspendBinding()}
	}
	var all []views.Binding
	for _, binding := range slices.Concat(first, m.focus().Bindings(), root) {
		same := func(other views.Binding) bool { return other.Action == binding.Action }
		if at := slices.IndexFunc(root, same); binding.Run == nil && at >= 0 {
			binding, binding.Quiet = root[at], false
		}
		entry := m.env.Keys.Entry(binding.Action)
		binding.Hint = cmp.Or(binding.Hint, entry.Hint)
		binding.Help = m.env.Language.T(cmp.Or(binding.Help, entry.Help))
		if m.env.Live() && (entry.Writes || binding.Writes) {
			if err := m.env.Cluster.CheckWritable(); err != nil {
				binding.Off = cmp.Or(binding.Off, err.Error())
			}
		}
		if binding.Run != nil && !slices.ContainsFunc(all, same) {
			all = append(all, binding)
		}
	}
	return all
}

func (m *model) perform(binding views.Binding) views.Effect {
	if binding.Off != "" {
		help := cmp.Or(binding.Help, m.env.Keys.Entry(binding.Action).Help)
		return views.Notice{Text: help + ": " + m.env.Language.T(binding.Off)}
	}
	return binding.Run()
}

func (m *model) readKey(key tea.KeyMsg) {
	if key.Paste && len(key.Runes) == 1 {
		if paste, found := m.tty.input.Take(key.Runes[0]); paste.Size > terminal.LargestPaste {
			m.apply(views.Fail(fmt.Errorf("nothing was pasted: the text has %s, and the limit is %s", text.Size(paste.Size), text.Size(terminal.LargestPaste))))
			return
		} else if found {
			key.Runes = bytes.Runes(paste.Text)
		}
	}
	if key, whole := m.console.character(key); whole && !m.readBackground(key) {
		m.press(key)
	}
}

func (m *model) press(key tea.KeyMsg) {
	m.notices.dismiss()
	typist, typing := m.typist()
	name := key.String()
	written := !key.Alt && (key.Type == tea.KeyRunes || key.Type == tea.KeySpace)
	switch {
	case typing && written:
		m.apply(typist.Type(key))
	case key.Paste:
		m.apply(views.Notice{Text: "The paste was ignored: no field has the cursor."})
	case written && len(key.Runes) > 1:
		// Keys that come quickly arrive as one message, and any of them may open a field.
		m.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: key.Runes[:1]})
		m.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: key.Runes[1:]})
	case m.trigger(func(action keymap.Action) bool { return m.env.Keys.Matches(name, action) }):
	case m.trigger(func(action keymap.Action) bool { return m.env.Keys.Matches(keymap.ByPosition(name), action) }):
	case key.Alt && (!typing || !slices.Contains(editingKeys, name)):
		// A terminal sends alt+x exactly as it sends esc and then x. On Windows it is a character that is typed with AltGr.
		if runtime.GOOS != "windows" {
			m.press(tea.KeyMsg{Type: tea.KeyEsc})
		}
		key.Alt = false
		m.press(key)
	case typing:
		m.apply(typist.Type(key))
	}
}

var editingKeys = []string{"alt+b", "alt+f", "alt+d", "alt+left", "alt+right", "alt+backspace", "alt+delete"}

// trigger performs the first binding whose action is wanted, and reports whether there was one.
func (m *model) trigger(wanted func(keymap.Action) bool) bool {
	for _, binding := range m.bindings() {
		if wanted(binding.Action) {
			m.apply(m.perform(binding))
			return true
		}
	}
	return false
}
