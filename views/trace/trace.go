// Package trace shows one record's whole path through the producer.
package trace

import (
	"context"
	"slices"

	"batchscope/kafka/producer"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/panels"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

type view struct {
	env      *views.Env
	receipt  producer.Receipt
	scroller widget.Scroller
}

// New makes the view.
func New(env *views.Env, target views.OpenTrace) views.View {
	return &view{env: env, receipt: *target.Receipt}
}

func (*view) Start(context.Context) views.Effect { return nil }

func (v *view) Bindings() []views.Binding {
	return append(views.Moves(v.scroller.Move), browsing.OpenStored(v.receipt.TopicPartition, v.receipt.Offset).Unless(!v.env.Live(), "a recording holds only its header"), views.Mention(keymap.WireLog))
}

func (v *view) Render(width, height int) []themes.Line {
	lang := v.env.Language
	trace := v.receipt.Trace
	head := panels.Receipt(v.receipt, true, width)
	body := panels.Waterfall(lang, trace, true, width)
	if len(trace.Setup) > 0 {
		body = append(body, nil, widget.Rule(cells.Heading("setup", "other requests that the producer made meanwhile"), width))
	}
	const indent = 36
	for _, request := range trace.Setup {
		start := slices.Concat(cells.Labelled("  "+request.API, 18), widget.Fit(themes.Plain.Line(report.Peer(request.Peer)), 9),
			widget.FitRight(themes.Plain.Line(report.RoundTrip(lang, request)), 8))
		answer := widget.Indent(indent,
			widget.Wrap(themes.Plain, report.Exchange(lang, request), width-indent-1)...)
		if len(answer) > 0 {
			start, answer = append(widget.Fit(start, indent), answer[0][1:]...), answer[1:]
		}
		body = append(append(body, start), answer...)
	}
	return append(head, v.scroller.Render(lang, body, width, height-len(head))...)
}
