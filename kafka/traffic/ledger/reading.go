package ledger

import (
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Reading is how a group is doing in one topic. Its figures are in offsets.
type Reading struct {
	// Verdict has the trend of this topic alone. Undecided means that watching for longer may give a clearer one.
	Verdict   LagVerdict
	Undecided bool
	// Lag counts what the group has yet to read in the partitions in which it has a commit.
	Lag      int64
	LagKnown bool
	// Rate is how fast its commits move.
	Rate      float64
	RateKnown bool
	// Markers means that transaction markers have been seen among the offsets.
	Markers bool
}

// UsualCommitInterval is how often clients commit by default.
const UsualCommitInterval = 5 * time.Second

// Reading judges the group in one topic. commitsEvery is how often the group is expected to commit: its lag grows
// for that long however well it keeps up.
func (g *Group) Reading(topic string, commitsEvery time.Duration) Reading {
	total := g.totalIn(topic)
	r := Reading{Verdict: g.JudgeTopic(topic), Markers: total.markers}
	r.Lag, r.LagKnown = g.lagIn(topic)
	patience := commitsEvery + keepingUp - UsualCommitInterval
	if r.Verdict.Status == LagNoCommit {
		if r.LagKnown && !slices.ContainsFunc(g.placesIn(topic), func(p event.Place) bool { return p.Unread > 0 }) {
			r.Verdict.Status, r.Verdict.Reason = LagOK, "there are no unread records"
		} else {
			r.Undecided = g.At.Sub(g.Since) <= patience
		}
	}
	samples := total.samples
	if !r.LagKnown || len(samples) == 0 {
		return r
	}
	r.Rate, r.RateKnown = commitRate(samples, patience, len(g.Members) == 0)
	r.Verdict.Trend = trendOf(samples)
	// The samples may be too few to have two commits of a group that commits seldom.
	awaitsCommit := commitsEvery > UsualCommitInterval && g.longestWait(topic) <= patience
	if awaitsCommit {
		r.Verdict.Trend = total.trendOfLastCommits(g.At, patience)
		if r.Verdict.Trend.Known {
			r.Rate, r.RateKnown = r.Verdict.Trend.Consuming, true
		}
	}
	if !slices.Contains([]LagStatus{LagBehind, LagCatchingUp, LagFallingBehind, LagStalled}, r.Verdict.Status) {
		return r
	}
	switch {
	case awaitsCommit && total.hadReachedEnd():
		r.Verdict.Status, r.Verdict.Reason = LagOK, "the group had read everything when it last committed"
	case r.Verdict.Status == LagStalled && !awaitsCommit, r.Lag == 0:
		// These verdicts do not depend on a trend.
	default:
		r.Verdict.Status, r.Verdict.Reason = judgeTrend(clearTrend(r.Verdict.Trend), "the lag")
		r.Undecided = !r.Verdict.Trend.Known || r.Verdict.Trend.Consuming == 0
	}
	return r
}

// clearTrend takes away a growth that the timing of the polls could account for.
func clearTrend(t Trend) Trend {
	const leastShare = 0.05
	if t.Growth > 0 && t.Growth < leastShare*t.Consuming {
		t.Growth = 0
	}
	return t
}

func (t lagTotal) trendOfLastCommits(now event.Time, patience time.Duration) Trend {
	if t.commits[0].at == 0 || now.Sub(t.commits[1].at) > patience {
		return Trend{}
	}
	return trendThrough(t.commits[:])
}

// hadReachedEnd reports whether there was nothing to read at some time since the latest commit, or only the last few
// seconds of records when that was made.
func (t lagTotal) hadReachedEnd() bool {
	commit, now := t.commits[1], t.samples[len(t.samples)-1]
	if slices.ContainsFunc(t.samples, func(s lagSample) bool { return s.at >= commit.at && s.unread == 0 }) {
		return true
	}
	if commit.at == 0 {
		return false
	}
	first := t.samples[0]
	arrived := now.committed + now.lag - first.committed - first.lag
	return float64(commit.unread)*now.at.Sub(first.at).Seconds() <= float64(arrived)*keepingUp.Seconds()
}

func (g *Group) totalIn(topic string) lagTotal {
	if g.hasSeveralTopics() {
		return g.lag.totals[lagReader{topic: topic, whole: true}]
	}
	return g.lag.totals[lagReader{whole: true}]
}

func (g *Group) hasSeveralTopics() bool {
	return len(g.Places) > 0 && g.Places[0].Topic != g.Places[len(g.Places)-1].Topic
}

// placesIn returns the part of Places that is about a topic.
func (g *Group) placesIn(topic string) []event.Place {
	first, _ := slices.BinarySearchFunc(g.Places, topic, func(p event.Place, topic string) int {
		return p.Compare(event.TopicPartition{Topic: topic})
	})
	end := first
	for end < len(g.Places) && g.Places[end].Topic == topic {
		end++
	}
	return g.Places[first:end]
}

// lagIn gives no figure for a topic that has records and in which the group has no commit at all.
func (g *Group) lagIn(topic string) (lag int64, known bool) {
	places := g.placesIn(topic)
	empty := len(places) > 0
	for _, p := range places {
		if p.Problem != "" {
			return 0, false
		}
		empty = empty && p.Start == p.End
		if p.Known() {
			lag, known = lag+p.Unread, true
		}
	}
	return lag, known || empty
}

// longestWait is the longest time for which one of the topic's commits has not moved while records were unread.
func (g *Group) longestWait(topic string) (longest time.Duration) {
	for _, p := range g.placesIn(topic) {
		longest = max(longest, unmovedFor(g.lag.samples[p.TopicPartition]))
	}
	return longest
}

// commitRate measures from commit to commit while commits keep coming. It gives no rate while one may just be due.
func commitRate(samples []lagSample, patience time.Duration, memberless bool) (rate float64, known bool) {
	commits, last := commitsOf(samples), samples[len(samples)-1]
	sinceCommit := last.at.Sub(samples[0].at)
	if n := len(commits); n > 0 {
		sinceCommit = last.at.Sub(commits[n-1].at)
		if trend := trendThrough(commits); trend.Known && sinceCommit <= patience {
			return trend.Consuming, true
		}
	}
	sinceCommit = max(sinceCommit, unmovedFor(samples))
	idle := len(commits) == 0 && (last.unread == 0 || memberless)
	if !idle && sinceCommit <= patience && last.at.Sub(samples[0].at) < 2*patience {
		return 0, false
	}
	trend := trendThrough(samples)
	return trend.Consuming, trend.Known
}

// Outline gives the topics that the group reads. It lacks a Streams group's topology.
func (g *Group) Outline() event.GroupOutline {
	outline := event.GroupOutline{
		Name: g.Name, Protocol: g.Protocol, Assignor: g.Assignor, Subscribed: g.subscribed, Problem: g.Problem,
	}
	for _, member := range g.Members {
		outline.Members = append(outline.Members, member.ClientID)
	}
	slices.Sort(outline.Members)
	for _, p := range g.Places {
		if n := len(outline.Committed); p.Committed >= 0 && (n == 0 || outline.Committed[n-1] != p.Topic) {
			outline.Committed = append(outline.Committed, p.Topic)
		}
	}
	return outline
}

// subscriptionOf lists the topics that a group's members subscribe to or are assigned.
func subscriptionOf(description *event.GroupDescription) (topics []string) {
	for _, member := range description.Members {
		topics = append(topics, member.Subscribed...)
		for _, tp := range member.Assigned {
			topics = append(topics, tp.Topic)
		}
	}
	slices.Sort(topics)
	return slices.Clone(slices.Compact(topics))
}

// CommittedAt is when the group's commits in a topic were last seen to move forward, or zero.
func (g *Group) CommittedAt(topic string) event.Time { return g.totalIn(topic).movedAt }

// HasOffsetsIn reports whether the last poll gave the offsets of one of a topic's partitions, so that the topic existed.
func (g *Group) HasOffsetsIn(topic string) bool {
	return slices.ContainsFunc(g.placesIn(topic), func(p event.Place) bool { return p.Problem == "" })
}
