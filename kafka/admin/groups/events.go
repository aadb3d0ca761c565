package groups

import (
	"errors"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
)

// Event gives the whole listing as a poll that was made now.
func (l Listing) Event() *event.Event {
	poll := &event.GroupListing{Incomplete: l.Incomplete != nil}
	for _, g := range l.Groups {
		poll.Groups = append(poll.Groups, g.Update())
	}
	return &event.Event{At: event.Now(), GroupListing: poll}
}

// Update gives the whole group as plain data.
func (g Group) Update() event.GroupUpdate {
	description := &event.GroupDescription{
		State:       event.Text(g.State),
		Protocol:    event.Text(g.Protocol),
		Assignor:    event.Text(g.Assignor),
		Coordinator: g.Coordinator,
		Problem:     kafka.ProblemOf(g.Err).What,
	}
	for _, m := range g.Members {
		member := event.GroupMember{ID: event.Text(m.ID), ClientID: event.Text(m.ClientID), Host: event.Text(m.Host)}
		for _, topic := range m.Subscribed {
			member.Subscribed = append(member.Subscribed, event.Text(topic))
		}
		for _, tp := range m.Assigned {
			tp.Topic = event.Text(tp.Topic)
			member.Assigned = append(member.Assigned, tp)
		}
		description.Members = append(description.Members, member)
	}
	places := make([]event.Place, len(g.Partitions))
	for i, l := range g.Partitions {
		places[i] = event.Place{
			TopicPartition: kafka.TopicPartition{Topic: event.Text(l.Topic), Partition: l.Partition},
			Committed:      l.Committed,
			Start:          l.Start,
			End:            l.End,
			Unread:         l.Unread(),
			Markers:        l.Markers,
			Skipped:        l.Skipped,
			ShareLag:       l.ShareLag,
			NoStartOffset:  l.NoStartOffset,
			Problem:        kafka.ProblemOf(l.Err).What,
		}
		if l.HeldBy != nil {
			places[i].HeldBy = new(l.HeldBy.Event())
		}
	}
	return event.GroupUpdate{Name: event.Text(g.Name), Description: description, Places: places}
}

// Recorded makes a group of what Update gave. It lacks the times of records, and a Streams group's tasks and topology.
func Recorded(name string, description event.GroupDescription, places []event.Place) Group {
	g := Group{
		Name:        name,
		State:       description.State,
		Protocol:    description.Protocol,
		Assignor:    description.Assignor,
		Coordinator: description.Coordinator,
		Members:     make([]Member, len(description.Members)),
		Err:         errorOf(description.Problem),
	}
	readers := map[kafka.TopicPartition][]*Member{}
	for i, m := range description.Members {
		g.Members[i] = Member{
			ID: m.ID, ClientID: m.ClientID, Host: m.Host, Assigned: m.Assigned, Subscribed: m.Subscribed,
		}
		for _, tp := range m.Assigned {
			readers[tp] = append(readers[tp], &g.Members[i])
		}
	}
	g.Partitions = slices.Grow(g.Partitions, len(places))
	for _, p := range places {
		l := Lag{
			TopicPartition: p.TopicPartition,
			Bounds:         kafka.Bounds{Start: p.Start, Stable: p.End, End: p.End, Err: errorOf(p.Problem)},
			Committed:      p.Committed,
			ShareLag:       p.ShareLag,
			Markers:        p.Markers,
			Skipped:        p.Skipped,
			NoStartOffset:  p.NoStartOffset,
		}
		if held := p.HeldBy; held != nil {
			l.Stable = held.FirstOffset
			l.HeldBy = &kafka.OpenTransaction{ID: held.ID, ProducerID: held.ProducerID, FirstOffset: held.FirstOffset}
		}
		if members := readers[p.TopicPartition]; len(members) > 0 {
			l.Member = members[0]
			if g.Protocol == Share {
				l.Others = members[1:]
			}
		}
		g.Partitions = append(g.Partitions, l)
	}
	return g
}

func errorOf(problem string) error {
	if problem == "" {
		return nil
	}
	return errors.New(problem)
}
