package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// A poll of the log can show where an attempt was stored when no reply does: under acks=0, or when the reply is late or lost.

// placeAttempts looks for the clients' unplaced attempts among the batches that a poll has just added.
func (s *State) placeAttempts(poll *event.StoredPoll) {
	log := s.topics[poll.Topic].Log.Batches
	fresh := log[max(0, len(log)-len(poll.Batches)):]
	for _, c := range s.allClients() {
		for _, polled := range fresh {
			c.placeAttempt(polled, 0)
		}
	}
}

// awaitPoll follows a reply. If that gave no offset, the log may show the batch, or may have shown it already.
func (c *client) awaitPoll(ref attemptRef, request *Request, topic *Topic) {
	// The proxy traces a request some milliseconds after it has passed it on.
	const latestPolled = 32
	at := len(c.unplaced) - 1
	for at >= 0 && (c.unplaced[at].batch != ref.batch || c.unplaced[at].attempt != ref.attempt) {
		at--
	}
	answer, answered := request.Reply.For(ref.TopicPartition)
	switch {
	case at < 0:
	case request.Reply.Discarded, answered && (answer.Offset >= 0 || answer.Refused()):
		c.unplaced = slices.Delete(c.unplaced, at, at+1)
	case topic != nil:
		for _, polled := range topic.Log.Batches[max(0, len(topic.Log.Batches)-latestPolled):] {
			if polled.Seen != 0 {
				c.placeAttempt(polled, at)
			}
		}
	}
}

// placeAttempt gives a polled batch to the first unplaced attempt that fits it, from a place in the list on.
func (c *client) placeAttempt(polled *StoredBatch, from int) {
	for at := from; at < len(c.unplaced); at++ {
		ref := c.unplaced[at]
		if ref.Partition != polled.Partition {
			continue
		}
		listed, kept := slices.BinarySearchFunc(c.Batches, ref.batch, compareNumber)
		if !kept || !c.Batches[listed].fits(ref.attempt, polled) {
			continue
		}
		if !c.claims(ref.TopicPartition, polled) {
			attempt := &c.change(ref.TopicPartition, ref.batch).Attempts[ref.attempt]
			attempt.Polled = polled
			c.account.each(ref.carried, attempt.RequestID, ref.TopicPartition, func(r *run, t *try) {
				c.account.place(r, t, polled.BaseOffset, nil)
			})
			c.unplaced = slices.Delete(c.unplaced, at, at+1)
		}
		return
	}
}

// fits reports whether a polled batch has the header of the one that an attempt carried.
func (b *Batch) fits(index int, polled *StoredBatch) bool {
	attempt := &b.Attempts[index]
	switch {
	case b.Topic != polled.Topic || b.Records != polled.Records || b.ProducerID != polled.ProducerID || polled.Control:
		return false
	case polled.Seen != 0 && polled.Seen < attempt.Sent:
		return false
	case b.ProducerID >= 0:
		return attempt.Epoch == polled.Epoch && attempt.Sequence == polled.Sequence
	}
	return b.MaxTimestamp == polled.MaxTimestamp && b.StoredBytes == polled.Bytes && slices.Equal(b.Keys, polled.Keys)
}

// claims reports whether a reply or an earlier poll has put one of the client's attempts where a polled batch is.
func (c *client) claims(tp event.TopicPartition, polled *StoredBatch) bool {
	for _, b := range slices.Backward(c.Batches) {
		if b.TopicPartition == tp && slices.ContainsFunc(b.Attempts, func(a Attempt) bool { return a.Place() == polled.BaseOffset }) {
			return true
		}
	}
	return false
}

// Place is the offset at which the attempt stored its batch, by a reply or else by a poll. It is -1 if neither shows one.
func (a Attempt) Place() int64 {
	if a.Offset < 0 && a.Polled != nil {
		return a.Polled.BaseOffset
	}
	return a.Offset
}
