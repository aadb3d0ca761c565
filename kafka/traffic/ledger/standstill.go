package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/traffic/event"
)

// This file decides why a group stays where it is: it fails on a record, never commits, or commits one too few.

const (
	// A run that fails on a record ends sooner than this after it was given the record.
	lingering = 3 * time.Second
	// A consumer has had time to commit after commitPatience. Kafka Streams commits every 30 s by default, and Kafka
	// Connect every 60 s.
	commitPatience, frameworkPatience = 2*UsualCommitInterval + 2*time.Second, 75 * time.Second
	// A stall takes this many runs, or this many returns. Spring Kafka goes back nine times and then skips a record.
	stallRuns, stallReturns = 3, 10
)

// ending is how far the reader of a visit has come.
type ending struct {
	// over means that it has closed its connections, and left that it had left its group first.
	over, left bool
	// last is when it was last seen.
	last               event.Time
	patience           time.Duration
	advanced, caughtUp bool
}

func endingOf(c *Client) ending {
	use := &c.Usage
	e := ending{
		over: use.Connections.Left != 0, last: c.LastSeen, patience: commitPatience,
		advanced: use.Consumption.advanced, caughtUp: use.Consumption.caughtUp,
	}
	e.left = e.over && use.Membership.Joined != nil && !use.Membership.InGroup
	if c.isStreams() || strings.HasPrefix(c.Group, "connect-") {
		e.patience = frameworkPatience
	}
	return e
}

// returns counts the times in a row that a reader went back to one offset.
type returns struct {
	offset int64
	count  int
	last   event.Time
	// longest is the longest time between two of them, and shifts is the group's count at the last one.
	longest time.Duration
	shifts  int64
}

// note begins the count again if a member has gone back to a new offset in any partition. A consumer that pauses its
// partitions fetches the waiting ones again at each resume, but it gets on in the one that it is working on.
func (r *returns) note(offset int64, at event.Time, v *visit, g *groupProgress) {
	if v.first < 0 || offset >= v.end {
		return
	}
	if r.count == 0 || offset != r.offset {
		g.shifts++
	}
	if r.count == 0 || r.shifts != g.shifts {
		*r = returns{offset: offset, last: at, shifts: g.shifts}
	}
	r.count++
	r.longest, r.last = max(r.longest, at.Sub(r.last)), at
}

// goesOn reports whether the reader has not stopped going back.
func (r *returns) goesOn(e ending) bool { return e.last.Sub(r.last) <= 2*r.longest+lingering }

// repeats counts the runs that were given the record at one offset, and did not commit past it.
type repeats struct {
	offset int64
	// failed counts those that may have failed on it. uncommitted counts those from the first that had time to commit.
	failed, uncommitted int
}

// with adds the track's present visit.
func (r repeats) with(t *track, g *groupProgress, e ending) repeats {
	v := &t.visit
	offset := max(v.first, t.committed)
	if v.first < 0 || !v.resumed {
		return r
	}
	isNew := r == repeats{} || offset != r.offset
	if isNew {
		r = repeats{offset: offset}
	}
	if offset >= v.end {
		return repeats{}
	}
	lasted := e.last.Sub(v.given)
	hadTime := e.left || lasted >= e.patience
	if !g.commits && (hadTime && (e.over || r.uncommitted > 0) || e.over && r.uncommitted > 0) {
		r.uncommitted++
	}
	// A run that got on in other partitions may just not have come to this one.
	explained := lasted >= lingering && (!g.commits && hadTime || t.isShort(g, e))
	if e.over && !explained && (isNew || !e.advanced) {
		r.failed++
	}
	return r
}

// isShort reports whether the group has come to rest with a commit of the last record's own offset.
func (t *track) isShort(g *groupProgress, e ending) bool {
	v := &t.visit
	if v.first < 0 || !v.atEnd || t.committed != v.end-1 || t.moved == 0 && !v.committed {
		return false
	}
	if e.caughtUp || v.returns.count > 1 {
		return false
	}
	rested := e.last.Sub(max(v.topped, g.advanced))
	switch {
	case rested >= e.patience:
		return true
	case e.left:
		// Sarama does not send a commit again if it has not changed.
		return v.committed || rested >= lingering
	}
	return e.over && v.committed && v.start == t.committed
}

// shortEvidence adds up the visits that ended one short.
type shortEvidence struct {
	ShortCommits
	reader life
	// varied means that they did so at more than one record, so no single bad record explains them.
	varied bool
}

func (s *shortEvidence) add(t *track) {
	at := t.at(t.committed)
	s.varied = s.varied || s.Count > 0 && at != s.Last
	s.Count++
	if repeated := t.visit.start == t.committed && t.moved < t.visit.began; repeated || !s.Repeated {
		s.Last, s.Repeated = at, repeated
	}
	if t.visit.reader.began >= s.reader.began {
		s.reader = t.visit.reader
	}
}

// describeStandstills gives the clients of a snapshot the parts of Consumption that describe their groups' state.
func (p *progress) describeStandstills(clients []*Client) {
	if len(p.tracks) == 0 {
		return
	}
	living := make(map[life]*Client, len(clients))
	for _, c := range clients {
		living[c.life()] = c
	}
	tracks := p.notable()
	short := map[string]shortEvidence{}
	for name, g := range p.groups {
		if g.short.Count > 0 {
			short[name] = g.short
		}
	}
	for _, t := range tracks {
		if c, g := living[t.visit.reader], p.groups[t.group]; c != nil && t.isShort(g, endingOf(c)) {
			evidence := short[t.group]
			evidence.add(t)
			short[t.group] = evidence
		}
	}
	for _, evidence := range short {
		if c := living[evidence.reader]; c != nil && evidence.Count > 1 {
			use := &c.Usage.Consumption
			if use.Short.Count == 0 || evidence.Last.Group < use.Short.Last.Group {
				use.Short = evidence.ShortCommits
			}
		}
	}
	for _, t := range tracks {
		if c := living[t.skip.reader]; c != nil && t.skip.known && t.skip.from < t.skip.to {
			use := &c.Usage.Consumption
			use.Skips = append(use.Skips, Skip{t.at(t.skip.from), t.skip.to, t.skip.outOfRange})
		}
		if c := living[t.visit.reader]; c != nil {
			t.describeRepeats(c, p.groups[t.group], short[t.group].varied)
		}
	}
}

// notable lists, in order, the tracks that may have something to report. Most have not.
func (p *progress) notable() []*track {
	var tracks []*track
	for _, t := range p.tracks {
		v := &t.visit
		repeated := t.repeats != repeats{} || v.returns.count >= stallReturns
		if p.groups[t.group] != nil && (t.skip.known || repeated || v.first >= 0 && t.committed == v.end-1) {
			tracks = append(tracks, t)
		}
	}
	slices.SortFunc(tracks, func(a, b *track) int {
		return cmp.Or(cmp.Compare(a.group, b.group), a.Compare(b.TopicPartition))
	})
	return tracks
}

func (t *track) describeRepeats(c *Client, g *groupProgress, oftenShort bool) {
	use, e, v := &c.Usage.Consumption, endingOf(c), &t.visit
	r := t.repeats.with(t, g, e)
	if r.uncommitted > max(1, use.Uncommitted.Runs) && !g.commits {
		use.Uncommitted = Uncommitted{t.at(r.offset), r.uncommitted}
	}
	switch {
	case v.returns.count >= stallReturns && v.returns.goesOn(e) && t.committed <= v.returns.offset:
		use.Stalls = append(use.Stalls, Stall{GroupOffset: t.at(v.returns.offset), Returns: v.returns.count})
	case oftenShort && r.offset == v.end-1:
	case r.failed >= stallRuns && t.committed <= r.offset:
		use.Stalls = append(use.Stalls, Stall{GroupOffset: t.at(r.offset), Runs: r.failed, Moved: t.moved})
	}
}
