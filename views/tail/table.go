package tail

import (
	"slices"

	"batchscope/kafka/format/ids"
	"batchscope/kafka/reader"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
)

// render draws the rows, of which there is at least one, and on a wide screen the selected record beside them.
func (l list) render(rows []reader.Row, query reader.Query, cursor *widget.Cursor, width, height int) []themes.Line {
	return widget.WithDetail(l.env.Language, width, height,
		func(width int) []themes.Line { return l.table(rows, query, cursor, width, height) },
		func(width int) widget.Pane { return l.preview.Pane(l.env, &rows[cursor.Index], width, height-2) })
}

func (l list) table(rows []reader.Row, query reader.Query, cursor *widget.Cursor, width, height int) []themes.Line {
	var foot []themes.Line
	cursor.Set(cursor.Index, len(rows))
	if selected := &rows[cursor.Index]; !selected.Batch.Control() {
		if remark := records.Remark(l.env, &selected.Record); remark != "" {
			foot = []themes.Line{widget.Cut(themes.Warn.Line(" ! "+remark), width)}
		}
	}
	height -= len(foot)
	from, to := cursor.Show(len(rows), height-1)
	shape := newShape(query, records.Columns(l.env, l.env.Session.TopicsOf(query)), rows[from:to], width)
	table := widget.Table{
		Columns: shape.columns(),
		Count:   len(rows),
		Row:     func(index int) widget.Row { return l.row(&rows[index], shape) },
	}
	return append(table.Render(cursor, width, height), foot...)
}

// shape decides which columns a table has.
type shape struct {
	query reader.Query
	paths [][]string
	width int
	// titledHeaders means that a visible record has headers, and that their column has room for a title.
	titledHeaders bool
}

func newShape(query reader.Query, paths [][]string, visible []reader.Row, width int) shape {
	const leastBesideTime = 64
	s := shape{query: query, paths: paths, width: width}
	if slices.ContainsFunc(visible, func(row reader.Row) bool { return len(row.Headers) > 0 }) {
		s.titledHeaders = width-widget.Width(cells.Clock(visible[0].Timestamp)) >= leastBesideTime
	}
	return s
}

// columns includes some without a title, which take no room while their cells are empty.
func (s shape) columns() []widget.Column {
	const alwaysTimeFrom = 76
	timestamp := cells.TimeColumn("timestamp", 0)
	if s.width < alwaysTimeFrom {
		timestamp.Spare = 2
	}
	topic := widget.Column{Least: 10}
	if s.query.Several() {
		topic.Title = "topic"
	}
	headers := widget.Column{Right: true, Spare: 1}
	if s.titledHeaders {
		headers.Title = "headers"
	}
	var marks, outcome widget.Column
	trace := widget.Column{Spare: 3}
	all := []widget.Column{
		marks, timestamp, topic, {Title: "partition"}, {Title: "offset", Right: true},
		outcome, trace, {Title: "key", Least: 10},
	}
	value := widget.Column{Title: "value", Least: 16}
	for _, path := range s.paths {
		all = append(all, widget.Column{Title: records.ColumnTitle(path), Least: 6})
		value.Spare = 4
	}
	return append(all, value, headers)
}

func (l list) row(row *reader.Row, s shape) widget.Row {
	var topic, outcome, trace, headers themes.Line
	marks := records.PickedMark(l.env, &row.Record)
	if _, marked := l.marks[spotOf(*row)]; marked {
		marks = append(marks, themes.Accent.Of("✓"))
	}
	if s.query.Several() {
		topic = themes.Plain.Line(row.Topic)
	}
	if id := ids.TraceID(row.Headers); id != "" {
		trace = themes.Muted.Line("trace " + id[:8])
	}
	if len(row.Headers) > 0 {
		headers = cells.Count(len(row.Headers))
		if !s.titledHeaders {
			headers = append(themes.Muted.Line("≡"), headers...)
		}
	}
	key, value := records.KeyAndValue(l.env, &row.Record, s.width)
	if row.Batch.Control() {
		key = nil
		value = cells.Transaction(row.Batch.Header())
	} else if s.query.Uncommitted {
		outcome = cells.Transaction(row.Batch.Header())
	}
	first := widget.Row{
		marks, cells.Clock(row.Timestamp), topic, {cells.Partition(row.Partition)}, cells.Count(row.Offset),
		outcome, trace, key,
	}
	return slices.Concat(first, records.Fields(l.env, &row.Record, s.paths, s.width), widget.Row{value, headers})
}
