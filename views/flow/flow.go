// Package flow shows the producer path live: a lane for each partition, from
// the accumulator to the groups that read it, and the batches that pass.
package flow

import (
	"context"
	"fmt"

	"batchscope/kafka"
	"batchscope/kafka/connect"
	"batchscope/kafka/event"
	"batchscope/kafka/trace"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/sending"
	"batchscope/views/kit/text"
)

type view struct {
	env        *views.Env
	topic      string
	connectors kafka.Reading[[]connect.Connector]

	// snapshot is the latest, and client and polled its parts that are on screen.
	snapshot trace.Snapshot
	client   *trace.Client
	polled   *trace.Topic
	// observed is the time of the last poll that the session has been given.
	observed event.Time
	// order is the partitions, the busiest first. It is worked out only now and then, so that lanes hold still.
	order     []int32
	orderedAt event.Time

	tables tables
}

// New makes the view.
func New(env *views.Env) views.View { return &view{env: env, topic: env.Session.Topic} }

func (v *view) Start(ctx context.Context) views.Effect {
	v.env.Source.Follow(ctx, v.topic)
	return views.All{v.watchConnectors(ctx), views.WatchSource(ctx, v.env.Source, v.take)}
}

func (v *view) take(snapshot trace.Snapshot) views.Effect {
	moved := v.client == nil || snapshot.At != v.snapshot.At || v.env.Watched(snapshot, v.topic).Client != v.client.Client
	v.snapshot, v.client, v.polled = snapshot, v.env.Watched(snapshot, v.topic), snapshot.Topic(v.topic)
	if latest := v.polled.Latest(); latest.At > v.observed {
		topic, bounds := latest.Poll.Describe()
		v.observed = latest.At
		v.env.Session.Rates.Observe(latest.At.Local(), bounds)
		v.env.Session.Failovers.Observe(latest.At.Local(), []kafka.Topic{topic})
	}
	if moved {
		v.takeTables()
		v.reorder()
	}
	return nil
}

func (v *view) Bindings() []views.Binding {
	return v.tableBindings()
}

// actions are those on our own producer, or on the recording's clock.
func (v *view) actions() []views.Binding {
	if !v.env.Live() {
		return []views.Binding{views.Mention(keymap.Seek), views.Mention(keymap.Faster), views.Mention(keymap.Slower)}
	}
	return append(sending.TrafficBindings(v.env, v.topic), views.Mention(keymap.Settings), views.Mention(keymap.Faults))
}

func (v *view) Render(width, height int) []themes.Line {
	if len(v.polled.Polls) == 0 {
		return v.unready(width)
	}
	return v.renderTables(width, height)
}

func (v *view) unready(width int) []themes.Line {
	switch failure := v.polled.Failure; {
	case !v.env.Live():
		return feedback.Note("The recording has no poll of "+v.topic+" up to this moment.", width)
	case failure != nil:
		return feedback.Failure(v.env, failure.Err(), width)
	}
	return feedback.Note("Reading "+v.topic+" from "+v.env.Cluster.Address()+"…", width)
}

// warnings say what the polls cannot vouch for.
func (v *view) warnings(poll *event.TopicPoll, width int) []themes.Line {
	reading := kafka.Reading[struct{}]{At: v.polled.Latest().At.Local(), Every: poll.Every}
	if v.polled.Failure != nil {
		reading.Err = v.polled.Failure.Problem.Err()
	}
	_, bounds := poll.Describe()
	lines := append(feedback.StaleAt(v.snapshot.At.Local(), reading, width), feedback.Unreached(bounds, width)...)
	if missed := v.snapshot.Missed; missed > 0 {
		lines = append(lines, feedback.Warning(text.Plural(missed, "event")+" came too fast to be recorded, and are missing", width)...)
	}
	return lines
}

// trouble is what holds a producer up at a moment, or "".
func trouble(c *trace.Client, now event.Time) string {
	switch status := c.Status; {
	case status.TransactionProblem.What != "":
		return status.TransactionProblem.What
	case status.Trouble.What != "":
		return "retrying: " + status.Trouble.What
	case c.Throttle.Lately(now):
		return fmt.Sprintf("throttled by b%d for %s: the client is over a quota", c.Throttle.Broker, text.Duration(c.Throttle.For))
	}
	return ""
}
