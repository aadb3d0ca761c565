// Package record shows one record in full.
package record

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/state/storage"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
)

const labelCells = 10

type view struct {
	env      *views.Env
	row      reader.Row
	groups   kafka.Reading[groups.Listing]
	scroller widget.Scroller
	contents records.Contents
}

// New makes the view.
func New(env *views.Env, target views.OpenRecord) views.View { return &view{env: env, row: target.Row} }

func (v *view) Start(ctx context.Context) views.Effect {
	observer := groups.NewObserver(v.env.Cluster, groups.Scope{Topic: v.row.Topic})
	return views.Watch(ctx, time.Second, observer.Observe, func(reading kafka.Reading[groups.Listing]) { v.groups = reading })
}

// Selection implements views.Selector.
func (v *view) Selection() string { return browsing.RecordName(v.env, v.row, true) }

func (v *view) Bindings() []views.Binding {
	save := views.Bind(keymap.SaveValue, v.askPath).Means("save value", "Save its value's bytes to a file")
	showInLog := views.Bind(keymap.Seek, func() views.Effect {
		return views.OpenLog{View: views.Tail, At: &v.row.TopicPartition, Offset: &v.row.Offset}
	}).Means("show in log", "Show it among the records around it")
	return slices.Concat(
		[]views.Binding{browsing.Journey(v.env, v.row, true)},
		browsing.Compare(v.env, v.row, true),
		browsing.RecordBindings(v.env, v.row, true),
		[]views.Binding{
			browsing.Resend(v.env, v.row, true),
			browsing.FindTrace(v.row),
			showInLog.OnSelection(),
			save.OnSelection().Unless(v.row.Value == nil, "the value is null"),
		},
		views.Moves(v.scroller.Move),
	)
}

func (v *view) askPath() views.Effect {
	name := fmt.Sprintf("%s-%d-%d.bin", v.row.Topic, v.row.Partition, v.row.Offset)
	return views.Ask("Save the value to", "Writes the value's bytes, exactly as stored.", name, func(path string) (views.Effect, error) {
		return views.Await(v.env.Life, func() error { return storage.SaveFile(path, v.row.Value) }, func(err error) views.Effect {
			if err != nil {
				return views.Fail(fmt.Errorf("nothing was saved: %w", err))
			}
			return views.Notice{Level: views.Success, Text: "Saved " + text.Size(len(v.row.Value)) + " to " + path}
		}), nil
	})
}

func (v *view) Render(width, height int) []themes.Line {
	row := v.row
	clock := "create time, set by the producer"
	if row.Batch.AppendTime() {
		clock = "log append time, set by the broker"
	}
	head := []themes.Line{
		cells.Title(append(cells.Place(row.TopicPartition), themes.Muted.Of(" · "), themes.Strong.Of("offset "+text.Count(row.Offset))), cells.Transaction(row.Batch.Header()), width),
		cells.Labelled("time", labelCells, themes.Plain.Of(text.Moment(row.Timestamp)), themes.Muted.Of("  "+clock)),
		cells.Labelled("size", labelCells, themes.Plain.Of(text.Size(row.Size)),
			themes.Muted.Of(" before compression, in a batch of "+text.Plural(row.Batch.Count, "record"))),
	}
	if v.env.Session.Own.Has(&row.Record) {
		head = slices.Insert(head, 1, records.OwnLine(v.env, &row.Record, width))
	}
	if id := ids.TraceID(row.Headers); id != "" {
		head = append(head, cells.Labelled("trace", labelCells, themes.Plain.Of(id)))
	}
	head = slices.Concat(head, v.readers(width), records.PickedLines(v.env, width))
	contents := v.contents.Lines(v.env, &row.Record, width)
	return append(head, v.scroller.Render(v.env.Language, contents, width, height-len(head))...)
}

// readers says which groups have committed past the record.
func (v *view) readers(width int) []themes.Line {
	const mostLines = 3
	var passed, notYet, unknown []string
	for _, g := range v.groups.Value.Groups {
		switch place, reads := g.In(v.row.TopicPartition); {
		case !reads:
		case place.Committed > v.row.Offset:
			passed = append(passed, g.Name)
		case place.Committed < 0 && g.Err != nil, place.NoStartOffset:
			unknown = append(unknown, g.Name)
		default:
			notYet = append(notYet, g.Name)
		}
	}
	var named, counted []string
	if err := v.groups.Value.Incomplete; err != nil {
		named, counted = []string{"some may be missing: " + kafka.Brief(err)}, []string{"some may be missing"}
	}
	list := func(label string, names []string) {
		if len(names) > 0 {
			named, counted = append(named, label+text.Dots(names...)), append(counted, label+text.Count(len(names)))
		}
	}
	list("committed by ", passed)
	list("not yet committed by ", notYet)
	list("not known for ", unknown)
	summary := "loading…"
	switch {
	case v.groups.Err != nil:
		summary = "unknown: " + kafka.Brief(v.groups.Err)
	case len(named) > 0:
		summary = strings.Join(named, "; ")
	case !v.groups.At.IsZero():
		summary = "no consumer group reads this topic"
	}
	lines := widget.Wrap(themes.Plain, summary, width-labelCells-1)
	if len(lines) > mostLines && len(counted) > 0 {
		lines = widget.Wrap(themes.Plain, strings.Join(counted, "; "), width-labelCells-1)
	}
	lines = widget.Indent(labelCells, lines...)
	lines[0] = cells.Labelled("groups", labelCells, lines[0][1:]...)
	return lines
}
