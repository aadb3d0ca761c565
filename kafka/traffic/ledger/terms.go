package ledger

import (
	"math"
	"slices"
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

// leadership is one partition's latest terms, oldest first.
type leadership struct {
	event.TopicPartition
	terms      []*term
	generation int
	// topicID is "" until metadata has given it. identifiedAt is when it last did.
	topicID      string
	identifiedAt event.Time
	// epoch is the highest that has been seen, or -1, and leader is who led in it.
	epoch, leader int32
}

func (l *leadership) current() *term {
	if len(l.terms) == 0 || l.terms[len(l.terms)-1].overAt != 0 {
		return nil
	}
	return l.terms[len(l.terms)-1]
}

// lastOf finds the latest term of a broker, or returns nil.
func (l *leadership) lastOf(broker int32) *term {
	for _, t := range slices.Backward(l.terms) {
		if t.broker == broker {
			return t
		}
	}
	return nil
}

func (l *leadership) endTerm(at event.Time) {
	if t := l.current(); t != nil {
		t.overAt = at
	}
}

func (l *leadership) newTerm(broker int32, at event.Time) *term {
	return &term{
		TopicPartition: l.TopicPartition, generation: l.generation, broker: broker,
		firstEpoch: -1, epoch: -1, nextEpoch: -1, began: at, alive: at, cut: Cut{Offset: uncut},
	}
}

func (l *leadership) beginTerm(broker int32, at event.Time) *term {
	l.endTerm(at)
	t := l.newTerm(broker, at)
	if len(l.terms) == 0 && broker == l.leader {
		t.firstEpoch, t.epoch = l.epoch, l.epoch
	}
	l.terms = append(l.terms, t)
	l.forgetOldTerms()
	return t
}

func (l *leadership) forgetOldTerms() {
	if len(l.terms) > mostTerms {
		l.terms[0].forgotten = true
		l.terms = l.terms[1:]
	}
}

// recreated forgets a topic that has been deleted. Its records are gone because somebody asked for that.
func (l *leadership) recreated() {
	for _, t := range l.terms {
		t.forgotten, t.safe = true, max(t.safe, t.end)
		if l.topicID != "" && t.cut.At > l.identifiedAt {
			// The offsets that seemed to cut it may have been the new topic's.
			t.cut = Cut{Offset: uncut}
		}
	}
	l.terms, l.topicID, l.epoch = nil, "", -1
	l.generation++
}

// ack is a broker's word that it has a batch at some offsets.
type ack struct {
	broker      int32
	base, end   int64
	sent, ended event.Time
	// replicated means acks=all.
	replicated bool
	// appended is false for an idempotent retry, whose acknowledgement may repeat an earlier offset.
	appended bool
}

// acknowledged takes in an acknowledgement, and returns the term in which the records were stored.
func (l *leadership) acknowledged(a ack) *term {
	t := l.termOf(a)
	for _, earlier := range l.terms[:slices.Index(l.terms, t)] {
		if a.appended {
			earlier.cutAt(a.base, a.ended)
		} else if a.base < earlier.cut.Offset {
			earlier.shared = true
		}
	}
	if t.overAt == 0 {
		t.alive, t.silent = a.ended, false
	}
	t.shared = t.shared || t.endAt != 0 && a.base > t.end
	if t.firstAckAt == 0 && a.appended {
		t.start, t.firstAckAt = a.base, a.ended
	}
	if a.end > t.end {
		t.end, t.endAt = a.end, a.ended
	}
	if a.replicated {
		t.safe = max(t.safe, a.end)
	} else {
		t.weakEnd = max(t.weakEnd, a.end)
	}
	return t
}

func (l *leadership) termOf(a ack) *term {
	current, last := l.current(), l.lastOf(a.broker)
	if last != nil && last != current {
		// A deposed leader goes on acknowledging with acks=1 until it learns of its successor.
		overlaps := a.base == last.end && current != nil && a.base < current.end
		if a.sent < last.overAt || overlaps {
			return last
		}
	}
	shorter := current != nil && a.appended && a.base < current.end && a.sent >= current.endAt
	switch {
	case last == nil && current != nil && a.sent < current.began && (current.firstAckAt == 0 || a.base < current.start):
		return l.addPredecessor(a)
	case l.looksRecreated(a, shorter && last == current):
		l.recreated()
	case last != nil && last == current && !shorter:
		return current
	}
	return l.beginTerm(a.broker, a.ended)
}

// addPredecessor makes a term for a broker whose first acknowledgement has come after its successor became known.
func (l *leadership) addPredecessor(a ack) *term {
	next := l.current()
	t := l.newTerm(a.broker, a.sent)
	t.overAt, t.nextEpoch = next.began, next.firstEpoch
	if next.firstAckAt != 0 {
		t.cutAt(next.start, a.ended)
	}
	l.terms = slices.Insert(l.terms, len(l.terms)-1, t)
	l.forgetOldTerms()
	return t
}

// looksRecreated reports whether an acknowledgement at offset 0 is better explained by a new topic with the same name than
// by the loss of the whole log. That takes an unclean election or a lost disk, which metadata would have hinted at.
func (l *leadership) looksRecreated(a ack, sameLeader bool) bool {
	if !a.appended || a.base != 0 {
		return false
	}
	current := l.current()
	elected := l.topicID != "" && current != nil && current.broker == a.broker &&
		(current.epoch > current.firstEpoch || current.epoch >= 0 && current.firstAckAt == 0)
	replicated := slices.ContainsFunc(l.terms, func(t *term) bool { return t.safe > 0 && t.firstAckAt != 0 && t.firstAckAt < a.sent })
	return !elected && (sameLeader || replicated)
}

// unacknowledged takes in a request with acks=0. It says nothing of who leads.
func (l *leadership) unacknowledged(broker int32, at event.Time) *term {
	t := l.lastOf(broker)
	if t == nil {
		t = l.current()
	}
	if t == nil {
		t = l.beginTerm(broker, at)
	}
	t.unacknowledgedAt = at
	return t
}

// led takes in metadata, which was asked for at one time and given at another. It reports false if that is out of date.
func (l *leadership) led(topicID string, leader, epoch int32, asked, at event.Time) bool {
	changedID := topicID != "" && l.topicID != "" && topicID != l.topicID
	if changedID || epoch >= 0 && epoch == l.epoch && leader != l.leader && min(leader, l.leader) >= 0 {
		l.recreated()
	}
	if topicID != "" {
		l.topicID, l.identifiedAt = topicID, at
	}
	if epoch < 0 || epoch < l.epoch {
		return false
	}
	t, newer := l.current(), epoch > l.epoch
	l.epoch, l.leader = epoch, leader
	switch {
	case len(l.terms) == 0:
		return true
	case t != nil && t.broker == leader:
	case !newer || t != nil && t.epoch < 0 && asked < t.began:
		// An acknowledgement has already shown a later leader.
		return false
	case leader < 0:
		l.endTerm(at)
	default:
		l.beginTerm(leader, at)
	}
	for _, t := range l.terms {
		t.seeEpoch(leader, epoch)
	}
	return true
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

// replicatedTo takes in the high watermark from a broker's reply to a Fetch.
func (l *leadership) replicatedTo(broker int32, highWatermark int64) {
	if t := l.current(); t != nil && t.broker == broker {
		t.safe = max(t.safe, highWatermark)
	}
}

// polled takes in what the leader says of its log.
func (l *leadership) polled(poll event.LogPoll, asked, at event.Time) {
	if !l.led(poll.TopicID, poll.Leader, poll.Epoch, asked, at) {
		return
	}
	for _, t := range l.terms {
		if t.overAt != 0 {
			t.takeSuccessors(poll, at)
			continue
		}
		t.silent = poll.HighWatermark < 0
		if !t.silent {
			t.alive, t.safe = max(t.alive, asked), max(t.safe, poll.HighWatermark)
		}
	}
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
