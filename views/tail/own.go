package tail

import (
	"fmt"
	"slices"

	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
)

// latestOwn finds the last record that the user has sent to the topics of the list.
func (v *tailView) latestOwn() (own spot, found bool) {
	own.TopicPartition, own.offset, found = v.env.Session.Own.Latest(v.env.Session.TopicsOf(v.follower.Query)...)
	if !found {
		return own, false
	}
	// A topic that has been recreated may have another record there by now.
	items := v.follower.Page.Items
	for i := range items {
		if items[i].Offset == own.offset && items[i].TopicPartition == own.TopicPartition {
			return own, v.env.Session.Own.Has(&items[i].Record)
		}
	}
	return own, true
}

func (v *tailView) ownBinding() views.Binding {
	own, found := v.latestOwn()
	return views.Bind(keymap.OwnRecord, func() views.Effect { return v.goTo(own) }).
		Means("my record", "Go to the last record that you sent (★)").Quietly().
		Unless(!found, "you have not sent a record to this topic")
}

// goTo selects a record. If the list does not contain it, its partition opens at its offset.
func (v *tailView) goTo(wanted spot) views.Effect {
	index := slices.IndexFunc(v.follower.Page.Items, func(row reader.Row) bool { return spotOf(row) == wanted })
	if index < 0 {
		return views.OpenLog{View: views.Tail, At: &wanted.TopicPartition, Offset: &wanted.offset}
	}
	v.follower.Follow(false)
	v.follower.Cursor.Land(index)
	return nil
}

// ownLines says where the user's last record is, since a busy topic soon pushes it off the screen.
func (v *tailView) ownLines(width int) []themes.Line {
	own, found := v.latestOwn()
	if !found {
		return nil
	}
	sentence := fmt.Sprintf("Your last record is at p%d offset %s.", own.Partition, text.Count(own.offset))
	if v.follower.Query.Several() {
		sentence = fmt.Sprintf("Your last record is at %s offset %s.", own.TopicPartition, text.Count(own.offset))
	}
	line := themes.Line{themes.Accent.Of(" ★ "), themes.Plain.Of(sentence)}
	if row, selected := v.follower.Selected(); !selected || spotOf(row) != own {
		advice := " Press " + v.env.Key(keymap.OwnRecord) + " to go to it."
		if widget.Width(line)+len(advice) > width {
			line[1].Text = "You sent a record."
		}
		line = append(line, themes.Muted.Of(advice))
	}
	return []themes.Line{widget.Clickable(line, keymap.OwnRecord, 1)}
}

// checkSought notes whether the tail has opened on the offset that it was asked for, or on a later one.
func (v *tailView) checkSought() {
	f := v.follower
	if v.sought != nil && f.Query.From != reader.AtOffset(*v.sought) {
		v.sought = nil
	}
	isSought := func(row reader.Row) bool { return row.Offset == *v.sought }
	v.absent = v.sought != nil && f.Page.Moved == nil && !slices.ContainsFunc(f.Page.Items, isSought)
}

func (v *tailView) absentLines(width int) []themes.Line {
	if !v.absent {
		return nil
	}
	return feedback.Warning("Offset "+text.Count(*v.sought)+" was not found. Compaction may have removed it, "+
		"or it may be an uncommitted record or a transaction marker.", width)
}
