package infer

import (
	"cmp"
	"slices"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/event"
)

// trace is where one retry or dead letter has come from.
type trace struct {
	source *topic
	// match lacks its source's record if only a header names the topic.
	match
	doubt event.Doubt
	// afterRetry means that the record had been in a retry topic before.
	afterRetry bool
}

// traceFailures finds the parents of a topic of retries or dead letters. Such records are few, but each is a copy of
// the record that failed, and often names its topic. So a single one is enough for an arrow.
func (a *analysis) traceFailures(target *topic) (verdict []event.TopicLink) {
	var all []trace
	for _, r := range target.records {
		all = append(all, a.traceFailure(target, r)...)
	}
	// A service either reads its retries itself, or writes them back to their topic. A mix of the two is a coincidence.
	retried := keep(all, func(t trace) bool { return t.afterRetry && t.doubt == "" })
	returned := share(retried, func(t trace) bool { return !t.source.holdsFailures() })
	bySource := map[*topic][]trace{}
	for _, t := range all {
		isReturn := !t.source.holdsFailures()
		if t.afterRetry && (isReturn && returned < 0.8 || !isReturn && returned > 0.2) {
			t.doubt = cmp.Or(t.doubt, event.DoubtRival)
		}
		bySource[t.source] = append(bySource[t.source], t)
	}
	for _, source := range a.topics {
		traces := bySource[source]
		if len(traces) == 0 {
			continue
		}
		link := event.TopicLink{
			From: source.name, To: target.name, By: "header:original-topic", Of: len(target.records),
		}
		if certain := keep(traces, func(t trace) bool { return t.doubt == "" }); len(certain) > 0 {
			traces = certain
		}
		link.Matched, link.Why = len(traces), traces[0].doubt
		// Among the records of one topic, one or two may resemble those of the topic before it.
		if len(traces) < fewest && traces[0].to.origin == "" && !source.holdsFailures() &&
			slices.ContainsFunc(all, func(t trace) bool { return t.source != source && !t.source.holdsFailures() }) {
			link.Why = cmp.Or(link.Why, event.DoubtTooFew)
		}
		if timed := keep(traces, func(t trace) bool { return t.from != nil }); len(timed) > 0 {
			link.By = a.candidate(source, target).joins[0].to.name
			link.DelayMillis = measure(timed, trace.delay).median()
		}
		verdict = append(verdict, link)
	}
	return verdict
}

// traceFailure gives one trace if it is certain, and otherwise all that are possible.
func (a *analysis) traceFailure(target *topic, r *record) []trace {
	var ordinary, failures []trace
	for _, c := range a.candidates[target] {
		m, has := c.matches[r]
		switch t := (trace{source: c.source, match: m}); {
		case !has:
		case !m.isFirst():
			// A later try of the same record comes from this topic itself, or by the way that the first one came.
			return nil
		case !c.source.holdsFailures():
			ordinary = append(ordinary, t)
		case a.isUnread(c):
		case m.delay() <= 0 && (c.source.role != deadletter.Retries || target.role == deadletter.Retries):
			// Only a dead letter is sure to follow a retry, whatever the timestamps say.
		default:
			failures = append(failures, t)
		}
	}
	origins := a.originsOf(target, r, ordinary)
	hasFailedElsewhere := slices.ContainsFunc(failures, func(t trace) bool { return !isSameLane(t, target) })
	// The retries of another service that reads the same topic are not on this record's way.
	failures = keep(failures, func(t trace) bool {
		return isSameLane(t, target) || compareProducers(t.from, r) != differentProducers
	})
	if lane := keep(failures, func(t trace) bool { return isSameLane(t, target) }); len(lane) > 0 {
		latest := best(lane, func(t trace) int64 { return t.from.at })
		if len(latest) > 1 || latest[0].inverted() {
			return doubted(slices.Concat(origins, latest), event.DoubtOrder)
		}
		last := a.lastStep(target, latest[0], origins)
		if hasFailedElsewhere && last.source != latest[0].source {
			return doubted([]trace{last, latest[0]}, event.DoubtRival)
		}
		return a.unlessUncovered(target, last)
	}
	if len(origins) != 1 || len(failures) > 0 {
		return doubted(slices.Concat(origins, failures), event.DoubtRival)
	}
	if waits := keep(ordinary, func(t trace) bool { return mayBeUnnamedRetry(t, origins[0]) }); len(waits) > 0 {
		return doubted(slices.Concat(origins, waits), event.DoubtRival)
	}
	return a.unlessUncovered(target, origins[0])
}

// lastStep chooses between a record's last retry and its original topic, to which it may have gone back since.
func (a *analysis) lastStep(target *topic, retry trace, origins []trace) trace {
	retry.afterRetry = true
	if len(origins) == 0 {
		retry.doubt = event.DoubtUncovered
	}
	for _, origin := range origins {
		switch {
		case origin.source.holdsFailures():
		case origin.doubt != "" && stemOf(origin.source.name) != stemOf(target.name):
			retry.doubt = origin.doubt
		case origin.from == nil || !origin.source.covers(retry.from.at, retry.to.at):
			retry.doubt = event.DoubtUncovered
		case origin.from.at >= retry.from.at && a.candidate(origin.source, target).isRepeatInSource(origin.match):
			origin.afterRetry = true
			if len(origins) > 1 {
				origin.doubt = event.DoubtRival
			}
			return origin
		}
	}
	return retry
}

// isRepeatInSource reports whether the source had the id once before, and not merely as a part of the same write.
func (c *candidate) isRepeatInSource(m match) bool {
	return slices.ContainsFunc(c.joins, func(j *join) bool {
		held := j.from.records[m.hash]
		return len(held) > 0 && c.source.records[held[0]].at < m.from.at-1
	})
}

func doubted(traces []trace, doubt event.Doubt) []trace {
	for i := range traces {
		traces[i].doubt = doubt
	}
	return traces
}

// isSameLane reports whether a topic of failures belongs to the same service as the target.
func isSameLane(t trace, target *topic) bool {
	return compareProducers(t.from, t.to) == sameProducer || isNamedAlike(t.source, target)
}

func isNamedAlike(a, b *topic) bool {
	return stemOf(a.name) == stemOf(b.name) || stemOf(b.name) == ""
}

// mayBeUnnamedRetry knows a topic such as orders-later, in which the same service has kept a copy of the record.
func mayBeUnnamedRetry(t, origin trace) bool {
	if t.source == origin.source || t.inverted() || origin.from == nil || t.from.at < origin.from.at {
		return false
	}
	sameService := compareProducers(t.from, t.to) == sameProducer || t.source.sharesReader(origin.source)
	return sameService && len(t.source.readers) > 0 && t.copied() >= origin.copied()
}

// unlessUncovered doubts a trace if the record may have been in a retry topic at a time that was not sampled.
func (a *analysis) unlessUncovered(target *topic, t trace) []trace {
	since := always.from
	if t.from != nil {
		since = t.from.at
	}
	for _, other := range a.topics {
		if other == target || other == t.source || other.role != deadletter.Retries {
			continue
		}
		c := a.candidate(other, target)
		related := isNamedAlike(other, target) || c != nil && !c.comesLater()
		// Without any id, a record cannot be looked for among the retries.
		untraceable := t.from == nil && len(other.records) > 0 && target.role != deadletter.Retries
		if related && (untraceable || !other.covers(since, t.to.at)) && t.doubt == "" {
			t.doubt = event.DoubtUncovered
		}
	}
	return []trace{t}
}
