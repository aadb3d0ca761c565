// Package batch shows one stored batch: each header field beside its bytes, and the records.
package batch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
)

// opened is a batch, decoded.
type opened struct {
	*reader.Batch
	fields []batch.Field
	rows   []reader.Row
	// whole is false if the batch has too many records for rows to contain them all.
	whole bool
	err   error
}

func open(b *reader.Batch, offset int64) *opened {
	if b == nil {
		return nil
	}
	o := &opened{Batch: b, fields: b.Fields(text.Moment)}
	o.rows, o.whole, o.err = b.RowsAround(offset)
	return o
}

type view struct {
	env     *views.Env
	target  views.OpenBatch
	reading kafka.Reading[*opened]
	// One selection runs through the fields and on into the records.
	selection       widget.Cursor
	fields, records widget.Cursor
	preview         records.Preview
}

// New makes the view, on target.Batch or on the batch that holds target.Offset.
func New(env *views.Env, target views.OpenBatch) views.View { return &view{env: env, target: target} }

// offset is one that the batch holds.
func (v *view) offset() int64 {
	if v.target.Batch != nil {
		return v.target.Batch.BaseOffset
	}
	return *v.target.Offset
}

func (v *view) Start(ctx context.Context) views.Effect {
	given, offset := v.target.Batch, v.offset()
	read := func(ctx context.Context) (*opened, error) {
		if b := given; b != nil {
			given = nil
			return open(b, offset), nil
		}
		b, err := reader.BatchAt(ctx, v.env.Cluster, v.target.At, offset)
		return open(b, offset), err
	}
	// A batch never changes, except that its transaction ends.
	ctx, settled := context.WithCancel(ctx)
	return views.Watch(ctx, 500*time.Millisecond, read, func(reading kafka.Reading[*opened]) {
		first := v.reading.Value == nil
		v.reading = reading
		b := reading.Value
		if b != nil && b.Outcome() != reader.Open {
			settled()
		}
		if b != nil && first && v.target.Offset != nil {
			if at := slices.IndexFunc(b.rows, func(row reader.Row) bool { return row.Offset == offset }); at >= 0 {
				v.selection.Index = len(b.fields) + at
			}
		}
	})
}

// selectedRecord reports false while the selection is on a field of the header.
func (v *view) selectedRecord() (row reader.Row, selected bool) {
	b := v.reading.Value
	if b == nil {
		return row, false
	}
	// If the batch is deleted while its transaction is open, a shorter one may take its place.
	v.selection.Set(v.selection.Index, len(b.fields)+len(b.rows))
	if v.selection.Index < len(b.fields) {
		return row, false
	}
	return b.rows[v.selection.Index-len(b.fields)], true
}

// Selection implements views.Selector.
func (v *view) Selection() string {
	row, selected := v.selectedRecord()
	return browsing.RecordName(v.env, row, selected)
}

func (v *view) Bindings() []views.Binding {
	b := v.reading.Value
	if b == nil {
		return nil
	}
	const empty = "the batch contains no records"
	count := len(b.fields) + len(b.rows)
	row, selected := v.selectedRecord()
	open := browsing.OpenRecord(row, selected)
	other := views.Do(keymap.Next, func() { v.selection.Index = 0 }).Means("header", "Go to the header's fields")
	if !selected {
		open = views.Bind(keymap.Open, func() views.Effect { return views.OpenRecord{Row: b.rows[0]} }).
			Means("open record", "Open the first record").Unless(len(b.rows) == 0, empty)
		other = views.Do(keymap.Next, func() { v.selection.Set(len(b.fields), count) }).
			Means("records", "Go to the records, to open or compare them").Unless(len(b.rows) == 0, empty)
	}
	showInLog := views.Bind(keymap.Seek, func() views.Effect {
		return views.OpenLog{View: views.Batches, At: &b.TopicPartition, Offset: &b.BaseOffset}
	}).Means("show in log", "Show this batch among the batches around it")
	bindings := slices.Concat([]views.Binding{open, other}, browsing.Compare(v.env, row, selected))
	bindings = append(bindings, browsing.Journey(v.env, row, selected), showInLog)
	if selected {
		isThisScreen := func(b views.Binding) bool { return b.Action == keymap.StoredBatch }
		bindings = append(bindings, slices.DeleteFunc(browsing.RecordBindings(v.env, row, true), isThisScreen)...)
	}
	return append(bindings, views.Moves(func(action keymap.Action) { v.selection.Move(action, count) })...)
}

func (v *view) Render(width, height int) []themes.Line {
	if lines := feedback.Unready(v.env, v.reading, "Fetching the batch", width); lines != nil {
		return lines
	}
	b := v.reading.Value
	if b == nil {
		return feedback.Note(fmt.Sprintf("Nothing can be read at offset %s of %s. It has been deleted, or the in-sync replicas do not have it yet.",
			text.Count(v.offset()), v.target.At), width)
	}
	lines := append(v.header(b, width), records.PickedLines(v.env, width)...)
	v.selection.Show(len(b.fields)+len(b.rows), height/2)
	inFields := v.selection.Index < len(b.fields)
	v.fields.Index, v.records.Index = min(v.selection.Index, len(b.fields)-1), max(0, v.selection.Index-len(b.fields))
	// The records keep their heading and two rows, however low the screen.
	const leastForRecords = 5
	wide := width >= 160
	fields := fieldTable(b, wide, !inFields, width).Render(&v.fields, width, max(2, height-len(lines)-leastForRecords+1))
	lines = append(lines, fields[1:]...)
	if inFields && !wide {
		meaning := widget.Wrap(themes.Accent, b.fields[v.fields.Index].Meaning, width-1)
		lines = append(lines, widget.Indent(1, meaning...)...)
	} else {
		lines = append(lines, nil)
	}
	rows := height - len(lines)
	table := func(width int) []themes.Line {
		return v.recordTable(b, inFields, width).Render(&v.records, width, rows)
	}
	const leastForDetail = 8
	if len(b.rows) == 0 || rows < leastForDetail {
		return append(lines, table(width)...)
	}
	detail := func(width int) widget.Pane { return v.preview.Pane(v.env, &b.rows[v.records.Index], width, rows-2) }
	return append(lines, widget.WithDetail(v.env.Language, width, rows, table, detail)...)
}

func (v *view) header(b *opened, width int) []themes.Line {
	size := text.Size(len(b.Bytes))
	if b.err == nil && b.Codec() != batch.None {
		size += fmt.Sprintf(" · %s uncompressed · %.1f×", text.Size(b.RawSize), float64(b.RawSize)/float64(len(b.Bytes)))
	}
	heading := append(cells.Place(b.TopicPartition), themes.Muted.Of(" · "), themes.Strong.Of("batch "+text.Offsets(b.BaseOffset, b.LastOffset())), themes.Muted.Of(" · "+size))
	lines := []themes.Line{cells.Title(heading, cells.Transaction(b.Header()), width)}
	if wanted := v.target.Offset; wanted != nil && (*wanted < b.BaseOffset || *wanted > b.LastOffset()) {
		warning := "Offset " + text.Count(*wanted) + " is no longer in the log. This is the next batch."
		lines = append(lines, feedback.Warning(warning, width)...)
	}
	if !b.whole {
		listed := text.Offsets(b.rows[0].Offset, b.rows[len(b.rows)-1].Offset)
		warning := "The batch has too many records to list, so only offsets " + listed + " are shown. Tail shows all."
		lines = append(lines, feedback.Warning(warning, width)...)
	}
	if gone := b.LastOffsetDelta + 1 - b.Count; b.err != nil {
		lines = append(lines, widget.Paragraph(themes.Bad, "✗ "+b.err.Error(), width)...)
	} else if gone > 0 {
		note := " Compaction has removed " + text.Plural(gone, "record") + " from this batch."
		lines = append(lines, themes.Muted.Line(note))
	}
	return lines
}

func fieldTable(b *opened, withMeanings, passive bool, width int) widget.Table {
	const nameCells, bytesCells = 20, 25
	return widget.Table{
		Columns: []widget.Column{{}, {Least: 20}, {Least: 20}}, Count: len(b.fields), Passive: passive,
		Row: func(index int) widget.Row {
			field := b.fields[index]
			stored, value := themes.Number.Line(fmt.Sprintf("% x", field.Bytes)), themes.Plain.Line(field.Value)
			// A long value moves into the room that few bytes leave, rather than be cut.
			gap := max(2, min(bytesCells, width-nameCells-1-widget.Width(value))-widget.Width(stored))
			row := widget.Row{themes.Muted.Line(field.Name), slices.Concat(stored, themes.Line{widget.Space(gap)}, value), nil}
			if withMeanings {
				row[2] = themes.Muted.Line(field.Meaning)
			}
			return row
		},
	}
}

func (v *view) recordTable(b *opened, passive bool, width int) widget.Table {
	return widget.Table{
		Columns: []widget.Column{
			{},
			{Title: "offset", Right: true},
			{Title: "delta", Right: true, Spare: 2},
			{Title: "time delta", Right: true, Spare: 1},
			{Title: "size", Right: true},
			{Title: "key", Least: 10},
			{Title: "value", Least: 16},
		},
		Count: len(b.rows), Passive: passive,
		Row: func(index int) widget.Row {
			row := b.rows[index]
			key, value := records.KeyAndValue(v.env, &row.Record, width)
			return widget.Row{
				records.PickedMark(v.env, &row.Record), cells.Count(row.Offset),
				themes.Muted.Line(fmt.Sprintf("+%d", row.Offset-b.BaseOffset)),
				themes.Muted.Line(fmt.Sprintf("%+d ms", row.TimestampDelta)),
				themes.Plain.Line(text.Size(row.Size)), key, value,
			}
		},
	}
}
