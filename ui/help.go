package ui

import (
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// help lists the keys of the screen that it was opened on.
type help struct {
	keys     keymap.Map
	bindings []views.Binding
	scroller widget.Scroller
	close    func()
}

func (h *help) Bindings() []views.Binding {
	return append(views.Moves(h.scroller.Move), views.Do(keymap.Back, h.close).As("close"), views.Do(keymap.Help, h.close).Quietly())
}

func (h *help) Render(lang text.Language, width, height int) []themes.Line {
	const columnCells = 66
	columns := max(1, width/columnCells)
	var lines []themes.Line
	// The sections run from the general to the particular, and the screen's own keys are the news.
	sections := slices.Clone(h.keys.Sections)
	slices.SortStableFunc(sections, func(a, b keymap.Section) int { return h.rank(a) - h.rank(b) })
	for _, section := range sections {
		if rows := h.rows(lang, section); len(rows) > 0 {
			title := themes.Strong.Line(" " + lang.T(section.Title))
			lines = slices.Concat(lines, []themes.Line{title}, rows, []themes.Line{nil})
		}
	}
	perColumn := (len(lines) + columns - 1) / columns
	laid := make([]themes.Line, perColumn)
	for i, line := range lines {
		laid[i%perColumn] = append(laid[i%perColumn], widget.Fit(line, width/columns)...)
	}
	shown := h.scroller.Render(lang, laid, width, height-1)
	return widget.Pad(append([]themes.Line{dialogTitle(lang, "Keys on this screen", width)}, shown...), height)
}

// rank is the place of a section's first binding among all of the screen's.
func (h *help) rank(section keymap.Section) int {
	return slices.IndexFunc(h.bindings, func(b views.Binding) bool {
		return b.Action != keymap.Open && slices.ContainsFunc(section.Entries, func(e keymap.Entry) bool { return e.Action == b.Action })
	})
}

func (h *help) rows(lang text.Language, section keymap.Section) []themes.Line {
	const keyCells = 18
	var rows []themes.Line
	for _, entry := range section.Entries {
		at := slices.IndexFunc(h.bindings, func(b views.Binding) bool { return b.Action == entry.Action })
		if at < 0 {
			continue
		}
		row := append(widget.Fit(themes.Accent.Line("   "+strings.Join(entry.Keys(), " ")), keyCells), themes.Plain.Of(h.bindings[at].Help))
		rows = append(rows, row)
		if h.bindings[at].Off != "" {
			why := lang.T("off: ") + lang.T(h.bindings[at].Off)
			rows = append(rows, themes.Line{widget.Space(keyCells), themes.Muted.Of(why)})
		}
	}
	return rows
}
