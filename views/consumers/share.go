package consumers

import (
	"fmt"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/members"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

func (v *view) shares() bool { return v.ourGroup.Settings.Consumer().Share }

func (v *view) answerBindings(member members.Member) []views.Binding {
	answer := func(action keymap.Action, how settings.Acknowledgement) views.Binding {
		binding := views.Do(action, func() { v.env.Consumers.Acknowledge(member.InHand, how) }).
			Unless(!v.shares(), "only a share group's members do: set "+settings.GroupProtocol+" to share").
			Unless(v.ourGroup.Settings.Consumer().Acknowledge != settings.AskUser, "the members answer by themselves: see the setting "+settings.Acknowledge).
			Unless(member.InHand == nil, "the selected member holds no record")
		binding.Quiet = !v.shares()
		return binding
	}
	return []views.Binding{answer(keymap.Accept, settings.Accept), answer(keymap.Release, settings.Release), answer(keymap.Reject, settings.Reject)}
}

// renderShared is the screen below the title, for a share group.
func (v *view) renderShared(g groups.Group, width, height int) []themes.Line {
	lines := v.shareMembers(g).Render(&v.cursor, width, min(len(v.ourGroup.Members)+1, height/3))
	lines = append(lines, v.trouble(width)...)
	var starts []string
	for _, l := range g.Partitions {
		if l.Topic == v.ourGroup.Topic && l.Known() {
			starts = append(starts, fmt.Sprintf("p%d at %s", l.Partition, text.Count(l.Committed)))
		}
	}
	if len(starts) > 0 {
		lines = append(lines, widget.Cut(themes.Plain.Line(" "+text.Dots("lag "+report.GroupTotal(g, g.Lag()), "start offsets: "+text.Dots(starts...))), width))
	}
	var deliveries []members.Delivery
	for _, m := range v.ourGroup.Members {
		if m.InHand != nil {
			deliveries = append(deliveries, *m.InHand)
		}
	}
	for _, d := range slices.Backward(v.ourGroup.Deliveries) {
		deliveries = append(deliveries, d)
	}
	lines = append(lines, cells.Title(cells.Heading("deliveries", "newest first"), nil, width))
	return append(lines, widget.Table{
		Columns: []widget.Column{
			{Title: "member"}, {Title: "part"}, {Title: "offset", Right: true}, {Title: "delivery", Right: true}, {Title: "answer", Least: 20}, {Title: "value", Least: 12},
		},
		Count: max(0, min(len(deliveries), height-len(lines)-1)),
		Row:   func(index int) widget.Row { return v.delivery(deliveries[index], width) },
	}.All(width)...)
}

func (v *view) shareMembers(g groups.Group) widget.Table {
	table := v.members()
	row := table.Row
	table.Columns[len(table.Columns)-2].Title = "answered"
	table.Row = func(index int) widget.Row {
		m, cellsOfRow := v.ourGroup.Members[index], row(index)
		// The client does not say when it has joined, or what it was given.
		at := slices.IndexFunc(g.Members, func(described groups.Member) bool { return m.Is(described.ID, described.ClientID) })
		if at < 0 || !m.Ended.IsZero() {
			return cellsOfRow
		}
		if m.State == members.Joining && !m.Paused {
			cellsOfRow[1] = themes.Good.Line(string(members.Joined))
		}
		var partitions []int32
		for _, tp := range g.Members[at].Assigned {
			partitions = append(partitions, tp.Partition)
		}
		cellsOfRow[len(cellsOfRow)-1] = cells.Partitions(partitions)
		return cellsOfRow
	}
	return table
}

func (v *view) delivery(d members.Delivery, width int) widget.Row {
	answer := map[settings.Acknowledgement]themes.Line{
		settings.Accept: themes.Good.Line("accepted"), settings.Release: themes.Warn.Line("released"), settings.Reject: themes.Bad.Line("rejected"),
	}[d.Answer]
	switch left := d.Locked.Sub(v.ourGroup.At); {
	case d.Err != nil:
		answer = themes.Bad.Line(kafka.Brief(d.Err))
	case d.Answer != "":
	case left > 0:
		answer = themes.Strong.Line(fmt.Sprintf("in hand, lock %.0f s", left.Seconds()))
	default:
		answer = themes.Warn.Line("in hand, lock ran out")
	}
	record := kafka.Record{TopicPartition: kafka.TopicPartition{Topic: v.ourGroup.Topic, Partition: d.Partition}}
	record.Key, record.Value = d.Key, d.Value
	_, value := records.KeyAndValue(v.env, &record, width)
	return widget.Row{themes.Plain.Line(d.Member), {cells.Partition(d.Partition)}, cells.Count(d.Offset), cells.Count(int64(d.Count)), answer, value}
}
