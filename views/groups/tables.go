package groups

import (
	"fmt"
	"slices"
	"time"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

func heading(g groups.Group) themes.Line {
	coordinator := ""
	if g.Coordinator >= 0 {
		coordinator = fmt.Sprintf("coordinator b%d", g.Coordinator)
	}
	return cells.Heading(g.Name, g.State, typeOf(g), g.Assignor, coordinator)
}

// hasOtherType reports whether a group is known to be something else than a consumer group.
func hasOtherType(g groups.Group) bool {
	return g.Protocol != "" && g.Protocol != groups.Classic && g.Protocol != groups.Consumer
}

func typeOf(g groups.Group) string {
	if g.Protocol == groups.Consumer {
		return "KIP-848"
	}
	return g.Protocol
}

// topology lists the topics that a Streams group reads and writes.
func topology(lang text.Language, g groups.Group, width int) (lines []themes.Line) {
	if g.Topology == nil {
		return nil
	}
	const labelCells = 8
	for _, part := range report.Topology(g.Topology) {
		lines = append(lines, widget.Beside([]themes.Line{themes.Muted.Line(" " + part[0])}, labelCells, widget.Clip(lang, widget.Wrap(themes.Plain, part[1], width-labelCells-1), 2))...)
	}
	return lines
}

// A slower change than this would be shown as 0.0.
const leastGrowth = 0.05

// course says where a lag is heading, or is "" while that is not known.
func course(trend ledger.Trend, lag int64) string {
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

func catchUp(trend ledger.Trend, lag int64) string {
	if wait, ok := trend.CatchUp(lag); ok && trend.Growth <= -leastGrowth {
		return text.Duration(max(time.Second, wait.Round(time.Second)))
	}
	return ""
}

// standing is a group's lag, where it is heading, and the verdict with its reason.
func standing(env *views.Env, g groups.Group, width int) []themes.Line {
	history := env.History().Group(g.Name)
	verdict := history.Judge()
	if g.Err != nil && len(g.Partitions) == 0 {
		return widget.Paragraph(themes.Warn, "Its members and lag are not known: "+g.Err.Error(), width)
	}
	figures := themes.Line{themes.Muted.Of(" lag "), themes.Strong.Of(report.GroupTotal(g, g.Lag()))}
	if unread := report.GroupTotal(g, g.Unread()); g.Complete() {
		trend := course(verdict.Trend, max(g.Lag(), g.Unread()))
		figures = append(figures, themes.Muted.Of(" · "+text.Dots(unread+" unread", trend)))
	} else if unread != report.NotKnown {
		// The trend of only some partitions would pass for the group's.
		figures = append(figures, themes.Muted.Of(" · "+unread+" unread"))
	}
	status := themes.Line{widget.Space(1), cells.Status(verdict.Status), themes.Muted.Of(": " + verdict.Reason)}
	lines := append(recordedLimits(env, history, width), widget.Cut(figures, width), status)
	return append(lines, topology(env.Language, g, width)...)
}

func totalCell(g groups.Group, sum int64) themes.Line {
	if total := report.GroupTotal(g, sum); total != report.NotKnown {
		return themes.Plain.Line(total)
	}
	return cells.Missing
}

func lagCell(l groups.Lag) themes.Line {
	if !l.Known() {
		return cells.Missing
	}
	return themes.Strong.Line(text.Count(l.Lag()))
}

func lagTable(env *views.Env, g groups.Group, withAges bool) widget.Table {
	history := env.History().Group(g.Name)
	topicTitle, ageTitle, commitTitle := "", "", "committed"
	if g.Protocol == groups.Share {
		commitTitle = "start offset"
	}
	if len(g.Topics()) > 1 {
		topicTitle = "topic"
	}
	if withAges {
		ageTitle = "oldest"
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: topicTitle, Least: 10}, {Title: "part"}, {Title: "member", Least: 10}, {Title: commitTitle, Right: true}, {Title: "end", Right: true},
			{Title: "lag", Right: true}, {Title: "unread", Right: true, Spare: 2}, {Title: ageTitle, Right: true, Spare: 1},
			{Title: "read/s", Right: true, Spare: 3}, {Title: "caught up in", Right: true, Spare: 4}, {Title: "status", Least: 14},
		},
		Count: len(g.Partitions),
		Row: func(index int) widget.Row {
			l := g.Partitions[index]
			verdict := history.JudgePartition(l.TopicPartition)
			var topic, age themes.Line
			member, end, unread := cells.Missing, cells.Missing, cells.Missing
			if topicTitle != "" {
				topic = themes.Plain.Line(l.Topic)
			}
			if l.Member != nil {
				member = themes.Plain.Line(l.Readers())
			}
			if l.Err == nil {
				end = cells.Count(l.End)
			}
			if l.UnreadKnown() {
				unread = cells.Count(l.Unread())
			}
			if !l.OldestUnread.IsZero() {
				age = themes.Plain.Line(text.Duration(max(0, time.Since(l.OldestUnread)).Round(100 * time.Millisecond)))
			}
			status := themes.Line{cells.Status(verdict.Status)}
			if note := report.LagNote(l); verdict.Status == ledger.LagNoCommit && note != "" {
				status = themes.Plain.Line(note)
			} else if note != "" {
				status = append(status, themes.Muted.Of(" · "+note))
			}
			return widget.Row{
				topic, {cells.Partition(l.Partition)}, member, cells.Commit(l), end, lagCell(l), unread, age,
				cells.Rate(ledger.Rate{Known: verdict.Trend.Known, PerSecond: verdict.Trend.Consuming}), themes.Plain.Line(catchUp(verdict.Trend, l.Lag())), status,
			}
		},
	}
}

func memberTable(g groups.Group, width int) widget.Table {
	// A long name would push its partitions out of sight.
	topic := func(name string) themes.Line { return widget.Cut(themes.Plain.Line(name), width/4) }
	held := "partitions"
	if g.Protocol == groups.Streams {
		held = "tasks"
	}
	return widget.Table{
		Columns: []widget.Column{{Title: "member", Least: 14}, {Title: "host", Least: 15}, {Title: held, Least: width/4 + 16}, {Title: "id", Least: 24, Spare: 1}},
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
			if len(m.Tasks) > 0 {
				assigned = themes.Plain.Line(report.Tasks(m.Tasks))
			}
			return widget.Row{themes.Plain.Line(m.ClientID), themes.Plain.Line(m.Host), assigned, themes.Muted.Line(m.ID)}
		},
	}
}
