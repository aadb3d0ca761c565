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
	// Sarama commits every second by default, so its first commit comes sooner.
	saramaPatience = 4 * time.Second
	// A stall takes this many runs, or this many returns. Spring Kafka goes back nine times and then skips a record.
	stallRuns, stallReturns = 3, 10
)

// ending is how far the reader of a visit has come.
type ending struct {
	// over means that it has closed its connections, and left that it had left its group first.
	over, left bool
	// last is when it was last seen.
	last event.Time
	// patience is the time in which it would have committed all of its records, and firstPatience any of them.
	patience, firstPatience time.Duration
	advanced, caughtUp      bool
}

func endingOf(c *Client) ending {
	use := &c.Usage
	e := ending{
		over: use.Connections.Left != 0, last: c.LastSeen, patience: commitPatience,
		advanced: use.Consumption.advanced, caughtUp: use.Consumption.CaughtUp,
	}
	e.left = e.over && use.Membership.Joined != nil && !use.Membership.InGroup
	if c.isStreams() || strings.HasPrefix(c.Group, "connect-") {
		e.patience = frameworkPatience
	}
	e.firstPatience = e.patience
	if event.FamilyOf(c.Software) == event.Sarama {
		e.firstPatience = saramaPatience
	}
	return e
}

// returns counts the times in a row that a reader went back to one offset, by a seek or by a restart within its
// process.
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
	// cutOff counts the latest runs, in a group with no commit, that ended just after the outputs had reached cutAt.
	cutOff int
	cutAt  int64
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
	if !g.commits {
		return r.withUncommitted(t, e)
	}
	rested := e.last.Sub(v.given) >= lingering && t.isShort(g, e)
	// A run that got on in other partitions may just not have come to this one.
	if e.over && !rested && !t.isFinished(e) && (isNew || !e.advanced) {
		r.failed++
	}
	return r
}

// withUncommitted is for a group with no commit, whose program either lacks one or fails before it.
func (r repeats) withUncommitted(t *track, e ending) repeats {
	lasted := e.last.Sub(t.visit.given)
	hadTime := e.left || lasted >= e.firstPatience
	if hadTime && (e.over || r.uncommitted > 0) || e.over && r.uncommitted > 0 {
		r.uncommitted++
	}
	if !e.over {
		return r
	}
	finished := t.isFinished(e)
	if !finished && !e.left && lasted < lingering {
		r.failed++
	}
	switch out := t.output; {
	case finished || out.visit != t.visit.number || e.last.Sub(out.at) >= lingering:
		r.cutOff = 0
	case out.next == r.cutAt:
		r.cutOff++
	default:
		r.cutOff, r.cutAt = 1, out.next
	}
	return r
}

// answeredLast reports whether the last record of the visit has had an output.
func (t *track) answeredLast() bool {
	return t.output.visit == t.visit.number && t.output.next >= t.visit.end
}

// isFinished reports whether the reader is seen to have dealt with the last record of its visit: it has written an
// output for it, or committed its offset again. A consumer that fails on that record may also commit as it closes, so
// the commit does not count if the outputs have stopped just before the record.
func (t *track) isFinished(e ending) bool {
	v := &t.visit
	recommitted := v.committed && v.start == t.committed && t.committed == v.end-1 && v.atEnd && !e.caughtUp
	return t.answeredLast() || recommitted && (t.output.visit == 0 || t.output.next != t.committed)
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
		return v.committed || rested >= lingering || t.answeredLast()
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
	dropExplainedRedeliveries(clients)
}

// dropExplainedRedeliveries is for the groups that stay where they are, which is why they get records again.
func dropExplainedRedeliveries(clients []*Client) {
	stays := map[string]bool{}
	for _, c := range clients {
		use := &c.Usage.Consumption
		stays[use.Short.Last.Group], stays[use.Uncommitted.Group] = true, true
		for _, stall := range use.Stalls {
			stays[stall.Group] = true
		}
	}
	delete(stays, "")
	for _, c := range clients {
		if use := &c.Usage.Consumption; stays[cmp.Or(use.Redelivered.First.Group, use.Recovered.First.Group, c.Group)] {
			use.Redelivered, use.Recovered, use.Compared = Redeliveries{}, Redeliveries{}, false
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
	if r.uncommitted > max(1, use.Uncommitted.Runs) && !g.commits && r.cutOff < 2 {
		use.Uncommitted = Uncommitted{t.at(r.offset), r.uncommitted}
	}
	switch runs := max(r.failed, r.cutOff); {
	case v.returns.count >= stallReturns && v.returns.goesOn(e) && t.committed <= v.returns.offset:
		use.Stalls = append(use.Stalls, Stall{GroupOffset: t.at(v.returns.offset), Returns: v.returns.count})
	case oftenShort && r.offset == v.end-1:
	case runs >= stallRuns && t.committed <= r.offset:
		use.Stalls = append(use.Stalls, Stall{GroupOffset: t.at(r.offset), Runs: runs, Moved: t.moved})
	}
}
