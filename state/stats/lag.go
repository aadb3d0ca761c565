package stats

import (
	"maps"
	"math"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
)

const lagWindow, standstillKept = time.Minute, 24 * time.Hour

// LagHistory remembers the last minute of each group's commits, which is what verdicts are drawn from.
type LagHistory struct {
	samples map[groupIn][]lagSample
	// unread has the last sample of each partition with unread records. It outlasts the window, so that the time stuck only grows.
	unread map[groupIn]lagSample
	totals map[reader]*total
}

type groupIn struct {
	group string
	kafka.TopicPartition
}

type lagSample struct {
	at                          time.Time
	committed, end, lag, unread int64
	// stillSince is when this commit was first seen with records to read.
	stillSince time.Time
}

// Observe takes a sample of each partition that has a commit.
func (h *LagHistory) Observe(at time.Time, observed []groups.Group) {
	if h.samples == nil {
		h.samples, h.unread = map[groupIn][]lagSample{}, map[groupIn]lagSample{}
		h.totals = map[reader]*total{}
	}
	for _, g := range observed {
		for _, l := range g.Partitions {
			key := groupIn{g.Name, l.TopicPartition}
			if samples := h.samples[key]; l.Known() && (len(samples) == 0 || at.After(samples[len(samples)-1].at)) {
				h.samples[key] = append(samples, h.sample(key, at, l))
			}
		}
		h.observeTotals(at, g)
	}
	expired := func(s lagSample) bool { return at.Sub(s.at) > lagWindow }
	for key, samples := range h.samples {
		h.samples[key] = slices.DeleteFunc(samples, expired)
	}
	for who, t := range h.totals {
		if t.samples = slices.DeleteFunc(t.samples, expired); len(t.samples) == 0 {
			delete(h.totals, who)
		}
	}
	maps.DeleteFunc(h.samples, func(_ groupIn, samples []lagSample) bool { return len(samples) == 0 })
	maps.DeleteFunc(h.unread, func(_ groupIn, last lagSample) bool { return at.Sub(last.at) > standstillKept })
}

func (h *LagHistory) sample(key groupIn, at time.Time, l groups.Lag) lagSample {
	s := lagSample{at, l.Committed, l.End, l.Lag(), l.Unread(), at}
	if s.unread == 0 {
		delete(h.unread, key)
		return s
	}
	if last, seen := h.unread[key]; seen && last.committed == s.committed {
		s.stillSince = last.stillSince
	}
	h.unread[key] = s
	return s
}

// Series is a group's total lag at each look that saw all of its committed partitions, oldest first.
func (h *LagHistory) Series(g groups.Group) []Sample {
	totals, counts, partitions := map[time.Time]float64{}, map[time.Time]int{}, 0
	for _, l := range g.Partitions {
		if l.Known() {
			partitions++
			for _, s := range h.samples[groupIn{g.Name, l.TopicPartition}] {
				totals[s.at], counts[s.at] = totals[s.at]+float64(max(0, s.lag)), counts[s.at]+1
			}
		}
	}
	var series []Sample
	for _, at := range slices.SortedFunc(maps.Keys(totals), time.Time.Compare) {
		if counts[at] == partitions {
			series = append(series, Sample{at, totals[at]})
		}
	}
	return series
}

// Trend is how a lag has been moving, in offsets a second.
type Trend struct {
	// Known is false until commits have been watched for long enough.
	Known bool
	// Consuming is how fast the commit moves, and Growth how fast the lag does.
	Consuming, Growth float64
}

// CatchUp is the time that lag would take to reach zero, if it is falling.
func (t Trend) CatchUp(lag int64) (time.Duration, bool) {
	if !t.Known || t.Growth >= 0 || lag <= 0 {
		return 0, false
	}
	return time.Duration(min(float64(lag)/-t.Growth, 1e9) * float64(time.Second)), true
}

// commitsOf returns the samples at which a new commit was first seen.
func commitsOf(samples []lagSample) []lagSample {
	var commits []lagSample
	for i := 1; i < len(samples); i++ {
		if samples[i].committed != samples[i-1].committed {
			commits = append(commits, samples[i])
		}
	}
	return commits
}

// trendOf measures from commit to commit. Lag climbs between commits however well a group keeps up.
func trendOf(samples []lagSample) Trend {
	points := commitsOf(samples)
	if len(points) == 0 || stalled(samples) {
		points = samples
	}
	return trendThrough(points)
}

func trendThrough(points []lagSample) Trend {
	const shortest, longest = 3 * time.Second, 20 * time.Second
	if len(points) < 2 {
		return Trend{}
	}
	from, last := len(points)-2, points[len(points)-1]
	for from > 0 && last.at.Sub(points[from-1].at) <= longest && points[from-1].committed <= points[from].committed {
		from--
	}
	first := points[from]
	span := last.at.Sub(first.at)
	if span < shortest || last.committed < first.committed {
		return Trend{}
	}
	return Trend{true, float64(last.committed-first.committed) / span.Seconds(), growthThrough(points[from:])}
}

// growthThrough is the slope of the lag from the first point to the last. It is 0 if the change is no larger than
// the swings in between, as when members that commit at different moments keep a steady total.
func growthThrough(points []lagSample) float64 {
	first, last := points[0], points[len(points)-1]
	change := float64(last.lag - first.lag)
	growth := change / last.at.Sub(first.at).Seconds()
	var above, below float64
	for _, point := range points {
		offLine := float64(point.lag-first.lag) - growth*point.at.Sub(first.at).Seconds()
		above, below = max(above, offLine), min(below, offLine)
	}
	if math.Abs(change) <= above-below {
		return 0
	}
	return growth
}
