package systemmap

import (
	"slices"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
	"batchscope/views/systemmap/picture"
	"batchscope/views/words/maptext"
)

// table lists the arrows that pass the filter.
type table struct {
	// first is the node whose arrows come first.
	first graph.ID
	// rows are indexes into arrows, which is kept so that the selected one can be found in a graph of another shape.
	rows   []int
	arrows []graph.Arrow
	cursor widget.Cursor
}

func (t *table) refill(g *graph.Graph, filter string) {
	var was graph.Arrow
	if len(t.rows) > 0 {
		was = t.arrows[t.rows[t.cursor.Index]]
	}
	var own, others []int
	for i := range g.Arrows {
		switch a := &g.Arrows[i]; {
		case !picture.Matches(a.From.Name, filter) && !picture.Matches(a.To.Name, filter):
		case a.From == t.first || a.To == t.first:
			own = append(own, i)
		default:
			others = append(others, i)
		}
	}
	t.rows, t.arrows = append(own, others...), g.Arrows
	t.cursor.Keep(slices.IndexFunc(t.rows, func(i int) bool {
		a := &g.Arrows[i]
		return a.From == was.From && a.To == was.To && a.Group == was.Group
	}), len(t.rows))
}

// selected is nil if the table is empty.
func (t *table) selected(g *graph.Graph) *graph.Arrow {
	if len(t.rows) == 0 {
		return nil
	}
	return &g.Arrows[t.rows[t.cursor.Index]]
}

func (v *view) openTable() {
	v.table, v.settled = &table{first: v.selected.ID}, true
	v.table.refill(v.graph, v.request.Filter)
}

func (v *view) closeTable() { v.table = nil }

func (v *view) tableBindings() []views.Binding {
	t := v.table
	arrow := t.selected(v.graph)
	show := views.Do(keymap.Open, func() {
		v.closeTable()
		if arrow.To == t.first {
			v.goTo(arrow.From)
		} else {
			v.goTo(arrow.To)
		}
	})
	return append([]views.Binding{
		show.Means("show", "Show it in the picture").OnSelection().Unless(arrow == nil, "there is no arrow"),
		views.Do(keymap.Next, v.closeTable).Means("picture", "Show the picture"),
	}, views.Moves(func(action keymap.Action) { t.cursor.Move(action, len(t.rows)) })...)
}

// renderTable also has room for the notes that are cut under the picture.
func (v *view) renderTable(width, height int) []themes.Line {
	const detailRows = 3
	lang, t := v.env.Language, v.table
	lines := widget.Clip(lang, slices.Concat(v.progress(width), v.warnings(width), v.inferenceReport(width)), height/3)
	if len(t.rows) == 0 {
		if v.request.Filter != "" {
			return append(lines, feedback.NoNameMatches(v.env, width)...)
		}
		return slices.Concat(lines, feedback.Note(lang.T("The map has no arrows."), width), v.advice(width))
	}
	var focus []graph.ID
	list := widget.Table{
		Columns: []widget.Column{
			{Title: lang.T("from"), Least: 12}, {Title: lang.T("to"), Least: 12}, {Title: lang.T("known by")},
			{Title: lang.T("rate"), Right: true}, {Title: lang.T("lag"), Right: true},
			{Title: lang.T("status"), Spare: 1}, {Title: lang.T("group"), Least: 10, Spare: 2},
		},
		Count: len(t.rows),
		Row: func(index int) widget.Row {
			arrow := &v.graph.Arrows[t.rows[index]]
			focus = append(focus, arrow.From, arrow.To)
			return arrowRow(lang, arrow)
		},
	}
	rows := max(2, height-len(lines)-detailRows-1)
	lines = append(lines, widget.Pad(list.Render(&t.cursor, width, rows), rows)...)
	v.tellFocus(focus)

	arrow := t.selected(v.graph)
	heading := slices.Concat(picture.Label(arrow.From), themes.Muted.Line(" → "), picture.Label(arrow.To))
	about := text.Dots(maptext.Rate(lang, arrow.Rate, arrow.InOffsets), maptext.HowKnown(lang, *arrow),
		lang.Cause(arrow.Verdict.Reason))
	lines = append(lines, widget.Rule(heading, width))
	return append(lines, paragraph(themes.Plain, about, width, detailRows)...)
}

func arrowRow(lang text.Language, arrow *graph.Arrow) widget.Row {
	rate, lag := cells.Missing, cells.Missing
	if arrow.Rate.Known {
		rate = themes.Plain.Line(lang.Tf("%s/s", lang.Rate(arrow.Rate.Value)))
	}
	if arrow.Lag.Known {
		lag = themes.Plain.Line(lang.Count(arrow.Lag.Value))
	} else if arrow.Group == "" {
		lag = nil
	}
	return widget.Row{
		picture.Label(arrow.From), picture.Label(arrow.To),
		themes.Muted.Line(picture.Sample(arrow.KnownBy) + " " + picture.Way(lang, arrow.KnownBy)),
		rate, lag, verdict(lang, arrow), themes.Muted.Line(arrow.Group),
	}
}

func verdict(lang text.Language, arrow *graph.Arrow) themes.Line {
	status := cells.Status(arrow.Verdict.Status)
	status.Text = lang.T(status.Text)
	return themes.Line{status}
}
