package ledger

import (
	"maps"
	"slices"
	"time"
)

// latencies counts durations by their microseconds, rounded to two figures.
type latencies map[int64]float64

func (l latencies) add(micros int64, weight float64) {
	unit := int64(1)
	for micros/unit >= 100 {
		unit *= 10
	}
	l[max(1, (micros+unit/2)/unit*unit)] += weight
}

func (l latencies) merge(other latencies) {
	for micros, weight := range other {
		l[micros] += weight
	}
}

func (l latencies) percentiles() (p50, p99 time.Duration) {
	sorted := slices.Sorted(maps.Keys(l))
	var total, below float64
	for _, micros := range sorted {
		total += l[micros]
	}
	for _, micros := range sorted {
		if below < 0.5*total {
			p50 = time.Duration(micros) * time.Microsecond
		}
		if below < 0.99*total {
			p99 = time.Duration(micros) * time.Microsecond
		}
		below += l[micros]
	}
	return p50, p99
}

// AckLatency is the time from a Produce request to its acknowledgement, over the last ten seconds that had any.
// It leaves out the time that records wait in the client, and the requests that failed.
type AckLatency struct {
	Sampled  bool
	P50, P99 time.Duration
}

// ackSecond has the latencies of the acknowledgements that came in one second.
type ackSecond struct {
	unix      int64
	latencies latencies
}

// ackSeconds is in order of time. Only its last element is still changed.
type ackSeconds []ackSecond

func (a *ackSeconds) add(request *Request) {
	if request.Produce == nil || request.NoReply() || request.Error() != "" {
		return
	}
	if unix := unixSecond(request.Ended); len(*a) == 0 || (*a)[len(*a)-1].unix < unix {
		*a = keepLast(*a, recentSeconds, ackSecond{unix, latencies{}})
	}
	(*a)[len(*a)-1].latencies.add(request.Ended.Sub(request.Sent).Microseconds(), 1)
}

func (a ackSeconds) clone() ackSeconds {
	a = slices.Clone(a)
	if len(a) > 0 {
		a[len(a)-1].latencies = maps.Clone(a[len(a)-1].latencies)
	}
	return a
}

func (a ackSeconds) latency() AckLatency {
	all := latencies{}
	for _, second := range a {
		all.merge(second.latencies)
	}
	p50, p99 := all.percentiles()
	return AckLatency{Sampled: len(a) > 0, P50: p50, P99: p99}
}
