package redrive

import (
	"slices"
	"strings"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/recorddiff"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// detail keeps the lines that compare one record with its copy, since large values take a while.
type detail struct {
	madeFor detailInputs
	lines   []themes.Line
}

type detailInputs struct {
	index, width int
	full         bool
	schemas      int64
}

func (v *view) detailRule(width int) themes.Line {
	lang, source := v.env.Language, v.selected().Source
	title := lang.Tf("%s at %s, before → after", source.TopicPartition, lang.Count(source.Offset))
	return widget.Rule(themes.Muted.Line(title), width)
}

// detailLines explains the selected record's status, and shows how its copy differs from it.
func (v *view) detailLines(width int, full bool) []themes.Line {
	e := v.selected()
	lines := v.statusLines(e, width)
	if e.Err != nil {
		return append(lines, v.valueLines(e, v.env.Language.T("the stored value"), e.Source.Value, width, full)...)
	}
	if inputs := (detailInputs{v.cursor.Index, width, full, v.env.Schemas.Generation()}); inputs != v.detail.madeFor {
		v.detail = detail{inputs, v.comparison(e, width, full)}
	}
	return append(lines, v.detail.lines...)
}

func (v *view) statusLines(e *entry, width int) (lines []themes.Line) {
	lang := v.env.Language
	if found, resent := v.copyOf(e); resent && e.status != sent {
		place := lang.Tf("%s at %s, written %s,", found.TopicPartition, lang.Count(found.Offset),
			text.Clock(time.UnixMilli(found.Timestamp)))
		evidence := lang.Tf("%s has the same key and value.", place)
		if found.Named {
			evidence = lang.Tf("%s names this record as its origin.", place)
		}
		if found.Uncommitted {
			evidence += " " + lang.T("Its transaction is still open.")
		}
		lines = feedback.Warning(evidence, width)
	}
	switch {
	case e.Err != nil:
		return append(lines, widget.Paragraph(themes.Bad, "✗ "+lang.Tf("It cannot be sent: %s", e.Err), width)...)
	case e.status == blocked:
		return append(lines, widget.Paragraph(themes.Bad, "✗ "+v.findings.Target(e.Topic).Err.Error(), width)...)
	case e.status == failed:
		return append(lines, widget.Paragraph(themes.Bad, "✗ "+e.receipt.Err.Error(), width)...)
	case e.status == sent && e.receipt.Transactional:
		open := lang.Tf("It was sent in your transaction, which %s commits.", v.env.Key(keymap.Commit))
		return feedback.Warning(open, width)
	}
	return lines
}

func (v *view) comparison(e *entry, width int, full bool) (lines []themes.Line) {
	lang, decoder := v.env.Language, v.decoder(e.Source.Topic)
	decoder.KeepEnvelopes = true
	before, after := decode.Of(e.Source), decode.Of(e.Source)
	after.Value, after.Headers = e.Value, e.Headers
	const originHeaders = 3
	if e.Marked && !full {
		after.Headers = e.Headers[:len(e.Headers)-originHeaders]
	}
	before.Headers, after.Headers = readable(before.Headers), readable(after.Headers)
	result := recorddiff.Compare(
		recorddiff.Side{Record: before, Decoder: decoder}, recorddiff.Side{Record: after, Decoder: decoder})
	if cause := report.DeadLetter(e.Source); cause != "" {
		lines = append(lines, widget.Cut(themes.Muted.Line(" "+cause), width))
	}
	lines = append(lines, fieldLines("value", result.Value, width, full)...)
	if v.plan.Expression != "" && !e.Changed() {
		lines = append(lines, feedback.Warning(lang.T("The expression does not change this value."), width)...)
	}
	lines = append(lines, fieldLines("header", result.Headers, width, full)...)
	if e.Marked && !full {
		added := lang.T("they let a later check recognize the copy")
		name := themes.Name.Of("header " + deadletter.OriginPrefix + "*  ")
		line := themes.Line{signs[recorddiff.OnlyRight], name, themes.Muted.Of(added)}
		lines = append(lines, widget.Cut(line, width))
	}
	if !e.Changed() && result.Headers.Identical && !e.Marked {
		unchanged := lang.T("The key, value and headers are sent unchanged.")
		lines = append(lines, widget.Paragraph(themes.Muted, unchanged, width)...)
	}
	lines = append(lines, keptHeaderLines(result.Headers, width)...)
	if full && e.Changed() {
		lines = append(lines, v.valueLines(e, lang.T("the stored value"), e.Source.Value, width, full)...)
	}
	return append(lines, v.valueLines(e, lang.T("the value to send"), e.Value, width, full)...)
}

// readable spells out the numbers that are stored in binary.
func readable(headers []batch.Header) []batch.Header {
	headers = slices.Clone(headers)
	for i, header := range headers {
		if number := deadletter.HeaderNumber(header); number != "" {
			headers[i].Value = []byte(number + " (binary)")
		}
	}
	return headers
}

// fullFieldBytes is how much of one field the full form shows. The whole values follow the fields.
const fullFieldBytes = 2 << 10

var signs = map[recorddiff.Change]themes.Span{
	recorddiff.Changed:   themes.Warn.Of(" ≠ "),
	recorddiff.OnlyLeft:  themes.Bad.Of(" − "),
	recorddiff.OnlyRight: themes.Good.Of(" + "),
}

// fieldLines has a line for each field that differs. In the full form a line is folded, and otherwise it is cut.
func fieldLines(part string, compared recorddiff.Part, width int, full bool) (lines []themes.Line) {
	for _, field := range compared.Fields {
		if field.Change == recorddiff.Same {
			continue
		}
		line := themes.Line{signs[field.Change], themes.Name.Of(part + field.Path.String() + "  ")}
		room := width - widget.Width(line)
		if full {
			room = fullFieldBytes
		}
		switch field.Change {
		case recorddiff.OnlyLeft:
			line = append(line, themes.Muted.Of(excerpt(field.Left, 0, room)))
		case recorddiff.OnlyRight:
			line = append(line, themes.Plain.Of(excerpt(field.Right, 0, room)))
		default:
			each := max(12, (room-3)/2)
			line = append(line, themes.Muted.Of(excerpt(field.Left, field.At, each)), themes.Muted.Of(" → "),
				themes.Strong.Of(excerpt(field.Right, field.At, each)))
		}
		if full {
			lines = append(lines, widget.Fold(line, width)...)
		} else {
			lines = append(lines, widget.Cut(line, width))
		}
	}
	return lines
}

func keptHeaderLines(headers recorddiff.Part, width int) (lines []themes.Line) {
	for _, field := range headers.Fields {
		if field.Change == recorddiff.Same {
			line := " = header" + field.Path.String() + "  " + excerpt(field.Right, 0, width)
			lines = append(lines, widget.Cut(themes.Muted.Line(line), width))
		}
	}
	return lines
}

// excerpt gives about size bytes of a value. If it is longer, they begin shortly before the index at.
func excerpt(value recorddiff.Value, at, size int) string {
	switch {
	case value.Form == recorddiff.Null:
		return report.Null
	case value.Text == "":
		return report.Empty
	}
	size = max(1, size)
	start := 0
	if len(value.Text) > size {
		start = max(0, min(at-size/3, len(value.Text)-size))
	}
	end := min(len(value.Text), start+size)
	shown := strings.ToValidUTF8(value.Text[start:end], "")
	if value.Form == recorddiff.Binary {
		shown = cells.Bytes([]byte(value.Text[start:end]), serde.Hex).String()
	}
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(value.Text) {
		shown += "…"
	}
	return shown
}

// valueLines shows a value as it decodes: in a few lines, or in the full form under a heading.
func (v *view) valueLines(e *entry, title string, value []byte, width int, full bool) []themes.Line {
	record, decoder := decode.Of(e.Source), v.decoder(e.Source.Topic)
	record.Value, decoder.KeepEnvelopes = value, true
	if len(value) <= records.LargestShown {
		if field := decoder.ValueOf(record); field.JSON != nil {
			value = field.JSON
		}
	}
	if !full || len(value) == 0 || len(value) > records.LargestShown {
		const mostLines = 4
		line := append(themes.Muted.Line(title+": "), cells.Bytes(value, "")...)
		return widget.Indent(1, widget.Fold(widget.Cut(line, mostLines*(width-1)), width-1)...)
	}
	var body []themes.Line
	switch serde.Guess(value) {
	case serde.JSON:
		body = widget.JSON(value, width-2)
	case serde.Hex:
		body = widget.Hex(value, width-2)
	default:
		body = widget.TextLines(string(value), width-2)
	}
	return append([]themes.Line{widget.Rule(themes.Muted.Line(title), width)}, widget.Indent(1, body...)...)
}
