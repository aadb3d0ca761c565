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
	// whole is false if the batch has too many records for rows to hold them all.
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

func (v *view) Bindings() []views.Binding {
	b := v.reading.Value
	if b == nil {
		return nil
	}
	// If the batch is deleted while its transaction is open, a shorter one may take its place.
	count := len(b.fields) + len(b.rows)
	v.selection.Set(v.selection.Index, count)
	index := max(0, v.selection.Index-len(b.fields))
	other := views.Do(keymap.Next, func() { v.selection.Set(len(b.fields), count) }).As("records")
	if v.selection.Index >= len(b.fields) {
		other = views.Do(keymap.Next, func() { v.selection.Index = 0 }).As("header")
	}
	return append(views.Moves(func(action keymap.Action) { v.selection.Move(action, count) }),
		views.Bind(keymap.Open, func() views.Effect {
			return views.OpenRecord{Row: b.rows[index]}
		}).As("open record").Unless(len(b.rows) == 0, "the batch holds no record"),
		other,
		views.Bind(keymap.Seek, func() views.Effect {
			return views.OpenLog{View: views.Batches, At: &b.TopicPartition, Offset: &b.BaseOffset}
		}).As("show in log"))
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
	lines := v.header(b, width)
	v.selection.Show(len(b.fields)+len(b.rows), height/2)
	inFields := v.selection.Index < len(b.fields)
	v.fields.Index, v.records.Index = min(v.selection.Index, len(b.fields)-1), max(0, v.selection.Index-len(b.fields))
	// The records keep their heading and two rows, however low the screen.
	const leastForRecords = 5
	wide := width >= 160
	fields := fieldTable(b, wide, !inFields, width).Render(&v.fields, width, max(2, height-len(lines)-leastForRecords+1))
	lines = append(lines, fields[1:]...)
	if inFields && !wide {
		lines = append(lines, themes.Accent.Line(" "+b.fields[v.fields.Index].Meaning))
	} else {
		lines = append(lines, nil)
	}
	return append(lines, v.recordTable(b, inFields, width).Render(&v.records, width, height-len(lines))...)
}

func (v *view) header(b *opened, width int) []themes.Line {
	size := "stored " + text.Size(len(b.Bytes))
	if b.err == nil && b.Codec() != batch.None {
		size += fmt.Sprintf(" · raw %s · %.1f×", text.Size(b.RawSize), float64(b.RawSize)/float64(len(b.Bytes)))
	}
	heading := append(cells.Place(b.TopicPartition), themes.Muted.Of(" · "), themes.Strong.Of("batch "+text.Offsets(b.BaseOffset, b.LastOffset())), themes.Muted.Of(" · "+size))
	lines := []themes.Line{cells.Title(heading, cells.Transaction(b.Header()), width)}
	if wanted := v.target.Offset; wanted != nil && (*wanted < b.BaseOffset || *wanted > b.LastOffset()) {
		lines = append(lines, feedback.Warning("offset "+text.Count(*wanted)+" is no longer in the log; this is the next batch", width)...)
	}
	if !b.whole {
		listed := text.Offsets(b.rows[0].Offset, b.rows[len(b.rows)-1].Offset)
		lines = append(lines, feedback.Warning("too many records to list: these are "+listed+". The tail shows them all", width)...)
	}
	if gone := b.LastOffsetDelta + 1 - b.Count; b.err != nil {
		lines = append(lines, widget.Paragraph(themes.Bad, "✗ "+b.err.Error(), width)...)
	} else if gone > 0 {
		lines = append(lines, themes.Muted.Line(" compaction has removed "+text.Plural(gone, "record")+" from this batch"))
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
			{Title: "offset", Right: true}, {Title: "Δoffset", Right: true}, {Title: "Δtime", Right: true}, {Title: "size", Right: true},
			{Title: "key", Least: 10}, {Title: "value", Least: 16},
		},
		Count: len(b.rows), Passive: passive,
		Row: func(index int) widget.Row {
			row := b.rows[index]
			key, value := records.KeyAndValue(v.env, &row.Record, width)
			return widget.Row{
				cells.Count(row.Offset), themes.Muted.Line(fmt.Sprintf("+%d", row.Offset-b.BaseOffset)), themes.Muted.Line(fmt.Sprintf("%+d ms", row.TimestampDelta)),
				themes.Plain.Line(text.Size(row.Size)), key, value,
			}
		},
	}
}
