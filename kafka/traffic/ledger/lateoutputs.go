package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// This file judges each output by the inputs whose ids it carries. An output counts from its acknowledgement or,
// with acks=0, from when it was sent.

func (s *State) takeOutputs(c *client, request *Request) {
	t := s.outputs.instances[c.InstanceKey()]
	if t == nil {
		return
	}
	unacknowledged, at := acksOf(request.Produce) == acksNone, request.Ended
	if unacknowledged {
		at = request.Sent
	}
	for _, b := range request.Batches() {
		answer, answered := request.Reply.For(b.TopicPartition)
		if answered && answer.Error != "" {
			continue
		}
		if !answered && !unacknowledged || len(b.IDs) < b.Records || len(t.waiting)+len(b.IDs) > mostInputs {
			t.seenFrom = len(t.inputs)
			continue
		}
		blind := t.isBlind()
		for _, ids := range b.IDs {
			out := output{request.Produce.TransactionalID, b.Topic, ids, unacknowledged}
			if b.Transactional {
				t.waiting = append(t.waiting, out)
			} else {
				s.judgeOutput(t, out, at, blind)
			}
		}
	}
}

// takeDiscarded counts the committed inputs whose only outputs were held back by a fault and never stored.
func (s *State) takeDiscarded(c *client, request *Request) {
	t := s.outputs.instances[c.InstanceKey()]
	if t == nil || t.isBlind() {
		return
	}
	for _, b := range request.Batches() {
		for _, ids := range b.IDs {
			sources, possible := t.sourcesOf(output{ids: ids})
			if len(sources) != 1 || len(possible) > 0 || sources[0] < t.seenFrom {
				continue
			}
			in := &t.inputs[sources[0]]
			from := t.partitions[in.TopicPartition]
			reader := s.living(from.reader)
			if reader == nil || reader.isStreams() || from.shared || in.answered || in.discarded || b.Topic == in.Topic {
				continue
			}
			use := &reader.Usage.Consumption
			use.Judged = true
			if in.committed != 0 {
				in.discarded = true
				if use.Discarded.Inputs == 0 {
					use.Discarded = LateOutputs{First: GroupOffset{from.group, in.Offset}, Topic: b.Topic, Commit: in.commit}
				}
				use.Discarded.Inputs++
			}
		}
	}
}

// endOutputs takes the end of a transaction. Its outputs count from its commit.
func (s *State) endOutputs(c *client, request *Request) {
	t := s.outputs.instances[c.InstanceKey()]
	if t == nil {
		return
	}
	blind := t.isBlind()
	t.waiting = slices.DeleteFunc(t.waiting, func(out output) bool {
		ends := out.transaction == request.Transaction.ID
		if ends && request.Commit {
			s.judgeOutput(t, out, request.Ended, blind)
		}
		return ends
	})
}

// isBlind reports whether an output may be made from an uncommitted record whose ids are not known.
func (t *trail) isBlind() bool {
	for _, p := range t.partitions {
		if p.unread > p.committed || p.unread > 0 && p.shared {
			return true
		}
	}
	return false
}

// sourcesOf lists the inputs that alone have one of an output's ids, and the latest that have one of its other ids.
// An id that a source also has tells of no further input.
func (t *trail) sourcesOf(out output) (sources, possible []int) {
	for _, id := range out.ids {
		if h, known := t.byID[id]; known && !h.repeated && !slices.Contains(sources, h.input) {
			sources = append(sources, h.input)
		}
	}
	for _, id := range out.ids {
		hasIt := func(source int) bool { return slices.Contains(t.inputs[source].ids, id) }
		if h := t.byID[id]; h.repeated && !slices.ContainsFunc(sources, hasIt) {
			possible = append(possible, h.input)
		}
	}
	return sources, possible
}

func (s *State) judgeOutput(t *trail, out output, at event.Time, blind bool) {
	sources, possible := t.sourcesOf(out)
	all := slices.Concat(sources, possible)
	late := !blind && !slices.ContainsFunc(all, func(i int) bool { return t.inputs[i].committed == 0 })
	for _, index := range sources {
		in := &t.inputs[index]
		from := t.partitions[in.TopicPartition]
		reader := s.living(from.reader)
		// A program that writes to the topic that it reads may be making its own input.
		if reader == nil || from.shared || in.visit == 0 || out.topic == in.Topic {
			continue
		}
		use := &reader.Usage.Consumption
		use.Matched = true
		// Kafka Streams keeps an input in a state store, and may make its output long after the commit.
		isFirst := !in.answered && index >= t.seenFrom && !reader.isStreams()
		after := at.Sub(in.committed)
		tooClose := out.unacknowledged && in.committed != 0 && after < sendingMargin
		use.Judged = use.Judged || isFirst && !blind && !tooClose
		if late && isFirst && !tooClose && after <= longestLateness {
			if use.Late.Inputs == 0 {
				first := GroupOffset{from.group, in.Offset}
				use.Late = LateOutputs{
					First: first, Topic: out.topic, Commit: in.commit, After: after, Sent: out.unacknowledged,
				}
			}
			use.Late.Inputs++
		}
		if on := s.progress.tracks[trackKey{from.group, in.TopicPartition}]; on != nil {
			on.noteOutput(in, at)
			if len(all) == 1 && !blind {
				s.outputs.countAnswer(on, in, out.topic, use)
			}
		}
	}
	for _, index := range all {
		t.inputs[index].answered = true
	}
}

func (t *track) noteOutput(in *input, at event.Time) {
	if in.visit != t.visit.number {
		return
	}
	if t.output.visit != in.visit {
		t.output = lastOutput{visit: in.visit}
	}
	t.output.next, t.output.at = max(t.output.next, in.Offset.Offset+1), at
}

// countAnswer counts an input that has had an output to the same topic in an earlier visit.
func (o *outputs) countAnswer(on *track, in *input, topic string, use *Consumption) {
	on.compared = true
	key := answerKey{on.at(in.Offset.Offset), topic}
	earlier, known := o.answered[key]
	if known && earlier < in.visit && earlier >= on.since && !in.again {
		count := &use.Redelivered
		if earlier <= on.crashed {
			count = &use.Recovered
		} else {
			use.Compared = true
		}
		count.note(on, in.Offset.Offset)
		count.Answered++
		in.again = true
	}
	if o.answered == nil || len(o.answered) == mostAnswered {
		o.answered = map[answerKey]int64{}
	}
	o.answered[key] = in.visit
}

// countUnanswered fills in LateOutputs.Unanswered for the clients of a snapshot whose instances have ended.
func (o *outputs) countUnanswered(clients []*Client) {
	for _, c := range clients {
		t, use := o.instances[c.InstanceKey()], &c.Usage.Consumption
		if t != nil && c.Instance.Ended != 0 && use.Matched && !c.isStreams() {
			use.Late.Unanswered = t.unanswered(c.life())
		}
	}
}

// unanswered looks only at the topics of which some records have had an output.
func (t *trail) unanswered(reader life) int64 {
	answered := map[string]bool{}
	all, since := map[event.TopicPartition]int64{}, map[event.TopicPartition]int64{}
	for _, in := range t.inputs[t.seenFrom:] {
		switch {
		case in.answered:
			answered[in.Topic] = true
			delete(since, in.TopicPartition)
		case in.committed != 0 && t.isUnique(in):
			all[in.TopicPartition]++
			since[in.TopicPartition]++
		}
	}
	var total, last int64
	for tp, count := range all {
		if from := t.partitions[tp]; answered[tp.Topic] && from.reader == reader && !from.shared {
			total += count
			last += since[tp]
		}
	}
	if 2*last <= total {
		return 0
	}
	return total
}

// isUnique reports whether an output could be told to be an input's.
func (t *trail) isUnique(in input) bool {
	return slices.ContainsFunc(in.ids, func(id event.Hash) bool { return !t.byID[id].repeated })
}
