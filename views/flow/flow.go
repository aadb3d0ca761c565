// Package flow shows the producer path live: a lane for each partition, from
// the accumulator to the groups that read it, and the batches that pass.
package flow

import (
	"context"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/connect"
	"batchscope/kafka/consume"
	"batchscope/kafka/groups"
	"batchscope/kafka/produce"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

type view struct {
	env        *views.Env
	topic      string
	survey     kafka.Reading[kafka.Survey]
	groups     kafka.Reading[groups.Listing]
	connectors kafka.Reading[[]connect.Connector]
	// resurvey and rereadGroups bring those two polls forward.
	resurvey, rereadGroups func()
	// arrived is how many batches had come at the last frame.
	arrived int64
	// order is the partitions, the busiest first. It is worked out only now and then, so that lanes hold still.
	order     []int32
	orderedAt time.Time

	film   film
	paused bool

	sent       []*produce.Batch
	sentCursor widget.Cursor
	arrivals   *parts.Follower[*consume.Batch]
	// onSent says which of the two lists has the keys.
	onSent bool
}

// New makes the view.
func New(env *views.Env, _ views.Open) views.View {
	return &view{env: env, topic: env.Session.Topic, arrivals: parts.NewFollower(env, views.Open{}, consume.OpenBatches)}
}

const surveyEvery = 500 * time.Millisecond

func (v *view) Start(ctx context.Context) views.Effect {
	var surveys views.Effect
	surveys, v.resurvey = parts.WatchTopic(ctx, v.env, v.topic, surveyEvery, &v.survey)
	observer := groups.NewObserver(v.env.Cluster, groups.Scope{Topic: v.topic})
	readers := kafka.PollPaced(ctx, kafka.Easing[groups.Listing](time.Second, 3*time.Second), observer.Observe)
	v.rereadGroups = readers.Refresh
	return views.All{
		surveys, views.Subscribe(ctx, readers.Feed, func(reading kafka.Reading[groups.Listing]) { v.groups = reading }),
		v.arrivals.Start(ctx), v.watchConnectors(ctx),
		parts.WatchProducer(ctx, v.env, v.take),
	}
}

// rouse ends the polls' long rests as soon as a batch arrives.
func (v *view) rouse() {
	if v.arrived != v.arrivals.Page.Seen && v.survey.Every > surveyEvery {
		v.resurvey()
		v.rereadGroups()
	}
	v.arrived = v.arrivals.Page.Seen
}

func (v *view) take(snapshot produce.Snapshot) {
	v.rouse()
	if v.paused {
		return
	}
	sent := slices.DeleteFunc(snapshot.Batches, func(b *produce.Batch) bool { return b.Topic != v.topic })
	if len(v.sent) == 0 && len(sent) > 0 {
		v.onSent = true
	}
	v.sent = sent
	v.sentCursor.Set(len(sent), len(sent))
	snapshot.Batches, snapshot.Requests = nil, nil
	v.film.add(frame{snapshot, v.survey.Value, v.groups.Value.Groups})
	v.reorder(snapshot)
}

func (v *view) setPaused(paused bool) {
	v.paused = paused
	v.arrivals.Follow(!paused)
	v.film.rewind(0)
}

func (v *view) move(action keymap.Action) {
	count, cursor := len(v.sent), &v.sentCursor
	if !v.onSent {
		count, cursor = len(v.arrivals.Page.Items), &v.arrivals.Cursor
	}
	if action == keymap.Bottom || !v.paused && cursor.Distance(action, count) >= 0 {
		v.setPaused(false)
		return
	}
	v.setPaused(true)
	if cursor.Move(action, count); v.onSent && count > 0 {
		v.film.seek(v.sent[cursor.Index].Attempts[0].Sent)
	} else if b, ok := v.arrivals.Selected(); ok {
		v.film.seek(time.UnixMilli(b.MaxTimestamp))
	}
}

func (v *view) stepFrames(by int) {
	if !v.paused {
		v.setPaused(true)
	}
	v.film.rewind(v.film.back + by)
}

func (v *view) Bindings() []views.Binding {
	pause := views.Do(keymap.Pause, func() { v.setPaused(!v.paused) })
	earlier, later := views.Do(keymap.Less, func() { v.stepFrames(1) }).As("earlier"), views.Do(keymap.More, func() { v.stepFrames(-1) }).As("later")
	traffic := parts.TrafficBindings(v.env, v.topic)
	bindings := slices.Concat(traffic, []views.Binding{views.Mention(keymap.Settings), views.Mention(keymap.Faults)}, v.selectionBindings(), []views.Binding{pause})
	if v.paused {
		bindings = slices.Concat([]views.Binding{pause.As("go live"), earlier, later}, v.selectionBindings(), bindings)
	}
	other := views.Do(keymap.Next, func() { v.onSent = !v.onSent }).As("other list").Unless(len(v.sent) == 0, "our producer has sent nothing here")
	return slices.Concat(bindings, views.Moves(v.move), []views.Binding{
		other, views.Mention(keymap.Transaction), views.Mention(keymap.WireLog), views.Mention(keymap.Compare), earlier.Quietly(), later.Quietly(),
	})
}

func (v *view) selectionBindings() []views.Binding {
	if v.onSent && len(v.sent) > 0 {
		b := v.sent[v.sentCursor.Index]
		return []views.Binding{
			views.Bind(keymap.Open, func() views.Effect { return views.Open{View: views.Trace, Receipt: b.Receipt()} }).As("trace"),
			parts.OpenStored(b.TopicPartition, b.Offset).Quietly(),
		}
	}
	return parts.BatchBindings(v.arrivals.Selected())
}

func (v *view) Render(width, height int) []themes.Line {
	if lines := parts.Unready(v.env, v.survey, "Reading "+v.topic, width); lines != nil {
		return lines
	}
	f := v.film.shown()
	if len(f.survey.Topics) == 0 {
		f.survey = v.survey.Value
	}
	lines := append(parts.ProducerPanel(f.producer, width), v.remarks(f, width)...)
	lines = append(lines, v.connectorLines(width, max(2, height/4))...)
	const leastForLists = 6
	lines = append(lines, v.lanes(f, width, max(3, min(height-len(lines)-leastForLists, height/2)))...)
	return append(lines, v.lists(width, height-len(lines))...)
}

// remarks is always at least one line, so that the lanes do not move when there is something to say.
func (v *view) remarks(f frame, width int) []themes.Line {
	lines := append(parts.Stale(v.survey, width), parts.Unreached(f.survey.Bounds, width)...)
	switch txn := f.producer.Transaction; {
	case v.paused:
		moment := " paused · the lanes as they were at " + text.Clock(f.producer.At) + " " + text.Zone()
		if v.film.beyond {
			moment += ", the earliest kept"
		}
		return append(lines, themes.Warn.Line(moment))
	case txn.Err != nil:
		return append(lines, parts.Warning(kafka.Brief(txn.Err), width)...)
	case f.producer.Trouble != nil:
		return append(lines, widget.Cut(themes.Warn.Line(" ! retrying: "+kafka.Brief(f.producer.Trouble)), width))
	case f.producer.Metrics.Requests == 0 && f.producer.Buffered == 0 && v.env.Invites() && len(lines) == 0:
		return []themes.Line{themes.Accent.Line(" Our producer is idle: " + v.env.Key(keymap.Traffic) + " sends sample records, " + v.env.Key(keymap.ShowCompose) + " composes one.")}
	case len(lines) == 0 && v.env.Invites() && v.env.Outbox.Traffic() != nil && len(v.sent) > 0 && f.producer.Config.Linger <= 5*time.Millisecond && f.producer.Metrics.Fill < 0.05:
		return []themes.Line{themes.Muted.Line(" Batches leave nearly empty. To watch them fill, press " + v.env.Key(keymap.Settings) + " and raise linger.ms.")}
	case len(lines) == 0:
		return []themes.Line{nil}
	}
	return lines
}
