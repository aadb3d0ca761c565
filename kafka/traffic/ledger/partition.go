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
	// labels has the numbers of the oldest records that wait. The list is replaced and never changed.
	labels []int64
	// open has the batches that may be sent again, oldest first: those that their client has yet
	// to settle, and the latest of a client that does not say.
	open []*Batch
	last *Batch
	// These are of the batch that a longer linger would be filling.
	lingerSince event.Time
	lingerBytes int
}

const (
	// A resent batch is looked for among this many, and among all that have failed or are in flight.
	mostUnreported = 256
	// A batch that is sent more often than this keeps its first attempts and its latest.
	mostAttempts = 128
	// After this long without a retry, a client that does not report on itself is no longer shown as retrying.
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

// change replaces a batch by a copy, and returns the copy for the caller to change. It returns nil if the batch is no longer kept.
func (c *client) change(tp event.TopicPartition, number int64) *Batch {
	p := c.partition(tp)
	inOpen, open := slices.BinarySearchFunc(p.open, number, compareNumber)
	inList, listed := slices.BinarySearchFunc(c.Batches, number, compareNumber)
	var b Batch
	switch {
	case open:
		b = *p.open[inOpen]
		p.open[inOpen] = &b
	case listed:
		b = *c.Batches[inList]
	default:
		return nil
	}
	b.Attempts = slices.Clone(b.Attempts)
	if listed {
		c.Batches[inList] = &b
	}
	if p.last != nil && p.last.Number == number {
		p.last = &b
	}
	return &b
}

// send notes that a request carries a batch.
func (c *client) send(request *Request, sent *event.Batch, numbers labels) attemptRef {
	p, resent := c.partition(sent.TopicPartition), sent.Resent
	var b *Batch
	if at := p.earlier(request, sent); at >= 0 {
		b = c.change(sent.TopicPartition, p.open[at].Number)
		b.Outcome = event.Pending
		c.meter.Retries++
		c.Usage.countBatch(request, sent, sent.Records)
		if len(resent) == 0 {
			resent = []event.Resent{{Records: sent.Records, Request: b.Last().RequestID, Partition: sent.Partition}}
		}
	} else {
		c.batches++
		b = newBatch(c.batches, request.Produce.Acks, sent)
		b.Serial, b.Settings = c.serials[b.TopicPartition], c.reported
		c.serials[b.TopicPartition] += int64(b.Records - sent.ResentRecords())
		c.Usage.countBatch(request, sent, sent.ResentRecords())
		c.flows.send(request.Sent, sent)
		numbers.takeBatch(p, request.Sent, b, c.rebuild(b, sent))
		if sent.ResentRecords() < sent.Records {
			c.Usage.Pace.linger(p, request.Sent, sent.Bytes)
		}
		c.forgetBatches(c.kept - 1)
		c.Batches = append(c.Batches, b)
		p.add(b)
	}
	b.ProducerID, p.last = sent.ProducerID, b
	if last := len(b.Attempts) - 1; last+1 >= mostAttempts && b.Attempts[last].Ended != 0 {
		b.Attempts = b.Attempts[:last]
		b.OmittedAttempts++
	}
	b.Attempts = append(b.Attempts, Attempt{
		Request: request.Request, RequestNumber: request.Number, Epoch: sent.Epoch, Sequence: sent.Sequence,
		Sent: request.Sent, Offset: -1, Fault: request.FaultFor(b.TopicPartition), Withheld: request.WithheldFor(b.TopicPartition),
	})
	if known := c.Producer; sent.ProducerID >= 0 && (known == nil || *known != event.ProducerID{ID: sent.ProducerID, Epoch: sent.Epoch}) {
		c.Producer = &event.ProducerID{ID: sent.ProducerID, Epoch: sent.Epoch}
	}
	if !c.Reports {
		c.inferSettings(request.Produce, sent)
	}
	ref := attemptRef{
		TopicPartition: b.TopicPartition, batch: b.Number, attempt: len(b.Attempts) - 1,
		carried: c.account.send(request, sent, b.Number, resent), appends: sent.ProducerID < 0 || c.account.isNewSequence(sent),
	}
	if !b.Last().Withheld {
		c.unplaced = keepLast(c.unplaced, c.kept, ref)
	}
	return ref
}

// rebuild ties a batch to the earlier ones whose records it carries again. It returns the numbers that those
// records have, by their index in the batch, as far as a batch with labels can reach.
func (c *client) rebuild(b *Batch, sent *event.Batch) []int64 {
	if len(sent.Resent) == 0 {
		return nil
	}
	c.meter.Retries++
	numbers := make([]int64, MostLabelled)
	for _, run := range sent.Resent {
		p, resent := c.partition(event.TopicPartition{Topic: sent.Topic, Partition: run.Partition}), Resent{Index: run.Index, Records: run.Records, Serial: -1}
		if at := slices.IndexFunc(p.open, func(earlier *Batch) bool { return earlier.Last().RequestID == run.Request }); at >= 0 {
			earlier := c.change(p.open[at].TopicPartition, p.open[at].Number)
			earlier.Rebuilt = cmp.Or(earlier.Rebuilt, c.LastSeen)
			if run.Partition == sent.Partition {
				resent.Serial = earlier.SerialAt(run.From)
			}
			if run.Index < len(numbers) && run.From < len(earlier.Labels) {
				copy(numbers[run.Index:], earlier.Labels[run.From:min(run.From+run.Records, len(earlier.Labels))])
			}
		}
		b.Resent = append(b.Resent, resent)
	}
	return numbers
}

func (p *partition) add(b *Batch) {
	if b.Reported() {
		p.waiting = b.Remaining
	} else if len(p.open) >= mostUnreported && !p.open[0].needsAnswer() {
		p.open[0], p.open = nil, p.open[1:]
	}
	p.open = append(p.open, b)
}

// needsAnswer reports whether a batch has yet to be settled, answered or sent again.
func (b *Batch) needsAnswer() bool {
	return b.Reported() || b.Last().Ended == 0 || b.Last().Error != "" && b.Rebuilt == 0
}

// forgetBatches lets go of all but the latest batches. Those that need an answer stay open for longer.
func (c *client) forgetBatches(kept int) {
	for len(c.Batches) > kept {
		b := c.Batches[0]
		c.Batches[0], c.Batches = nil, c.Batches[1:]
		switch {
		case b.Reported():
		case b.needsAnswer():
			c.overdue = append(c.overdue, b)
		default:
			c.close(b)
		}
	}
	for len(c.overdue) > c.kept {
		c.close(c.overdue[0])
		c.overdue[0], c.overdue = nil, c.overdue[1:]
	}
}

// close takes a batch off its partition's list of open ones.
func (c *client) close(b *Batch) {
	p := c.partition(b.TopicPartition)
	if at, open := slices.BinarySearchFunc(p.open, b.Number, compareNumber); open {
		p.open = slices.Delete(p.open, at, at+1)
	}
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
func (c *client) answer(ref attemptRef, request *Request) {
	tp, reply := ref.TopicPartition, request.Reply
	if _, open := slices.BinarySearchFunc(c.partition(tp).open, ref.batch, compareNumber); !open {
		return
	}
	b := c.change(tp, ref.batch)
	delivered := len(b.Attempts) > 1 && slices.ContainsFunc(b.Attempts, Attempt.acked)
	attempt := &b.Attempts[ref.attempt]
	attempt.Ended, attempt.Error, attempt.Throttle = request.Ended, reply.Lost, reply.Throttle
	attempt.Withheld = attempt.Withheld || reply.Discarded
	if answer, answered := reply.For(tp); answered {
		attempt.Offset = answer.Offset
		if reply.Lost == "" {
			attempt.Answered, attempt.Error, attempt.refused = true, answer.Error, answer.Refused()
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
		b.Outcome, b.Problem = event.Unknown, event.Problem{What: "the reply could not be decoded"}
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
	b := c.change(settled.TopicPartition, p.open[at].Number)
	c.close(b)
	b.Outcome, b.Offset, b.Problem, b.Settled = settled.Outcome, settled.Offset, settled.Problem, now
	for i := range b.Attempts {
		if attempt := &b.Attempts[i]; attempt.Ended == 0 {
			attempt.Ended, attempt.Error = now, settled.Cause
		}
	}
	if b.Outcome == event.Stored || b.Outcome == event.Unacknowledged {
		c.meter.delivered(b, settled.Latencies)
	} else {
		c.account.giveUp(b.Number)
	}
}
