// Package sequence draws the requests about one topic as a diagram between clients and brokers.
package sequence

import (
	"context"
	"slices"
	"strings"

	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/sending"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/panels"
	"batchscope/views/kit/widget"
	"batchscope/views/words/hints"
	"batchscope/views/words/report"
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
	v.rows, v.routine = rowsOf(v.snapshot, v.topic, v.all || inLesson)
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
	pause := views.Do(keymap.Pause, func() { v.setPaused(!paused) })
	if paused {
		pause = pause.As(hints.Resume(v.env))
	}
	step := func(action, as keymap.Action) views.Binding {
		binding := views.Do(action, func() { v.move(as) })
		binding.Quiet = v.marked == nil
		return binding
	}
	otherRequests := "all requests"
	if v.all {
		otherRequests = "fewer"
	}
	bindings := []views.Binding{
		step(keymap.Less, keymap.Up).Means("back", "Step back one event"), step(keymap.More, keymap.Down).Means("on", "Step on one event"),
		views.Bind(keymap.Open, v.open).Unless(len(v.rows) == 0, "no request is selected"), pause,
		views.Bind(keymap.Filter, func() views.Effect {
			return views.Prompt{
				Title: "Filter", Text: v.filter, Modes: []views.Mode{{Help: "Keeps the requests that have all these words, such as a client id, Fetch, b2 or p0."}},
				Submit: func(string, int) (views.Effect, error) { return nil, nil },
				Change: func(typed string) {
					v.filter = typed
					v.list(paused)
				},
			}
		}),
		views.Do(keymap.Internal, func() {
			v.all = !v.all
			v.list(paused)
		}).Means(otherRequests, "Show or hide heartbeats, empty fetches and set-up requests"),
	}
	if v.env.Live() {
		bindings = slices.Concat(bindings, sending.TrafficBindings(v.env, v.topic), []views.Binding{views.Mention(keymap.Faults), views.Mention(keymap.Settings)})
	}
	return slices.Concat(bindings, []views.Binding{views.Bind(keymap.LastProblem, v.showProblem), sending.ChooseWatched(v.env, v.snapshot, views.Sequence)}, views.Moves(v.move))
}

func (v *view) Render(width, height int) []themes.Line {
	lang := v.env.Language
	state := themes.Good.Line(lang.T("following"))
	if v.env.Source.Paused() {
		state = themes.Warn.Line(lang.T("paused"))
	}
	if v.marked != nil && len(v.rows) > 0 && v.rows[v.cursor.Index].compare(*v.marked) == 0 {
		state = themes.Accent.Line(lang.T("★ this moment shows it"))
	}
	hidden, filter := "", ""
	if v.routine > 0 {
		hidden = lang.Plural(int64(v.routine), "routine request") + " hidden"
	}
	if v.filter != "" {
		filter = "with " + v.filter
	}
	lines := []themes.Line{cells.Title(cells.Heading(lang.T("sequence"), filter, hidden), state, width)}
	if missed := v.snapshot.Missed; missed > 0 {
		warning := lang.Plural(missed, "event") + " came too fast to be recorded, and are missing"
		lines = append(lines, feedback.Warning(warning, width)...)
	}
	if len(v.rows) == 0 {
		return append(lines, v.empty(width)...)
	}
	selected := v.rows[v.cursor.Index]
	heading := widget.Rule(panels.RequestHeading(lang, v.env.Name(selected.client.Client), selected.request), width)
	exchange := widget.Paragraph(themes.Plain, report.Exchange(lang, selected.request), width)
	if v.detail != nil {
		facts := append(exchange, requestFacts(lang, selected.request, width)...)
		return append([]themes.Line{heading}, v.detail.Render(lang, facts, width, height-1)...)
	}
	const detailRows = 2
	if len(exchange) > detailRows {
		exchange = append(exchange[:detailRows-1], themes.Muted.Line(" … "+v.env.Key(keymap.Open)+" shows the rest"))
	}
	d := newDiagram(v.rows, v.topic, v.env.Name, width)
	d.lang = lang
	d.inLesson = v.env.Session.IsLessonTopic(v.topic)
	lines = append(lines, d.heading())
	if d.inLesson {
		return append(lines, v.arrows(d, width, height-len(lines))...)
	}
	return slices.Concat(widget.Pad(append(lines, v.arrows(d, width, height-len(lines)-1-detailRows)...), height-1-detailRows), []themes.Line{heading}, exchange)
}

func (v *view) arrows(d *diagram, width, rows int) (lines []themes.Line) {
	if v.landing {
		// The rows after it show what came of it.
		const after = 2
		selected := v.cursor.Index
		v.cursor, v.landing = widget.Cursor{Index: selected + after}, false
		v.cursor.Show(len(v.rows), rows)
		v.cursor.Index = selected
	}
	from, to := v.cursor.Show(len(v.rows), rows)
	for i := from; i < to; i++ {
		lines = append(lines, v.cursor.Row(i, d.draw(v.rows[i]), width))
	}
	return lines
}

func (v *view) empty(width int) []themes.Line {
	switch {
	case v.env.Session.IsLessonTopic(v.topic) && v.filter == "":
		return feedback.Note(v.env.Language.T("Each request and each reply will be an arrow here."), width)
	case v.filter != "":
		return feedback.Note("No request has all those words.", width)
	case v.env.Sandbox || v.env.Hosting || !v.env.Live() || v.env.Proxy != nil:
		return feedback.Note("No client has written to "+v.topic+" or read it yet."+hints.Invitation(v.env), width)
	}
	return feedback.Note("On this cluster only the requests of our own producer and consumers are seen, and they have made none about "+v.topic+". `batchscope proxy` shows an application's too."+hints.Invitation(v.env), width)
}

func requestFacts(lang text.Language, request *ledger.Request, width int) []themes.Line {
	lines := []themes.Line{nil}
	add := func(name, value string) {
		const nameCells = 22
		if value != "" {
			lines = append(lines, widget.Cut(cells.Labelled(name, nameCells, themes.Plain.Of(value)), width))
		}
	}
	add("sent", text.Moment(request.Sent.Local().UnixMilli()))
	add("to", text.Dots(report.Peer(request.Peer), request.Address))
	add("round trip", report.RoundTrip(lang, request))
	if p := request.Produce; p != nil {
		add("acks", p.Acks)
		add("transactional.id", p.TransactionalID)
	}
	if f := request.Fetch; f != nil {
		add("fetch.max.wait.ms", lang.Count(f.MaxWait.Milliseconds()))
		add("fetch.min.bytes", lang.Count(int64(f.MinBytes)))
		add("fetch.max.bytes", lang.Count(int64(f.MaxBytes)))
		isolation := "read_uncommitted"
		if f.ReadCommitted {
			isolation = "read_committed"
		}
		add("isolation.level", isolation)
	}
	if m := request.Member; m != nil {
		add("group", m.Group)
		add("member", m.ID)
	}
	return lines
}
