package ledger

import (
	"fmt"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// LagStatus is a verdict on a group's reading. Scripts depend on these words.
type LagStatus string

// The statuses.
const (
	LagOK            LagStatus = "ok"
	LagNoCommit      LagStatus = "no commit"
	LagBehind        LagStatus = "behind"
	LagCatchingUp    LagStatus = "catching up"
	LagFallingBehind LagStatus = "falling behind"
	LagRewound       LagStatus = "rewound"
	LagHeld          LagStatus = "held"
	LagStalled       LagStatus = "stalled"
	LagStopped       LagStatus = "stopped"
	LagPastEnd       LagStatus = "past end"
	LagUnknown       LagStatus = "unknown"
)

var mildestFirst = []LagStatus{
	LagOK, LagNoCommit, LagBehind, LagCatchingUp, LagFallingBehind, LagRewound, LagHeld, LagStalled, LagStopped,
	LagPastEnd, LagUnknown,
}

// LagVerdict is a status with its evidence. The reason is a clause: lower-case, with no final period.
type LagVerdict struct {
	Status LagStatus
	Reason string
	Trend  Trend
}

const (
	// Clients commit every five seconds by default, so a healthy commit can be this old.
	keepingUp = 7 * time.Second
	stallsAt  = 15 * time.Second
)

// JudgePartition gives the verdict on one partition. It claims only what polling commits can show.
func (g *Group) JudgePartition(tp event.TopicPartition) LagVerdict {
	tp.Topic = event.Text(tp.Topic)
	place := g.In(tp)
	if place == nil {
		return LagVerdict{Status: LagUnknown, Reason: "the partition has not been polled yet"}
	}
	samples := g.lag.samples[tp]
	member := g.lag.totals[g.readerOf(place)]
	verdict := LagVerdict{Trend: trendOf(samples)}
	verdict.Status, verdict.Reason = g.judgePlace(place, samples, member.busy())
	if verdict.Status != "" {
		return verdict
	}
	verdict.Status, verdict.Reason = judgeTrend(verdict.Trend, "the lag")
	if verdict.Status == LagCatchingUp && member.busy() {
		// The lag of a partition falls during its turn, and that says nothing of whether its member keeps up.
		status, reason := judgeTrend(trendOf(member.samples), "its consumer's total lag")
		if status != LagCatchingUp {
			verdict.Status = status
			verdict.Reason = reason
			verdict.Trend.Growth = 0
		}
	}
	return verdict
}

// judgePlace gives no status if that depends on the trend.
// A partition whose member is busy may be waiting for its turn.
func (g *Group) judgePlace(p *event.Place, samples []lagSample, memberBusy bool) (LagStatus, string) {
	switch {
	case p.Problem != "":
		return LagUnknown, p.Problem
	case g.Problem != "":
		return LagUnknown, g.Problem
	case p.NoStartOffset:
		return LagUnknown, "the group has no start offset until it acknowledges a record"
	case p.Committed < 0:
		return LagNoCommit, "the group has not committed an offset for this partition"
	case p.Lag() < 0:
		return LagPastEnd, "the committed offset is past the end of the log"
	case p.Unread == 0 && p.Start > p.Committed:
		return LagBehind, "records were deleted before the group committed past them"
	case p.Unread == 0:
		return LagOK, "there are no unread records"
	}
	if peak := highestCommit(samples); peak > p.Committed {
		return LagRewound, fmt.Sprintf("the committed offset moved back from %d", peak)
	}
	// Some frameworks commit without joining, so no members alone is not enough while commits move.
	if len(g.Members) == 0 && !memberBusy && (len(commitsOf(samples)) == 0 || unmovedFor(samples) > keepingUp) {
		return LagStopped, "the group has no members"
	}
	switch {
	case reachedRecentEnd(samples):
		return LagOK, "the group has read everything except the last few seconds of records"
	case p.HeldBy != nil:
		const words = "%s is open from offset %d, so read_committed consumers wait there"
		return LagHeld, fmt.Sprintf(words, p.HeldBy.Name(), p.HeldBy.FirstOffset)
	case stalled(samples) && !memberBusy:
		return LagStalled, "the committed offset has not moved for at least " + wholeSeconds(unmovedFor(samples))
	case stalled(samples):
		return LagBehind, "its consumer is busy with the backlog of another partition"
	}
	return "", ""
}

func judgeTrend(trend Trend, lag string) (LagStatus, string) {
	switch {
	case !trend.Known || trend.Consuming == 0:
		return LagBehind, "too few commits have been seen to show a trend"
	case trend.Growth < 0:
		return LagCatchingUp, lag + " is shrinking because records are read faster than they arrive"
	case trend.Growth > 0:
		return LagFallingBehind, lag + " is growing because records arrive faster than they are read"
	default:
		return LagBehind, lag + " shows no clear rise or fall"
	}
}

func wholeSeconds(d time.Duration) string {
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

// unmovedFor is how long the committed offset has been seen unchanged while records were unread.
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

// Judge gives the worst of the group's verdicts. Whether it is catching up is judged by its total lag alone.
func (g *Group) Judge() LagVerdict { return g.JudgeTopic("") }

// JudgeTopic is Judge for one topic's partitions, or for all if topic is "".
// The trend is still that of the whole group.
func (g *Group) JudgeTopic(topic string) LagVerdict {
	if g.At == 0 {
		return LagVerdict{Status: LagUnknown, Reason: "the group has not been polled yet"}
	}
	if g.Problem != "" {
		return LagVerdict{Status: LagUnknown, Reason: g.Problem}
	}
	worst := LagVerdict{Status: LagNoCommit, Reason: "the group has no committed offsets"}
	judged := false
	var unread int64
	places := g.Places
	if topic != "" {
		places = g.placesIn(topic)
	}
	for _, p := range places {
		// An empty partition that was never committed on says nothing of the group.
		untouched := p.Problem == "" && !p.NoStartOffset && p.Committed < 0 && p.Unread == 0
		if untouched {
			continue
		}
		unread += p.Unread
		verdict := g.JudgePartition(p.TopicPartition)
		worse := slices.Index(mildestFirst, verdict.Status) > slices.Index(mildestFirst, worst.Status)
		// "There are no unread records" is the wrong reason for a group that has some in another partition.
		if !judged || worse || worst.Status == LagOK && p.Unread > 0 {
			worst = verdict
			judged = true
			if verdict.Status != LagOK && verdict.Status != LagStopped {
				worst.Reason = g.nameOf(p.TopicPartition) + ": " + verdict.Reason
			}
		}
	}
	worst.Trend = trendOf(g.lag.totals[lagReader{whole: true}].samples)
	moving := worst.Status == LagBehind || worst.Status == LagCatchingUp || worst.Status == LagFallingBehind
	if moving && unread > 0 {
		worst.Status, worst.Reason = judgeTrend(worst.Trend, "the total lag")
	}
	return worst
}

// nameOf names one of the group's partitions, with its topic only if the group has several.
func (g *Group) nameOf(tp event.TopicPartition) string {
	if g.Places[0].Topic != g.Places[len(g.Places)-1].Topic {
		return fmt.Sprintf("%s partition %d", tp.Topic, tp.Partition)
	}
	return fmt.Sprintf("partition %d", tp.Partition)
}
