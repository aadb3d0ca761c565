package stats

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
)

// reader is a whole group, or one of its members. The member "" has the partitions that are assigned to nobody.
type reader struct {
	group, member string
	whole         bool
}

func memberReading(g groups.Group, l groups.Lag) reader {
	return reader{group: g.Name, member: cmp.Or(l.Member, &groups.Member{}).ID}
}

// total is the recent samples of the sum over a reader's partitions. A consumer may work through them one at a
// time, so that each in turn seems to catch up or to be stuck, and only the sum says how it is doing.
type total struct {
	// parts are what the samples add up. Sums of different parts cannot be compared.
	parts   []part
	samples []lagSample
	// busyAt is when a commit was last seen to move in a partition that was still behind afterwards.
	busyAt time.Time
}

type part struct {
	kafka.TopicPartition
	committed bool
}

// observeTotals follows the samples of the group's partitions, which it reads.
func (h *LagHistory) observeTotals(at time.Time, g groups.Group) {
	places := map[reader][]groups.Lag{{group: g.Name, whole: true}: g.Partitions}
	for _, l := range g.Partitions {
		places[memberReading(g, l)] = append(places[memberReading(g, l)], l)
	}
	for who, lags := range places {
		if len(lags) == 0 || slices.ContainsFunc(lags, func(l groups.Lag) bool { return l.Err != nil }) {
			continue
		}
		sum, parts := sumOf(at, lags)
		t := h.totals[who]
		if t == nil {
			t = &total{}
			h.totals[who] = t
		}
		if !slices.Equal(t.parts, parts) {
			t.parts, t.samples = parts, nil
		}
		t.add(sum)
		if slices.ContainsFunc(lags, func(l groups.Lag) bool { return h.workedOn(g, l) }) {
			t.busyAt = at
		}
	}
}

// sumOf counts what is unread as the lag of a partition that has no commit yet.
func sumOf(at time.Time, lags []groups.Lag) (sum lagSample, parts []part) {
	sum = lagSample{at: at, stillSince: at}
	for _, l := range lags {
		parts = append(parts, part{l.TopicPartition, l.Known()})
		sum.unread += l.Unread()
		if l.Known() {
			sum.committed, sum.lag = sum.committed+l.Committed, sum.lag+max(0, l.Lag())
		} else {
			sum.lag += l.Unread()
		}
	}
	return sum, parts
}

func (t *total) add(sum lagSample) {
	if len(t.samples) > 0 {
		last := t.samples[len(t.samples)-1]
		if !sum.at.After(last.at) {
			return
		}
		if last.committed == sum.committed && last.unread > 0 {
			sum.stillSince = last.stillSince
		}
	}
	t.samples = append(t.samples, sum)
}

// workedOn reports whether a partition's commit has just moved, and has left it behind.
func (h *LagHistory) workedOn(g groups.Group, l groups.Lag) bool {
	samples := h.samples[groupIn{g.Name, l.TopicPartition}]
	n := len(samples)
	return n > 1 && samples[n-1].committed > samples[n-2].committed && !reachedRecentEnd(samples)
}

func (t *total) trend() Trend {
	if t == nil {
		return Trend{}
	}
	return trendOf(t.samples)
}

// busy reports whether the reader is working through a backlog in one of its partitions.
func (t *total) busy() bool {
	return t != nil && len(t.parts) > 1 && t.samples[len(t.samples)-1].at.Sub(t.busyAt) < stallLimit(t.samples)
}
