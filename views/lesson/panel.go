package lesson

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"batchscope/demo/lessons"
	"batchscope/kafka/produce"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/state/storage"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/text"
	"batchscope/views/kit/widget"
)

// panel follows a run: it opens the screen that each action needs, and says what to do there.
type panel struct {
	controller *Controller
	lesson     *lessons.Lesson
	run        *lessons.Run
	status     lessons.Status
	watching   views.Request
	choice     int
	// usual is the session from before the lesson.
	usual state.Session
	// watched is the step's view, while the panel has opened no other since.
	watched string
}

func (p *panel) start(step int) views.Effect {
	return views.All{p.goTo(step), views.React(p.watching.Renew(p.controller.env.Life), p.run.Feed, func(lessons.Status) views.Effect { return p.follow() })}
}

func (p *panel) step() *lessons.Step { return &p.lesson.Steps[p.status.Step] }

func (p *panel) goTo(step int) views.Effect {
	if step == len(p.lesson.Steps) {
		over := views.Notice{Level: views.Success, Text: p.controller.words(lessonOver) + " " + p.controller.words(p.lesson.Title)}
		return views.All{p.save(0, p.status.Phase == lessons.Explained), p.controller.end(), over}
	}
	p.run.GoTo(step)
	p.choice, p.watched = 0, ""
	return views.All{p.save(step, false), p.follow()}
}

func (p *panel) save(step int, done bool) views.Effect {
	controller, name := p.controller, p.lesson.Name
	controller.progress[name] = storage.Progress{Step: step, Done: done || controller.progress[name].Done}
	// In turn, so that a later save is never overtaken by an earlier one.
	return views.Await(controller.env.Life, controller.env.SendQueue.Do(func(context.Context) error { return controller.env.Store.SaveProgress(name, step, done) }), func(err error) views.Effect {
		if err == nil {
			return nil
		}
		return views.Notice{Text: "Progress was not saved: " + err.Error()}
	})
}

// follow opens another screen when the step has moved on. In between, the student may look wherever they like.
func (p *panel) follow() views.Effect {
	last, now, session := p.status, p.run.Status(), p.controller.env.Session
	p.status = now
	switch {
	case now.Topic == "" && now.Playing != last.Playing:
		session.Topic, session.LessonTopic = p.usual.Topic, ""
		return views.Show{Tab: views.Lessons}
	case now.Topic == "" || now.Topic == last.Topic && now.Phase == last.Phase && now.Action == last.Action:
		return nil
	case now.Topic != last.Topic:
		p.controller.env.ClusterPoll.Refresh()
		p.controller.env.Session.Rebalances.Expect(time.Now(), now.Topic)
	}
	if session.Topic != now.Topic {
		p.watched = ""
	}
	session.Topic, session.LessonTopic = now.Topic, now.Topic
	if now.Phase == lessons.Acting {
		// The action's key must not land in a field, or on a screen that the student has strayed to.
		p.watched = ""
		if screenFor(p.due()).Tab != "" {
			return p.stage()
		}
	}
	return p.watch()
}

// due is the action that the student is to take, while the step is Acting.
func (p *panel) due() *lessons.Action { return &p.step().Do[p.status.Action] }

// strayed reports whether the student has left the screen, or the setting, that the due action's keys are for.
func (p *panel) strayed() bool {
	if p.status.Phase != lessons.Acting {
		return false
	}
	view, setting := p.controller.env.Front()
	wanted := screenFor(p.due())
	settings, _ := wanted.Top.(views.OpenSettings)
	return wanted.Tab != "" && (view != wanted.Front() || setting != settings.Setting)
}

// stage opens the due action's screen, with the draft or the rate that it needs.
func (p *panel) stage() views.Effect {
	session, action := p.controller.env.Session, p.due()
	switch action.Verb {
	case lessons.Send, lessons.Burst:
		session.Composer = state.Composer{Draft: storage.DraftOf(action.Draft)}
		if action.BySchema {
			session.Composer.Draft.Value.Schema = lessons.SchemaOf(p.status.Topic)
		}
	case lessons.Type:
		session.Composer = state.Composer{Draft: storage.BlankDraft()}
	case lessons.Traffic, lessons.Quiet:
		session.Rate = cmp.Or(action.Rate, session.Rate)
	}
	return screenFor(action)
}

// screenFor is where an action's keys work. It is zero if they work on every screen.
func screenFor(action *lessons.Action) views.Show {
	switch action.Verb {
	case lessons.Set:
		name, _ := action.Setting()
		return views.Show{Tab: views.Flow, Top: views.OpenSettings{ForConsumers: action.ForConsumers(), Setting: name}}
	case lessons.Send, lessons.Burst:
		return views.Show{Tab: views.Compose, Top: views.OpenCompose{Ready: true}}
	case lessons.Type:
		return views.Show{Tab: views.Compose}
	case lessons.Traffic, lessons.Quiet:
		return screens["flow"]
	case lessons.Grow:
		return screens["partitions"]
	case lessons.Join, lessons.Crash:
		return screens["consumers"]
	}
	return views.Show{}
}

var screens = map[string]views.Show{
	"flow": {Tab: views.Flow}, "tail": {Tab: views.Tail}, "uncommitted": {Tab: views.Tail}, "batches": {Tab: views.Batches}, "groups": {Tab: views.Groups},
	"wire": {Tab: views.Flow, Top: views.Open{View: views.Wire}}, "partitions": {Tab: views.Topics, Top: views.Open{View: views.Partitions}},
	"consumers": {Tab: views.Groups, Top: views.Open{View: views.Consumers}},
}

// watch opens the step's view. A trace is there only at the end, so Flow stands in for it.
func (p *panel) watch() views.Effect {
	name := p.step().View
	if name == "trace" && p.status.Batch != nil {
		return views.Show{Tab: views.Flow, Top: views.OpenTrace{Receipt: produce.ReceiptOf(p.status.Batch)}}
	} else if name == "trace" {
		name = "flow"
	}
	if p.watched == name {
		return nil
	}
	p.watched, p.controller.env.Session.Uncommitted = name, name == "uncommitted"
	return screens[name]
}

// Bindings takes enter, and the arrows for a prediction, only while the panel asks for them.
func (p *panel) Bindings() []views.Binding {
	status, words := p.status, p.controller.words
	back := status.Step
	if status.Phase <= lessons.Predicting {
		back = max(0, back-1)
	}
	byHand := status.Phase == lessons.Acting && status.Command != "" && p.controller.Nodes == nil
	bindings := []views.Binding{
		views.Do(keymap.Assist, func() { p.run.Assist(status.Action) }).As(words(hintAssist)).
			Unless(status.Phase != lessons.Acting, "no action is due").Unless(byHand, "run the command yourself, or start the lesson with --nodes"),
		views.Bind(keymap.StepBack, func() views.Effect { return p.goTo(back) }).As(words(hintBack)),
		views.Bind(keymap.SkipStep, func() views.Effect { return p.goTo(status.Step + 1) }).As(words(hintSkip)),
		views.Bind(keymap.Restart, func() views.Effect {
			// Its key is a digit, and so is easily typed on the wrong screen.
			return views.Confirm{Question: words(askRestart), Yes: func() views.Effect { return p.goTo(0) }}
		}).Quietly(),
	}
	if p.strayed() {
		return append([]views.Binding{
			views.Bind(keymap.Open, p.stage).Means(words(hintReturn), "Go back to the step's screen"),
		}, bindings...)
	}
	choices := len(p.step().Choices)
	switch status.Phase {
	case lessons.Predicting:
		return append([]views.Binding{
			views.Do(keymap.Open, func() { p.run.Answer(p.choice) }).Means(words(hintPredict), "Make this prediction"),
			views.Do(keymap.Up, func() { p.choice = (p.choice + choices - 1) % choices }).Quietly(),
			views.Do(keymap.Down, func() { p.choice = (p.choice + 1) % choices }).As(words(hintChoose)),
		}, bindings...)
	case lessons.Explained:
		return append([]views.Binding{views.Bind(keymap.Open, func() views.Effect { return p.goTo(status.Step + 1) }).Means(words(hintNext), "Go on with the lesson")}, bindings...)
	}
	return bindings
}

// Badge marks every screen while replication is staged.
func (p *panel) Badge() string {
	if nodes := p.controller.Nodes; nodes != nil && nodes.Simulated() && p.step().TouchesNodes() {
		return "simulated"
	}
	return ""
}

func (p *panel) Render(width int) []themes.Line {
	status, step, words := p.status, p.step(), p.controller.words
	title := themes.Line{themes.Accent.Of(fmt.Sprintf("%d/%d ", status.Step+1, len(p.lesson.Steps))), themes.Strong.Of(words(p.lesson.Title))}
	if p.Badge() != "" {
		title = slices.Insert(title, 1, themes.Warn.Of(words(simulated)+" · "))
	}
	lines := []themes.Line{widget.Rule(title, width)}
	say := func(role themes.Role, prose string) { lines = append(lines, widget.Paragraph(role, prose, width)...) }
	switch status.Phase {
	case lessons.Preparing:
		say(themes.Plain, words(step.Say))
		say(themes.Muted, words(preparing))
	case lessons.Predicting:
		say(themes.Plain, words(step.Say))
		say(themes.Strong, words(step.Ask))
		lines = append(lines, p.choices(width)...)
	case lessons.Acting:
		say(themes.Muted, words(predicted)+" "+words(step.Choices[status.Answer].Text))
		lines = append(lines, p.instruction(width)...)
	case lessons.Watching:
		say(themes.Muted, words(predicted)+" "+words(step.Choices[status.Answer].Text))
		say(themes.Accent, "… "+text.Dots(words(watching), status.Unmet))
	case lessons.Explained:
		if wrong := words(step.Choices[status.Answer].Wrong); wrong != "" {
			say(themes.Warn, "✗ "+words(notSo)+" "+status.Fill(wrong))
		} else {
			say(themes.Good, "✓ "+words(asPredicted))
		}
		say(themes.Plain, status.Fill(words(step.Explain)))
	case lessons.Failed:
		say(themes.Bad, "✗ "+status.Err.Error())
		say(themes.Muted, fmt.Sprintf(words(afterFailure), p.key(keymap.StepBack), p.key(keymap.SkipStep)))
	}
	return lines
}

func (p *panel) choices(width int) (lines []themes.Line) {
	for i, choice := range p.step().Choices {
		rows := widget.Indent(3, widget.Wrap(themes.Plain, p.controller.words(choice.Text), width-4)...)
		cursor := widget.Cursor{Index: p.choice}
		rows[0] = cursor.Row(i, rows[0], width)
		lines = append(lines, rows...)
	}
	return lines
}
