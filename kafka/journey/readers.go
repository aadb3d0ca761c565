package journey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/reader"
)

var errPartlyListed = errors.New("not every broker has listed its groups")

// readers is one look at the groups of some topics. Nothing in it changes later, and nil knows of no topic.
type readers struct {
	// byTopic has an entry for each topic that was asked about, with its groups in order of name.
	byTopic map[string][]groups.Group
	// err says why groups may be missing.
	err error
}

func (r *readers) covers(topics ...string) bool {
	for _, topic := range topics {
		if r == nil {
			return false
		}
		if _, asked := r.byTopic[topic]; !asked {
			return false
		}
	}
	return true
}

// place fills in a hop's groups.
func (r *readers) place(hop *Hop) {
	if !r.covers(hop.Topic) {
		return
	}
	hop.GroupsKnown, hop.GroupsErr = true, r.err
	if hop.Outcome == reader.Aborted {
		return
	}
	for _, group := range r.byTopic[hop.Topic] {
		hop.Groups = append(hop.Groups, passageOf(group, hop.TopicPartition, hop.Offset))
	}
}

func passageOf(group groups.Group, tp kafka.TopicPartition, offset int64) Passage {
	p := Passage{
		Group: group.Name, Ahead: -1, Share: group.Protocol == groups.Share,
		Stopped: len(group.Members) == 0 && group.Err == nil,
	}
	place, listed := group.In(tp)
	logKnown := listed && place.Err == nil
	switch {
	case !listed || place.Committed < 0:
		p.Known = logKnown && !place.NoStartOffset
		p.NoCommit = p.Known
	case logKnown && place.Committed > place.End:
		// A commit past the end of the log was made in another log, such as that of a deleted topic of this name.
	case place.Committed > offset:
		p.Known, p.Passed, p.Ahead = true, true, 0
	default:
		p.Known, p.Ahead = true, max(0, offset-max(place.Committed, place.Start))
	}
	if logKnown && p.Known && !p.Passed {
		p.Held = place.Stable <= offset && offset < place.End
		p.Deleted = offset < place.Start
	}
	return p
}

// census finds the groups that read some topics. Kafka can only be asked which topics a group reads, so all groups
// are described now and then, and in between only the new ones and those that are known to matter.
type census struct {
	observer *groups.Observer
	// topicsOf has the topics of each group that has been described without a failure.
	topicsOf map[string][]string
	// takenAt is when all groups were last described, and asked is how many topics mattered then.
	takenAt time.Time
	asked   int
	// leastRest grows with the partitions of the groups that matter.
	leastRest time.Duration
}

func newCensus(cluster *kafka.Cluster) *census {
	return &census{observer: groups.NewObserver(cluster, groups.Scope{NoPeeking: true})}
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
	found := &readers{byTopic: map[string][]groups.Group{}}
	for _, topic := range topics {
		found.byTopic[topic] = nil
	}
	roster, err := c.observer.List(ctx)
	if err != nil {
		found.err = err
		return found
	}
	if roster.Incomplete {
		found.err = errPartlyListed
	}
	if c.isStale(len(roster.Names), len(topics)) {
		c.topicsOf, c.takenAt, c.asked = map[string][]string{}, time.Now(), len(topics)
	}
	names := slices.DeleteFunc(roster.Names, func(name string) bool {
		// A group that had no topic was still joining.
		read := c.topicsOf[name]
		return len(read) > 0 && !slices.ContainsFunc(read, func(topic string) bool { return found.covers(topic) })
	})
	described, err := c.observer.Describe(ctx, names)
	found.err = cmp.Or(err, found.err)
	relevant := map[string]groups.Group{}
	for _, group := range described {
		if group.Err != nil {
			found.err = cmp.Or(found.err, fmt.Errorf("group %s: %w", group.Name, group.Err))
		} else {
			c.topicsOf[group.Name] = group.Topics()
		}
		for _, topic := range group.Topics() {
			if found.covers(topic) {
				found.byTopic[topic], relevant[group.Name] = append(found.byTopic[topic], group), group
			}
		}
	}
	c.leastRest = groups.Listing{Groups: slices.Collect(maps.Values(relevant))}.LeastRest()
	return found
}

// isStale reports whether all groups should be described again: every 3 s for a few, and every 100 s for 5,000.
// It is sooner when the id has reached another topic.
func (c *census) isStale(groupCount, topicCount int) bool {
	const leastAge, agePerGroup, sooner = 3 * time.Second, 20 * time.Millisecond, 10
	age, allowed := time.Since(c.takenAt), time.Duration(groupCount)*agePerGroup
	return age > max(leastAge, allowed) || topicCount > c.asked && age > allowed/sooner
}
