package consumers

import (
	"slices"
	"strings"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/members"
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
	if !v.hasTarget() {
		return v.invitation(width)
	}
	g := membership.OnlyGroup(v.reading)
	lines := panels.Consumers(v.env.Language, v.ourGroup, themes.Muted.Line(g.State), width)
	lines = append(lines, v.remarks(g, width)...)
	height -= len(lines)
	if v.timeline.Whole {
		return append(lines, v.rebalances(width, height)...)
	}
	body := func(width int) []themes.Line { return v.body(g, width, height) }
	pane := func(width int) widget.Pane { return v.pane(g, width) }
	return append(lines, widget.WithDetail(v.env.Language, width, height, body, pane)...)
}

func (v *view) body(g groups.Group, width, height int) []themes.Line {
	const leastForRebalances = 3
	lines := v.members(g).Render(&v.cursor, width, min(len(v.ourGroup.Members)+1, max(2, height*2/5)))
	lines = append(lines, v.note(g, width)...)
	if v.shares() {
		return append(lines, v.deliveries(g, width, height-len(lines))...)
	}
	lines = append(lines, v.places(g, width, height-len(lines)-leastForRebalances)...)
	lines = append(lines, v.rebalances(width, height-len(lines))...)
	return append(lines, v.lagChart(width, height-len(lines))...)
}

// lagChart has a blank line above it. It is empty unless the rebalances leave room for all of it.
func (v *view) lagChart(width, height int) []themes.Line {
	const rows = 8
	if height <= rows {
		return nil
	}
	series := v.env.History().Group(v.ourGroup.Group).LagSeries()
	return append([]themes.Line{nil}, cells.Chart(v.env.Language.T("lag"), series, width, rows)...)
}

func (v *view) rebalances(width, height int) []themes.Line {
	lang := v.env.Language
	history := v.env.History().Group(v.ourGroup.Group)
	events := timeline.GroupEvents(history)
	for i := range events {
		events[i].Text = strings.ReplaceAll(events[i].Text, members.ClientPrefix, "")
	}
	none := lang.T("None so far. One happens when a member joins or leaves.")
	return v.timeline.Render(lang, lang.T("rebalances"), history.Since, events, none, width, height)
}

// invitation is the screen before any consumer has been started.
func (v *view) invitation(width int) []themes.Line {
	const mostCells = 100
	width = min(width, mostCells)
	lang, key := v.env.Language, v.env.Key
	next := lang.Tf("Press %s to choose a group and start a consumer that reads %s.", key(keymap.Open), v.topic)
	if v.wanted != "" {
		next = lang.Tf("Press %s to join group %s with a consumer that reads %s.", key(keymap.Open), v.wanted, v.topic)
	}
	if err := v.env.Cluster.CheckWritable(); err != nil {
		next = lang.Tf("They cannot run here, because they would join a group and commit offsets: %s.", err)
	} else if v.topic == "" {
		next = lang.Tf("First press %s to choose the topic that they will read.", key(keymap.ChooseTopic))
	}
	kind := lang.Tf("To try a share group instead, press %s and set group.protocol to share.", key(keymap.Settings))
	if v.shares() {
		kind = lang.T("They join a share group, where each record is accepted, released or rejected.")
	}
	purpose := lang.T("batchscope can run real consumers for you, to show how a group works.") + " " +
		lang.T("Add, slow down, pause or crash them, and watch the partitions move between them.")
	return slices.Concat(
		[]themes.Line{cells.Title(cells.Heading(lang.T("No consumers of our own are running")), nil, width), nil},
		widget.Paragraph(themes.Plain, purpose, width),
		[]themes.Line{nil},
		widget.Paragraph(themes.Accent, next, width),
		feedback.Note(kind, width),
	)
}

func (v *view) remarks(g groups.Group, width int) []themes.Line {
	lang := v.env.Language
	lines := feedback.Stale(v.reading, width)
	if v.wanted != "" && v.wanted != v.ourGroup.Group || v.topic != "" && !v.ourGroup.Reads(v.topic) {
		warning := lang.T("To join another group or read another topic, remove these consumers first.")
		lines = append(lines, feedback.Warning(warning, width)...)
	}
	if slices.ContainsFunc(g.Members, func(m groups.Member) bool { return v.ours(&m) == nil }) {
		warning := lang.T("The group has other members too. The counts include only ours.")
		lines = append(lines, feedback.Warning(warning, width)...)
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

func (v *view) places(g groups.Group, width, height int) []themes.Line {
	lang := v.env.Language
	lags := slices.DeleteFunc(slices.Clone(g.Partitions), func(l groups.Lag) bool { return l.Topic != v.ourGroup.Topic })
	table := widget.Table{
		Columns: []widget.Column{
			{Title: lang.T("partition")},
			{Title: lang.T("member"), Least: 8},
			{Title: lang.T("position"), Right: true, Spare: 1},
			{Title: lang.T("committed"), Right: true},
			{Title: lang.T("log end"), Right: true, Spare: 2},
			{Title: lang.T("in the last rebalance"), Least: 21},
		},
		Count: len(lags),
		Row:   func(index int) widget.Row { return v.place(lags[index]) },
	}
	if len(lags) < height {
		return table.All(width)
	}
	selected := v.selected().Name
	rank := func(l groups.Lag) int {
		if v.ourGroup.Places[l.Partition].Owner == selected {
			return -1
		}
		return 0
	}
	slices.SortStableFunc(lags, func(a, b groups.Lag) int { return rank(a) - rank(b) })
	table.Count = max(0, height-2)
	more := lang.Tf("… and %d more. The selected member's partitions are first.", len(lags)-table.Count)
	return append(table.All(width), themes.Muted.Line(" "+more))
}

func (v *view) place(l groups.Lag) widget.Row {
	lang := v.env.Language
	place, touched := v.ourGroup.Places[l.Partition]
	member := cells.Missing
	var fate themes.Line
	notRead := lang.Tf("not read for %s", lang.Duration(v.ourGroup.StoodStill(l.Partition)))
	switch {
	case place.Owner != "":
		member = themes.Plain.Line(place.Owner)
		if v.ourGroup.StoodStill(l.Partition) > 0 {
			fate = themes.Warn.Line(notRead)
		} else if place.Taken.Before(v.ourGroup.Disturbed) {
			fate = themes.Good.Line(lang.T("kept its member"))
		}
	case l.Member != nil && v.ours(l.Member) == nil:
		member = themes.Muted.Line(l.Member.ClientID)
	case l.Member != nil && v.ours(l.Member).State == members.Crashed:
		member = themes.Bad.Line(v.ours(l.Member).Name)
		fate = themes.Bad.Line(notRead)
	case touched && v.ourGroup.Running() > 0:
		fate = themes.Warn.Line(notRead)
	}
	position := cells.Missing
	if touched && place.Position >= 0 {
		position = cells.Count(place.Position)
	}
	end := cells.Missing
	if l.Err == nil {
		end = cells.Count(max(l.End, place.Position))
	}
	return widget.Row{{cells.Partition(l.Partition)}, member, position, cells.Commit(l), end, fate}
}
