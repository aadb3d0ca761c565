package groups

import (
	"fmt"
	"slices"
	"time"

	"batchscope/kafka/groups"
	"batchscope/state/stats"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/report"
	"batchscope/views/kit/text"
	"batchscope/views/kit/widget"
)

func heading(g groups.Group) themes.Line {
	coordinator, protocol := "", g.Protocol
	if g.Coordinator >= 0 {
		coordinator = fmt.Sprintf("coordinator b%d", g.Coordinator)
	}
	if protocol == "consumer" {
		protocol = "KIP-848"
	}
	return cells.Heading(g.Name, g.State, protocol, g.Assignor, coordinator)
}

// A slower change than this would be shown as 0.0.
const leastGrowth = 0.05

// course says where a lag is heading, or is "" while that is not known.
func course(trend stats.Trend, lag int64) string {
	if !trend.Known {
		return ""
	}
	words := "reading " + text.Rate(trend.Consuming) + "/s"
	if trend.Growth >= leastGrowth {
		return words + " · lag rising " + text.Rate(trend.Growth) + "/s"
	}
	if wait := catchUp(trend, lag); wait != "" {
		return words + " · lag falling " + text.Rate(-trend.Growth) + "/s · caught up in about " + wait
	}
	return words
}

func catchUp(trend stats.Trend, lag int64) string {
	if wait, ok := trend.CatchUp(lag); ok && trend.Growth <= -leastGrowth {
		return text.Duration(max(time.Second, wait.Round(time.Second)))
	}
	return ""
}

// standing is a group's lag, where it is heading, and the verdict with its reason.
func standing(env *views.Env, g groups.Group, width int) []themes.Line {
	verdict := env.Session.Lag.JudgeGroup(g)
	figures := themes.Line{
		themes.Muted.Of(" lag "), themes.Strong.Of(text.Count(g.Lag())), themes.Muted.Of(" · " + text.Dots(text.Count(g.Unread())+" unread", course(verdict.Trend, g.Lag()))),
	}
	return []themes.Line{widget.Cut(figures, width), {widget.Space(1), cells.Status(verdict.Status), themes.Muted.Of(": " + verdict.Reason)}}
}

func commitCell(l groups.Lag) themes.Line {
	if l.Committed < 0 {
		return themes.Muted.Line("no commit")
	}
	return cells.Count(l.Committed)
}

func lagCell(l groups.Lag) themes.Line {
	if !l.Known() {
		return cells.Missing
	}
	return themes.Strong.Line(text.Count(l.Lag()))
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
			{Title: "lag", Right: true}, {Title: "unread", Right: true, Spare: 2}, {Title: ageTitle, Right: true, Spare: 1},
			{Title: "read/s", Right: true, Spare: 3}, {Title: "caught up in", Right: true, Spare: 4}, {Title: "status", Least: 14},
		},
		Count: len(g.Partitions),
		Row: func(index int) widget.Row {
			l := g.Partitions[index]
			verdict := env.Session.Lag.Judge(g, l)
			var topic, age themes.Line
			member, end, unread := cells.Missing, cells.Missing, cells.Missing
			if topicTitle != "" {
				topic = themes.Plain.Line(l.Topic)
			}
			if l.Member != nil {
				member = themes.Plain.Line(l.Member.ClientID)
			}
			if l.Err == nil {
				end, unread = cells.Count(l.End), cells.Count(l.Unread())
			}
			if !l.OldestUnread.IsZero() {
				age = themes.Plain.Line(text.Duration(max(0, time.Since(l.OldestUnread)).Round(100 * time.Millisecond)))
			}
			status := themes.Line{cells.Status(verdict.Status)}
			if note := report.LagNote(l); l.Committed < 0 && note != "" {
				status = themes.Plain.Line(note)
			} else if note != "" {
				status = append(status, themes.Muted.Of(" · "+note))
			}
			return widget.Row{
				topic, {cells.Partition(l.Partition)}, member, commitCell(l), end, lagCell(l), unread, age,
				cells.Rate(stats.Rate{Known: verdict.Trend.Known, PerSecond: verdict.Trend.Consuming}), themes.Plain.Line(catchUp(verdict.Trend, l.Lag())), status,
			}
		},
	}
}

func memberTable(g groups.Group, width int) widget.Table {
	// A long name would push its partitions out of sight.
	topic := func(name string) themes.Line { return widget.Cut(themes.Plain.Line(name), width/4) }
	return widget.Table{
		Columns: []widget.Column{{Title: "member", Least: 14}, {Title: "host", Least: 15}, {Title: "partitions", Least: width/4 + 16}, {Title: "id", Least: 24, Spare: 1}},
		Count:   len(g.Members),
		Row: func(index int) widget.Row {
			m := g.Members[index]
			assigned := themes.Muted.Line("none")
			for i, tp := range m.Assigned {
				if i == 0 {
					assigned = topic(tp.Topic)
				} else if tp.Topic != m.Assigned[i-1].Topic {
					assigned = slices.Concat(assigned, themes.Plain.Line(", "), topic(tp.Topic))
				}
				assigned = append(assigned, widget.Space(1), cells.Partition(tp.Partition))
			}
			return widget.Row{themes.Plain.Line(m.ClientID), themes.Plain.Line(m.Host), assigned, themes.Muted.Line(m.ID)}
		},
	}
}
