package ledger

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Partition is what a producer holds for one partition.
type Partition struct {
	// Waiting is known only if the client reports it.
	Waiting event.Waiting
	// Requests and InFlight count the batches and records that await an answer.
	Requests, InFlight int
	// Retrying counts the records whose last attempt failed, and that may be sent again.
	Retrying int
	Last     *Batch
}

type partition struct {
	waiting event.Waiting
	// open has the batches that may be sent again, oldest first: those that their client has yet
	// to settle, and the latest of a client that does not say.
	open []*Batch
	last *Batch
	// newestStored is the last-sent batch that is known to be in the log.
	newestStored *Batch
	// These are of the batch that a longer linger would be filling.
	lingerSince event.Time
	lingerBytes int
}

const (
	// A resent batch is looked for among so many. librdkafka was seen with over 200 in flight.
	mostUnreported = 256
	// After so long without a retry, a client that does not say is no longer shown as retrying.
	retryWithin = 10 * time.Second
)

func (p *partition) snapshot(now event.Time) Partition {
	snapshot := Partition{Waiting: p.waiting, Last: p.last}
	// franz-go takes an ack only for its oldest batch: after an error it sends all the later ones again.
	behindFailure := false
	for _, b := range p.open {
		last := b.Last()
		switch {
		case last.Ended == 0:
			snapshot.Requests, snapshot.InFlight = snapshot.Requests+1, snapshot.InFlight+b.Records
		case b.Reported() && (last.Error != "" || behindFailure):
			snapshot.Retrying, behindFailure = snapshot.Retrying+b.Records, true
		case last.Error != "" && b.Rebuilt == 0 && now.Sub(last.Ended) < retryWithin:
			snapshot.Retrying += b.Records
		}
	}
	return snapshot
}

func (c *client) partition(tp event.TopicPartition) *partition {
	if c.partitions[tp] == nil {
		c.partitions[tp] = &partition{}
	}
	return c.partitions[tp]
}

// change replaces an open batch by a copy, and returns the copy for the caller to change.
func (c *client) change(p *partition, at int) *Batch {
	before := p.open[at]
	b := *before
	b.Attempts = slices.Clone(b.Attempts)
	p.open[at] = &b
	if p.last == before {
		p.last = &b
	}
	if index := len(c.Batches) - 1 - int(c.batches-b.Number); index >= 0 {
		c.Batches[index] = &b
	}
	return &b
}

// send notes that a request carries a batch.
func (c *client) send(request *Request, sent *event.Batch) attemptRef {
	p := c.partition(sent.TopicPartition)
	var b *Batch
	if at := p.earlier(request, sent); at >= 0 {
		b = c.change(p, at)
		b.Outcome = event.Pending
		c.meter.Retries++
		c.Usage.countBatch(request, sent, sent.Records)
	} else {
		c.batches++
		b = newBatch(c.batches, request.Produce.Acks, sent)
		b.Serial, b.Settings = c.serials[b.TopicPartition], c.reported
		c.serials[b.TopicPartition] += int64(b.Records - sent.ResentRecords())
		c.Usage.countBatch(request, sent, sent.ResentRecords())
		c.rebuild(b, sent)
		if sent.ResentRecords() < sent.Records {
			c.Usage.Pace.linger(p, request.Sent, sent.Bytes)
		}
		c.Batches = keepLast(c.Batches, c.kept, b)
		p.add(b, c.batches-int64(c.kept))
	}
	b.ProducerID, p.last = sent.ProducerID, b
	c.Usage.Incidents.InDoubt = c.Usage.Incidents.InDoubt || sent.Ambiguous
	b.Attempts = append(b.Attempts, Attempt{
		Request: request.Request, RequestNumber: request.Number, Epoch: sent.Epoch, Sequence: sent.Sequence, Sent: request.Sent, Offset: -1,
	})
	if known := c.Producer; sent.ProducerID >= 0 && (known == nil || *known != event.ProducerID{ID: sent.ProducerID, Epoch: sent.Epoch}) {
		c.Producer = &event.ProducerID{ID: sent.ProducerID, Epoch: sent.Epoch}
	}
	if !c.Reports {
		c.inferSettings(request.Produce, sent)
	}
	return attemptRef{b.Number, len(b.Attempts) - 1}
}

// rebuild ties a batch to the earlier ones whose records it carries again.
func (c *client) rebuild(b *Batch, sent *event.Batch) {
	if len(sent.Resent) > 0 {
		c.meter.Retries++
	}
	for _, run := range sent.Resent {
		p, resent := c.partition(event.TopicPartition{Topic: sent.Topic, Partition: run.Partition}), Resent{Index: run.Index, Records: run.Records, Serial: -1}
		if at := slices.IndexFunc(p.open, func(earlier *Batch) bool { return earlier.Last().RequestID == run.Request }); at >= 0 {
			earlier := c.change(p, at)
			earlier.Rebuilt = cmp.Or(earlier.Rebuilt, c.LastSeen)
			if run.Partition == sent.Partition {
				resent.Serial = earlier.SerialAt(run.From)
			}
		}
		b.Resent = append(b.Resent, resent)
	}
}

// add also lets go of the acked batches up to a number, if their retries would be known without them.
func (p *partition) add(b *Batch, forgotten int64) {
	for len(p.open) > 0 && p.open[0].Number <= forgotten && p.open[0].Outcome == event.Stored && p.open[0].Last().Produce.Matched {
		p.open[0], p.open = nil, p.open[1:]
	}
	if b.Reported() {
		p.waiting = b.Remaining
	} else if len(p.open) >= mostUnreported && !p.open[0].Reported() {
		p.open = p.open[1:]
	}
	p.open = append(p.open, b)
}

func (c *client) inferSettings(produce *event.Produce, sent *event.Batch) {
	s := &c.Settings
	s.Acks, s.Idempotent, s.TransactionalID = produce.Acks, sent.ProducerID >= 0, produce.TransactionalID
	// Clients send a batch uncompressed if it would not shrink, so one such batch says nothing.
	if s.Compression == "" || sent.Codec != 0 {
		s.Compression = sent.Codec.String()
	}
	if sent.Transactional {
		c.Status.Transaction = event.InTransaction
	}
}

// earlier finds the open batch that is being sent again, or gives -1.
func (p *partition) earlier(request *Request, sent *event.Batch) int {
	if sent.Accumulated != nil {
		return slices.IndexFunc(p.open, func(b *Batch) bool { return b.ID == sent.Accumulated.ID })
	}
	if request.Produce.Matched {
		if len(sent.Resent) != 1 || sent.Resent[0].Records != sent.Records || sent.Resent[0].Partition != sent.Partition {
			return -1
		}
		return slices.IndexFunc(p.open, func(b *Batch) bool { return b.Records == sent.Records && b.Last().RequestID == sent.Resent[0].Request })
	}
	return slices.IndexFunc(p.open, func(b *Batch) bool {
		if b.Hash != sent.Hash || b.Reported() {
			return false
		}
		last := b.Last()
		if sent.ProducerID >= 0 && sent.ProducerID == b.ProducerID && sent.Epoch == last.Epoch {
			return sent.Sequence == last.Sequence
		}
		// A client that gives up on an ack closes the connection, even if the ack was on its way.
		// So the same bytes on the same connection, with no error between, are other records that look alike.
		return last.Error != "" || sent.ProducerID < 0 && !request.NoReply() && last.Connection != request.Connection
	})
}

// answer notes what became of one batch of a request.
func (c *client) answer(tp event.TopicPartition, ref attemptRef, request *Request) {
	p := c.partition(tp)
	at := len(p.open) - 1
	for at >= 0 && p.open[at].Number != ref.batch {
		at--
	}
	if at < 0 {
		return
	}
	b, reply := c.change(p, at), request.Reply
	delivered := len(b.Attempts) > 1 && slices.ContainsFunc(b.Attempts, Attempt.acked)
	attempt := &b.Attempts[ref.attempt]
	attempt.Ended, attempt.Error, attempt.Throttle = request.Ended, reply.Lost, reply.Throttle
	if answer, answered := reply.For(tp); answered {
		attempt.Offset = answer.Offset
		if reply.Lost == "" {
			attempt.Answered, attempt.Error, attempt.refused = true, answer.Error, answer.Refused()
		}
	}
	c.noteIncidents(p, b, attempt)
	for _, incident := range reply.Incidents {
		if incident.Kind == event.Duplicated && incident.Retry.TopicPartition == tp && incident.Retry.Sent == attempt.Sent && len(b.Resent) > 0 {
			b.Duplicates = append(slices.Clip(b.Duplicates), incident)
		}
	}
	if attempt.Answered && attempt.Error != "" {
		c.meter.ErrorReplies++
	}
	switch {
	case b.Reported() || attempt.Error != "" || attempt != b.Last():
		return
	case request.NoReply():
		b.Outcome = event.Unacknowledged
	case attempt.Answered:
		b.Outcome, b.Offset = event.Stored, attempt.Offset
	default:
		b.Outcome, b.Problem = event.Unknown, event.Problem{What: "the reply could not be read"}
		return
	}
	if !delivered {
		c.meter.delivered(b, []int64{attempt.Ended.Sub(b.Attempts[0].Sent).Microseconds()})
	}
}

// settle takes a client's own word for a batch's outcome.
func (c *client) settle(now event.Time, settled *event.Settled) {
	p := c.partition(settled.TopicPartition)
	at := slices.IndexFunc(p.open, func(b *Batch) bool { return b.Reported() && b.ID == settled.ID })
	if at < 0 {
		return
	}
	b := c.change(p, at)
	p.open = slices.Delete(p.open, at, at+1)
	b.Outcome, b.Offset, b.Problem, b.Settled = settled.Outcome, settled.Offset, settled.Problem, now
	for i := range b.Attempts {
		if attempt := &b.Attempts[i]; attempt.Ended == 0 {
			attempt.Ended, attempt.Error = now, settled.Cause
		}
	}
	if b.Outcome == event.Stored || b.Outcome == event.Unacknowledged {
		c.meter.delivered(b, settled.Latencies)
	}
}
