package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// picker narrows a list of options by fuzzy matching.
type picker struct {
	views.Pick
	editor  *widget.Editor
	matches []views.Option
	cursor  widget.Cursor
	close   func()
}

func newPicker(pick views.Pick, close func()) *picker {
	return &picker{Pick: pick, editor: widget.NewEditor(nil), matches: pick.Options, close: close}
}

func (p *picker) Typing() bool { return true }

func (p *picker) Type(key tea.KeyMsg) views.Effect {
	p.editor.Key(key)
	p.cursor, p.matches = widget.Cursor{}, p.Options
	if typed := strings.TrimSpace(p.editor.Text()); typed != "" {
		p.matches = p.narrow(typed)
	}
	return nil
}

func (p *picker) narrow(typed string) []views.Option {
	labels := make([]string, len(p.Options))
	for i, option := range p.Options {
		labels[i] = text.Safe(option.Label)
	}
	// Fuzzy scores favour scattered initials over the very word that was typed.
	closeness := func(match fuzzy.Match) int {
		switch label, wanted := strings.ToLower(match.Str), strings.ToLower(typed); {
		case match.Str == typed:
			return 0
		case strings.HasPrefix(label, wanted):
			return 1
		case strings.Contains(label, wanted):
			return 2
		default:
			return 3
		}
	}
	found := fuzzy.Find(text.Safe(typed), labels)
	slices.SortStableFunc(found, func(a, b fuzzy.Match) int { return cmp.Compare(closeness(a), closeness(b)) })
	var matches []views.Option
	for _, match := range found {
		matches = append(matches, p.Options[match.Index])
	}
	if p.Other != nil && !slices.Contains(labels, typed) {
		matches = append(matches, p.Other(typed))
	}
	return matches
}

func (p *picker) Bindings() []views.Binding {
	move := func(action keymap.Action) views.Binding {
		return views.Do(action, func() { p.cursor.Move(action, len(p.matches)) })
	}
	cancel := views.Do(keymap.Back, p.close).As("cancel")
	if len(p.matches) == 0 {
		return []views.Binding{cancel}
	}
	choose := views.Bind(keymap.Open, func() views.Effect {
		p.close()
		return p.matches[p.cursor.Index].Run()
	}).As("choose")
	return []views.Binding{choose, move(keymap.Up), move(keymap.Down), cancel}
}

func (p *picker) Render(lang text.Language, width, height int) []themes.Line {
	title, notes := lang.T(p.Title), p.notes(width, height)
	rows := max(1, min(len(p.Options)+1, max(10, height/2), height-2-len(notes)))
	if len(p.matches) > rows {
		title += " · " + lang.Tf("%s of %s", lang.Count(int64(p.cursor.Index+1)), lang.Count(int64(len(p.matches))))
	}
	list := widget.Table{
		Columns: []widget.Column{{Least: 20}, {}, {Least: 10}},
		Count:   len(p.matches),
		Row: func(index int) widget.Row {
			option := p.matches[index]
			return widget.Row{themes.Plain.Line(option.Label), themes.Accent.Line(option.Key), themes.Muted.Line(option.Detail)}
		},
	}.Render(&p.cursor, width, rows+1)[1:]
	if len(p.Options) == 0 && len(list) == 0 {
		list = widget.Paragraph(themes.Muted, p.Empty, width)
	} else if len(list) == 0 {
		list = widget.Paragraph(themes.Muted, lang.T("Nothing matches."), width)
	}
	return slices.Concat([]themes.Line{dialogTitle(lang, title, width)},
		entryLines(lang, p.editor, "type to narrow", width), widget.Pad(list, rows), notes)
}

// notes keeps one height, so that the list does not jump as the selection moves.
func (p *picker) notes(width, height int) (lines []themes.Line) {
	const rowsOfANote, leastRest = 3, 6
	if len(p.matches) == 0 {
		return nil
	}
	for i, note := range p.matches[p.cursor.Index].Notes {
		if i == 0 || len(lines)+rowsOfANote+leastRest <= height {
			role := themes.Muted
			if i == 0 {
				role = themes.Strong
			}
			rows := widget.Paragraph(role, note, width)
			lines = append(lines, widget.Pad(rows, max(rowsOfANote, len(rows)))...)
		}
	}
	return lines
}
