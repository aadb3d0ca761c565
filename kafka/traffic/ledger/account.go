package ledger

import (
	"cmp"
	"maps"
	"slices"

	"batchscope/kafka/traffic/event"
)

// account is the facts about one client's records: which were sent, in which requests, and what the brokers answered.
// It draws no conclusions. judge.go does that, and retire.go keeps the account small.
type account struct {
	// runs has the recent records in the order of their first sending.
	runs []run
	// sent counts all records, so it is the serial number of the next.
	sent   int64
	totals map[event.TopicPartition]Written
	// sequences has the next sequence number of each idempotent producer in each partition.
	sequences map[series]int32
	// indistinct means that records which were taken for retries have turned out to look like later ones.
	indistinct bool
	// untracked means that some retries may not have been recognized.
	untracked bool

	// retired is the verdict on the records that are no longer in runs. stretches has those of them that were stored.
	retired   Verdict
	stretches []stretch
	// retireAt is the number of runs at which the next are retired.
	retireAt int
}

// Written counts a client's records in one partition.
type Written struct {
	// Sent counts a record once, however often it was sent.
	Sent int64
	// Stored counts every copy that was seen to reach the log, and Truncated those that a change of leader removed.
	Stored, Truncated int64
	// Acknowledged counts the records for which an acknowledgement reached the client.
	Acknowledged int64
}

type series struct {
	event.TopicPartition
	producer event.ProducerID
}

func (a *account) count(tp event.TopicPartition, change func(*Written)) {
	if a.totals == nil {
		a.totals = map[event.TopicPartition]Written{}
	}
	written := a.totals[tp]
	change(&written)
	a.totals[tp] = written
}

// send notes that a request carries a batch, of which some runs were sent before. It returns the records that the batch has.
func (a *account) send(request *Request, sent *event.Batch, number int64, resent []event.Resent) (carried []span) {
	next := try{
		TopicPartition: sent.TopicPartition, request: request.RequestID, batch: number, broker: request.Broker,
		producer: event.ProducerID{ID: sent.ProducerID, Epoch: sent.Epoch}, acks: acksOf(request.Produce),
		sent: request.Sent, offset: -1,
	}
	begin := func(until int, orphan bool) {
		if records := until - next.index; records > 0 {
			carried = append(carried, span{a.sent, a.sent + int64(records)})
			a.runs = append(a.runs, run{
				serial: a.sent, records: records, tries: []try{next}, transactional: sent.Transactional, orphan: orphan,
			})
			a.sent += int64(records)
			next.index = until
		}
	}
	fresh := sent.Records
	for _, again := range resent {
		fresh -= again.Records
		begin(again.Index, false)
		for _, at := range a.find(sent.Topic, again) {
			r := &a.runs[at.run]
			retry := next
			retry.index, retry.ambiguous = again.Index+at.index-again.From, again.Ambiguous
			a.makeRoomForTry(r)
			r.tries = append(r.tries, retry)
			carried = append(carried, span{r.serial, r.serial + int64(r.records)})
			next.index += r.records
		}
		begin(again.Index+again.Records, true)
	}
	begin(sent.Records, false)
	for _, replaced := range sent.Replaces {
		for _, at := range a.find(sent.Topic, replaced) {
			a.runs[at.run].replaced = true
		}
	}
	a.indistinct = a.indistinct || sent.Ambiguous
	a.count(sent.TopicPartition, func(w *Written) { w.Sent += int64(fresh) })
	return carried
}

// makeRoomForTry bounds the tries of records that are sent again without end. What the dropped try stored stays in doubt.
func (a *account) makeRoomForTry(r *run) {
	const mostTries = 512
	last := r.tries[len(r.tries)-1]
	if len(r.tries) < mostTries || last.ended == 0 {
		return
	}
	if last.outcome != notStored && !r.isGuarded() {
		a.retired.Duplicated.Most += int64(r.records)
	}
	r.tries = r.tries[:len(r.tries)-1]
}

// location is a run, with the index of its first record in some batch.
type location struct{ run, index int }

// find locates the records of an earlier request, and splits their runs so that each is wholly among them.
func (a *account) find(topic string, earlier event.Resent) []location {
	tp := event.TopicPartition{Topic: topic, Partition: earlier.Partition}
	from, to := earlier.From, earlier.From+earlier.Records
	var found []location
	for at, missing := len(a.runs)-1, earlier.Records; at >= 0 && missing > 0; at-- {
		t := a.runs[at].tryIn(earlier.Request, tp)
		if t == nil || t.index >= to || t.index+a.runs[at].records <= from {
			continue
		}
		index, inserted := t.index, 0
		if index+a.runs[at].records > to {
			a.split(at, to-index)
			inserted++
		}
		wanted := at
		if index < from {
			a.split(at, from-index)
			index, wanted = from, at+1
			inserted++
		}
		for i := range found {
			found[i].run += inserted
		}
		found = append(found, location{wanted, index})
		missing -= a.runs[wanted].records
	}
	return found
}

func (r *run) tryIn(request event.RequestID, tp event.TopicPartition) *try {
	for i := len(r.tries) - 1; i >= 0; i-- {
		if t := &r.tries[i]; t.request == request && t.TopicPartition == tp {
			return t
		}
	}
	return nil
}

// split keeps a run's first N records in it, and moves the rest to a new run.
func (a *account) split(at, records int) {
	rest := a.runs[at]
	rest.serial += int64(records)
	rest.records -= records
	rest.tries = slices.Clone(rest.tries)
	for i := range rest.tries {
		t := &rest.tries[i]
		t.index += records
		if t.offset >= 0 {
			t.offset += int64(records)
		}
	}
	a.runs[at].records = records
	a.runs = slices.Insert(a.runs, at+1, rest)
}

// each visits the runs of a batch, with their tries in one request.
func (a *account) each(carried []span, request event.RequestID, tp event.TopicPartition, visit func(*run, *try)) {
	for _, s := range carried {
		at, _ := slices.BinarySearchFunc(a.runs, s.from, func(r run, serial int64) int { return cmp.Compare(r.serial, serial) })
		for ; at < len(a.runs) && a.runs[at].serial < s.to; at++ {
			if t := a.runs[at].tryIn(request, tp); t != nil {
				visit(&a.runs[at], t)
			}
		}
	}
}

// isNewSequence reports whether an idempotent batch is the first with its sequence numbers, and notes them.
func (a *account) isNewSequence(sent *event.Batch) bool {
	const mostSeries = 10_000
	if a.sequences == nil || len(a.sequences) > mostSeries {
		a.sequences = map[series]int32{}
	}
	key := series{sent.TopicPartition, event.ProducerID{ID: sent.ProducerID, Epoch: sent.Epoch}}
	// The difference is taken because sequence numbers wrap around.
	if next, known := a.sequences[key]; known && sent.Sequence-next < 0 {
		return false
	}
	a.sequences[key] = sent.Sequence + int32(sent.Records)
	return true
}

// end notes what became of one batch of a request.
func (a *account) end(request *Request, sent *event.Batch, ref attemptRef, leaders *succession) {
	tp, reply := sent.TopicPartition, request.Reply
	answer, known := reply.For(tp)
	setback := Setback{
		Error: cmp.Or(reply.Lost, answer.Error), Answered: known && reply.Lost == "",
		Fault: request.FaultFor(tp), Withheld: request.WithheldFor(tp) || reply.Discarded,
	}
	var in *term
	result := unanswered
	switch {
	case setback.Withheld || answer.Refused() || answer.Mismatched:
		result = notStored
	case request.NoReply() && reply.Lost != "":
		result = notStored
		// A write that fails in the client itself is retried. One that fails in the proxy is not.
		setback.Withheld = request.Produce.Matched
	case request.NoReply():
		result, in = passedOn, leaders.unacknowledged(request.Broker, request.Ended)
	case known && answer.Offset >= 0:
		result, in = stored, leaders.acknowledged(ack{
			broker: request.Broker, base: answer.Offset, end: answer.Offset + int64(sent.Records),
			sent: request.Sent, ended: request.Ended, replicated: request.Produce.Acks == "all", appended: ref.appends,
		})
	default:
		in = leaders.lastOf(request.Broker)
	}
	var shared *Setback
	if answer.Mismatched || setback != (Setback{Answered: true}) && setback != (Setback{}) {
		shared = new(setback)
	}
	ambiguous := reply.Ambiguous
	a.each(ref.carried, request.RequestID, tp, func(r *run, t *try) {
		if ambiguous > 0 && len(r.tries) > 1 {
			t.ambiguous = true
			ambiguous -= r.records
		}
		acknowledged := r.wasAcknowledged()
		t.ended, t.setback = request.Ended, shared
		switch {
		case result == stored:
			a.place(r, t, answer.Offset, in)
		case t.outcome == pending || result == notStored:
			t.outcome, t.term, t.offset = result, in, -1
		}
		if !acknowledged && r.wasAcknowledged() {
			a.count(tp, func(w *Written) { w.Acknowledged += int64(r.records) })
		}
	})
}

// place notes that a try has stored its batch at an offset.
func (a *account) place(r *run, t *try, base int64, in *term) {
	offset := base + int64(t.index)
	known := slices.ContainsFunc(r.tries, func(other try) bool {
		return other.Partition == t.Partition && other.offset == offset && other.standing(r.records) != removed
	})
	if !known {
		a.count(t.TopicPartition, func(w *Written) { w.Stored += int64(r.records) })
	}
	t.outcome, t.offset, t.term = stored, offset, in
}

func (r *run) wasAcknowledged() bool { return slices.ContainsFunc(r.tries, try.wasAcknowledged) }

// wasAcknowledged reports whether the client was told that the try had stored the records.
func (t try) wasAcknowledged() bool {
	if t.setback != nil {
		return t.setback.Answered && t.setback.Error == ""
	}
	return t.acks != acksNone && t.ended != 0 && t.outcome == stored
}

// giveUp takes a client's word that it will not send a batch again.
func (a *account) giveUp(batch int64) {
	for i := range a.runs {
		if r := &a.runs[i]; r.tries[0].batch == batch {
			r.givenUp = true
		}
	}
}

// connectionClosed puts in doubt what was lately sent to a broker with acks=0.
func (a *account) connectionClosed(broker int32, at event.Time) {
	for i := range a.runs {
		for j := range a.runs[i].tries {
			if t := &a.runs[i].tries[j]; t.outcome == passedOn && t.broker == broker && at.Sub(t.sent) < replicatedWithin {
				t.outcome = unconfirmed
			}
		}
	}
	a.stretches = slices.DeleteFunc(a.stretches, func(s stretch) bool {
		inDoubt := s.acks == acksNone && s.term.broker == broker && at.Sub(s.last.Sent) < replicatedWithin
		if inDoubt {
			a.retired.doubt(ConnectionClosed, s.records)
		}
		return inDoubt
	})
}

// clone needs the copy of each term that its partition still keeps.
func (a account) clone(terms map[*term]*term) account {
	a.runs, a.stretches = slices.Clone(a.runs), slices.Clone(a.stretches)
	a.totals, a.sequences = maps.Clone(a.totals), maps.Clone(a.sequences)
	a.retired = a.retired.plus(Verdict{})
	for i := range a.runs {
		tries := slices.Clone(a.runs[i].tries)
		for j := range tries {
			tries[j].term = cmp.Or(terms[tries[j].term], tries[j].term)
		}
		a.runs[i].tries = tries
	}
	for i := range a.stretches {
		a.stretches[i].term = cmp.Or(terms[a.stretches[i].term], a.stretches[i].term)
	}
	return a
}
