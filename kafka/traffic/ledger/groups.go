package ledger

import (
	"cmp"
	"maps"
	"slices"

	"batchscope/kafka/traffic/event"
)

const mostGroups, keptUnwatched = 500, 20

// GroupSource says what a Group is known from.
type GroupSource int

const (
	// WholePolls are polls of the whole group.
	WholePolls GroupSource = iota
	// TopicPolls show the group only in the topics that were followed, and its members only by client id.
	TopicPolls
	// Requests are those of the tapped members. They show a log's end only as far as a member has fetched.
	Requests
)

// Group is a consumer group as it was last seen, with its history.
type Group struct {
	Name string
	event.GroupDescription
	// Places are in order of topic and partition.
	Places []event.Place
	Source GroupSource
	// The group has been watched from Since until At, except in the spans of Unwatched.
	Since, At event.Time
	Unwatched []Span
	// OccupiedAt is when it was last seen to have a member, or zero.
	OccupiedAt event.Time
	// Rebalances are oldest first.
	Rebalances []Rebalance

	assignment assignment
	// subscribed has the topics of its members, or the last that were known.
	subscribed []string
	// settled has what the next rebalance is compared with. Its key is the topic under TopicPolls, and otherwise "".
	settled map[string]settledAssignment
	courses []polledCourse
	lag     lagHistory
}

// Span is a stretch of time.
type Span struct{ From, Until event.Time }

// Group finds a group. One that has not been seen has no history.
func (c Cluster) Group(name string) *Group {
	if g := c.FindGroup(name); g != nil {
		return g
	}
	return &Group{Name: name}
}

// FindGroup returns nil for a group that has not been seen.
func (c Cluster) FindGroup(name string) *Group { return c.groups[event.Text(name)] }

// Groups lists the groups that have been seen, in order of name.
func (c Cluster) Groups() []*Group {
	return slices.SortedFunc(maps.Values(c.groups), func(a, b *Group) int { return cmp.Compare(a.Name, b.Name) })
}

// In finds the group's place in a partition, or returns nil.
func (g *Group) In(tp event.TopicPartition) *event.Place {
	at, found := slices.BinarySearchFunc(g.Places, tp, func(p event.Place, tp event.TopicPartition) int {
		return p.Compare(tp)
	})
	if !found {
		return nil
	}
	return &g.Places[at]
}

// groupSighting is a group as one event shows it.
type groupSighting struct {
	event.GroupUpdate
	source GroupSource
	// topic is the one that was polled, under TopicPolls.
	topic string
}

func (s *State) takeGroupListing(at event.Time, listing *event.GroupListing) {
	var topic *Topic
	if listing.Topic != "" {
		topic = s.topic(listing.Topic, at)
	}
	var sightings []groupSighting
	for _, update := range listing.Groups {
		if topic != nil && update.Absent == 0 {
			update.Absent = s.cluster.absentFrom(topic, update.Name)
		}
		sightings = append(sightings, groupSighting{GroupUpdate: update})
	}
	s.cluster.takeGroups(at, sightings, listing.Gone)
	if topic != nil {
		readers := s.cluster.readersOf(listing)
		// A recording that began late names groups before it describes them.
		topic.takeGroups(at, readers, s.cluster, listing.Incomplete || len(readers.Groups) < len(listing.Groups))
	}
}

// absentFrom gives the time of a topic's last poll, if a group is new since then, and otherwise zero.
func (c *Cluster) absentFrom(topic *Topic, group string) event.Time {
	known := c.groups[group]
	if known != nil && known.Source != Requests || len(topic.Groups) == 0 || topic.groupsIncomplete {
		return 0
	}
	last := topic.Groups[len(topic.Groups)-1]
	if slices.ContainsFunc(last.Poll.Groups, func(g event.GroupPoll) bool { return g.Name == group }) {
		return 0
	}
	return last.At
}

func (c *Cluster) takeGroups(at event.Time, sightings []groupSighting, gone []string) {
	c.groups = copyOf(c.groups)
	for _, name := range gone {
		delete(c.groups, name)
	}
	for _, seen := range sightings {
		if g := groupAfter(c.groups[seen.Name], at, seen); g != nil {
			c.groups[seen.Name] = g
		}
	}
	for name, g := range c.groups {
		if at.Sub(g.At) > lagWindow && g.lag.totals != nil {
			shrunk := *g
			shrunk.lag = g.lag.latestOnly()
			c.groups[name] = &shrunk
		}
	}
	dropOldest(c.groups, mostGroups, at, func(g *Group) event.Time { return g.At })
}

// groupAfter returns what a group becomes. It returns nil if the sighting only refers to an earlier one that is not
// known, as at the start of a recording that began late.
func groupAfter(before *Group, at event.Time, seen groupSighting) *Group {
	continues := before != nil && before.Source == seen.source
	if !continues && (seen.Description == nil || seen.Places == nil) {
		return nil
	}
	g := &Group{Name: seen.Name, Source: seen.source, Since: at, At: at}
	switch {
	case continues:
		*g = *before
	case seen.Absent != 0:
		g.Since = seen.Absent
		g.At = seen.Absent
		g.settled = map[string]settledAssignment{seen.topic: {calmAt: seen.Absent, seenAt: seen.Absent}}
	case before != nil:
		// Two sources do not show the same members and partitions, so nothing is compared across the change.
		g.Since = before.Since
		g.At = before.At
		g.Unwatched = before.Unwatched
		g.Rebalances = slices.DeleteFunc(slices.Clone(before.Rebalances), func(r Rebalance) bool { return !r.Settled })
	}
	if at.Sub(g.At) > LongestGap {
		g.Unwatched = keepLast(slices.Clip(g.Unwatched), keptUnwatched, Span{g.At, at})
	}
	g.At = max(g.At, at)
	if seen.Description != nil {
		g.GroupDescription = *seen.Description
		g.assignment = assignmentOf(seen.Description)
		if topics := subscriptionOf(seen.Description); len(topics) > 0 {
			g.subscribed = topics
		}
	}
	if len(g.Members) > 0 {
		g.OccupiedAt = g.At
	}
	if seen.Places != nil {
		g.Places = seen.Places
	}
	g.lag = g.lag.after(g)
	if g.Problem == "" {
		g.watchRebalances(seen.topic)
	}
	return g
}
