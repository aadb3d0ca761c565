package ledger

import (
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

const (
	lagWindow = time.Minute
	// A group keeps about this many samples. One with many partitions therefore keeps them further apart.
	mostLagSamples = 20_000
)

// lagHistory is the last minute of a group's commits, which verdicts are drawn from.
type lagHistory struct {
	// samples has at least the last sample of each partition, however old, so that the time stuck only grows.
	samples map[event.TopicPartition][]lagSample
	totals  map[lagReader]lagTotal
	// latest and previous are the times of the last two samples that are kept.
	latest, previous event.Time
}

type lagSample struct {
	at                          event.Time
	committed, end, lag, unread int64
	// stillSince is when this commit was first seen with records to read.
	stillSince event.Time
}

// lagReader is a whole group, or one of its members. The member "" has the partitions that are assigned to nobody.
type lagReader struct {
	member string
	whole  bool
	// topic limits a whole group to one of its topics. It is used only for a group that has several.
	topic string
}

// lagTotal is the recent samples of the sum over a reader's partitions. A consumer may work through them one at a
// time, so that each in turn seems to catch up or to be stuck, and only the sum says how it is doing.
type lagTotal struct {
	// parts are what the samples add up. Sums of different parts cannot be compared.
	parts   []lagPart
	samples []lagSample
	// busyAt is when a commit was last seen to move in a partition that was still behind afterwards.
	busyAt event.Time
	// commits has the samples at which the last two commits were first seen, even if those are no longer kept.
	commits [2]lagSample
	// movedAt is when any commit was last seen to move forward.
	movedAt event.Time
	// markers means that a transaction marker or an open transaction has been seen in one of the logs.
	markers bool
}

type lagPart struct {
	event.TopicPartition
	committed bool
}

// after returns the history with a sample of the group as it is now.
func (h lagHistory) after(g *Group) lagHistory {
	next := lagHistory{
		samples:  make(map[event.TopicPartition][]lagSample, len(g.Places)),
		totals:   map[lagReader]lagTotal{},
		latest:   g.At,
		previous: h.latest,
	}
	var replaced event.Time
	spacing := lagWindow * time.Duration(len(g.Places)) / mostLagSamples
	if h.latest == g.At || h.latest.Sub(h.previous) < spacing {
		replaced = h.latest
		next.previous = h.previous
	}
	readers := map[lagReader][]*event.Place{}
	for i := range g.Places {
		p := &g.Places[i]
		samples := h.samples[p.TopicPartition]
		if p.Known() {
			sample := lagSample{at: g.At, committed: p.Committed, end: p.End, lag: p.Lag(), unread: p.Unread}
			samples = withSample(samples, sample, replaced)
		}
		if len(samples) > 0 {
			next.samples[p.TopicPartition] = samples
		}
		for _, who := range []lagReader{{whole: true}, g.readerOf(p)} {
			readers[who] = append(readers[who], p)
		}
		if who := (lagReader{whole: true, topic: p.Topic}); g.hasSeveralTopics() {
			readers[who] = append(readers[who], p)
		}
	}
	for who, places := range readers {
		total := h.totals[who]
		if !slices.ContainsFunc(places, func(p *event.Place) bool { return p.Problem != "" }) {
			total = next.addUp(total, places, replaced)
		}
		if len(total.samples) > 0 && g.At.Sub(total.samples[len(total.samples)-1].at) <= lagWindow {
			next.totals[who] = total
		}
	}
	return next
}

func (g *Group) readerOf(p *event.Place) lagReader {
	return lagReader{member: g.assignment.owners[p.TopicPartition]}
}

// withSample returns a new list that ends in next, without the expired samples and the one made at replaced.
func withSample(samples []lagSample, next lagSample, replaced event.Time) []lagSample {
	next.stillSince = next.at
	if len(samples) > 0 {
		if last := samples[len(samples)-1]; last.committed == next.committed && last.unread > 0 && next.unread > 0 {
			next.stillSince = last.stillSince
		}
	}
	kept := make([]lagSample, 0, len(samples)+1)
	for _, s := range samples {
		if s.at != replaced && next.at.Sub(s.at) <= lagWindow {
			kept = append(kept, s)
		}
	}
	return append(kept, next)
}

// addUp adds a sample to a total. It counts what is unread as the lag of a partition that has no commit yet.
func (h lagHistory) addUp(total lagTotal, places []*event.Place, replaced event.Time) lagTotal {
	sum := lagSample{at: h.latest}
	parts := make([]lagPart, len(places))
	for i, p := range places {
		parts[i] = lagPart{p.TopicPartition, p.Known()}
		sum.unread += p.Unread
		total.markers = total.markers || p.Markers > 0 || p.HeldBy != nil
		if !p.Known() {
			sum.lag += p.Unread
			continue
		}
		sum.committed += p.Committed
		sum.lag += max(0, p.Lag())
		samples := h.samples[p.TopicPartition]
		if n := len(samples); n > 1 && samples[n-1].committed > samples[n-2].committed {
			total.movedAt = h.latest
		}
		if workedOn(samples) {
			total.busyAt = h.latest
		}
	}
	if !slices.Equal(total.parts, parts) {
		total.parts = parts
		total.samples, total.commits = nil, [2]lagSample{}
	}
	if n := len(total.samples); n > 0 && total.samples[n-1].committed != sum.committed {
		total.commits = [2]lagSample{total.commits[1], sum}
	}
	total.samples = withSample(total.samples, sum, replaced)
	return total
}

// workedOn reports whether a partition's commit has just moved, and has left it behind.
func workedOn(samples []lagSample) bool {
	n := len(samples)
	return n > 1 && samples[n-1].committed > samples[n-2].committed && !reachedRecentEnd(samples)
}

// busy reports whether the reader is working through a backlog in one of its partitions.
func (t lagTotal) busy() bool {
	return len(t.parts) > 1 && t.samples[len(t.samples)-1].at.Sub(t.busyAt) < stallLimit(t.samples)
}

// latestOnly is all that is kept of a group that is no longer watched.
func (h lagHistory) latestOnly() lagHistory {
	h.totals = nil
	h.samples = maps.Clone(h.samples)
	for tp, samples := range h.samples {
		h.samples[tp] = []lagSample{samples[len(samples)-1]}
	}
	return h
}

// LagSeries is the group's total lag at each poll that saw all of its committed partitions, oldest first.
func (g *Group) LagSeries() (series []Sample) {
	totals := map[event.Time]float64{}
	counts := map[event.Time]int{}
	partitions := 0
	for _, p := range g.Places {
		if !p.Known() {
			continue
		}
		partitions++
		for _, s := range g.lag.samples[p.TopicPartition] {
			totals[s.at] += float64(max(0, s.lag))
			counts[s.at]++
		}
	}
	for _, at := range slices.Sorted(maps.Keys(totals)) {
		if counts[at] == partitions {
			series = append(series, Sample{at, totals[at]})
		}
	}
	return series
}
