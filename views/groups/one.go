package groups

import (
	"context"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/membership"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/timeline"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

type oneView struct {
	env     *views.Env
	ctx     context.Context
	name    string
	reading kafka.Reading[groups.Listing]
	// One selection runs through the partitions and on into the members.
	selection           widget.Cursor
	partitions, members widget.Cursor
	timeline            timeline.Timeline
}

// NewOne makes the view of one group.
func NewOne(env *views.Env, target views.OpenGroup) views.View {
	return &oneView{env: env, name: target.Name}
}

func (v *oneView) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	return membership.WatchGroup(ctx, v.env, groups.Scope{Group: v.name, Ages: true}, 500*time.Millisecond, &v.reading)
}

func (v *oneView) Bindings() []views.Binding {
	if v.timeline.Whole {
		return v.timeline.Bindings()
	}
	g := membership.OnlyGroup(v.reading)
	moves := views.Moves(func(action keymap.Action) { v.selection.Move(action, len(g.Partitions)+len(g.Members)) })
	if !v.env.Live() {
		return slices.Concat(moves, []views.Binding{v.timeline.Offer(!v.reading.At.IsZero())}, clockBindings())
	}
	return slices.Concat(moves, []views.Binding{
		views.Bind(keymap.Open, func() views.Effect {
			l := g.Partitions[v.selection.Index]
			return views.OpenLog{View: views.Tail, At: &l.TopicPartition, Offset: new(max(l.Committed, l.Start))}
		}).Means("next record", "Open the record that the group reads next").Unless(v.selection.Index >= len(g.Partitions), "no partition is selected"),
		views.Bind(keymap.MoveOffsets, func() views.Effect { return v.askReset(g) }).Unless(len(g.Partitions) == 0, "the group has no partitions"),
		views.Bind(keymap.Consumers, func() views.Effect { return v.join(g) }).Means("join", "Join this group with consumers of our own"),
		v.timeline.Offer(!v.reading.At.IsZero()), deleteGroup(v.env, g, topicadmin.CloseIfInFront(v.ctx, v.env)),
	})
}

func (v *oneView) join(g groups.Group) views.Effect {
	open := views.OpenConsumers{Group: v.name}
	if len(g.Partitions) > 0 {
		open.Topic = g.Partitions[min(v.selection.Index, len(g.Partitions)-1)].Topic
	}
	return open
}

func (v *oneView) Render(width, height int) []themes.Line {
	if !v.env.Live() && v.reading.At.IsZero() {
		return feedback.Note("The recording does not show group "+v.name+" at this moment.", width)
	}
	if lines := feedback.Unready(v.env, v.reading, "Reading group "+v.name, width); lines != nil {
		return lines
	}
	g := membership.OnlyGroup(v.reading)
	lines := []themes.Line{cells.Title(heading(g), nil, width)}
	if v.env.Live() {
		lines = append(lines, feedback.Stale(v.reading, width)...)
	}
	lines = append(lines, standing(v.env, g, width)...)
	history := v.env.History().Group(v.name)
	events := timeline.GroupEvents(history)
	if g.Err != nil && len(g.Partitions) == 0 {
		return lines
	}
	if !v.timeline.Whole {
		forTimeline := min(1+max(1, 2*len(events)), height/4)
		lines = append(lines, v.tables(g, width, height-len(lines)-forTimeline)...)
		if room := height - len(lines) - forTimeline - 2; len(g.Partitions) > 0 && room > len(g.Partitions)+1 {
			lines = slices.Concat(lines, []themes.Line{nil}, picture(v.env, g, width, room), []themes.Line{nil})
		}
	}
	const none = "None so far. Joins, leaves and moves appear here."
	foot := v.timeline.Render(v.env.Language, "rebalances", history.Since, events, none, width, height-len(lines))
	return append(lines, foot...)
}

func (v *oneView) tables(g groups.Group, width, height int) []themes.Line {
	v.selection.Show(len(g.Partitions)+len(g.Members), height/2)
	inPartitions := v.selection.Index < len(g.Partitions)
	v.partitions.Index, v.members.Index = v.selection.Index, v.selection.Index-len(g.Partitions)
	foot := []themes.Line{nil, nil}
	if inPartitions {
		l := g.Partitions[v.selection.Index]
		verdict := v.env.History().Group(g.Name).JudgePartition(l.TopicPartition)
		foot = widget.Pad(widget.Paragraph(themes.Muted, text.Dots(g.Place(l)+": "+verdict.Reason, report.LagNote(l), course(verdict.Trend, l.Lag())), width), len(foot))
	}
	room := height - len(foot)
	forMembers := min(len(g.Members)+1, max(room/3, room-len(g.Partitions)-1))
	lags, members := lagTable(v.env, g, v.env.Live()), memberTable(g, width)
	lags.Passive, members.Passive = !inPartitions, inPartitions
	lines := append(lags.Render(&v.partitions, width, room-forMembers), foot...)
	if len(g.Members) == 0 {
		return append(lines, themes.Muted.Line(" No members: nothing is reading as this group."))
	}
	return append(lines, members.Render(&v.members, width, height-len(lines))...)
}
