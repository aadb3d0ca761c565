package journey

import (
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
)

// startBindings are those of the screen with no id. It opens no prompt and starts no search by itself, because the
// user may only be passing through.
func (v *view) startBindings() []views.Binding {
	const help = "Type an id to follow"
	earlier := v.env.Session.Journeys
	open := views.Bind(keymap.Open, v.askID).Means("type an id", help)
	ask := views.Bind(keymap.Filter, v.askID).Means("type an id", help)
	if at := v.cursor.Index - 1; at >= 0 {
		open = views.Bind(keymap.Open, func() views.Effect { return v.search(earlier[at]) }).
			Means("follow again", "Follow this id again")
	} else {
		ask = ask.Quietly()
	}
	return append(
		[]views.Binding{open, ask, views.Bind(keymap.ShowJourney, v.askID).Means("type an id", help).Quietly()},
		views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(earlier)+1) })...,
	)
}

func (v *view) renderStart(width, height int) []themes.Line {
	lang, earlier := v.env.Language, v.env.Session.Journeys
	purpose := lang.T("A journey finds an id, such as an order number, in all topics.") + " " +
		lang.T("It shows each record that contains the id, which groups have committed past it, and where it stopped.")
	lines := slices.Concat(
		[]themes.Line{cells.Title(themes.Strong.Line(lang.T("Where did a record go?")), nil, width), nil},
		widget.Paragraph(themes.Plain, purpose, width),
		[]themes.Line{nil},
		widget.Paragraph(themes.Muted, lang.Tf("To start from a record, select it in Tail and press %s.",
			v.env.Key(keymap.ShowJourney)), width),
	)
	table := widget.Table{
		Columns: []widget.Column{{Least: 20}, {Least: 20}},
		Count:   len(earlier) + 1,
		Row: func(index int) widget.Row {
			if index == 0 {
				return widget.Row{themes.Accent.Line(lang.T("Type an id…")), nil}
			}
			query := earlier[index-1]
			scope := text.Dots(lang.T("followed earlier"), strings.Join(query.Topics, ", "))
			return widget.Row{themes.Plain.Line(query.ID), themes.Muted.Line(scope)}
		},
	}
	// The table has no titles, so its heading is the blank line above it.
	return append(lines, table.Render(&v.cursor, width, height-len(lines))...)
}
