package ledger

import "batchscope/kafka/traffic/event"

// This file follows the fetches of a visit.

// skip is the offsets that a group passed over by starting at the end of the log.
type skip struct {
	span
	reader     life
	outOfRange bool
	// known means that from is no lower than the start of the log, which a Fetch reply has to tell.
	known bool
}

// ask takes the offset from which a Fetch request reads a partition.
func (s *State) ask(c *client, r *reader, from event.Offset, at event.Time) {
	t := s.progress.track(r.group, from.TopicPartition)
	v, offset := &t.visit, from.Offset
	same, goesOn := v.reader == r.life, offset == v.next
	switch {
	case !same && (r.assigned || r.lookedUp), same && r.assigned && !goesOn:
		s.beginVisit(c, r, t, offset, at)
	case !same:
		// A member may go on fetching for a moment after it has lost a partition.
		return
	case offset < v.next:
		v.returns.note(offset, at, v, s.progress.group(r.group))
	}
	unplaced := r.outOfRange || r.lookedUp && r.found < 0 && v.first < 0
	switch {
	case unplaced && offset == r.end && offset > t.furthest && !t.skip.known:
		t.skip = skip{span: span{t.furthest, offset}, reader: r.life, outOfRange: r.outOfRange}
	case offset < t.skip.to:
		t.skip.to = offset
	}
	t.history.lowestAsked = min(t.history.lowestAsked, offset)
	v.asked, v.next = offset, offset
	// A request that goes on from before an assignment may have been made before the client learnt of it.
	r.assigned = r.assigned && same && goesOn && !r.lookedUp
	r.lookedUp, r.outOfRange = false, false
}

func (s *State) beginVisit(c *client, r *reader, t *track, offset int64, at event.Time) {
	s.progress.visits++
	next := visit{number: s.progress.visits, reader: r.life, began: at, start: offset, next: offset, first: -1}
	next.resumed = r.lookedUp && (r.found == offset || r.found < 0)
	use := &c.Usage.Consumption
	use.Followed, use.Resumed = true, use.Resumed || r.lookedUp
	before := s.living(t.visit.reader)
	g := s.progress.group(t.group)
	switch {
	case !next.resumed:
		t.since, t.repeats = next.number, repeats{}
	case before != nil && t.visit.first >= 0:
		ending := endingOf(&before.Client)
		t.repeats = t.repeats.with(t, g, ending)
		if ending.over && t.isShort(g, ending) {
			g.short.add(t)
		}
		if ending.over && !ending.left {
			t.crashed = t.visit.number
		}
		// A member rebalances within its next poll. One that ends may have stopped in the middle of a poll's records.
		if !ending.over && before.Usage.Membership.InGroup && before.fetchesOnlyAfterPolling() {
			next.polled = span{max(offset, t.visit.first), min(t.visit.asked, t.visit.end)}
			use.Compared = true
		}
		if before == c && c.restartedSince(t.visit.began) && !t.isFinished(ending) {
			next.returns = t.visit.returns
			next.returns.note(offset, at, &t.visit, g)
		}
	}
	use.Compared = use.Compared || next.resumed && t.compared && t.crashed != t.visit.number
	t.visit = next
	r.connection, r.earlier = 0, 0
}

// restartedSince reports whether a client has joined its group again of its own accord, as one does whose application
// starts over after an error. In a rebalance the coordinator tells it to, and in a rebalance loop it has dropped out.
func (c *Client) restartedSince(since event.Time) bool {
	use, rejoins := &c.Usage.Consumption, c.Usage.Membership.Latest
	droppedOut := len(rejoins) > 0 && rejoins[len(rejoins)-1].At > since
	return use.joined > since && use.interrupted < since && !droppedOut
}

// fetchesOnlyAfterPolling reports whether a client's request for an offset shows that poll() has returned the records
// before it. Most libraries fetch far ahead, and Kafka Streams keeps polled records in buffers of its own.
func (c *Client) fetchesOnlyAfterPolling() bool {
	return event.FamilyOf(c.Software) == event.Java && !c.isStreams()
}

func (c *Client) isStreams() bool {
	m := &c.Usage.Membership
	return m.Assignor == "stream" || m.JoinedBy == "StreamsGroupHeartbeat"
}

func (s *State) followFetch(c *client, request *Request) {
	for _, start := range request.Reply.LogStarts {
		if t := s.progress.visited(c, request, start.TopicPartition); t != nil && t.skip.to > 0 && !t.skip.known {
			t.skip.from = max(t.skip.from, start.Offset)
			t.skip.known = t.skip.from < t.skip.to
		}
	}
	for i := range request.Reply.Partitions {
		p := &request.Reply.Partitions[i]
		t := s.progress.visited(c, request, p.TopicPartition)
		if p.Error == "" {
			s.takeInputs(c, p, t)
			// Batchscope's own clients, which have no host, read aborted records in order to show them.
			if request.Fetch != nil && !request.Fetch.ReadCommitted && (t != nil || c.Host != "") {
				s.progress.countAborted(c, p)
			}
		}
		switch {
		case t == nil:
		case p.Error == "OFFSET_OUT_OF_RANGE":
			r := s.progress.readerOf(c, p.TopicPartition)
			r.outOfRange, r.end = true, -1
		case p.Error == "":
			t.countPolled(p, &c.Usage.Consumption.Redelivered)
			t.give(p, request.Ended)
		}
	}
}

// visible is the least number of records for the application that a reply has in a range of offsets.
func visible(p *event.PartitionReply, within span) int64 {
	first, end := p.Offset+p.Leading, p.Next-p.Trailing
	// Markers, aborted records and compaction leave offsets that have no such record.
	empty := end - first - int64(p.Records-p.Aborted)
	return max(0, min(end, within.to)-max(first, within.from)-max(0, empty))
}

func (t *track) give(p *event.PartitionReply, at event.Time) {
	v := &t.visit
	v.next, t.furthest = max(v.next, p.Next), max(t.furthest, p.Next)
	v.atEnd = p.Next >= p.HighWatermark
	// A reply begins with the whole batch that holds the offset that was asked for.
	if visible(p, span{v.asked, p.Next}) == 0 {
		return
	}
	if v.first < 0 {
		v.first, v.given = max(v.asked, p.Offset+p.Leading), at
	}
	if end := p.Next - p.Trailing; end > v.end {
		v.end, v.topped, v.committed = end, at, false
	}
}

func (t *track) countPolled(p *event.PartitionReply, count *Redeliveries) {
	v := &t.visit
	from := max(v.polled.from, v.asked)
	if again := visible(p, span{from, v.polled.to}); again > 0 {
		count.note(t, max(from, p.Offset+p.Leading))
		count.Polled += again
		v.polled.from = p.Next
	}
}

func (r *Redeliveries) note(t *track, offset int64) {
	if *r == (Redeliveries{}) {
		r.First = t.at(offset)
	}
}
