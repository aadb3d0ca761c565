package consumers

import (
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/members"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/actions/membership"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/panels"
	"batchscope/views/kit/timeline"
	"batchscope/views/kit/widget"
)

func (v *view) Render(width, height int) []themes.Line {
	if !v.aimed() {
		return v.invitation(width)
	}
	g := membership.OnlyGroup(v.reading)
	lines := append(panels.Consumers(v.env.Language, v.ourGroup, themes.Muted.Line(g.State), width), v.remarks(g, width)...)
	if v.shares() && !v.timeline.Whole {
		return append(lines, v.renderShared(g, width, height-len(lines))...)
	}
	history := v.env.History().Group(v.ourGroup.Group)
	events := timeline.GroupEvents(history)
	for i := range events {
		events[i].Text = strings.ReplaceAll(events[i].Text, members.ClientPrefix, "")
	}
	if !v.timeline.Whole {
		const leastForTimeline = 3
		lines = append(lines, v.members().Render(&v.cursor, width, min(len(v.ourGroup.Members)+1, height/3))...)
		lines = append(lines, v.trouble(width)...)
		lines = append(lines, v.places(g, width, height-len(lines)-leastForTimeline)...)
	}
	const none = "None so far."
	foot := v.timeline.Render(v.env.Language, "rebalances", history.Since, events, none, width, height-len(lines))
	return append(lines, foot...)
}

func (v *view) invitation(width int) []themes.Line {
	next := "Press " + v.env.Key(keymap.Add) + " to name a group and add its first member, which reads " + v.topic + "."
	if err := v.env.Cluster.CheckWritable(); err != nil {
		next = "Members join and commit, and " + err.Error() + "."
	} else if v.topic == "" {
		next = "Press " + v.env.Key(keymap.ChooseTopic) + " to choose the topic that they read."
	}
	kind := "For a share group, press " + v.env.Key(keymap.Settings) + " and set " + settings.GroupProtocol + " to share."
	if v.shares() {
		kind = "They join a share group, and each record is accepted, released or rejected."
	}
	return slices.Concat([]themes.Line{cells.Title(cells.Heading("Consumers of our own"), nil, width)},
		feedback.Note("These are real members of a group. Add, slow, pause or crash them, and watch the partitions move and what is processed twice or never.", width),
		feedback.Note(next, width), feedback.Note(kind, width))
}

func (v *view) remarks(g groups.Group, width int) []themes.Line {
	lines := feedback.Stale(v.reading, width)
	if v.wanted != "" && v.wanted != v.ourGroup.Group || v.topic != "" && v.topic != v.ourGroup.Topic {
		lines = append(lines, feedback.Warning("our members are in one group at a time: remove these to join another, or to read another topic", width)...)
	}
	if slices.ContainsFunc(g.Members, func(m groups.Member) bool { return v.ours(&m) == nil }) {
		lines = append(lines, feedback.Warning("the group has other members too; the counts are of ours alone", width)...)
	}
	return lines
}

// ours finds which of our members the coordinator describes.
func (v *view) ours(described *groups.Member) *members.Member {
	at := slices.IndexFunc(v.ourGroup.Members, func(m members.Member) bool { return m.Is(described.ID, described.ClientID) })
	if at < 0 {
		return nil
	}
	return &v.ourGroup.Members[at]
}

func (v *view) members() widget.Table {
	roles := map[members.State]themes.Role{
		members.Joining: themes.Warn, members.Joined: themes.Good, members.Overdue: themes.Bad, members.Left: themes.Muted, members.Crashed: themes.Bad,
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: "member"}, {Title: "state"}, {Title: "pace", Right: true}, {Title: "polls", Right: true}, {Title: "last poll", Right: true, Spare: 2},
			{Title: "in hand", Right: true}, {Title: "processed", Right: true, Spare: 1}, {Title: "partitions", Least: 11},
		},
		Count: len(v.ourGroup.Members),
		Row: func(index int) widget.Row {
			m := v.ourGroup.Members[index]
			status, polled := roles[m.State].Line(string(m.State)), cells.Missing
			if m.Paused && m.State == members.Joined {
				status = themes.Warn.Line("paused")
			}
			if m.Ended.IsZero() && m.Polls > 0 {
				polled = themes.Plain.Line(fmt.Sprintf("%.1f s", v.ourGroup.At.Sub(m.LastPoll).Seconds()))
			}
			return widget.Row{
				themes.Plain.Line(m.Name), status, themes.Plain.Line(text.Duration(m.Work)), cells.Count(m.Polls), polled,
				cells.Count(m.Holding), cells.Count(m.Processed), cells.Partitions(v.ourGroup.Owned(m.Name)),
			}
		},
	}
}

// trouble is the selected member's, or else any running member's. It is at least one line, so that nothing jumps.
func (v *view) trouble(width int) []themes.Line {
	for i := range v.ourGroup.Members {
		if m := v.ourGroup.Members[(v.cursor.Index+i)%len(v.ourGroup.Members)]; m.Trouble != nil && (i == 0 || m.Ended.IsZero()) {
			return feedback.Warning(m.Name+": "+m.Trouble.Error(), width)
		}
	}
	if v.shares() && len(v.ourGroup.Deliveries) == 0 && v.ourGroup.Running() > 0 && v.ourGroup.Members[v.cursor.Index].InHand == nil {
		return []themes.Line{themes.Muted.Line(" A new share group starts at the end, by default. " + v.env.Key(keymap.Traffic) + " sends records for it.")}
	}
	if !v.shares() && v.ourGroup.Processed == 0 && v.ourGroup.Running() > 0 && v.ourGroup.Settings.Consumer().OffsetReset == "latest" && v.env.SendQueue.Traffic() == nil {
		return []themes.Line{themes.Muted.Line(" With no commit, members start at the end. " + v.env.Key(keymap.Traffic) + " sends records for them.")}
	}
	return []themes.Line{nil}
}

func (v *view) places(g groups.Group, width, height int) []themes.Line {
	lags := slices.DeleteFunc(slices.Clone(g.Partitions), func(l groups.Lag) bool { return l.Topic != v.ourGroup.Topic })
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
	if len(v.ourGroup.Members) > 0 {
		selected := v.ourGroup.Members[v.cursor.Index].Name
		rank := func(l groups.Lag) int {
			if v.ourGroup.Places[l.Partition].Owner == selected {
				return -1
			}
			return 0
		}
		slices.SortStableFunc(lags, func(a, b groups.Lag) int { return rank(a) - rank(b) })
	}
	table.Count = max(0, height-2)
	return append(table.All(width), themes.Muted.Line(" and "+text.Count(len(lags)-table.Count)+" more; the selected member's come first"))
}

func (v *view) place(l groups.Lag) widget.Row {
	place, touched := v.ourGroup.Places[l.Partition]
	member, position, end := cells.Missing, cells.Missing, cells.Missing
	var fate themes.Line
	still := text.Duration(v.ourGroup.StoodStill(l.Partition))
	switch {
	case place.Owner != "":
		member = themes.Plain.Line(place.Owner)
		if v.ourGroup.StoodStill(l.Partition) > 0 {
			fate = themes.Warn.Line("stood still " + still)
		} else if place.Taken.Before(v.ourGroup.Disturbed) {
			fate = themes.Good.Line("kept")
		}
	case l.Member != nil && v.ours(l.Member) == nil:
		member = themes.Muted.Line(l.Member.ClientID)
	case l.Member != nil && v.ours(l.Member).State == members.Crashed:
		// Under KIP-848 the broker sets the timeout, and does not say what it is.
		limit := "until it times out"
		if config := v.ourGroup.Settings.Consumer(); !config.ServerSide {
			limit = "times out at " + text.Duration(config.SessionTimeout)
		}
		member, fate = themes.Bad.Line(v.ours(l.Member).Name), themes.Bad.Line("still for "+still+" · "+limit)
	case touched && v.ourGroup.Running() > 0:
		fate = themes.Warn.Line("still for " + still)
	}
	if touched && place.Position >= 0 {
		position = cells.Count(place.Position)
	}
	if l.Err == nil {
		end = cells.Count(max(l.End, place.Position))
	}
	return widget.Row{{cells.Partition(l.Partition)}, member, position, cells.Commit(l), end, fate}
}
