// Package trace shows one record's whole path through the producer.
package trace

import (
	"context"
	"slices"

	"batchscope/kafka/produce"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/report"
	"batchscope/ui/widget"
	"batchscope/views"
)

type view struct {
	receipt  produce.Receipt
	scroller widget.Scroller
}

// New makes the view.
func New(_ *views.Env, target views.Open) views.View { return &view{receipt: *target.Receipt} }

func (*view) Start(context.Context) views.Effect { return nil }

func (v *view) Bindings() []views.Binding {
	return append(views.Moves(v.scroller.Move), parts.OpenStored(v.receipt.TopicPartition, v.receipt.Offset), views.Mention(keymap.WireLog))
}

func (v *view) Render(width, height int) []themes.Line {
	trace := v.receipt.Trace
	head := parts.Receipt(v.receipt, true, width)
	body := parts.Waterfall(trace, true, width)
	if len(trace.Setup) > 0 {
		body = append(body, nil, widget.Rule(parts.Heading("setup", "other requests that the producer made meanwhile"), width))
	}
	const indent = 36
	for _, request := range trace.Setup {
		start := slices.Concat(parts.Labelled("  "+request.API, 18), widget.Fit(themes.Plain.Line(report.Peer(&request)), 9),
			widget.FitRight(themes.Plain.Line(report.RoundTrip(&request)), 8))
		answer := widget.Indent(indent, widget.Wrap(themes.Plain, report.Exchange(&request), width-indent-1)...)
		if len(answer) > 0 {
			start, answer = append(widget.Fit(start, indent), answer[0][1:]...), answer[1:]
		}
		body = append(append(body, start), answer...)
	}
	return append(head, v.scroller.Render(body, width, height-len(head))...)
}
