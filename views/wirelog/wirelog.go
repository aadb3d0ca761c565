// Package wirelog lists a client's requests and their replies.
package wirelog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/panels"
	"batchscope/views/kit/widget"
	"batchscope/views/words/hints"
	"batchscope/views/words/report"
)

type view struct {
	env      *views.Env
	requests []*ledger.Request
	client   event.Client
	paused   bool
	cursor   widget.Cursor
}

// New makes the view.
func New(env *views.Env) views.View { return &view{env: env} }

func (v *view) Start(ctx context.Context) views.Effect {
	return views.WatchSource(ctx, v.env.Source, func(snapshot ledger.Snapshot) views.Effect {
		if !v.paused {
			watched := v.env.Watched(snapshot, v.env.Session.Topic)
			v.client, v.requests = watched.Client, watched.Requests
			v.cursor.Set(len(v.requests), len(v.requests))
		}
		return nil
	})
}

func (v *view) Bindings() []views.Binding {
	pause := views.Do(keymap.Pause, func() { v.paused = !v.paused })
	if v.paused {
		pause = pause.As("follow")
	}
	return append(views.Moves(func(action keymap.Action) {
		v.cursor.Move(action, len(v.requests))
		v.paused = action != keymap.Bottom && (v.paused || v.cursor.Index < len(v.requests)-1)
	}), pause, views.Mention(keymap.Faults), views.Mention(keymap.Settings))
}

func (v *view) Render(width, height int) []themes.Line {
	lang := v.env.Language
	if len(v.requests) == 0 {
		return feedback.Note("The producer has made no request yet: it connects at its first send."+hints.Invitation(v.env), width)
	}
	total := v.requests[len(v.requests)-1].Number
	extent := lang.Count(total) + " seen"
	if kept := int64(len(v.requests)); kept < total {
		extent += " · newest " + lang.Count(kept) + " kept"
	}
	state := themes.Good.Of("following")
	if v.paused || v.env.Source.Paused() {
		state = themes.Warn.Of("paused")
	}
	title := cells.Title(cells.Heading("wire log", v.env.Name(v.client)+"'s requests"), themes.Line{state, themes.Muted.Of(" · " + extent)}, width)
	const leastForDetail = 3
	selected := v.requests[v.cursor.Index]
	exchange := widget.Paragraph(themes.Plain, report.Exchange(lang, selected), width)
	detail := widget.Clip(lang, exchange, max(leastForDetail, height-2-height/3))
	rows := height - 2 - max(leastForDetail, len(detail))
	heading := widget.Rule(panels.RequestHeading(lang, fmt.Sprint("request ", selected.Number), selected), width)
	list := widget.Pad(v.table().Render(&v.cursor, width, rows), rows)
	return slices.Concat([]themes.Line{title}, list, []themes.Line{heading}, detail)
}

func (v *view) table() widget.Table {
	lang := v.env.Language
	// The chosen topic's name would push each outcome off a narrow screen. The lines below the list have it.
	topic := " " + v.env.Session.Topic
	unnamed := strings.NewReplacer(topic+" p", " p", topic+" leaders:", " leaders:")
	return widget.Table{
		Columns: []widget.Column{
			cells.TimeColumn("sent", 0), {Title: "request"}, {Title: "to"}, {Title: "size", Right: true, Spare: 1}, {Title: "round trip", Right: true}, {Title: "carried → answer", Least: 24},
		},
		Count: len(v.requests),
		Row: func(index int) widget.Row {
			request := v.requests[index]
			role, size := themes.Plain, ""
			if request.Error() != "" || !request.Fault.Idle() {
				role = themes.Warn
			}
			if request.API != ledger.Connect {
				size = lang.Size(int64(request.Bytes))
			}
			return widget.Row{
				cells.Clock(request.Sent.Local().UnixMilli()), role.Line(request.API), themes.Plain.Line(report.Peer(request.Peer)),
				themes.Plain.Line(size), themes.Plain.Line(report.RoundTrip(lang, request)),
				role.Line(unnamed.Replace(" " + report.Exchange(lang, request))[1:]),
			}
		},
	}
}
