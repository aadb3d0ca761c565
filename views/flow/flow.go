// Package flow shows the path of a topic's records, from the producers through the replicas to the consumers: as a
// picture that moves, and as tables.
package flow

import (
	"context"
	"fmt"

	"batchscope/kafka"
	"batchscope/kafka/admin/connect"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/sending"
	"batchscope/views/flow/picture"
	"batchscope/views/kit/boxes"
	"batchscope/views/kit/feedback"
	"batchscope/views/words/hints"
)

type view struct {
	env        *views.Env
	ctx        context.Context
	topic      string
	connectors kafka.Reading[[]connect.Connector]

	// snapshot is the latest, and client and polled its parts that are on screen.
	snapshot ledger.Snapshot
	client   *ledger.Client
	polled   *ledger.Topic
	// order is the partitions, the busiest first. It is worked out only now and then, so that lanes hold still.
	order     []int32
	orderedAt event.Time

	// paused is whether the source's clock stood at that snapshot.
	paused bool

	tables tables
	player picture.Player
	// selected is the picture's selected box, and width that of the last frame.
	selected boxes.Box
	width    int
	// showsRebalance means that the last frame had the timeline of a recent rebalance.
	showsRebalance bool
	// animating means that a frame is due, and advancing that a step on awaits later events.
	animating, advancing bool
}

// New makes the view.
func New(env *views.Env) views.View {
	v := &view{env: env, topic: env.Session.Topic}
	if chosen, ok := env.Session.Watched[v.topic]; ok && chosen != env.Own {
		v.selected = boxes.Box{Kind: boxes.Producer, Client: chosen}
	}
	return v
}

func (v *view) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	v.env.Source.Follow(ctx, v.topic)
	return views.All{v.watchConnectors(ctx), views.WatchSource(ctx, v.env.Source, v.take)}
}

func (v *view) take(snapshot ledger.Snapshot) views.Effect {
	wasPaused := v.paused
	v.paused = v.env.Source.Paused()
	// A snapshot that was on its way is older than the one at which the clock stands.
	if v.paused {
		snapshot = v.env.Source.Snapshot()
	}
	moved := v.client == nil || snapshot.At != v.snapshot.At || v.env.Watched(snapshot, v.topic).Client != v.client.Client
	v.snapshot, v.client, v.polled = snapshot, v.env.Watched(snapshot, v.topic), snapshot.Topic(v.topic)
	if !moved && v.paused == wasPaused {
		return nil
	}
	v.takeTables()
	v.reorder()
	if v.env.Session.Tables {
		return nil
	}
	return v.takePicture(wasPaused && v.paused)
}

func (v *view) setPaused(paused bool) views.Effect {
	v.advancing = false
	v.env.Source.SetPaused(paused)
	return v.take(v.env.Source.Snapshot())
}

func (v *view) pauseBinding() views.Binding {
	pause := views.Bind(keymap.Pause, func() views.Effect { return v.setPaused(!v.paused) })
	if v.paused {
		return pause.Means(hints.Resume(v.env), "End the pause")
	}
	return pause.Means("", "Pause, to step through what has happened")
}

// nextMode goes from the picture to the batches sent, then to those stored, and round again.
func (v *view) nextMode() views.Binding {
	t, session := &v.tables, v.env.Session
	switch {
	case !session.Tables:
		return views.Do(keymap.Next, func() { session.Tables, t.onSent = true, len(t.sent) > 0 }).Means("tables", "Show the figures as tables")
	case t.onSent:
		return views.Do(keymap.Next, func() { t.onSent = false }).Means("stored batches", "Go to the list of stored batches")
	}
	return views.Bind(keymap.Next, v.showPicture).Means("picture", "Show the picture")
}

func (v *view) showPicture() views.Effect {
	v.env.Session.Tables = false
	v.tables.onSent = len(v.tables.sent) > 0
	v.player = picture.Player{}
	return v.takePicture(false)
}

func (v *view) Bindings() []views.Binding {
	bindings := v.pictureBindings
	if v.env.Session.Tables {
		bindings = v.tableBindings
	}
	return append(bindings(),
		views.Mention(keymap.ShowMap).Quietly(),
		views.Mention(keymap.ChooseTopic).Quietly(),
		views.Mention(keymap.ShowCompose).Quietly(),
		views.Mention(keymap.ShowTail).Quietly(),
		sending.ChooseWatched(v.env, v.snapshot, views.Flow),
		views.Mention(keymap.Transaction),
		views.Mention(keymap.WireLog),
		views.Mention(keymap.Compare),
		views.Mention(keymap.Export).Quietly(),
		views.Do(keymap.Motion, func() { v.env.Session.Still = !v.env.Session.Still }))
}

// Selection implements views.Selector. With no box selected, a pause selects the batch that the narrator speaks of.
func (v *view) Selection() string {
	switch {
	case !v.env.Session.Tables && v.selected.Kind != boxes.None:
		return picture.Name(v.env.Language, v.selected, v.env.Name(v.selected.Client))
	case v.env.Session.Tables || v.paused:
		return v.env.Language.T("The selected batch")
	}
	return ""
}

// actions are those on our own producer, or on the recording's clock.
func (v *view) actions() []views.Binding {
	if !v.env.Live() {
		return []views.Binding{views.Mention(keymap.Seek), views.Mention(keymap.Faster), views.Mention(keymap.Slower)}
	}
	return sending.TrafficBindings(v.env, v.topic)
}

func (v *view) settingBindings() []views.Binding {
	return []views.Binding{views.Mention(keymap.Settings), views.Mention(keymap.Faults)}
}

func (v *view) Render(width, height int) []themes.Line {
	v.width = width
	if len(v.polled.Polls) == 0 {
		return v.unready(width)
	}
	if v.env.Session.Tables {
		return v.renderTables(width, height)
	}
	if v.env.Session.IsLessonTopic(v.topic) {
		return v.lessonPicture(width, height)
	}
	return v.renderPicture(width, height)
}

func (v *view) unready(width int) []themes.Line {
	switch failure := v.polled.Failure; {
	case !v.env.Live():
		return feedback.Note("The recording contains nothing about "+v.topic+" up to this moment.", width)
	case failure != nil:
		return feedback.Failure(v.env, kafka.ErrorOfPoll(failure), width)
	}
	return feedback.Note(v.env.Language.Tf("Reading %s from %s…", v.topic, v.env.Cluster.Address()), width)
}

// warnings say what the polls cannot vouch for.
func (v *view) warnings(poll *event.TopicPoll, width int) []themes.Line {
	reading := kafka.Reading[struct{}]{At: v.polled.Latest().At.Local(), Every: poll.Every}
	if v.polled.Failure != nil {
		reading.Err = kafka.ErrorOf(v.polled.Failure.Problem)
	}
	_, bounds := kafka.TopicOf(poll)
	lines := append(feedback.StaleAt(v.snapshot.At.Local(), reading, width), feedback.Unreached(bounds, width)...)
	if missed := v.snapshot.Missed; missed > 0 {
		lines = append(lines, feedback.Warning(v.env.Language.Plural(missed, "event")+" arrived too fast to be recorded and are missing.", width)...)
	}
	return lines
}

// trouble is what holds a producer up at a moment, or "".
func trouble(lang text.Language, c *ledger.Client, now event.Time) string {
	switch status := c.Status; {
	case status.TransactionProblem.What != "":
		return status.TransactionProblem.What
	case status.Trouble.What != "":
		return "it is retrying: " + status.Trouble.What
	case c.Throttle.Lately(now):
		return fmt.Sprintf("broker %d throttled it for %s, because it exceeded a quota",
			c.Throttle.Broker, lang.Duration(c.Throttle.For))
	}
	return ""
}
