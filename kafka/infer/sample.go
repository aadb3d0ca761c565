package infer

import (
	"cmp"
	"math"
	"slices"

	"batchscope/kafka/format/deadletter"
)

// sample is all that the analysis knows.
type sample struct {
	// topics includes those that were asked for but not read. They have no records, and cover no time.
	topics []*topic
	// takenAt, like every time in this package, is in epoch milliseconds.
	takenAt int64
	// knowsReaders means that a topic without readers is taken to be unread.
	knowsReaders bool
}

type topic struct {
	name    string
	role    deadletter.Role
	readers []consumer
	// records are in order of time once the topic has been prepared.
	records []*record
	// covered has the periods of which the sample holds every record, in order.
	covered []period
	// cutAt has the times of the records that were too large to be searched to their end.
	cutAt []int64
	// producers has the ids of those that are idempotent.
	producers map[int64]bool
	columns   []*column
	byPlace   map[place]int32
}

// consumer is a group or a service that reads a topic.
type consumer struct {
	name string
	// commits is nil if they are not known.
	commits map[int32]int64
	stopped bool
}

type record struct {
	at        int64
	partition int32
	offset    int64
	// producer is negative for a producer that is not idempotent.
	producer      int64
	transactional bool
	// values are in order of their hashes. partial means that the record holds more than these.
	values  []value
	partial bool
	// failed means that the headers are those of a retry or a dead letter, and origin is the topic that they name.
	failed bool
	origin string
}

func newTopic(name string) *topic {
	return &topic{name: name, role: deadletter.RoleByName(name), byPlace: map[place]int32{}}
}

// holdsFailures reports whether the topic is for retries or dead letters.
func (t *topic) holdsFailures() bool { return t.role != deadletter.Ordinary }

func (t *topic) hasReader(name string) bool {
	return slices.ContainsFunc(t.readers, func(c consumer) bool { return c.name == name })
}

func (t *topic) sharesReader(other *topic) bool {
	return slices.ContainsFunc(t.readers, func(c consumer) bool { return other.hasReader(c.name) })
}

// prepare sorts the records, and works out what the topic and its columns are for.
func (t *topic) prepare() {
	slices.SortFunc(t.records, func(a, b *record) int { return cmp.Or(cmp.Compare(a.at, b.at), inLogOrder(a, b)) })
	t.producers = map[int64]bool{}
	for _, r := range t.records {
		t.producers[r.producer] = r.producer >= 0
	}
	failed := count(t.records, func(r *record) bool { return r.failed })
	if !t.holdsFailures() && 2*failed > len(t.records) {
		t.role = deadletter.DeadLetters
		if len(t.readers) > 0 {
			t.role = deadletter.Retries
		}
	}
	t.fillColumns()
}

func inLogOrder(a, b *record) int {
	return cmp.Or(cmp.Compare(a.partition, b.partition), cmp.Compare(a.offset, b.offset))
}

// period includes both of its ends.
type period struct{ from, until int64 }

var always = period{math.MinInt64, math.MaxInt64}

// covers reports whether the sample holds all of the topic's records between two times.
func (t *topic) covers(from, until int64) bool {
	return slices.ContainsFunc(t.covered, func(p period) bool {
		return p.from <= min(from, until) && max(from, until) <= p.until
	}) && !t.isCutBetween(from, until)
}

func (t *topic) isCutBetween(from, until int64) bool {
	return slices.ContainsFunc(t.cutAt, func(at int64) bool { return min(from, until) <= at && at <= max(from, until) })
}

// intersect is given two lists in order of time.
func intersect(a, b []period) (both []period) {
	for _, p := range a {
		for _, q := range b {
			if common := (period{max(p.from, q.from), min(p.until, q.until)}); common.from <= common.until {
				both = append(both, common)
			}
		}
	}
	return both
}
