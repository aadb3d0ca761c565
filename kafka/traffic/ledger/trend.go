package ledger

import (
	"math"
	"time"
)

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
