package resend

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// A broker knows the sequence numbers of so many of a producer's last batches in a partition.
const batchesKnownToBroker = 5

// stored is what a client has lately stored in one partition.
type stored struct {
	// newest is the batch with the record that was first sent last.
	newest struct {
		event.Try
		serial, connection int64
	}
	numbered []*sending
}

func (s *sending) partition() *stored {
	tp := s.described.TopicPartition
	if s.client.stored[tp] == nil {
		s.client.stored[tp] = &stored{}
	}
	return s.client.stored[tp]
}

// note takes in a batch that was stored.
func (p *stored) note(s *sending) {
	for i := range max(1, len(s.records)) {
		serial := s.serial + int64(i)
		if i < len(s.records) && s.records[i] != nil {
			serial = s.records[i].first.serial + int64(s.records[i].first.index)
		}
		if serial > p.newest.serial {
			p.newest.Try, p.newest.serial, p.newest.connection = place{s, 0}.try(), serial, s.request.Connection
		}
	}
	// KafkaJS may spread a retry's records over the partitions anew, and still use the old sequence numbers.
	if s.client.family == "" && s.described.ProducerID >= 0 {
		p.numbered = append(p.numbered[max(0, len(p.numbered)+1-batchesKnownToBroker):], s)
	}
}

// repeats reports whether an ack gives the offset of an earlier batch, whose records were compared and are not these.
func (p *stored) repeats(s *sending) bool {
	return slices.ContainsFunc(p.numbered, func(earlier *sending) bool {
		return earlier.offset == s.offset && earlier.offered && earlier.prints != nil && s.prints != nil && !slices.Equal(earlier.prints, s.prints)
	})
}
