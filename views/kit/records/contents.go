package records

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// Contents is a record's key, headers and value. They are kept between frames, since a large value takes a while to lay out.
type Contents struct {
	lines   []themes.Line
	laidFor layout
}

type layout struct {
	kafka.TopicPartition
	offset  int64
	width   int
	formats decode.Formats
	schemas int64
}

// Lines lays a record out, unless it already has.
func (c *Contents) Lines(env *views.Env, row *kafka.Record, width int) []themes.Line {
	if wanted := (layout{row.TopicPartition, row.Offset, width, env.Session.Formats[row.Topic], env.Schemas.Generation()}); wanted != c.laidFor {
		c.lines, c.laidFor = layOut(env, row, width), wanted
	}
	return c.lines
}

func layOut(env *views.Env, row *kafka.Record, width int) []themes.Line {
	decoder := env.Decoder(row.Topic)
	field := func(name string, data []byte, format serde.Format, decoded func(decode.Record) decode.Field, action keymap.Action) []themes.Line {
		var known decode.Field
		if format == "" {
			known = decoded(decode.Of(row))
		}
		lines := fieldLines(name, data, format, known, width)
		if suggested := serde.Suggest(data); suggested != "" && format == "" && known.JSON == nil {
			advice := "This looks like " + string(suggested) + ". Press " + env.Key(action) + " to choose a format."
			hint := widget.Wrap(themes.Muted, advice, width-1)
			lines = slices.Insert(lines, 1, widget.Indent(1, hint...)...)
		}
		return lines
	}
	key := field("key", row.Key, decoder.Key, decoder.KeyOf, keymap.KeyFormat)
	lines := append(feedback.Warning(report.DeadLetter(row), width), key...)
	value := field("value", row.Value, decoder.Value, decoder.ValueOf, keymap.Format)
	if row.Value == nil {
		value[1] = append(value[1], themes.Muted.Of("  This record is a tombstone."))
	}
	// A dead letter's headers contain a stack trace, which would bury the value.
	if report.DeadLetter(row) != "" {
		lines, value = append(lines, value...), nil
	}
	if len(row.Headers) > 0 {
		lines = append(lines, widget.Rule(cells.Heading("headers", text.Count(len(row.Headers))+", in order"), width))
	}
	for _, header := range row.Headers {
		lines = append(lines, widget.Indent(1, headerLines(header, width-2)...)...)
	}
	return append(lines, value...)
}

func headerLines(header batch.Header, width int) []themes.Line {
	name, format := themes.Line{themes.Name.Of(header.Key), themes.Muted.Of(" = ")}, serde.Guess(header.Value)
	whole, _ := format.Decode(header.Value)
	switch number := deadletter.HeaderNumber(header); {
	case number != "":
		return widget.Fold(append(name, themes.Number.Of(number), themes.Muted.Of(fmt.Sprintf("  int%d", 8*len(header.Value)))), width)
	case format == serde.String && strings.Contains(strings.TrimSpace(whole), "\n"):
		return append(widget.Fold(name, width), widget.Indent(2, widget.TextLines(whole, width-2)...)...)
	case len(header.Value) > cells.ShownBytes:
		return widget.Fold(append(name, themes.Plain.Of(whole)), width)
	}
	return widget.Fold(append(name, cells.Bytes(header.Value, "")...), width)
}

// LargestShown is the most bytes of a key or value that are shown. Laying out more would stall the screen.
const LargestShown = 1 << 20

func fieldLines(name string, data []byte, format serde.Format, known decode.Field, width int) []themes.Line {
	if len(data) == 0 && known.Schema == nil {
		return []themes.Line{widget.Rule(cells.Heading(name), width), append(themes.Line{widget.Space(1)}, cells.Bytes(data, "")...)}
	}
	var notes []themes.Line
	size := text.Size(len(data))
	var label string
	if format.ReadOnly() {
		if content, err := format.Read(data, LargestShown); err == nil || errors.Is(err, serde.ErrTooLarge) {
			data, label = content, string(format)
		} else {
			known.Err = err
		}
		format = ""
	}
	if standard, mended := serde.Standard(data); mended && (format == "" || format == serde.JSON) {
		data = standard
		notes = feedback.Warning("This is not standard JSON. A byte-order mark is hidden, "+
			"and NaN and Infinity are shown as strings.", width)
	}
	if format == "" {
		if known.Err != nil {
			notes = feedback.Warning("The raw bytes are shown: "+known.Err.Error(), width)
		} else if known.JSON != nil {
			data, format, label = known.JSON, serde.JSON, known.As
		}
		format = cmp.Or(format, serde.Guess(data))
	}
	if err := serde.CheckIntendedJSON(data, false); err != nil && notes == nil && format == serde.String {
		notes = feedback.Warning(err.Error(), width)
	}
	if len(data) > LargestShown {
		data = data[:LargestShown]
		warning := "Only the first " + text.Size(LargestShown) + " is shown. Save the record to see all of it."
		notes = feedback.Warning(warning, width)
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
