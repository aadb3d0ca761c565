package flow

import (
	"slices"

	"batchscope/kafka/produce"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/report"
	"batchscope/ui/widget"
)

// lists shows our batches and all that are stored: both where there is room, else the one that has the keys.
func (v *view) lists(width, height int) []themes.Line {
	const rowsForBoth, cellsForBoth, headingRows = 18, 180, 2
	switch {
	case len(v.sent) == 0:
		return v.storedList(width, height)
	case width >= cellsForBoth:
		ours := width*11/20 - 1
		lines, stored := widget.Pad(v.sentList(ours, height), height), widget.Pad(v.storedList(width-ours-2, height), height)
		for i := range lines {
			lines[i] = slices.Concat(widget.Fit(lines[i], ours), themes.Line{widget.Space(2)}, stored[i])
		}
		return lines
	case height >= rowsForBoth:
		ours := min(height*3/5, len(v.sent)+headingRows)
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
			parts.TimeColumn("sent", 0), {Title: "part"}, {Title: "recs", Right: true}, {Title: "size", Right: true, Spare: 1}, {Title: "why"},
			{Title: "seq", Right: true, Spare: 2}, {Title: "outcome", Least: 28},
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
	role, last := themes.Plain, b.Attempts[len(b.Attempts)-1]
	switch {
	case b.Err != nil || len(b.Copies()) > 1 || b.Outcome == produce.Unacknowledged && last.Withheld:
		role = themes.Bad
	case len(b.Attempts) > 1 || last.Err != nil:
		role = themes.Warn
	case b.Outcome == produce.Stored:
		role = themes.Good
	}
	fate, history := report.Fate(b)
	if history == "" {
		return role.Line(fate)
	}
	return themes.Line{role.Of(fate), themes.Muted.Of(" · " + history)}
}
