package flow

import (
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/produce"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/report"
	"batchscope/ui/text"
	"batchscope/ui/widget"
)

// lists shows our batches and all that are stored: both where there is room, else the one that has the keys.
func (v *view) lists(width, height int) []themes.Line {
	const roomForBoth = 18
	switch {
	case len(v.sent) == 0:
		return v.storedList(width, height)
	case height >= roomForBoth:
		ours := height * 3 / 5
		return append(widget.Pad(v.sentList(width, ours), ours), v.storedList(width, height-ours)...)
	case v.onSent:
		return v.sentList(width, height)
	default:
		return v.storedList(width, height)
	}
}

func (v *view) storedList(width, height int) []themes.Line {
	a := v.arrivals
	lines := append([]themes.Line{widget.Rule(parts.Heading("batches stored", "from every client"), width)}, parts.Coverage(a.Page.Coverage, len(a.Page.Bounds), width)...)
	if unready := a.Unready("batches", width); unready != nil {
		return append(lines, unready...)
	}
	table := parts.BatchTable(a.Page.Items)
	table.Passive = v.onSent && len(v.sent) > 0
	return append(lines, table.Render(&a.Cursor, width, height-len(lines))...)
}

func (v *view) sentList(width, height int) []themes.Line {
	title := widget.Rule(parts.Heading("batches sent", "by our producer", "why each left is inferred"), width)
	return slices.Concat([]themes.Line{title}, widget.Table{
		Columns: []widget.Column{
			parts.TimeColumn(0), {Title: "part"}, {Title: "recs", Right: true}, {Title: "size", Right: true, Spare: 1}, {Title: "why"},
			{Title: "seq", Right: true, Spare: 2}, {Title: "outcome", Least: 24},
		},
		Count: len(v.sent), Passive: !v.onSent,
		Row: func(index int) widget.Row {
			b := v.sent[index]
			why, _ := report.Reason(b)
			sequence := parts.Missing
			if b.ProducerID >= 0 {
				sequence = parts.Count(b.Attempts[len(b.Attempts)-1].Sequence)
			}
			return widget.Row{
				parts.Clock(b.Attempts[0].Sent.UnixMilli()), {parts.Partition(b.Partition)}, parts.Count(b.Records),
				themes.Plain.Line(report.Packing(b)), themes.Muted.Line(why), sequence, outcome(b),
			}
		},
	}.Render(&v.sentCursor, width, height-1))
}

func outcome(b *produce.Batch) themes.Line {
	first, last := &b.Attempts[0], &b.Attempts[len(b.Attempts)-1]
	var history themes.Line
	if len(b.Attempts) > 1 {
		history = themes.Muted.Line(" · " + text.Dots(report.Setback(first), text.Plural(len(b.Attempts)-1, "retry")))
	}
	switch {
	case b.Outcome == produce.Stored && len(b.Copies()) > 1:
		return append(themes.Bad.Line(report.Copies(b)), history...)
	case b.Outcome == produce.Stored && history != nil:
		return append(themes.Warn.Line(report.Copies(b)+", at "+text.Count(b.Offset)), history...)
	case b.Outcome == produce.Stored:
		return themes.Line{themes.Good.Of("offset " + text.Count(b.Offset)), themes.Muted.Of(" · " + text.Duration(last.Ended.Sub(last.Sent)))}
	case b.Outcome == produce.Unacknowledged && last.Withheld:
		return themes.Bad.Line("lost: " + report.Setback(last))
	case b.Outcome == produce.Unacknowledged:
		return themes.Plain.Line("sent; acks=0 gives no offset")
	case b.Err != nil:
		return themes.Bad.Line(b.Outcome.String() + ": " + kafka.Brief(b.Err))
	case last.Ended.IsZero() || last.Err == nil:
		return append(themes.Accent.Line("waiting"), history...)
	default:
		return themes.Warn.Line(report.Setback(last) + ", will retry")
	}
}
