package journey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/traffic/event"
)

// census finds the groups that read some topics. Kafka can only be asked which topics a group reads, so all groups
// are outlined now and then, and in between only those that matter are described.
type census struct {
	cluster  *kafka.Cluster
	observer *groups.Observer
	// outlines has all groups as they were at takenAt, when asked topics mattered. incomplete says why some may lack.
	outlines   []event.GroupOutline
	incomplete error
	takenAt    time.Time
	asked      int
	// leastRest grows with the partitions of the groups that matter.
	leastRest time.Duration
}

func newCensus(cluster *kafka.Cluster) *census {
	return &census{cluster: cluster, observer: groups.NewObserver(cluster, groups.Scope{NoPeeking: true})}
}

// readersOf describes the groups of some topics. Each call names at least the topics of the one before.
func (c *census) readersOf(ctx context.Context, topics []string) *readers {
	var found *readers
	kafka.AwaitCoordinator(ctx, func() bool {
		found = c.look(ctx, topics)
		return kafka.IsCoordinatorPending(found.err)
	})
	return found
}

func (c *census) look(ctx context.Context, topics []string) *readers {
	if c.isStale(len(topics)) {
		c.take(ctx, len(topics))
	}
	found := &readers{byTopic: map[string][]groups.Group{}, err: c.incomplete}
	for _, topic := range topics {
		found.byTopic[topic] = nil
	}
	matters := func(topic string) bool { return found.covers(topic) }
	var wanted []event.GroupOutline
	for _, g := range c.outlines {
		// A group that could not be outlined may read any topic.
		if g.Problem != "" || slices.ContainsFunc(g.Subscribed, matters) || slices.ContainsFunc(g.Committed, matters) {
			wanted = append(wanted, g)
		}
	}
	if len(wanted) == 0 {
		return found
	}
	described, err := c.observer.DescribeOutlined(ctx, wanted)
	found.err = cmp.Or(err, found.err)
	for _, group := range described {
		if group.Err != nil {
			found.err = cmp.Or(found.err, fmt.Errorf("group %s: %w", group.Name, group.Err))
		}
		for _, topic := range group.Topics() {
			if matters(topic) {
				found.byTopic[topic] = append(found.byTopic[topic], group)
			}
		}
	}
	c.leastRest = groups.Listing{Groups: described}.LeastRest()
	return found
}

func (c *census) take(ctx context.Context, topicCount int) {
	outlines, incomplete := groups.Outlines(ctx, c.cluster)
	c.outlines = make([]event.GroupOutline, len(outlines))
	for i, outline := range outlines {
		c.outlines[i] = outline.GroupOutline
	}
	c.incomplete, c.takenAt, c.asked = incomplete, time.Now(), topicCount
}

// isStale reports whether all groups should be outlined again: every 2 s for a few, and every 50 s for 5,000. It is
// sooner when the id has reached another topic, or when some groups were missing.
func (c *census) isStale(topicCount int) bool {
	const leastAge, agePerGroup, sooner = 2 * time.Second, 10 * time.Millisecond, 10
	age, allowed := time.Since(c.takenAt), time.Duration(len(c.outlines))*agePerGroup
	return age > max(leastAge, allowed) || (topicCount > c.asked || c.incomplete != nil) && age > allowed/sooner
}
