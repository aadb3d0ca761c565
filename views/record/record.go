// Package record shows one record in full.
package record

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/consume"
	"batchscope/kafka/decode"
	"batchscope/kafka/groups"
	"batchscope/kafka/serde"
	"batchscope/keymap"
	"batchscope/state/storage"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/browsing"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/report"
	"batchscope/views/kit/text"
	"batchscope/views/kit/widget"
)

const labelCells = 10

type view struct {
	env      *views.Env
	row      consume.Row
	groups   kafka.Reading[groups.Listing]
	scroller widget.Scroller
	// body is kept between frames, since a large value takes a while to lay out.
	body    []themes.Line
	laidFor layout
}

type layout struct {
	width   int
	formats decode.Formats
	schemas int64
}

// New makes the view.
func New(env *views.Env, target views.OpenRecord) views.View { return &view{env: env, row: target.Row} }

func (v *view) Start(ctx context.Context) views.Effect {
	observer := groups.NewObserver(v.env.Cluster, groups.Scope{Topic: v.row.Topic})
	return views.Watch(ctx, time.Second, observer.Observe, func(reading kafka.Reading[groups.Listing]) { v.groups = reading })
}

func (v *view) Bindings() []views.Binding {
	return slices.Concat(browsing.RecordBindings(v.env, v.row, true), views.Moves(v.scroller.Move),
		[]views.Binding{browsing.FindTrace(v.env, v.row, []string{v.row.Topic}), views.Bind(keymap.SaveValue, v.askPath).Unless(v.row.Value == nil, "the value is null")})
}

func (v *view) askPath() views.Effect {
	name := fmt.Sprintf("%s-%d-%d.bin", v.row.Topic, v.row.Partition, v.row.Offset)
	return views.Ask("Save the value to", "Writes the value's bytes, exactly as stored.", name, func(path string) (views.Effect, error) {
		return views.Await(v.env.Life, func() error { return storage.SaveFile(path, v.row.Value) }, func(err error) views.Effect {
			if err != nil {
				return views.Fail(fmt.Errorf("nothing was saved: %w", err))
			}
			return views.Notice{Level: views.Success, Text: "Saved " + text.Size(len(v.row.Value)) + " in " + path}
		}), nil
	})
}

func (v *view) Render(width, height int) []themes.Line {
	row := v.row
	if wanted := (layout{width, v.env.Session.Formats[row.Topic], v.env.Schemas.Generation()}); wanted != v.laidFor {
		v.body, v.laidFor = v.layOut(wanted), wanted
	}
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
	if id := report.TraceID(row.Headers); id != "" {
		head = append(head, cells.Labelled("trace", labelCells, themes.Plain.Of(id)))
	}
	head = append(head, v.readers(width)...)
	return append(head, v.scroller.Render(v.body, width, height-len(head))...)
}

// readers says which groups have committed past the record.
func (v *view) readers(width int) []themes.Line {
	const mostLines = 3
	var passed, notYet []string
	for _, g := range v.groups.Value.Groups {
		if place, reads := g.In(v.row.TopicPartition); reads && place.Committed > v.row.Offset {
			passed = append(passed, g.Name)
		} else if reads {
			notYet = append(notYet, g.Name)
		}
	}
	words := func(label string, names []string) string {
		if len(names) == 0 {
			return ""
		}
		return label + text.Dots(names...)
	}
	summary := "asking…"
	switch incomplete := v.groups.Value.Incomplete; {
	case v.groups.Err != nil:
		summary = "not known: " + kafka.Brief(v.groups.Err)
	case incomplete != nil:
		summary = "some may be missing: " + kafka.Brief(incomplete) + "   " + words("passed by ", passed) + "   " + words("not yet by ", notYet)
	case len(passed) > 0 && len(notYet) > 0:
		summary = words("passed by ", passed) + "; " + words("not yet by ", notYet)
	case len(passed)+len(notYet) > 0:
		summary = words("passed by ", passed) + words("not yet passed by ", notYet)
	case !v.groups.At.IsZero():
		summary = "none reads this topic"
	}
	lines := widget.Wrap(themes.Plain, summary, width-labelCells-1)
	if len(lines) > mostLines {
		lines = []themes.Line{themes.Plain.Line(fmt.Sprintf("passed by %d, not yet by %d", len(passed), len(notYet)))}
	}
	lines = widget.Indent(labelCells, lines...)
	lines[0] = cells.Labelled("groups", labelCells, lines[0][1:]...)
	return lines
}

func (v *view) layOut(l layout) []themes.Line {
	row := v.row
	decoder := v.env.Decoder(row.Topic)
	lines := append(feedback.Warning(browsing.Cause(&row.Record), l.width), field("key", row.Key, decoder.Key, decoder.KeyOf(row.Topic, row.Key), l.width)...)
	value := field("value", row.Value, decoder.Value, decoder.ValueOf(row.Topic, row.Key, row.Value), l.width)
	// A dead letter's headers hold a stack trace, which would bury the value.
	if browsing.Cause(&row.Record) != "" {
		lines, value = append(lines, value...), nil
	}
	if len(row.Headers) > 0 {
		lines = append(lines, widget.Rule(cells.Heading("headers", text.Count(len(row.Headers))+", in order"), l.width))
	}
	for _, header := range row.Headers {
		lines = append(lines, widget.Indent(1, headerLines(header, l.width-2)...)...)
	}
	return append(lines, value...)
}

func headerLines(header batch.Header, width int) []themes.Line {
	name, format := themes.Line{themes.Name.Of(header.Key), themes.Muted.Of(" = ")}, serde.Guess(header.Value)
	whole, _ := format.Decode(header.Value)
	switch {
	case format == serde.String && strings.Contains(strings.TrimSpace(whole), "\n"):
		return append(widget.Fold(name, width), widget.Indent(2, widget.TextLines(whole, width-2)...)...)
	case len(header.Value) > cells.ShownBytes:
		return widget.Fold(append(name, themes.Plain.Of(whole)), width)
	}
	return widget.Fold(append(name, cells.Bytes(header.Value, "")...), width)
}

func field(name string, data []byte, format serde.Format, known decode.Field, width int) []themes.Line {
	// Laying out more would stall the screen.
	const largestShown = 1 << 20
	if len(data) == 0 && known.Schema == nil {
		return []themes.Line{widget.Rule(cells.Heading(name), width), append(themes.Line{widget.Space(1)}, cells.Bytes(data, "")...)}
	}
	var notes []themes.Line
	size := text.Size(len(data))
	var label string
	if format == "" {
		if known.Err != nil {
			notes = feedback.Warning("shown raw: "+known.Err.Error(), width)
		} else if known.JSON != nil {
			data, format, label = known.JSON, serde.JSON, known.As
		}
		format = cmp.Or(format, serde.Guess(data))
	}
	if err := serde.CheckIntendedJSON(data, false); err != nil && notes == nil && format == serde.String {
		notes = feedback.Warning(err.Error(), width)
	}
	if len(data) > largestShown {
		data, notes = data[:largestShown], feedback.Warning("only the first "+text.Size(largestShown)+" is shown; save the record to have it all", width)
	}
	decoded, err := format.Decode(data)
	if err != nil {
		if notes == nil {
			notes = feedback.Warning(err.Error(), width)
		}
		format = serde.Guess(data)
		if format == serde.JSON {
			format = serde.String
		}
		decoded = string(data)
	}
	var body []themes.Line
	switch format {
	case serde.JSON:
		body = widget.JSON(serde.Readable(data), width-2)
	case serde.Hex:
		body = widget.Hex(data, width-2)
	default:
		if decoded == report.Null || decoded == report.Empty {
			decoded = `"` + decoded + `"`
		}
		body = widget.TextLines(decoded, width-2)
	}
	return slices.Concat([]themes.Line{widget.Rule(cells.Heading(name, cmp.Or(label, string(format)), size), width)}, notes, widget.Indent(1, body...))
}
