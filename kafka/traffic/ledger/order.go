package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// Kafka keeps the order of one producer's records within one partition. Two producers can share a client id, and then
// only a retry shows that two connections belong to the same one.

// lineage joins the connections that one producer is known to have used.
type lineage map[int64]int64

func lineageOf(runs []run) lineage {
	l := lineage{}
	for i := range runs {
		for _, t := range runs[i].tries[1:] {
			if first, other := l.root(runs[i].tries[0].request.Connection), l.root(t.request.Connection); first != other {
				l[other] = first
			}
		}
	}
	return l
}

// root is the connection that stands for all of a producer's.
func (l lineage) root(connection int64) int64 {
	for {
		parent, joined := l[connection]
		if !joined {
			return connection
		}
		connection = parent
	}
}

// logID tells the log of a partition from that of an earlier topic with the same name.
type logID struct {
	event.TopicPartition
	generation int
}

func (t *try) log() logID {
	if t.term == nil {
		return logID{TopicPartition: t.TopicPartition}
	}
	return logID{t.TopicPartition, t.term.generation}
}

// successors describes the tries of the records that were first sent after some run.
type successors struct {
	// certain has each producer's lowest copy in a log, and lowest is the lowest offset that any copy may have.
	certain map[producerLog]*try
	lowest  map[logID]int64
	// earliest has, for each connection, the first try that may have stored records. unplaced has the first whose offset is not known.
	earliest, unplaced map[event.TopicPartition]map[int64]*try
}

type producerLog struct {
	logID
	producer int64
}

func (s *successors) add(c copies, producer int64) {
	for _, t := range c.present {
		key := producerLog{t.log(), producer}
		if lowest := s.certain[key]; t.offset >= 0 && (lowest == nil || t.offset < lowest.offset) {
			s.certain[key] = t
		}
	}
	for _, t := range slices.Concat(c.present, c.doubtful) {
		noteEarliest(s.earliest, t)
		if t.offset < 0 {
			noteEarliest(s.unplaced, t)
		} else if lowest, known := s.lowest[t.log()]; !known || t.offset < lowest {
			s.lowest[t.log()] = t.offset
		}
	}
}

func noteEarliest(tries map[event.TopicPartition]map[int64]*try, t *try) {
	if tries[t.TopicPartition] == nil {
		tries[t.TopicPartition] = map[int64]*try{}
	}
	if first := tries[t.TopicPartition][t.request.Connection]; first == nil || t.wasSentBefore(first) {
		tries[t.TopicPartition][t.request.Connection] = t
	}
}

// wasSentBefore also orders the runs of one batch.
func (t *try) wasSentBefore(other *try) bool {
	if t.request == other.request {
		return t.index < other.index
	}
	return t.sent <= other.sent
}

// mayPrecede reports whether a later record may be in the log ahead of the copy that one of a run's tries made.
func (s *successors) mayPrecede(t *try, c copies) bool {
	rivals := s.earliest[t.TopicPartition]
	if t.offset >= 0 {
		if lowest, known := s.lowest[t.log()]; known && lowest < t.offset {
			return true
		}
		rivals = s.unplaced[t.TopicPartition]
	}
	for connection, rival := range rivals {
		// A broker takes a connection's requests in order. If it stored the rival, it stored the run's try before that too.
		follows := slices.ContainsFunc(c.doubtful, func(own *try) bool {
			return own.outcome == unanswered && own.request.Connection == connection && own.wasSentBefore(rival)
		})
		if rival.wasSentBefore(t) && !follows {
			return true
		}
	}
	return false
}

// judgeOrder goes from the last run to the first, and compares each with all that were sent after it.
func (j *judge) judgeOrder(runs []run, counts func(*run) bool) {
	producers := lineageOf(runs)
	later := successors{
		certain: map[producerLog]*try{}, lowest: map[logID]int64{},
		earliest: map[event.TopicPartition]map[int64]*try{}, unplaced: map[event.TopicPartition]map[int64]*try{},
	}
	var found Tally
	for i := len(runs) - 1; i >= 0; i-- {
		r := &runs[i]
		c, producer := r.copies(), producers.root(r.tries[0].request.Connection)
		if counts(r) && !r.spansTransactions() {
			if incident, certain := j.overtaken(r, c, &later, producer); certain {
				found.add(incident)
			} else if j.mayBeOvertaken(r, c, &later) {
				found.Most += int64(r.records)
			}
		}
		later.add(c, producer)
	}
	slices.Reverse(found.Incidents)
	j.verdict.Reordered = j.verdict.Reordered.plus(found)
}

func (j *judge) overtaken(r *run, c copies, later *successors, producer int64) (Incident, bool) {
	if len(c.present) == 0 || r.orphan || j.isAmbiguous(r) {
		return Incident{}, false
	}
	first := c.present[0]
	rival := later.certain[producerLog{first.log(), producer}]
	mayBeEarlier := slices.ContainsFunc(c.doubtful, func(t *try) bool { return t.sent < first.sent && !r.isGuarded() })
	if rival == nil || rival.offset >= first.offset || mayBeEarlier {
		return Incident{}, false
	}
	return Incident{
		Kind: Reordered, Records: r.records, First: r.tries[0].describe(), Retry: first.describe(), Later: rival.describe(),
	}, true
}

func (j *judge) mayBeOvertaken(r *run, c copies, later *successors) bool {
	switch {
	case r.isGuarded() || len(c.present)+len(c.doubtful) == 0:
		return false
	case r.orphan:
		return true
	case len(r.tries) == 1:
		return false
	case r.outlived:
		return true
	}
	// Any of these may be the run's first copy.
	candidates := c.doubtful
	if len(c.present) > 0 {
		first := c.present[0]
		candidates = slices.DeleteFunc(slices.Clone(c.doubtful), func(t *try) bool { return t.sent > first.sent })
		candidates = append(candidates, first)
	}
	return slices.ContainsFunc(candidates, func(t *try) bool { return later.mayPrecede(t, c) })
}
