package sequence

import (
	"slices"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/words/report"
)

// shows reports whether the row is the event that a lesson names. A request is shown by its reply, if that has a row.
func (r row) shows(name string) bool {
	switch name {
	case "error":
		return r.reply && r.request.Error() != ""
	case event.APIFetch:
		return r.reply && r.request.API == name && slices.ContainsFunc(r.request.Reply.Partitions, func(p event.PartitionReply) bool { return p.Next > p.Offset })
	case "SyncGroup":
		return r.reply && r.request.API == name && r.request.Error() == ""
	case "Metadata", "Produce":
		return r.reply && r.request.API == name && report.Answer(text.English, r.request) != ""
	}
	return name == "" || !r.reply && r.request.API == name
}

// taught leaves out, in a lesson, the requests that no step is about.
func (v *view) taught(r row) bool {
	asks, answers := worthShowing(r.request, v.topic)
	switch {
	case !r.client.Writes(v.topic) && r.client.Group == "":
		return false
	case r.request.Error() == "MEMBER_ID_REQUIRED":
		// Every member's first JoinGroup is answered so, and is no failure.
		return false
	case r.request.Fetch != nil && r.reply && r.lost():
		// A member drops its own Fetch whenever its partitions change.
		return false
	case slices.Contains(v.env.Session.Lesson.Routine, r.request.API):
		return !r.reply || r.request.API != "Heartbeat" || answers
	}
	return r.reply && answers || !r.reply && asks
}

// RestOn implements views.Rester.
func (v *view) RestOn(m views.Moment) views.Rest {
	v.snapshot = v.env.Source.Snapshot()
	v.list(true)
	found := -1
	for i, r := range v.rows {
		if r.at >= m.Since && r.shows(m.Name) && (m.Last || found < 0) {
			found = i
		}
	}
	if found < 0 {
		return views.NotSeen
	}
	v.cursor.Set(found, len(v.rows))
	v.marked, v.detail, v.landing = &v.rows[found], nil, true
	v.setPaused(true)
	return views.Rested
}

// Diagram implements views.Rester.
func (v *view) Diagram() []themes.Line {
	const width, height = 80, 16
	cursor := v.cursor
	defer func() { v.cursor, v.landing = cursor, true }()
	return v.Render(width, height)
}
