// Package sequence draws the requests about one topic as a diagram between clients and brokers.
package sequence

import (
	"context"
	"slices"
	"strings"

	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/sending"
	"batchscope/views/kit/widget"
	"batchscope/views/words/hints"
)

type view struct {
	env      *views.Env
	topic    string
	snapshot ledger.Snapshot

	rows []row
	// routine counts the requests that are left out, unless all is set.
	routine int
	all     bool
	filter  string
	cursor  widget.Cursor
	// detail is set while the selected row has the whole screen.
	detail *widget.Scroller
	// marked is the row that shows a lesson's point. While landing, the rows that lead up to it are to be brought into view.
	marked  *row
	landing bool
}

// New makes the view.
func New(env *views.Env) views.View { return &view{env: env, topic: env.Session.Topic} }

func (v *view) Start(ctx context.Context) views.Effect {
	// A recording that is saved from here should open on Flow too.
	v.env.Source.Follow(ctx, v.topic)
	return views.WatchSource(ctx, v.env.Source, func(snapshot ledger.Snapshot) views.Effect {
		if v.env.Source.Paused() {
			snapshot = v.env.Source.Snapshot()
		}
		if snapshot.At != v.snapshot.At {
			v.snapshot = snapshot
			v.list(false)
		}
		return nil
	})
}

// list makes the rows. It selects the last, unless the selection is to be kept.
func (v *view) list(keep bool) {
	before := v.rows
	inLesson := v.env.Session.IsLessonTopic(v.topic)
	v.rows, v.routine = rowsOf(v.snapshot, v.topic, v.all || inLesson, v.env.Session.Inputs...)
	if inLesson {
		v.rows = slices.DeleteFunc(v.rows, func(r row) bool { return r.request.Sent < v.env.Session.Lesson.Since || !v.all && !v.taught(r) })
	}
	if words := strings.Fields(strings.ToLower(v.filter)); len(words) > 0 {
		v.rows = slices.DeleteFunc(v.rows, func(r row) bool { return !r.matches(v.env.Language, words) })
	}
	selected := len(v.rows)
	if keep && len(before) > 0 {
		selected, _ = slices.BinarySearchFunc(v.rows, before[v.cursor.Index], row.compare)
	}
	v.cursor.Set(selected, len(v.rows))
}

func (v *view) setPaused(paused bool) {
	v.env.Source.SetPaused(paused)
	v.snapshot = v.env.Source.Snapshot()
	v.list(paused)
}

func (v *view) move(action keymap.Action) {
	if action == keymap.Bottom || !v.env.Source.Paused() && v.cursor.Distance(action, len(v.rows)) >= 0 {
		v.setPaused(false)
		return
	}
	v.setPaused(true)
	v.cursor.Move(action, len(v.rows))
}

func (v *view) showProblem() views.Effect {
	for i, r := range slices.Backward(v.rows) {
		if r.lost() || r.reply && r.request.Error() != "" {
			v.cursor.Land(i)
			v.setPaused(true)
			return nil
		}
	}
	return views.Notice{Text: "No request here has failed lately."}
}

func (v *view) open() views.Effect {
	v.setPaused(true)
	if len(v.rows) == 0 {
		return nil
	}
	if r := v.rows[v.cursor.Index]; len(r.batches) == 1 {
		return views.OpenTrace{Receipt: producer.ReceiptOf(r.batches[0])}
	}
	v.detail = &widget.Scroller{}
	return nil
}

func (v *view) Bindings() []views.Binding {
	if v.detail != nil {
		return append(views.Moves(v.detail.Move), views.Do(keymap.Back, func() { v.detail = nil }))
	}
	paused := v.env.Source.Paused()
	pause := views.Do(keymap.Pause, func() { v.setPaused(!paused) }).Means("", "Pause, to step through what has happened")
	if paused {
		pause = pause.Means(hints.Resume(v.env), "End the pause")
	}
	step := func(action, as keymap.Action) views.Binding {
		binding := views.Do(action, func() { v.move(as) })
		binding.Quiet = v.marked == nil
		return binding
	}
	otherRequests := "all requests"
	if v.all {
		otherRequests = "hide routine"
	}
	bindings := []views.Binding{
		step(keymap.Less, keymap.Up).Means("previous", "Show the previous event"),
		step(keymap.More, keymap.Down).Means("next", "Show the next event"),
		views.Bind(keymap.Open, v.open).Means("details", "Show the request's details").OnSelection().
			Unless(len(v.rows) == 0, "no request is selected"),
		pause,
		views.Bind(keymap.Filter, func() views.Effect {
			return views.Prompt{
				Title: "Filter", Text: v.filter, Modes: []views.Mode{{Help: "Only requests that contain all of these words are shown. Try a client id, Fetch, b2 or p0."}},
				Submit: func(string, int) (views.Effect, error) { return nil, nil },
				Change: func(typed string) {
					v.filter = typed
					v.list(paused)
				},
			}
		}).Means("", "Filter the requests"),
		views.Do(keymap.Internal, func() {
			v.all = !v.all
			v.list(paused)
		}).Means(otherRequests, "Show or hide routine requests, such as heartbeats"),
	}
	if v.env.Live() {
		bindings = slices.Concat(bindings, sending.TrafficBindings(v.env, v.topic), []views.Binding{views.Mention(keymap.Faults), views.Mention(keymap.Settings)})
	}
	return slices.Concat(bindings, []views.Binding{views.Bind(keymap.LastProblem, v.showProblem), sending.ChooseWatched(v.env, v.snapshot, views.Sequence)}, views.Moves(v.move))
}
