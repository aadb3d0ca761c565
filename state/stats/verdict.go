package stats

import (
	"fmt"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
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
	member := h.totals[memberReading(g, l)]
	verdict := Verdict{Trend: trendOf(samples)}
	verdict.Status, verdict.Reason = judge(g, l, samples, member.busy())
	if verdict.Status != "" {
		return verdict
	}
	verdict.Status, verdict.Reason = judgeTrend(verdict.Trend, "the lag")
	if verdict.Status == CatchingUp && member.busy() {
		// The lag of a partition falls during its turn, and that says nothing of whether its member keeps up.
		if status, reason := judgeTrend(member.trend(), "its member's total lag"); status != CatchingUp {
			verdict.Status, verdict.Reason, verdict.Trend.Growth = status, reason, 0
		}
	}
	return verdict
}

// judge gives no status if that depends on the trend. A partition whose member is busy may be waiting for its turn.
func judge(g groups.Group, l groups.Lag, samples []lagSample, memberBusy bool) (Status, string) {
	switch {
	case l.Err != nil:
		return Unknown, kafka.Brief(l.Err)
	case g.Err != nil:
		return Unknown, kafka.Brief(g.Err)
	case l.NoStartOffset:
		return Unknown, "no start offset is stored until a record is acknowledged"
	case l.Committed < 0:
		return NoCommit, "the group has not committed here"
	case l.Lag() < 0:
		return PastEnd, "the commit lies past the end of the log"
	case l.Unread() == 0 && l.Deleted() > 0:
		return Behind, "offsets left the log before the group committed past them"
	case l.Unread() == 0:
		return OK, "nothing is unread"
	}
	if peak := highestCommit(samples); peak > l.Committed {
		return Rewound, fmt.Sprintf("the commit went back from %d", peak)
	}
	// Some frameworks commit without joining, so no members alone is not enough while commits move.
	if len(g.Members) == 0 && !memberBusy && (len(commitsOf(samples)) == 0 || unmovedFor(samples) > keepingUp) {
		return Stopped, "the group has no members"
	}
	switch {
	case reachedRecentEnd(samples):
		return OK, "it has read all that was there a few seconds ago"
	case l.HeldBy != nil:
		return Held, fmt.Sprintf("%s is open from offset %d, and read_committed stops there", l.HeldBy.Name(), l.HeldBy.FirstOffset)
	case stalled(samples) && !memberBusy:
		return Stalled, "the commit has not moved for at least " + seconds(unmovedFor(samples))
	case stalled(samples):
		return Behind, "its member is working through another partition"
	}
	return "", ""
}

func judgeTrend(trend Trend, lag string) (Status, string) {
	switch {
	case !trend.Known || trend.Consuming == 0:
		return Behind, "too few commits have been seen to tell a trend"
	case trend.Growth < 0:
		return CatchingUp, lag + " has been falling from commit to commit"
	case trend.Growth > 0:
		return FallingBehind, lag + " has been rising from commit to commit"
	default:
		return Behind, lag + " is steady"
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

func stalled(samples []lagSample) bool { return unmovedFor(samples) >= stallLimit(samples) }

// stallLimit allows more time to a group that has been seen to commit seldom.
func stallLimit(samples []lagSample) time.Duration {
	limit := stallsAt
	commits := commitsOf(samples)
	for i := 1; i < len(commits); i++ {
		limit = max(limit, 2*commits[i].at.Sub(commits[i-1].at))
	}
	return limit
}

// JudgeGroup gives the worst of a group's verdicts. Whether it is catching up is judged by its total lag alone.
func (h *LagHistory) JudgeGroup(g groups.Group) Verdict {
	if g.Err != nil {
		return Verdict{Status: Unknown, Reason: kafka.Brief(g.Err)}
	}
	worst := Verdict{Status: NoCommit, Reason: "the group has no commits"}
	judged := false
	for _, l := range g.Partitions {
		verdict := h.Judge(g, l)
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
	worst.Trend = h.totals[reader{group: g.Name, whole: true}].trend()
	moving := worst.Status == Behind || worst.Status == CatchingUp || worst.Status == FallingBehind
	if moving && g.Unread() > 0 {
		worst.Status, worst.Reason = judgeTrend(worst.Trend, "the total lag")
	}
	return worst
}
