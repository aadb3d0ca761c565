package resend

import (
	"slices"

	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

// sending is one batch of a request.
type sending struct {
	*exchange
	described *event.Batch
	// batch has no Bytes once its frame has been given back.
	batch  batch.Batch
	prints []identity
	// records has those that have been or may be sent again, and nil in the place of any other.
	records                  []*record
	offered, offeredAsFailed bool

	// offset is -1 until a reply has said where it is stored.
	offset int64
	// failed means that the client got an error or no answer, and refused that the batch is known not to be stored.
	failed, refused bool
	// mismatched is as in an event.PartitionReply.
	mismatched bool
}

// record is one record through all its tries.
type record struct {
	identity
	// last is its latest try, where it has this index.
	last  *sending
	index int
	// expected means that it waits in its client's list, until a time.
	expected  bool
	until     event.Time
	ambiguous bool
}

// record begins to follow one of the batch's records.
func (s *sending) record(index int) *record {
	if s.records == nil {
		s.records = make([]*record, len(s.prints))
	}
	if s.records[index] == nil {
		s.records[index] = &record{identity: s.prints[index], last: s, index: index}
	}
	return s.records[index]
}

// end takes in the batch's part of a reply.
func (s *sending) end(reply *event.Reply) {
	tp := s.described.TopicPartition
	answer, known := reply.For(tp)
	s.failed = reply.Lost != "" || answer.Error != ""
	s.refused = s.request.WithheldFor(tp) || reply.Discarded || answer.Refused()
	if s.failed && !s.request.NoReply() && s.fingerprints() == nil {
		reply.Untracked += s.described.Records
	}
	if !known || answer.Offset < 0 {
		return
	}
	s.offset = answer.Offset
	// KafkaJS may spread a retry's records over the partitions anew, and still use the old sequence numbers.
	if s.client.family != "" || s.described.ProducerID < 0 {
		return
	}
	s.mismatched = slices.ContainsFunc(s.client.numbered[tp], s.differsFrom)
	if s.mismatched {
		at := slices.IndexFunc(reply.Partitions, func(p event.PartitionReply) bool { return p.TopicPartition == tp })
		reply.Partitions[at].Mismatched = true
		return
	}
	// A broker knows the sequence numbers of this many of a producer's last batches in a partition.
	const knownToBroker = 5
	last := s.client.numbered[tp]
	s.client.numbered[tp] = append(last[max(0, len(last)+1-knownToBroker):], s)
}

// differsFrom reports whether an earlier batch has the same offset, and records that were compared and are not these.
func (s *sending) differsFrom(earlier *sending) bool {
	compared := earlier.offered && earlier.prints != nil && s.prints != nil
	return earlier.offset == s.offset && compared && !slices.Equal(earlier.prints, s.prints)
}

// offerToApplication expects the content of a refused batch again, from an application that handles the failure.
// Its new records have new timestamps, so only those that differ from all others can be recognized.
func (s *sending) offerToApplication() {
	if !s.refused || !s.client.family.KeepsTimestamps() || !s.isDistinct() {
		return
	}
	for _, r := range s.records {
		if r != nil && r.expected && r.last == s {
			s.client.refused[r.content] = r
		}
	}
}

// isDistinct reports whether the batch's records differ from each other, and from those that its client often sends.
func (s *sending) isDistinct() bool {
	contents := map[uint64]bool{}
	for _, p := range s.prints {
		if contents[p.content] || s.client.seen[p.content] > 1 {
			return false
		}
		contents[p.content] = true
	}
	return true
}
