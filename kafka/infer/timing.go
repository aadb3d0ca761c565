package infer

import (
	"math"
	"slices"

	"batchscope/kafka/format/deadletter"
)

// These tests compare the times of a rivalry's paths. Two siblings share much of their delay: both wait for the same
// batch, and both fall behind in the same burst. So each test looks only at records that such causes cannot explain.

const (
	// neighbours is how many of the next records in a partition show what the usual delay was at a time.
	neighbours = 8
	// noise is a difference between delays, in milliseconds, that means nothing.
	noise = 5
)

// waitsForMiddle reports whether the target takes later records first whenever middle is slow with one, and yet never
// has a record before middle does. A sibling would not wait.
func (r *rivalry) waitsForMiddle() bool {
	if r.middle.inverted > 0 || r.middle.source.holdsFailures() {
		return false
	}
	all := r.upper.inLogOrder()
	surprise := 0.0
	for _, p := range r.paths {
		i, _ := slices.BinarySearchFunc(all, p.upper, func(m match, u *record) int { return inLogOrder(m.from, u) })
		next := keep(all[i:min(len(all), i+1+neighbours)], func(m match) bool {
			return m.from.partition == p.upper.partition && m.from != p.upper
		})
		ahead := count(next, func(m match) bool { return m.to.at < p.middle.at })
		surprise -= math.Log(1 - float64(ahead)/(neighbours+1))
	}
	// A sibling would pass with a probability of e to the power of -surprise.
	return surprise >= 12
}

func (c *candidate) inLogOrder() []match {
	return slices.SortedFunc(slices.Values(c.firsts), func(a, b match) int { return inLogOrder(a.from, b.from) })
}

// isDelayedByRetry reports whether the records that were retried reach the target later than their neighbours.
func (r *rivalry) isDelayedByRetry() bool {
	isRetry := r.middle.source.holdsFailures() && !r.upper.source.holdsFailures()
	if !isRetry || r.isUnread(r.middle) || r.middle.isMixed() {
		return false
	}
	sharesReader := r.middle.source.sharesReader(r.upper.source)
	if r.middle.source.role == deadletter.Retries && r.middle.producers == sameProducer && sharesReader {
		return true
	}
	direct := keep(r.upper.inLogOrder(), func(m match) bool { return !r.middle.has(m.to) })
	surprise, late := 0.0, 0
	for _, p := range r.paths {
		i, _ := slices.BinarySearchFunc(direct, p.upper, func(m match, u *record) int { return inLogOrder(m.from, u) })
		near := direct[max(0, i-neighbours):min(len(direct), i+neighbours)]
		slower := count(near, func(m match) bool { return m.delay()+noise >= p.whole() })
		surprise -= math.Log(float64(slower+1) / float64(len(near)+1))
		late += oneIf(4*slower < len(near))
	}
	// By chance, each record would add 1 to the surprise, with a variance of 1.
	n, deviations := float64(len(r.paths)), 4.0
	if sharesReader && r.middle.producers != differentProducers {
		deviations = 2.5
	}
	return surprise >= n+deviations*math.Sqrt(n) && 3*late >= 2*len(r.paths) || r.keepsOrderButForRetries(direct)
}

// keepsOrderButForRetries is for a consumer with a backlog, whose delays change more than a retry changes them.
func (r *rivalry) keepsOrderButForRetries(direct []match) bool {
	isOvertaken := func(from, to *record) bool {
		i, found := slices.BinarySearchFunc(direct, from, func(m match, u *record) int { return inLogOrder(m.from, u) })
		i += oneIf(found)
		return i < len(direct) && direct[i].from.partition == from.partition && direct[i].to.at < to.at
	}
	return len(r.paths) >= fewest && len(direct) >= 2*neighbours &&
		share(r.paths, func(p path) bool { return isOvertaken(p.upper, p.target) }) >= 0.6 &&
		share(direct, func(m match) bool { return isOvertaken(m.from, m.to) }) <= 0.02
}

// unqueued returns the paths that began after the one before them had reached middle. These met no queue there, and
// did not share a batch.
func (r *rivalry) unqueued() (paths []path) {
	byTime := slices.SortedFunc(slices.Values(r.paths), func(p, q path) int { return int(p.upper.at - q.upper.at) })
	busyUntil := byTime[0].middle.at
	for _, p := range byTime[1:] {
		if p.upper.at > busyUntil {
			paths = append(paths, p)
		}
		busyUntil = max(busyUntil, p.middle.at)
	}
	return paths
}

// followsDelays reports whether the target is late whenever middle is, by the same time.
func (r *rivalry) followsDelays() bool {
	// Below this spread, the delays are those of the brokers, which siblings share.
	const leastSpread = 15
	paths := r.unqueued()
	first := measure(paths, path.firstHop)
	// A record can be visible long after its timestamp, if a transaction holds it back or the time is its input's.
	if first.spread() < leastSpread || r.paths[0].upper.transactional || r.keepsTimestamps(r.upper.source) {
		return false
	}
	_, withWhole := correlation(first, measure(paths, path.whole))
	rho, withSecond := correlation(first, measure(paths, path.secondHop))
	return withWhole >= 4.5 && (withSecond > -2 || rho > -0.1)
}

func (a *analysis) keepsTimestamps(t *topic) bool {
	return slices.ContainsFunc(a.candidates[t], (*candidate).isTied)
}

// ignoresDelays reports whether the target takes the same time from upper, however long middle takes.
func (r *rivalry) ignoresDelays() bool {
	paths := r.unqueued()
	first := measure(paths, path.firstHop)
	rho, withSecond := correlation(first, measure(paths, path.secondHop))
	_, withWhole := correlation(first, measure(paths, path.whole))
	return first.spread() >= noise && rho <= -0.7 && withSecond <= -4.5 && withWhole < 2
}

// overtakesMiddle reports whether the target often has a record before middle, and a wrong clock is not the reason.
func (r *rivalry) overtakesMiddle() bool {
	if !r.middle.isMixed() || r.badClocks[r.target] {
		return false
	}
	// A wrong clock would shift the second hop by the same time, whether the first was slow or quick.
	first := measure(r.paths, path.firstHop)
	rho, withSecond := correlation(first, measure(r.paths, path.secondHop))
	if rho <= -0.35 && withSecond <= -3.5 {
		return true
	}
	// Clocks that are set by NTP differ by much less than this.
	const clocksWithin = 20
	_, withWhole := correlation(first, measure(r.paths, path.whole))
	return r.middle.inverted >= 0.2 && r.middle.quickest < -clocksWithin && withWhole < 1.5 && rho < -0.2
}
