package redrive

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/reader"
	"batchscope/kafka/task"
)

// clockMargin is how long before the oldest record the search begins, in case a copy was sent from a slow clock.
const clockMargin = 5 * time.Minute

// Target is how far one topic has been searched for copies.
type Target struct {
	Topic string
	// From is the time at which the search begins. It goes on to the end of the log.
	From time.Time
	// Scanned and Total count offsets.
	Scanned, Total int64
	// Finished means that all of that has been read. Otherwise Err says why not, once the check is done.
	Finished bool
	Err      error
	// Trimmed means that records which were written after From may have been deleted.
	Trimmed bool
}

// FromStart reports whether the search covers the whole log.
func (t Target) FromStart() bool { return t.From.UnixMilli() == 0 }

// Missing reports whether the topic does not exist.
func (t Target) Missing() bool { return t.Total == 0 && errors.Is(t.Err, kerr.UnknownTopicOrPartition) }

// Findings is a check at one moment. Nothing in it changes later.
type Findings struct {
	// Targets are in order of name.
	Targets []Target
	// Copies has the evidence by the place of each item's source.
	Copies map[Place]Copy
	Done   bool
	// Began is when the check began. A copy that was written later may be missing. Ended is zero until it is Done.
	Began, Ended time.Time
}

// Target finds a topic's entry.
func (f Findings) Target(topic string) Target {
	at, found := slices.BinarySearchFunc(
		f.Targets,
		topic,
		func(t Target, name string) int { return cmp.Compare(t.Topic, name) },
	)
	if !found {
		return Target{Topic: topic}
	}
	return f.Targets[at]
}

// Check searches the items' targets for signs that they have been resent before, until it is through or ctx ends.
// A copy in an open transaction counts, and an aborted one does not.
func Check(ctx context.Context, cluster *kafka.Cluster, items []Item) *kafka.Feed[Findings] {
	byTopic := map[string][]Item{}
	for _, item := range items {
		if item.Topic != "" {
			byTopic[item.Topic] = append(byTopic[item.Topic], item)
		}
	}
	now := time.Now()
	c := &check{cluster: cluster, findings: Findings{Copies: map[Place]Copy{}, Began: now}}
	for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
		c.findings.Targets = append(c.findings.Targets, Target{Topic: topic, From: searchStart(byTopic[topic], now)})
	}
	targets := slices.Clone(c.findings.Targets)
	c.feed = kafka.NewFeed(func() Findings {
		c.mu.Lock()
		defer c.mu.Unlock()
		shown := c.findings
		shown.Targets, shown.Copies = slices.Clone(shown.Targets), maps.Clone(shown.Copies)
		return shown
	})
	task.Go(func() {
		for i, target := range targets {
			err := c.search(ctx, i, target, byTopic[target.Topic])
			if err != nil && ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			c.change(func() { c.findings.Targets[i].Finished, c.findings.Targets[i].Err = err == nil, err })
		}
		c.change(func() { c.findings.Done, c.findings.Ended = true, time.Now() })
	})
	return c.feed
}

func searchStart(items []Item, now time.Time) time.Time {
	oldest := now.UnixMilli()
	for _, item := range items {
		oldest = min(oldest, item.notBefore(now))
	}
	return time.UnixMilli(max(0, oldest-clockMargin.Milliseconds()))
}

type check struct {
	cluster *kafka.Cluster
	feed    *kafka.Feed[Findings]

	mu       sync.Mutex
	findings Findings
}

func (c *check) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	c.feed.Signal()
}

func (c *check) search(ctx context.Context, index int, target Target, items []Item) error {
	trimmed, err := c.trimmed(ctx, target)
	if err != nil {
		return err
	}
	test, err := filter.New(filter.Spec{Key: commonKey(items)})
	if err != nil {
		return err
	}
	detector := newDetector(items, c.findings.Began, c.findings.Copies)
	progress, err := reader.Records(ctx, c.cluster, reader.Read[reader.Row]{
		Query: reader.Query{Topics: []string{target.Topic}, Uncommitted: true, From: reader.AtTime(target.From)},
		Emit: func(rows []reader.Row, progress reader.Progress) error {
			c.change(func() {
				for i := range rows {
					if outcome := rows[i].Batch.Outcome(); outcome != reader.Aborted {
						detector.look(&rows[i].Record, outcome)
					}
				}
				shown := &c.findings.Targets[index]
				shown.Scanned, shown.Total, shown.Trimmed = progress.Scanned, progress.Total, trimmed
			})
			return nil
		},
	}, test)
	switch {
	case err != nil:
		return err
	case len(progress.Unreadable) > 0:
		notice := reader.Notice{
			TopicPartition: progress.Unread()[0],
			Kind:           reader.Unreadable,
			Err:            progress.FirstUnreadable(),
		}
		return errors.New(notice.String())
	case progress.Misses > 0:
		return errors.New(progress.LastMiss.String())
	}
	return nil
}

// trimmed reports whether a partition has lost its oldest records and has none left from before the search's start.
func (c *check) trimmed(ctx context.Context, target Target) (bool, error) {
	listed, err := c.cluster.TopicOffsets(ctx, target.Topic)
	if err != nil {
		return false, err
	}
	for tp, first := range c.cluster.OffsetsAt(ctx, target.From, listed.Topics...) {
		bounds := listed.Bounds[tp]
		if bounds.Start > 0 && (first.Offset == bounds.Start || bounds.Start == bounds.End) {
			return true, nil
		}
	}
	return false, nil
}

// commonKey returns the key that all the items have, or nil. A search for one key skips most batches.
func commonKey(items []Item) []byte {
	key := items[0].Source.Key
	if slices.ContainsFunc(items, func(item Item) bool { return !same(item.Source.Key, key) }) {
		return nil
	}
	return key
}
