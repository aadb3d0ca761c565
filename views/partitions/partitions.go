// Package partitions shows one topic's partitions: where their replicas are, how their logs grow, and what a failover does.
package partitions

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/timeline"
	"batchscope/views/kit/widget"
)

// A change of leader or ISR stays marked for this long.
const marked = 15 * time.Second

type view struct {
	env  *views.Env
	ctx  context.Context
	name string
	// Each reading has a poll of its own, so that a frozen broker holds up only what it must answer.
	shape   kafka.Reading[kafka.Topic]
	listed  kafka.Reading[kafka.TopicOffsets]
	storage kafka.Reading[storage]
	detail  kafka.Reading[detail]
	// selected tells the detail's poll which partition to ask about.
	selected   atomic.Int32
	detailPoll *kafka.Poller[detail]
	cursor     widget.Cursor
	timeline   timeline.Timeline
}

// New makes the view.
func New(env *views.Env) views.View { return &view{env: env, name: env.Session.Topic} }

func (v *view) Start(ctx context.Context) views.Effect {
	v.ctx, v.detailPoll = ctx, kafka.Poll(ctx, time.Second, v.readDetail)
	describe := func(ctx context.Context) (kafka.Topic, error) { return v.env.Polls.Topic(ctx, v.name) }
	list := func(ctx context.Context) (kafka.TopicOffsets, error) { return v.env.Polls.TopicOffsets(ctx, v.name) }
	offsets := kafka.PollPaced(ctx, kafka.Easing[kafka.TopicOffsets](time.Second, 2*time.Second), list)
	return views.All{
		views.Watch(ctx, time.Second, describe, func(reading kafka.Reading[kafka.Topic]) { v.shape = reading }),
		views.Subscribe(ctx, offsets.Feed, func(reading kafka.Reading[kafka.TopicOffsets]) { v.listed = reading }),
		views.Watch(ctx, 3*time.Second, v.readStorage, func(reading kafka.Reading[storage]) { v.storage = reading }),
		views.Subscribe(ctx, v.detailPoll.Feed, func(reading kafka.Reading[detail]) { v.detail = reading }),
	}
}

func (v *view) Bindings() []views.Binding {
	if v.timeline.Whole {
		return v.timeline.Bindings()
	}
	topic := v.shape.Value
	at := topic.At(int32(v.cursor.Index))
	bindings := []views.Binding{
		views.Bind(keymap.Open, func() views.Effect { return views.OpenLog{View: views.Tail, At: &at} }).As("tail"),
		views.Bind(keymap.StoredBatch, func() views.Effect { return views.OpenLog{View: views.Batches, At: &at} }).As("batches"),
		views.Mention(keymap.Configs), views.Mention(keymap.Brokers),
		views.Bind(keymap.Add, func() views.Effect { return v.askGrowth(topic) }).Means("add", "Add partitions").Writing().Unless(topic.Internal, "Kafka finds its own state by this count"),
		views.Bind(keymap.DeleteRecords, func() views.Effect { return v.askDeletion(at) }).Unless(topic.Internal, "Kafka keeps its own state in this topic"),
		topicadmin.DeleteTopic(v.env, topic, topicadmin.CloseIfInFront(v.ctx, v.env)),
	}
	for i := range bindings {
		bindings[i] = bindings[i].Unless(topic.Count() == 0, "no partition is shown")
	}
	return slices.Concat(append(bindings, v.timeline.Offer(!v.shape.At.IsZero())), views.Moves(func(action keymap.Action) {
		v.cursor.Move(action, len(topic.Partitions))
		v.selected.Store(int32(v.cursor.Index))
		v.detailPoll.Refresh()
	}))
}

func (v *view) Render(width, height int) []themes.Line {
	if lines := feedback.Unready(v.env, v.shape, "Reading "+v.name, width); lines != nil {
		return lines
	}
	topic, history := v.shape.Value, v.env.History()
	shifts := history.ShiftsIn(v.name)
	lines := slices.Concat(v.heading(topic, width), feedback.Stale(v.shape, width), feedback.Unreached(v.listed.Value.Bounds, width))
	events := timeline.ShiftEvents(shifts, false)
	if !v.timeline.Whole && topic.Count() > 0 {
		v.cursor.Set(v.cursor.Index, len(topic.Partitions))
		detail, forTimeline := v.renderDetail(topic.Partitions[v.cursor.Index], width), min(1+max(1, 2*len(events)), height/4)
		lines = append(lines, v.table(topic, shifts, width).Render(&v.cursor, width, max(3, height-len(lines)-len(detail)-forTimeline))...)
		lines = append(lines, detail...)
	}
	const none = "None so far. Changes of leader and ISR appear here."
	foot := v.timeline.Render(v.env.Language, "failovers", history.Since, events, none, width, height-len(lines))
	return append(lines, foot...)
}

// bounds reports false for offsets that are not known.
func (v *view) bounds(tp kafka.TopicPartition) (kafka.Bounds, bool) {
	bounds, asked := v.listed.Value.Bounds[tp]
	return bounds, asked && bounds.Err == nil
}

// spread is the offsets in all partitions, and in the largest.
func (v *view) spread() (total, most int64) {
	for _, bounds := range v.listed.Value.Bounds {
		total, most = total+bounds.End-bounds.Start, max(most, bounds.End-bounds.Start)
	}
	return total, most
}

func (v *view) heading(topic kafka.Topic, width int) []themes.Line {
	var speed, skew string
	if rate := v.env.History().TopicRate(topic.Name); rate.Known {
		speed = text.Rate(rate.PerSecond) + " offsets/s"
	}
	if total, most := v.spread(); total > 0 && topic.Count() > 1 {
		skew = fmt.Sprintf("skew: the largest holds %.1f× the mean", float64(most)*float64(topic.Count())/float64(total))
	}
	least, size := v.storage.Value.words()
	heading := cells.Heading(topic.Name, text.Plural(topic.Count(), "partition"), text.Plural(topic.Replicas(), "replica"), least)
	return append([]themes.Line{cells.Title(heading, nil, width)}, widget.Paragraph(themes.Muted, text.Dots(speed, size, skew), width)...)
}

func (v *view) table(topic kafka.Topic, shifts []ledger.Shift, width int) widget.Table {
	total, _ := v.spread()
	led, synced := map[int32]bool{}, map[int32]bool{}
	for _, shift := range shifts {
		if time.Since(shift.At.Local()) < marked {
			led[shift.Partition] = led[shift.Partition] || shift.LeaderMoved()
			synced[shift.Partition] = synced[shift.Partition] || len(shift.Dropped())+len(shift.Rejoined()) > 0
		}
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: "part"}, {Title: "leader"}, {Title: "epoch", Right: true, Spare: 6}, {Title: "replicas", Least: 8, Spare: 4}, {Title: "ISR", Least: 22},
			{Title: "start", Right: true}, {Title: "stable", Right: true, Spare: 5}, {Title: "end", Right: true}, {Title: "size", Right: true, Spare: 2},
			{Title: "share", Right: true, Spare: 3}, {Title: "rate/s", Right: true, Spare: 1}, {Title: "trend", Spare: 7},
		},
		Count: len(topic.Partitions),
		Row: func(index int) widget.Row {
			p := topic.Partitions[index]
			start, stable, end, size, share := cells.Missing, cells.Missing, cells.Missing, cells.Missing, cells.Missing
			if bounds, known := v.bounds(topic.At(p.ID)); known {
				start, stable, end = cells.Count(bounds.Start), cells.Count(bounds.Stable), cells.Count(bounds.End)
				share = themes.Plain.Line(text.Percent(float64(bounds.End-bounds.Start) / float64(max(total, 1))))
			}
			if bytes, known := v.storage.Value.sizes[p.ID]; known {
				size = themes.Plain.Line(text.Size(bytes))
			}
			rate := v.env.History().PartitionRate(topic.At(p.ID))
			return widget.Row{
				{cells.Partition(p.ID)}, mark(cells.Broker(p.Leader), led[p.ID]), cells.Count(p.Epoch), themes.Plain.Line(text.IDs("", p.Replicas)), mark(v.isr(p), synced[p.ID]),
				start, stable, end, size, share, cells.Rate(rate), widget.Sparkline(themes.Partition(p.ID), rate.History, min(30, max(5, width-96))),
			}
		},
	}
}

func mark(cell themes.Line, changed bool) themes.Line {
	if !changed {
		return cell
	}
	return slices.Concat(cell, themes.Accent.Line(" ◆"))
}

func (v *view) isr(p kafka.Partition) themes.Line {
	ids := text.IDs("", p.ISR)
	switch least := v.storage.Value.minInSync; {
	case len(p.ISR) < min(least, len(p.Replicas)):
		return themes.Bad.Line(fmt.Sprintf("%s (below min %d)", ids, least))
	case p.Reassigning() && len(p.OutOfSync()) == 0:
		return themes.Accent.Line(ids + " (reassigning)")
	case len(p.ISR) < len(p.Replicas) && len(p.ISR) == least:
		return themes.Warn.Line(fmt.Sprintf("%s (%d of %d, at min)", ids, len(p.ISR), len(p.Replicas)))
	case len(p.ISR) < len(p.Replicas):
		return themes.Warn.Line(fmt.Sprintf("%s (%d of %d)", ids, len(p.ISR), len(p.Replicas)))
	}
	return themes.Plain.Line(ids)
}
