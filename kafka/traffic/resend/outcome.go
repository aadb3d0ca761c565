package resend

import (
	"cmp"
	"slices"

	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

// sending is one batch of a request.
type sending struct {
	*exchange
	described *event.Batch
	// batch has no Bytes once its frame has been given back.
	batch batch.Batch
	// serial is that of its first record, if that is new.
	serial int64
	prints []uint64
	// records has those that have been or may be sent again, and nil in the place of any other.
	records                  []*record
	offered, offeredAsFailed bool

	// offset is -1 until a reply has said where it is stored. failure is as Error in an event.Try.
	offset   int64
	failure  string
	answered bool
	// unsettled means that it has ended, and may have been stored unseen.
	unsettled bool
	// repeat means that the broker acked it without storing it, since it had the sequence numbers of a batch with other records.
	repeat bool
}

// record is one record through all its tries.
type record struct {
	fingerprint uint64
	first       place
	// last is its latest try, where it has this index.
	last  *sending
	index int
	// copies are its distinct places in the log, and unsettled counts the tries that may have made more.
	copies    []place
	unsettled int
	// expected means that it waits in its client's list, until a time.
	expected  bool
	until     event.Time
	ambiguous bool
	// unstored means that it is counted as one that no try has stored.
	unstored bool
	// unacked means that it is counted as one whose last try failed, although it may be in the log.
	unacked bool
}

// place is a record in a try.
type place struct {
	*sending
	index int
}

func (p place) try() event.Try {
	try := event.Try{
		TopicPartition: p.described.TopicPartition, Broker: p.request.Broker, Sent: p.sent, Offset: -1,
		Error: p.failure, Answered: p.answered, Fault: p.request.Fault, Withheld: p.request.Withheld,
	}
	if p.offset >= 0 {
		try.Offset = p.offset + int64(p.index)
	}
	return try
}

func (p place) sameCopy(other place) bool {
	return p.described.Partition == other.described.Partition && p.offset+int64(p.index) == other.offset+int64(other.index)
}

// record begins to follow one of the batch's records.
func (s *sending) record(index int) *record {
	if s.records == nil {
		s.records = make([]*record, len(s.prints))
	}
	if s.records[index] == nil {
		r := &record{fingerprint: s.prints[index], first: place{s, index}, last: s, index: index}
		if s.offset >= 0 && !s.repeat {
			r.copies = []place{r.first}
		} else if s.unsettled {
			r.unsettled = 1
		}
		s.records[index] = r
	}
	return s.records[index]
}

// end takes in the batch's part of a reply, and adds to the reply what that shows.
func (s *sending) end(reply *event.Reply) {
	answer, known := reply.For(s.described.TopicPartition)
	s.failure, s.answered = cmp.Or(reply.Lost, answer.Error), known && reply.Lost == ""
	if known && answer.Offset >= 0 {
		s.offset = answer.Offset
		s.repeat = s.partition().repeats(s)
	}
	s.unsettled = s.offset < 0 && !s.request.Withheld && !answer.Refused()
	if s.failure != "" && (s.offset >= 0 || s.unsettled) && s.described.ProducerID < 0 && s.fingerprints() == nil {
		reply.Unsettled += s.described.Records
	}
	reply.Unsettled, s.client.untracked = reply.Unsettled+s.client.untracked, 0
	for i, r := range s.records {
		if r != nil {
			r.end(place{s, i}, reply)
		}
	}
	if s.offset >= 0 && !s.repeat {
		s.partition().note(s)
	}
}

// countUnstored adds to a reply the change in the records that have yet to be delivered.
func (s *sending) countUnstored(reply *event.Reply) {
	c := s.client
	reply.Unstored, c.untrackedUnstored = reply.Unstored-c.untrackedUnstored, 0
	reply.Unacked, c.untrackedUnacked = reply.Unacked-c.untrackedUnacked, 0
	for _, r := range s.records {
		if r == nil {
			continue
		}
		unstored := len(r.copies) == 0 && r.unsettled == 0
		refused := r.last.answered && r.last.failure != ""
		reply.Unstored += recount(&r.unstored, unstored)
		reply.Unacked += recount(&r.unacked, !unstored && (len(r.copies) == 0 || refused))
	}
}

// recount notes whether a record belongs to a count, and returns the change in that count.
func recount(counted *bool, counts bool) int {
	if *counted == counts {
		return 0
	}
	*counted = counts
	if counts {
		return 1
	}
	return -1
}

func (r *record) end(here place, reply *event.Reply) {
	// The broker stores a record once under one producer id and epoch, whatever was seen of it.
	_, guarded := r.first.sequenceAt(r.first.index, r.last)
	switch {
	case here.unsettled:
		r.unsettled++
		if len(r.copies) > 0 && !guarded {
			reply.Unsettled++
		}
		return
	case here.offset < 0 || here.repeat || slices.ContainsFunc(r.copies, here.sameCopy):
		return
	case len(r.copies) > 0 && r.ambiguous:
		reply.Ambiguous++
	case len(r.copies) > 0 && r.copies[0].sent > here.sent:
		addIncident(reply, event.Incident{Kind: event.Duplicated, First: here.try(), Retry: r.copies[0].try()})
	case len(r.copies) > 0:
		addIncident(reply, event.Incident{Kind: event.Duplicated, First: r.copies[0].try(), Retry: here.try()})
	case r.unsettled > 0 && !guarded:
		reply.Unsettled += r.unsettled
	case r.unsettled == 0 && !r.ambiguous:
		r.checkOrder(here, reply)
	}
	r.copies = append(r.copies, here)
}

// checkOrder looks at a record's first copy.
func (r *record) checkOrder(here place, reply *event.Reply) {
	later := here.partition().newest
	if here == r.first || r.first.ended == 0 || later.serial <= r.first.serial+int64(r.first.index) || later.Offset > here.offset || here.described.Partition != r.first.described.Partition {
		return
	}
	// Another connection may be that of another process with the same client id, and between producers there is no order.
	if later.connection == r.first.request.Connection || later.connection == here.request.Connection {
		addIncident(reply, event.Incident{Kind: event.Reordered, First: r.first.try(), Retry: here.try(), Later: later.Try})
	}
}

// addIncident adds one record, to the last incident if it carries that on.
func addIncident(reply *event.Reply, next event.Incident) {
	if at := len(reply.Incidents) - 1; at >= 0 {
		last := &reply.Incidents[at]
		moved := func(try event.Try) event.Try {
			if try.Offset >= 0 {
				try.Offset += int64(last.Records)
			}
			return try
		}
		if last.Kind == next.Kind && moved(last.First) == next.First && moved(last.Retry) == next.Retry {
			last.Records++
			return
		}
	}
	next.Records = 1
	reply.Incidents = append(reply.Incidents, next)
}
