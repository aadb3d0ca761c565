package members

import (
	"maps"
	"slices"
	"time"
)

// Counts says what has become of the records that our members were handed.
type Counts struct {
	// Processed counts each time that a record was. In a transaction, that is when it commits.
	Processed int64
	// Twice counts the times that a record was processed again.
	Twice int64
	// Never counts the records that a member crashed with, and that the group has gone past.
	Never int64
	// Aborted counts the records whose processing was undone with its transaction.
	Aborted int64
}

// Place is our members' work in one partition.
type Place struct {
	// Owner is "" while none of ours has the partition. Earlier is who let go of it last.
	Owner, Earlier string
	// Position is the offset after the last that its owner processed, and -1 before there is one.
	Position int64
	// Released is when it last lost its owner, and Taken when it last got one.
	Released, Taken time.Time
}

// stretch is offsets from from up to, and not including, until.
type stretch struct{ from, until int64 }

// account is all that is remembered of a partition. It grows with crashes and rewinds, not with records.
type account struct {
	Place
	// No two stretches of processed touch.
	processed []stretch
	// dropped holds the offsets that were in a member's hands when it crashed, and have not been processed.
	dropped map[int64]bool
	// passed is how far the group has gone: its commit, or a later record that was processed.
	passed int64
}

func (a *account) hasProcessed(offset int64) bool {
	return slices.ContainsFunc(a.processed, func(s stretch) bool { return s.from <= offset && offset < s.until })
}

// tracking is guarded by its Group's lock.
type tracking struct {
	counts   Counts
	accounts map[int32]*account
	// disturbed is when the latest rebalance began, and stirred when a partition last changed hands.
	disturbed, stirred time.Time
	answers            Answers
	deliveries         []Delivery
}

func (l *tracking) account(partition int32) *account {
	if l.accounts[partition] == nil {
		l.accounts[partition] = &account{Place: Place{Position: -1}, dropped: map[int64]bool{}}
	}
	return l.accounts[partition]
}

// process counts a record. from is where its reader stood before, since markers and compaction leave gaps.
func (l *tracking) process(partition int32, from, offset int64) {
	a := l.account(partition)
	l.counts.Processed++
	if a.hasProcessed(offset) {
		l.counts.Twice++
	}
	delete(a.dropped, offset)
	a.passed = max(a.passed, offset+1)

	added := stretch{from, offset + 1}
	a.processed = slices.DeleteFunc(a.processed, func(s stretch) bool {
		touches := s.from <= added.until && added.from <= s.until
		if touches {
			added = stretch{min(s.from, added.from), max(s.until, added.until)}
		}
		return touches
	})
	a.processed = append(a.processed, added)
}

func (l *tracking) drop(partition int32, offset int64) {
	if a := l.account(partition); !a.hasProcessed(offset) {
		a.dropped[offset] = true
	}
}

func (l *tracking) total() Counts {
	counts := l.counts
	for _, a := range l.accounts {
		for offset := range a.dropped {
			if offset < a.passed {
				counts.Never++
			}
		}
	}
	return counts
}

func (l *tracking) disturb() { l.disturbed, l.stirred = time.Now(), time.Now() }

func (l *tracking) take(member string, partitions []int32) {
	for _, partition := range partitions {
		a := l.account(partition)
		a.Owner, a.Position, a.Taken, l.stirred = member, -1, time.Now(), time.Now()
	}
}

func (l *tracking) release(member string, partitions []int32) {
	// Members hear of one rebalance a heartbeat apart. After a longer calm, it is a new one that others have caused.
	const calm = 10 * time.Second
	for _, partition := range partitions {
		if a := l.account(partition); a.Owner == member {
			if time.Since(l.stirred) > calm {
				l.disturb()
			}
			a.Owner, a.Earlier, a.Position, a.Released, l.stirred = "", member, -1, time.Now(), time.Now()
		}
	}
}

func (l *tracking) releaseAll(member string) {
	l.release(member, slices.Collect(maps.Keys(l.accounts)))
}
