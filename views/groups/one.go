package groups

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/groups"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/report"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

type oneView struct {
	env     *views.Env
	name    string
	reading kafka.Reading[groups.Listing]
	// One selection runs through the partitions and on into the members.
	selection           widget.Cursor
	partitions, members widget.Cursor
}

// NewOne makes the view of one group.
func NewOne(env *views.Env, target views.Open) views.View {
	return &oneView{env: env, name: target.Group}
}

func (v *oneView) Start(ctx context.Context) views.Effect {
	return watch(ctx, v.env, groups.Scope{Group: v.name, Ages: true}, &v.reading)
}

func (v *oneView) group() (g groups.Group) {
	if len(v.reading.Value.Groups) > 0 {
		g = v.reading.Value.Groups[0]
	}
	return g
}

func (v *oneView) Bindings() []views.Binding {
	g := v.group()
	return append(views.Moves(func(action keymap.Action) { v.selection.Move(action, len(g.Partitions)+len(g.Members)) }),
		views.Bind(keymap.Open, func() views.Effect {
			l := g.Partitions[v.selection.Index]
			return views.Open{View: views.Tail, At: &l.TopicPartition, Offset: new(max(l.Committed, l.Start))}
		}).As("next record it will read").Unless(v.selection.Index >= len(g.Partitions), "no partition is selected"))
}

func (v *oneView) Render(width, height int) []themes.Line {
	if lines := parts.Unready(v.env, v.reading, "Reading group "+v.name, width); lines != nil {
		return lines
	}
	g := v.group()
	lines := slices.Concat([]themes.Line{parts.Title(heading(g), nil, width)}, parts.Stale(v.reading, width), standing(v.env, g, width), []themes.Line{nil})
	v.selection.Show(len(g.Partitions)+len(g.Members), height/2)
	inPartitions := v.selection.Index < len(g.Partitions)
	v.partitions.Index, v.members.Index = v.selection.Index, v.selection.Index-len(g.Partitions)

	foot := []themes.Line{nil, nil}
	if inPartitions {
		l := g.Partitions[v.selection.Index]
		foot[0] = themes.Muted.Line(" " + text.Dots(l.String()+": "+v.env.Session.Lag.Judge(g, l).Reason, report.LagNote(l)))
	}
	room := height - len(lines) - len(foot)
	forMembers := min(len(g.Members)+1, max(room/3, room-len(g.Partitions)-1))
	lags, members := lagTable(v.env, g, true), memberTable(g)
	lags.Passive, members.Passive = !inPartitions, inPartitions
	lines = slices.Concat(lines, lags.Render(&v.partitions, width, room-forMembers), foot)
	if len(g.Members) == 0 {
		return append(lines, themes.Muted.Line(" No members: nothing is reading as this group."))
	}
	return append(lines, members.Render(&v.members, width, height-len(lines))...)
}

func heading(g groups.Group) themes.Line {
	coordinator, protocol := "", g.Protocol
	if g.Coordinator >= 0 {
		coordinator = fmt.Sprintf("coordinator b%d", g.Coordinator)
	}
	if protocol == "consumer" {
		protocol = "KIP-848"
	}
	return parts.Heading(g.Name, g.State, protocol, g.Assignor, coordinator)
}

// standing is a group's lag, where it is heading, and the verdict with its reason.
func standing(env *views.Env, g groups.Group, width int) []themes.Line {
	history := &env.Session.Lag
	verdict := history.JudgeGroup(g)
	course := ""
	if trend := verdict.Trend; trend.Known {
		course = "reading " + text.Rate(trend.Consuming) + "/s"
		if trend.Growth >= 0.05 {
			course += " · lag rising " + text.Rate(trend.Growth) + "/s"
		} else if wait, ok := trend.CatchUp(g.Lag()); ok && trend.Growth <= -0.05 {
			course += " · lag falling " + text.Rate(math.Abs(trend.Growth)) + "/s · caught up in about " + text.Duration(wait.Round(time.Second))
		}
	}
	figures := themes.Line{themes.Muted.Of(" lag "), themes.Strong.Of(text.Count(g.Lag())), themes.Muted.Of(" · " + text.Dots(text.Count(g.Unread())+" unread", course))}
	return []themes.Line{
		widget.Cut(figures, width),
		{widget.Space(1), parts.Status(verdict.Status), themes.Muted.Of(": " + verdict.Reason)},
	}
}

func lagTable(env *views.Env, g groups.Group, withAges bool) widget.Table {
	topicTitle, ageTitle := "", ""
	if len(g.Topics()) > 1 {
		topicTitle = "topic"
	}
	if withAges {
		ageTitle = "oldest"
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: topicTitle, Least: 10}, {Title: "part"}, {Title: "member", Least: 10}, {Title: "committed", Right: true}, {Title: "end", Right: true},
			{Title: "lag", Right: true}, {Title: "unread", Right: true, Spare: 2}, {Title: ageTitle, Right: true, Spare: 1}, {Title: "status", Least: 14},
		},
		Count: len(g.Partitions),
		Row: func(index int) widget.Row {
			l := g.Partitions[index]
			var topic, age themes.Line
			member, committed, end, lag, unread := parts.Missing, themes.Muted.Line("no commit"), parts.Missing, parts.Missing, parts.Missing
			if topicTitle != "" {
				topic = themes.Plain.Line(l.Topic)
			}
			if l.Member != nil {
				member = themes.Plain.Line(l.Member.ClientID)
			}
			if l.Committed >= 0 {
				committed = parts.Count(l.Committed)
			}
			if l.Err == nil {
				end, unread = parts.Count(l.End), parts.Count(l.Unread())
			}
			if l.Known() {
				lag = themes.Strong.Line(text.Count(l.Lag()))
			}
			if !l.OldestUnread.IsZero() {
				age = themes.Plain.Line(text.Duration(max(0, time.Since(l.OldestUnread)).Round(100 * time.Millisecond)))
			}
			status := themes.Line{parts.Status(env.Session.Lag.Judge(g, l).Status)}
			if note := report.LagNote(l); l.Committed < 0 && note != "" {
				status = themes.Plain.Line(note)
			} else if note != "" {
				status = append(status, themes.Muted.Of(" · "+note))
			}
			return widget.Row{topic, {parts.Partition(l.Partition)}, member, committed, end, lag, unread, age, status}
		},
	}
}

func memberTable(g groups.Group) widget.Table {
	return widget.Table{
		Columns: []widget.Column{{Title: "member", Least: 14}, {Title: "host", Least: 15}, {Title: "partitions", Least: 30}, {Title: "id", Least: 24, Spare: 1}},
		Count:   len(g.Members),
		Row: func(index int) widget.Row {
			m := g.Members[index]
			assigned := themes.Muted.Line("none")
			for i, tp := range m.Assigned {
				if i == 0 {
					assigned = themes.Plain.Line(tp.Topic)
				} else if tp.Topic != m.Assigned[i-1].Topic {
					assigned = append(assigned, themes.Plain.Of(", "+tp.Topic))
				}
				assigned = append(assigned, widget.Space(1), parts.Partition(tp.Partition))
			}
			return widget.Row{themes.Plain.Line(m.ClientID), themes.Plain.Line(m.Host), assigned, themes.Muted.Line(m.ID)}
		},
	}
}
