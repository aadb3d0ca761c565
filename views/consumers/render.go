package consumers

import (
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka/consumers"
	"batchscope/kafka/groups"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/text"
	"batchscope/ui/widget"
)

func (v *view) Render(width, height int) []themes.Line {
	if !v.aimed() {
		return v.invitation(width)
	}
	g := parts.OnlyGroup(v.reading)
	lines := append(parts.ConsumerPanel(v.team, themes.Muted.Line(g.State), width), v.remarks(g, width)...)
	events := parts.RebalanceEvents(v.env.Session.Rebalances.Of(v.team.Group))
	for i := range events {
		events[i].Text = strings.ReplaceAll(events[i].Text, consumers.ClientPrefix, "")
	}
	if !v.timeline.Whole {
		const leastForTimeline = 3
		lines = append(lines, v.members().Render(&v.cursor, width, min(len(v.team.Members)+1, height/3))...)
		lines = append(lines, v.trouble(width)...)
		lines = append(lines, v.places(g, width, height-len(lines)-leastForTimeline)...)
	}
	return append(lines, v.timeline.Render("rebalances", events, "None so far.", width, height-len(lines))...)
}

func (v *view) invitation(width int) []themes.Line {
	next := "Press " + v.env.Key(keymap.Add) + " to name a group and add its first member, which reads " + v.topic + "."
	if err := v.env.Cluster.CheckWritable(); err != nil {
		next = "Members join and commit, and " + err.Error() + "."
	} else if v.topic == "" {
		next = "Press " + v.env.Key(keymap.ChooseTopic) + " to choose the topic that they read."
	}
	return slices.Concat([]themes.Line{parts.Title(parts.Heading("Consumers of our own"), nil, width)},
		parts.Note("These are real members of a group. Add, slow, pause or crash them, and watch the partitions move and what is processed twice or never.", width),
		parts.Note(next, width))
}

func (v *view) remarks(g groups.Group, width int) []themes.Line {
	lines := parts.Stale(v.reading, width)
	if v.wanted != "" && v.wanted != v.team.Group || v.topic != "" && v.topic != v.team.Topic {
		lines = append(lines, parts.Warning("our members are in one group at a time: remove these to join another, or to read another topic", width)...)
	}
	if slices.ContainsFunc(g.Members, func(m groups.Member) bool { return v.ours(&m) == nil }) {
		lines = append(lines, parts.Warning("the group has other members too; the counts are of ours alone", width)...)
	}
	return lines
}

// ours finds which of our members the coordinator describes.
func (v *view) ours(described *groups.Member) *consumers.Member {
	at := slices.IndexFunc(v.team.Members, func(m consumers.Member) bool { return m.Is(described.ID, described.ClientID) })
	if at < 0 {
		return nil
	}
	return &v.team.Members[at]
}

func (v *view) members() widget.Table {
	roles := map[consumers.State]themes.Role{
		consumers.Joining: themes.Warn, consumers.Joined: themes.Good, consumers.Overdue: themes.Bad, consumers.Left: themes.Muted, consumers.Crashed: themes.Bad,
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: "member"}, {Title: "state"}, {Title: "pace", Right: true}, {Title: "polls", Right: true}, {Title: "last poll", Right: true, Spare: 2},
			{Title: "in hand", Right: true}, {Title: "processed", Right: true, Spare: 1}, {Title: "partitions", Least: 11},
		},
		Count: len(v.team.Members),
		Row: func(index int) widget.Row {
			m := v.team.Members[index]
			status, polled := roles[m.State].Line(string(m.State)), parts.Missing
			if m.Paused && m.State == consumers.Joined {
				status = themes.Warn.Line("paused")
			}
			if m.Ended.IsZero() && m.Polls > 0 {
				polled = themes.Plain.Line(fmt.Sprintf("%.1f s", v.team.At.Sub(m.LastPoll).Seconds()))
			}
			return widget.Row{
				themes.Plain.Line(m.Name), status, themes.Plain.Line(text.Duration(m.Work)), parts.Count(m.Polls), polled,
				parts.Count(m.Holding), parts.Count(m.Processed), parts.Partitions(v.team.Owned(m.Name)),
			}
		},
	}
}

// trouble is the selected member's, or else any running member's. It is at least one line, so that nothing jumps.
func (v *view) trouble(width int) []themes.Line {
	for i := range v.team.Members {
		if m := v.team.Members[(v.cursor.Index+i)%len(v.team.Members)]; m.Trouble != nil && (i == 0 || m.Ended.IsZero()) {
			return parts.Warning(m.Name+": "+m.Trouble.Error(), width)
		}
	}
	if v.team.Processed == 0 && v.team.Running() > 0 && v.team.Settings.Consumer().OffsetReset == "latest" && v.env.Outbox.Traffic() == nil {
		return []themes.Line{themes.Muted.Line(" With no commit, members start at the end. " + v.env.Key(keymap.Traffic) + " sends records for them.")}
	}
	return []themes.Line{nil}
}

func (v *view) places(g groups.Group, width, height int) []themes.Line {
	lags := slices.DeleteFunc(slices.Clone(g.Partitions), func(l groups.Lag) bool { return l.Topic != v.team.Topic })
	table := widget.Table{
		Columns: []widget.Column{
			{Title: "part"}, {Title: "member", Least: 8}, {Title: "position", Right: true}, {Title: "committed", Right: true},
			{Title: "end", Right: true, Spare: 1}, {Title: "in the last rebalance", Least: 21},
		},
		Count: len(lags), Row: func(index int) widget.Row { return v.place(lags[index]) },
	}
	if len(lags) < height {
		return table.All(width)
	}
	if len(v.team.Members) > 0 {
		selected := v.team.Members[v.cursor.Index].Name
		rank := func(l groups.Lag) int { return map[bool]int{true: -1}[v.team.Places[l.Partition].Owner == selected] }
		slices.SortStableFunc(lags, func(a, b groups.Lag) int { return rank(a) - rank(b) })
	}
	table.Count = max(0, height-2)
	return append(table.All(width), themes.Muted.Line(" and "+text.Count(len(lags)-table.Count)+" more; the selected member's come first"))
}

func (v *view) place(l groups.Lag) widget.Row {
	place, touched := v.team.Places[l.Partition]
	member, position, committed, end := parts.Missing, parts.Missing, themes.Muted.Line("no commit"), parts.Missing
	var fate themes.Line
	still := text.Duration(v.team.StoodStill(l.Partition))
	switch {
	case place.Owner != "":
		member = themes.Plain.Line(place.Owner)
		if v.team.StoodStill(l.Partition) > 0 {
			fate = themes.Warn.Line("stood still " + still)
		} else if place.Taken.Before(v.team.Disturbed) {
			fate = themes.Good.Line("kept")
		}
	case l.Member != nil && v.ours(l.Member) == nil:
		member = themes.Muted.Line(l.Member.ClientID)
	case l.Member != nil && v.ours(l.Member).State == consumers.Crashed:
		// Under KIP-848 the broker sets the timeout, and does not say what it is.
		limit := "until it times out"
		if config := v.team.Settings.Consumer(); !config.ServerSide {
			limit = "times out at " + text.Duration(config.SessionTimeout)
		}
		member, fate = themes.Bad.Line(v.ours(l.Member).Name), themes.Bad.Line("still for "+still+" · "+limit)
	case touched && v.team.Running() > 0:
		fate = themes.Warn.Line("still for " + still)
	}
	if touched && place.Position >= 0 {
		position = parts.Count(place.Position)
	}
	if l.Committed >= 0 {
		committed = parts.Count(l.Committed)
	}
	if l.Err == nil {
		end = parts.Count(max(l.End, place.Position))
	}
	return widget.Row{{parts.Partition(l.Partition)}, member, position, committed, end, fate}
}
