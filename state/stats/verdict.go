package stats

import (
	"fmt"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/groups"
)

// Status is a verdict on a group's reading. Scripts depend on these words.
type Status string

// The statuses.
const (
	OK            Status = "ok"
	NoCommit      Status = "no commit"
	Behind        Status = "behind"
	CatchingUp    Status = "catching up"
	FallingBehind Status = "falling behind"
	Rewound       Status = "rewound"
	Held          Status = "held"
	Stalled       Status = "stalled"
	Stopped       Status = "stopped"
	PastEnd       Status = "past end"
	Unknown       Status = "unknown"
)

var mildestFirst = []Status{OK, NoCommit, Behind, CatchingUp, FallingBehind, Rewound, Held, Stalled, Stopped, PastEnd, Unknown}

// Verdict is a status with what it was drawn from.
type Verdict struct {
	Status Status
	Reason string
	Trend  Trend
}

const (
	// Clients commit every five seconds by default, so a healthy commit can be this old.
	keepingUp = 7 * time.Second
	stallsAt  = 15 * time.Second
)

// Judge gives the verdict on one partition. It claims only what polling commits can show.
func (h *LagHistory) Judge(g groups.Group, l groups.Lag) Verdict {
	samples := h.samples[groupIn{g.Name, l.TopicPartition}]
	verdict := Verdict{Trend: trendOf(samples)}
	verdict.Status, verdict.Reason = judge(g, l, samples, verdict.Trend)
	return verdict
}

func judge(g groups.Group, l groups.Lag, samples []lagSample, trend Trend) (Status, string) {
	switch {
	case l.Err != nil:
		return Unknown, kafka.Brief(l.Err)
	case g.Err != nil:
		return Unknown, kafka.Brief(g.Err)
	case l.Committed < 0 && g.Protocol == groups.Share:
		return NoCommit, "no start offset is stored yet, so all records count as unread, though the group may have begun after them"
	case l.Committed < 0:
		return NoCommit, "the group has not committed here"
	case l.Lag() < 0:
		return PastEnd, "the commit lies past the end of the log"
	case l.Unread() == 0:
		return OK, "nothing is unread"
	}
	if peak := highestCommit(samples); peak > l.Committed {
		return Rewound, fmt.Sprintf("the commit went back from %d", peak)
	}
	// Some frameworks commit without joining, so no members alone is not enough while commits move.
	if len(g.Members) == 0 && (len(commitsOf(samples)) == 0 || unmovedFor(samples) > keepingUp) {
		return Stopped, "the group has no members"
	}
	switch {
	case reachedRecentEnd(samples):
		return OK, "it has read all that was there a few seconds ago"
	case l.HeldBy != nil:
		return Held, fmt.Sprintf("%s is open from offset %d, and read_committed stops there", l.HeldBy.Name(), l.HeldBy.FirstOffset)
	case stalled(samples):
		return Stalled, "the commit has not moved for at least " + seconds(unmovedFor(samples))
	case !trend.Known || trend.Consuming == 0:
		return Behind, "too few commits have been seen to tell a trend"
	case trend.Growth < 0:
		return CatchingUp, "the lag has been falling from commit to commit"
	case trend.Growth > 0:
		return FallingBehind, "the lag has been rising from commit to commit"
	default:
		return Behind, "the lag is steady"
	}
}

func seconds(d time.Duration) string {
	if d < 2*time.Minute {
		return fmt.Sprintf("%d s", d/time.Second)
	}
	return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
}

func highestCommit(samples []lagSample) (peak int64) {
	for _, s := range samples {
		peak = max(peak, s.committed)
	}
	return peak
}

func reachedRecentEnd(samples []lagSample) bool {
	return slices.ContainsFunc(samples, func(s lagSample) bool {
		now := samples[len(samples)-1]
		return now.at.Sub(s.at) <= keepingUp && (s.unread == 0 || s.end <= now.committed)
	})
}

// unmovedFor is how long the commit has been seen to stand still with records to read.
func unmovedFor(samples []lagSample) time.Duration {
	if len(samples) == 0 {
		return 0
	}
	last := samples[len(samples)-1]
	return last.at.Sub(last.stillSince)
}

// stalled allows more time to a group that has been seen to commit seldom.
func stalled(samples []lagSample) bool {
	limit := stallsAt
	commits := commitsOf(samples)
	for i := 1; i < len(commits); i++ {
		limit = max(limit, 2*commits[i].at.Sub(commits[i-1].at))
	}
	return unmovedFor(samples) >= limit
}

// JudgeGroup gives the worst of a group's verdicts, with the trends summed.
func (h *LagHistory) JudgeGroup(g groups.Group) Verdict {
	if g.Err != nil {
		return Verdict{Status: Unknown, Reason: kafka.Brief(g.Err)}
	}
	worst := Verdict{Status: NoCommit, Reason: "the group has no commits"}
	judged := false
	var trends []Trend
	for _, l := range g.Partitions {
		verdict := h.Judge(g, l)
		if l.Known() && verdict.Trend.Known {
			trends = append(trends, verdict.Trend)
		} else if l.Known() {
			// A partition that commits seldom is measured from look to look.
			trends = append(trends, trendThrough(h.samples[groupIn{g.Name, l.TopicPartition}]))
		}
		// An empty partition that was never committed on says nothing of the group.
		if verdict.Status == NoCommit && l.Unread() == 0 {
			continue
		}
		if !judged || slices.Index(mildestFirst, verdict.Status) > slices.Index(mildestFirst, worst.Status) {
			worst, judged = verdict, true
			if verdict.Status != OK && verdict.Status != Stopped {
				worst.Reason = g.Place(l) + ": " + verdict.Reason
			}
		}
	}
	worst.Trend = totalTrend(trends)
	return worst
}

// totalTrend counts every partition or none, since a sum of some would pass for the group's rate.
func totalTrend(trends []Trend) (total Trend) {
	for _, trend := range trends {
		if !trend.Known {
			return Trend{}
		}
		total = Trend{true, total.Consuming + trend.Consuming, total.Growth + trend.Growth}
	}
	return total
}
