package picture

import (
	"cmp"
	"fmt"
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views/words/report"
)

func (n narrator) gathered(s *Step) string {
	lang := n.lang
	w := s.wait
	if w.Records == 0 {
		return lang.Tf("The producer has no more records waiting for p%d.", s.partition)
	}
	if w.Settings != nil && severalBatches(w, *w.Settings) {
		return lang.Tf("The producer has %s waiting for p%d, which is more than fits in one batch.",
			lang.Plural(int64(w.Records), "record"), s.partition)
	}
	sentence := lang.Tf("The batch for p%d now contains %s.", s.partition, lang.Plural(int64(w.Records), "record"))
	if w.Settings == nil {
		return sentence
	}
	return sentence + lang.Tf(" The producer waits for more, until the batch is %s old (linger.ms) or reaches %s (batch.size).",
		lang.Duration(w.Settings.Linger), lang.Size(int64(w.Settings.BatchSize)))
}

func (n narrator) sent(s *Step) string {
	lang := n.lang
	b, try := s.Batch, s.try()
	if s.attempt == 0 && len(b.Resent) > 0 {
		return lang.Tf("The producer retries with a new batch, %s. It had already sent %s of these records.",
			n.label(s), lang.Count(int64(b.ResentRecords())))
	}
	if s.attempt == 0 {
		sentence := lang.Tf("The producer sends batch %s to broker %d, the leader of p%d",
			n.label(s), try.Broker, s.partition)
		if b.Reason == "" {
			return sentence + "."
		}
		_, why := report.Reason(lang, b)
		if b.First.Placed != 0 {
			sentence += lang.Tf(", %s after its first record", lang.Duration(try.Sent.Sub(b.First.Placed)))
		}
		return sentence + ": " + why + lang.T(" (inferred).")
	}
	before := &b.Attempts[s.attempt-1]
	name, pause := n.label(s), lang.Duration(max(0, try.Sent.Sub(cmp.Or(before.Ended, before.Sent))))
	switch {
	case before.Error == "":
		return lang.Tf("An earlier batch failed, so the producer sends %s again, %s later.", name, pause)
	case before.Answered:
		return lang.Tf("After the error %s, the producer retries: it sends %s again, %s later.",
			before.Error, name, pause)
	}
	return lang.Tf("Without an ack, the producer cannot know whether the batch arrived. It retries: it sends %s again, %s later.",
		name, pause)
}

func (n narrator) stored(s *Step) string {
	lang := n.lang
	e, name, broker := s.entry, n.label(s), s.try().Broker
	at := n.offsets(e.base, e.last)
	if e.matched {
		at += lang.T(" (found by reading the log)")
	} else if e.unanswered && !n.Embedded {
		at += lang.T(" (inferred)")
	}
	switch {
	case s.kind == recognize:
		return lang.Tf("Idempotence is on, so broker %d recognizes %s by its producer id and sequence number, and does not store it again. It stays at %s.",
			broker, name, at)
	case e.repeated() > 0:
		return lang.Tf("Broker %d stores %s at %s. This duplicates %s that it has already stored, starting at offset %s.",
			broker, name, at, lang.Plural(int64(e.repeated()), "record"), lang.Count(e.duplicateOf))
	case e.duplicateOf >= 0 && s.Batch.ProducerID < 0:
		return lang.Tf("Broker %d stores %s a second time, at %s. Without idempotence, it cannot tell a retry from a new batch.",
			broker, name, at)
	case e.duplicateOf >= 0:
		return lang.Tf("Broker %d stores %s a second time, at %s, although the producer is idempotent.",
			broker, name, at)
	case e.overtakenBy != nil:
		return lang.Tf("Broker %d stores %s at %s, after %s, which was sent later. The records are now out of order.",
			broker, name, at, n.overtaker(e))
	case s.Batch.Transactional:
		return lang.Tf("Broker %d stores %s at %s, in an open transaction. Consumers with read_committed wait until the transaction ends.",
			broker, name, at)
	}
	return lang.Tf("Broker %d stores %s in the log of p%d, at %s.", broker, name, s.partition, at)
}

func (n narrator) answered(s *Step) string {
	lang := n.lang
	b, try := s.Batch, s.try()
	name, took, injected := n.label(s), lang.Duration(try.Ended.Sub(try.Sent)), ""
	if !try.Fault.Idle() {
		injected = lang.T(" (an injected fault)")
	}
	switch {
	case s.kind == fail && b.Outcome == event.Unknown:
		return lang.Tf("The producer stops retrying %s, and cannot know whether it was stored: %s.",
			name, lang.Cause(b.Problem.What))
	case s.kind == fail:
		return lang.Tf("The producer failed to send %s, and it is not in the log: %s.",
			name, lang.Cause(b.Problem.What))
	case s.kind == refuse:
		return lang.Tf("Broker %d responds to %s with the error %s%s, after %s.",
			try.Broker, name, try.Error, injected, took)
	case s.kind == lose && try.Withheld && try.Fault.Kind == event.Hold:
		return lang.Tf("Batch %s was held back by an injected fault, and is discarded with its connection. The broker never had it.",
			name)
	case s.kind == lose && try.Withheld && b.Acks == "0":
		return lang.Tf("Batch %s never reaches the broker%s. With acks=0, the producer does not wait for an ack, so it never notices the loss.",
			name, injected)
	case s.kind == lose && try.Withheld:
		return lang.Tf("Batch %s never reaches the broker%s, so no ack arrives.", name, injected)
	case s.kind == lose && try.Offset >= 0:
		return lang.Tf("The acknowledgement (ack) for %s is lost on the way back%s. The batch is stored, but the producer does not know that.",
			name, injected)
	case s.kind == lose:
		return lang.Tf("No ack arrived for %s within %s: %s. The batch may or may not be in the log.",
			name, took, lang.Cause(try.Error))
	case try.Throttle > 0:
		return lang.Tf("Broker %d acknowledges %s, and tells the producer to pause for %s, because the producer has exceeded its quota.",
			try.Broker, name, lang.Duration(try.Throttle))
	case b.Affected(ledger.Duplicated) > 0:
		return lang.Tf("This ack arrives after %s. The producer knows only about offset %s, but the log contains %s twice, and consumers read both copies.",
			took, lang.Count(try.Offset), name)
	}
	if b.Acks == "1" && s.entry != nil && n.ackedEarly(s) {
		return lang.Tf("With acks=1, the leader acknowledges %s at once, at offset %s. It does not wait for its followers to copy it.",
			name, lang.Count(try.Offset))
	}
	return lang.Tf("The ack tells the producer that %s is stored at offset %s. The round trip took %s%s.",
		name, lang.Count(try.Offset), took, injected)
}

// ackedEarly reports whether an ack came before the high watermark was known to have passed its batch.
func (n narrator) ackedEarly(s *Step) bool {
	state := n.replicasAt(s.partition, s.place, n.topic.Latest().Poll)
	return len(state.Replicas) > 1 && state.watermark <= s.entry.last
}

// overtaker names the batch that was sent after a late one, and stored before it.
func (n narrator) overtaker(late *entry) string {
	sent := late.writer.batches
	if at := slices.IndexFunc(sent, func(b *ledger.Batch) bool { return b.Number == late.overtakenBy.Batch }); at >= 0 {
		return n.records(late.writer, sent[at]).Line(n.lang).String()
	}
	return n.offsets(late.overtakenBy.Offset, late.overtakenBy.Offset)
}

// setback says in a few words what went wrong with a batch.
func (n narrator) setback(s *Step) string {
	lang, e := n.lang, s.entry
	var words string
	switch {
	case s.kind == recognize:
		words = "was resent, but stored once, at " + lang.Count(e.base)
	case s.kind == store && e.repeated() > 0:
		words = "duplicates " + lang.Plural(int64(e.repeated()), "record") + " from offset " + lang.Count(e.duplicateOf)
	case s.kind == store && e.duplicateOf >= 0:
		words = "is stored twice, at " + lang.Count(e.duplicateOf) + " and " + lang.Count(e.base)
	case s.kind == store:
		words = "is stored out of order, at " + lang.Count(e.base)
	case s.kind == ack:
		words = "was " + report.Throttled(lang, s.try().Throttle)
	case s.kind == fail:
		words = "failed: " + s.Batch.Problem.What
	case s.try().Withheld && s.Batch.Acks == "0":
		words = "is lost: " + report.Setback(s.Batch, s.try())
	default:
		words = "had a failed attempt: " + report.Setback(s.Batch, s.try())
	}
	return fmt.Sprintf("p%d %s %s.", s.partition, n.label(s), words)
}
