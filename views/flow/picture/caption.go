package picture

import (
	"cmp"
	"fmt"
	"slices"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/themes"
	"batchscope/views/words/report"
)

// Caption is a plain sentence on what has just happened, or "" if nothing has.
func (f Frame) Caption() (themes.Role, string) {
	s := f.told
	if waits := f.awaitedFollowers(); waits != "" && (s == nil || !f.paused || s.kind == replicate) {
		return themes.Warn, waits
	}
	switch {
	case s == nil:
		return themes.Plain, ""
	case s.wrong():
		return s.role(), s.sentence()
	}
	return themes.Plain, s.sentence()
}

func (s *Step) role() themes.Role {
	switch s.kind {
	case recognize:
		return themes.Good
	case store, lose, fail:
		return themes.Bad
	}
	return themes.Warn
}

// awaitedFollowers explains an ack that is late for want of a follower, or gives "".
func (f Frame) awaitedFollowers() string {
	var polled []int32
	for _, replicas := range f.timeline.topic.Replicas {
		if !slices.Contains(polled, replicas.Poll.Partition) {
			polled = append(polled, replicas.Poll.Partition)
		}
	}
	scene := f.timeline.sceneAt(f.cursor, f.now, polled)
	for _, p := range polled {
		l := scene.lanes[p]
		if s := l.inFlight(); s != nil && s.Batch.Acks == "all" && l.unreplicated() > 0 && len(l.awaited()) > 0 {
			return text.Tf("The leader has %s, but acks=all waits until every in-sync replica has it. Still missing after %s: %s. Consumers can read only up to the high watermark, ┃.",
				label(s.Batch), text.Duration(f.now.Sub(s.try().Sent)), brokerList(l.awaited()))
		}
	}
	return ""
}

func (s *Step) sentence() string {
	switch s.kind {
	case gather:
		return s.gathered()
	case send:
		return s.sent()
	case store, recognize:
		return s.stored()
	case ack, refuse, lose, fail:
		return s.answered()
	case appear:
		return s.appeared()
	case fetch:
		return text.Tf("Consumer %s, of the group %q, fetches %s from p%d. Reading leaves the records in the log.", s.read.member, s.read.group, offsets(s.read.from, s.read.next-1), s.partition)
	case commit:
		if s.read.shared {
			return fmt.Sprintf("The share group %q has finished with all records before offset %s in p%d (polled).", s.read.group, text.Count(s.read.next), s.partition)
		}
		if s.read.took == 0 {
			return text.Tf("The group %q has committed offset %s in p%d, and will read on from there (polled).", s.read.group, text.Count(s.read.next), s.partition)
		}
		return text.Tf("%s commits offset %s in p%d: its group, %s, will read on from there.", s.read.member, text.Count(s.read.next), s.partition, s.read.group)
	case rebalance:
		return s.group.sentence()
	case reassign:
		return fmt.Sprintf("p%d %s.", s.partition, s.leaders.words())
	}
	return s.replicated()
}

func offsets(first, last int64) string {
	if first == last {
		return text.T("offset ") + text.Count(first)
	}
	return text.T("offsets ") + text.Offsets(first, last)
}

func (s *Step) gathered() string {
	w := s.wait
	if w.Records == 0 {
		return text.Tf("Nothing waits for p%d any more.", s.partition)
	}
	if w.Settings != nil && severalBatches(w, *w.Settings) {
		return text.Tf("%s wait in the producer for p%d, which is more than one batch holds.", text.Plural(w.Records, "record"), s.partition)
	}
	sentence := text.Tf("The batch for p%d now holds %s.", s.partition, text.Plural(w.Records, "record"))
	if w.Settings == nil {
		return sentence
	}
	return sentence + text.Tf(" It waits for more in the producer, until it is %s old (linger.ms) or has %s (batch.size).", text.Duration(w.Settings.Linger), text.Size(w.Settings.BatchSize))
}

func (s *Step) sent() string {
	b, try := s.Batch, s.try()
	if s.attempt == 0 && len(b.Resent) > 0 {
		return text.Tf("The producer retries in a new batch, %s: it had sent %s of these records before.", label(b), text.Count(b.ResentRecords()))
	}
	if s.attempt == 0 {
		sentence := text.Tf("The producer sends batch %s to broker %d, the leader of p%d", label(b), try.Broker, s.partition)
		if b.Reason == "" {
			return sentence + "."
		}
		_, why := report.Reason(b)
		if b.First.Placed != 0 {
			sentence += text.Tf(", %s after its first record came", text.Duration(try.Sent.Sub(b.First.Placed)))
		}
		return sentence + ": " + why + text.T(" (inferred).")
	}
	before := &b.Attempts[s.attempt-1]
	again := text.Tf("sends %s again, %s later.", label(b), text.Duration(max(0, try.Sent.Sub(cmp.Or(before.Ended, before.Sent)))))
	switch {
	case before.Error == "":
		return text.T("An earlier batch failed, so the producer ") + again
	case before.Answered:
		return text.Tf("After %s the producer retries: it ", before.Error) + again
	}
	return text.T("With no ack, the producer cannot know that the batch arrived. It retries: it ") + again
}

func (s *Step) stored() string {
	e, name, broker := s.entry, label(s.Batch), s.try().Broker
	at := offsets(e.base, e.last)
	if e.matched {
		at += text.T(" (polled)")
	}
	switch {
	case s.kind == recognize:
		return text.Tf("Idempotence is on: broker %d knows %s by its producer id and sequence number, and does not store it again. It stays at %s.", broker, name, at)
	case e.repeated > 0:
		return text.Tf("Broker %d stores %s at %s. That is the second copy of %s, which it already has from offset %s.", broker, name, at, text.Plural(e.repeated, "record"), text.Count(e.duplicateOf))
	case e.duplicateOf >= 0 && s.Batch.ProducerID < 0:
		return text.Tf("Broker %d stores %s a second time, at %s. Without idempotence it cannot tell a retry from new records.", broker, name, at)
	case e.duplicateOf >= 0:
		return text.Tf("Broker %d stores %s a second time, at %s, though the producer is idempotent.", broker, name, at)
	case e.overtakenBy != nil:
		return text.Tf("Broker %d stores %s at %s, after %s, which was sent later. The log is out of order.", broker, name, at, label(e.overtakenBy))
	case s.Batch.Transactional:
		return text.Tf("Broker %d stores %s at %s, in an open transaction: read_committed consumers wait for its end.", broker, name, at)
	}
	return text.Tf("Broker %d stores %s in the log of p%d, at %s.", broker, name, s.partition, at)
}

func (s *Step) answered() string {
	b, try := s.Batch, s.try()
	name, took, injected := label(b), text.Duration(try.Ended.Sub(try.Sent)), ""
	if !try.Fault.Idle() {
		injected = text.T(" (an injected fault)")
	}
	switch {
	case s.kind == fail && b.Outcome == event.Unknown:
		return text.Tf("The producer gives %s up, and cannot know if it is in the log: %s.", name, text.Cause(b.Problem.What))
	case s.kind == fail:
		return text.Tf("The producer gives %s up. It is not in the log: %s.", name, text.Cause(b.Problem.What))
	case s.kind == refuse:
		return text.Tf("Broker %d answers %s with the error %s%s, after %s.", try.Broker, name, try.Error, injected, took)
	case s.kind == lose && try.Withheld && b.Acks == "0":
		return text.Tf("%s never reaches the broker%s. With acks=0 the producer awaits no ack, so it never learns of the loss.", name, injected)
	case s.kind == lose && try.Withheld:
		return text.Tf("%s never reaches the broker%s, and no ack comes.", name, injected)
	case s.kind == lose && try.Offset >= 0:
		return text.Tf("The broker's ack (its receipt) for %s is lost on the way back%s. The batch is stored, but the producer does not know.", name, injected)
	case s.kind == lose:
		return text.Tf("No ack came for %s in %s: %s. It may be in the log or not.", name, took, text.Cause(try.Error))
	case try.Throttle > 0:
		return text.Tf("Broker %d acks %s, and tells the producer to pause for %s: it is over its quota.", try.Broker, name, text.Duration(try.Throttle))
	case len(b.Copies()) > 1:
		return text.Tf("This ack arrives, after %s. The producer knows only of offset %s, but the log holds %s twice, and consumers read both.", took, text.Count(try.Offset), name)
	}
	return text.Tf("The ack for %s tells the producer that it is stored at offset %s. The round trip took %s%s.", name, text.Count(try.Offset), took, injected)
}

func (s *Step) appeared() string {
	e := s.entry
	switch {
	case e.control && e.outcome == event.Aborted:
		return text.Tf("An abort marker at offset %s ends a transaction in p%d. Its records stay in the log, and read_committed consumers skip them.", text.Count(e.base), s.partition)
	case e.control:
		return text.Tf("A commit marker at offset %s ends a transaction in p%d. Now read_committed consumers can read its records.", text.Count(e.base), s.partition)
	}
	return text.Tf("Another client has written %s to p%d, at %s (polled).", text.Plural(e.records, "record"), s.partition, offsets(e.base, e.last))
}
