package ledger

import (
	"math"
	"time"

	"batchscope/kafka/traffic/event"
)

// This file follows each partition's leaders, to tell which acknowledged records a change of leader has removed.

const (
	// A follower that is this far behind has left the ISR and cannot be elected: replica.lag.time.max.ms is 30 s by
	// default, and is checked at half that interval. So a record that a leader has held for this long is safe.
	replicatedWithin = 45 * time.Second
	// A partition keeps this many terms. What is known of an older one no longer changes.
	mostTerms = 6
	uncut     = math.MaxInt64
)

// term is a time in which one broker led a partition.
type term struct {
	event.TopicPartition
	// generation changes when the topic is created anew, since its offsets then begin again.
	generation int
	broker     int32
	// firstEpoch and epoch are the first and last leader epoch in which it was seen, or -1.
	firstEpoch, epoch int32
	// began and alive are when the broker was first and last seen to lead.
	began, alive event.Time

	// end is the offset after the last acknowledged record, and endAt the time of that acknowledgement.
	end   int64
	endAt event.Time
	// firstAckAt is when the first record was acknowledged, and start is its offset.
	start      int64
	firstAckAt event.Time
	// shared means that the log has records that were not seen to be written.
	shared bool
	// weakEnd is like end for acks=1, and unacknowledgedAt is the time of the last request with acks=0.
	weakEnd          int64
	unacknowledgedAt event.Time
	// safe is an offset below which every record has reached the followers or the next leader.
	safe int64

	// silent means that the broker did not answer the last poll.
	silent bool
	// overAt is when the term was found to be over, or zero. nextEpoch is the first epoch known to be after it, or -1.
	overAt    event.Time
	nextEpoch int32
	// cut has an offset from which the next leader does not have this term's records.
	cut Cut
	// asked means that a later leader has said what it knows of this term.
	asked bool
	// forgotten means that its partition no longer keeps it.
	forgotten bool
}

// standing is whether a try's records are in the log.
type standing uint8

const (
	// absent records were not stored, and removed ones were stored and then truncated.
	absent standing = iota
	removed
	doubtful
	present
)

// standingOf judges the records before an offset, which the term's broker stored at a time.
func (t *term) standingOf(end int64, stored event.Time, replicated bool) standing {
	switch {
	case end > t.cut.Offset:
		return removed
	case replicated || end <= t.safe || !t.endangers(stored):
		return present
	case t.cut.Offset <= t.end && !t.shared:
		// With no other writer, the next leader's log went on exactly where this one's was cut.
		return present
	}
	return doubtful
}

// hasNoRoomFor reports whether a request that was sent at a time, and not answered, cannot have left records in the log.
// That holds if acknowledged records fill the log up to its cut.
func (t *term) hasNoRoomFor(sent event.Time) bool {
	return t.cut.Offset <= t.end && !t.shared && t.firstAckAt != 0 && t.firstAckAt < sent && sent < t.overAt
}

// endangers reports whether the leader has gone away so soon after a time that its followers may have been behind.
func (t *term) endangers(stored event.Time) bool {
	return (t.overAt != 0 || t.silent) && t.alive.Sub(stored) < replicatedWithin
}

// needsPoll reports whether asking the partition's leader could change what is known of the term's records.
func (t *term) needsPoll() bool {
	if t.overAt != 0 {
		return !t.asked && (t.weakEnd > t.safe || t.cut.Offset < t.end)
	}
	return t.weakEnd > t.safe || t.unacknowledgedAt != 0 && t.alive.Sub(t.unacknowledgedAt) < replicatedWithin
}

func (t *term) cutAt(offset int64, at event.Time) {
	if offset < t.cut.Offset {
		t.cut = Cut{offset, at}
	}
}

func (t *term) seeEpoch(leader, epoch int32) {
	if t.overAt != 0 {
		if t.nextEpoch < 0 && leader != t.broker {
			t.nextEpoch = epoch
		}
		return
	}
	if t.firstEpoch < 0 {
		t.firstEpoch = epoch
	}
	t.epoch = epoch
}

// takeSuccessors learns from a later leader how much of the term is left.
func (t *term) takeSuccessors(poll event.LogPoll, at event.Time) {
	for _, end := range poll.EpochEnds {
		if end.Epoch <= t.epoch {
			t.safe = max(t.safe, end.Offset)
		}
		if t.nextEpoch >= 0 && end.Epoch+1 >= t.nextEpoch {
			t.cutAt(end.Offset, at)
		}
	}
	t.asked = t.asked || poll.HighWatermark >= 0
	// A new leader gives no high watermark until that has passed all that it had when it was elected.
	if poll.HighWatermark >= t.safe {
		t.cutAt(poll.HighWatermark, at)
	}
}
