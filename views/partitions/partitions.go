// Package partitions shows one topic's partitions: where their replicas are, and how their logs grow.
package partitions

import (
	"context"
	"fmt"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

type view struct {
	env     *views.Env
	topic   string
	reading kafka.Reading[kafka.Survey]
	cursor  widget.Cursor
}

// New makes the view.
func New(env *views.Env, _ views.Open) views.View { return &view{env: env, topic: env.Session.Topic} }

func (v *view) Start(ctx context.Context) views.Effect {
	return parts.WatchTopic(ctx, v.env, v.topic, time.Second, &v.reading)
}

func (v *view) Bindings() []views.Binding {
	count := len(v.reading.Value.Bounds)
	open := func(action keymap.Action, name views.Name) views.Binding {
		return views.Bind(action, func() views.Effect {
			return views.Open{View: name, At: &kafka.TopicPartition{Topic: v.topic, Partition: int32(v.cursor.Index)}}
		}).Unless(count == 0, "no partition is shown")
	}
	return append(views.Moves(func(action keymap.Action) { v.cursor.Move(action, count) }),
		open(keymap.Open, views.Tail).As("tail it"), open(keymap.StoredBatch, views.Batches).As("its batches"), views.Mention(keymap.ChooseTopic))
}

func (v *view) Render(width, height int) []themes.Line {
	if lines := parts.Unready(v.env, v.reading, "Reading "+v.topic, width); lines != nil {
		return lines
	}
	topic := v.reading.Value.Topics[0]
	heading := parts.Heading(topic.Name, text.Plural(topic.Count(), "partition"), text.Plural(topic.Replicas(), "replica"))
	var speed themes.Line
	if rate := v.env.Session.Rates.Topic(topic); rate.Known {
		speed = themes.Muted.Line(text.Rate(rate.PerSecond) + " offsets/s")
	}
	lines := slices.Concat([]themes.Line{parts.Title(heading, speed, width)}, parts.Stale(v.reading, width), parts.Unreached(v.reading.Value.Bounds, width))
	brokers := v.brokers(topic, width)
	if len(lines)+len(topic.Partitions)+1+len(brokers) > height {
		brokers = nil
	}
	return slices.Concat(lines, v.table(topic, width).Render(&v.cursor, width, height-len(lines)), brokers)
}

func (v *view) table(topic kafka.Topic, width int) widget.Table {
	var total int64
	for _, bounds := range v.reading.Value.Bounds {
		total += bounds.End - bounds.Start
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: "part"}, {Title: "leader"}, {Title: "epoch", Right: true, Spare: 3}, {Title: "replicas", Least: 8}, {Title: "ISR", Least: 12},
			{Title: "start", Right: true}, {Title: "stable", Right: true, Spare: 2}, {Title: "end", Right: true},
			{Title: "share", Right: true, Spare: 1}, {Title: "rate/s", Right: true}, {Spare: 4},
		},
		Count: len(topic.Partitions),
		Row: func(index int) widget.Row {
			p := topic.Partitions[index]
			start, stable, end, share := parts.Missing, parts.Missing, parts.Missing, parts.Missing
			if bounds := v.reading.Value.Bounds[topic.At(p.ID)]; bounds.Err == nil {
				start, stable, end = parts.Count(bounds.Start), parts.Count(bounds.Stable), parts.Count(bounds.End)
				share = themes.Plain.Line(text.Percent(float64(bounds.End-bounds.Start) / float64(max(total, 1))))
			}
			isr := themes.Plain.Line(text.IDs("", p.ISR))
			if len(p.ISR) < len(p.Replicas) {
				isr = themes.Warn.Line(fmt.Sprintf("%s (%d of %d)", text.IDs("", p.ISR), len(p.ISR), len(p.Replicas)))
			}
			rate := v.env.Session.Rates.Partition(topic.At(p.ID))
			return widget.Row{
				{parts.Partition(p.ID)}, parts.Broker(p.Leader), parts.Count(p.Epoch), themes.Plain.Line(text.IDs("", p.Replicas)), isr,
				start, stable, end, share, parts.Rate(rate), widget.Sparkline(themes.Partition(p.ID), rate.History, min(30, max(5, width-84))),
			}
		},
	}
}

func (v *view) brokers(topic kafka.Topic, width int) []themes.Line {
	brokers := v.env.Session.Cluster.Value.Brokers
	return append([]themes.Line{nil}, widget.Table{
		Columns: []widget.Column{{Title: "broker"}, {Title: "address", Least: 20}, {Title: "rack"}, {Title: "leads", Least: 10}},
		Count:   len(brokers),
		Row: func(index int) widget.Row {
			broker := brokers[index]
			var leads themes.Line
			for _, p := range topic.Partitions {
				if p.Leader == broker.ID {
					leads = append(leads, parts.Partition(p.ID), widget.Space(1))
				}
			}
			return widget.Row{parts.Broker(broker.ID), themes.Plain.Line(broker.Address), themes.Plain.Line(broker.Rack), leads}
		},
	}.All(width)...)
}
