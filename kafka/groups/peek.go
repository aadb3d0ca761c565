package groups

import (
	"context"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/task"
)

// spot is one offset of a partition.
type spot struct {
	kafka.TopicPartition
	offset int64
}

// peeks holds what small fetches found in the log during the last look, which does not change.
type peeks struct {
	markers map[spot]bool
	times   map[spot]time.Time
}

// refine finds the markers that end each log, and if asked the times of the next records. Both take the
// right to read the topic; without it the markers count as unread, as they do in Kafka's own tool.
func (p *peeks) refine(ctx context.Context, cluster *kafka.Cluster, topics map[string]kafka.Topic, groups []Group, ages bool) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var behind []*Lag
	for _, g := range groups {
		for i := range g.Partitions {
			behind = append(behind, &g.Partitions[i])
		}
	}
	caughtUp := func(l *Lag) bool { return l.Unread() <= 0 }
	behind = slices.DeleteFunc(behind, caughtUp)
	p.countMarkers(ctx, peeker{cluster, topics}, slices.Clone(behind))
	if ages {
		p.date(ctx, peeker{cluster, topics}, slices.DeleteFunc(behind, caughtUp))
	}
}

func (p *peeks) countMarkers(ctx context.Context, from peeker, behind []*Lag) {
	// A marker fits in this, and a broker spares us most of a batch that does not.
	const markerBytes = 128
	known := p.markers
	p.markers = map[spot]bool{}
	last := func(l *Lag) spot { return spot{l.TopicPartition, l.End - 1 - l.Markers} }
	for len(behind) > 0 && ctx.Err() == nil {
		unknown := map[kafka.TopicPartition]int64{}
		for _, l := range behind {
			if isMarker, seen := known[last(l)]; seen {
				p.markers[last(l)] = isMarker
			} else {
				unknown[l.TopicPartition] = last(l).offset
			}
		}
		for tp, data := range from.fetch(ctx, unknown, markerBytes) {
			first, _, err := batch.Next(data)
			p.markers[spot{tp, unknown[tp]}] = err == nil && first.Control()
		}
		behind = slices.DeleteFunc(behind, func(l *Lag) bool {
			if !p.markers[last(l)] {
				return true
			}
			l.Markers++
			return l.Unread() == 0
		})
	}
}

func (p *peeks) date(ctx context.Context, from peeker, behind []*Lag) {
	const batchBytes = 32 << 10
	known := p.times
	p.times = map[spot]time.Time{}
	next := func(l *Lag) spot { return spot{l.TopicPartition, l.Next()} }
	// onward is where to look next for a spot whose first batches held only markers, or nothing after compaction.
	onward := map[spot]int64{}
	// A batch that is larger than asked for comes only at the head of a reply, so this may take rounds.
	for progress := true; progress && ctx.Err() == nil; {
		asked, offsets := map[kafka.TopicPartition]*Lag{}, map[kafka.TopicPartition]int64{}
		for _, l := range behind {
			if at, seen := known[next(l)]; seen {
				p.times[next(l)] = at
			} else if _, found := p.times[next(l)]; !found && onward[next(l)] < l.End {
				asked[l.TopicPartition], offsets[l.TopicPartition] = l, max(l.Next(), onward[next(l)])
			}
		}
		progress = false
		for tp, data := range from.fetch(ctx, offsets, batchBytes) {
			if at, until, found := firstTime(data, offsets[tp]); found {
				p.times[next(asked[tp])], progress = at, true
			} else if until > offsets[tp] {
				onward[next(asked[tp])], progress = until, true
			}
		}
	}
	for _, l := range behind {
		l.OldestUnread = p.times[next(l)]
	}
}

// firstTime finds the first record at or after offset, whose time is zero if it has none.
// Failing that, until is the offset after the whole batches in data.
func firstTime(data []byte, offset int64) (at time.Time, until int64, found bool) {
	for {
		b, rest, err := batch.Next(data)
		if err != nil {
			return time.Time{}, until, false
		}
		data, until = rest, b.LastOffset()+1
		if record, found := b.FirstFrom(offset); found && !b.Control() {
			if record.Timestamp >= 0 {
				at = time.UnixMilli(record.Timestamp)
			}
			return at, until, true
		}
	}
}

type peeker struct {
	cluster *kafka.Cluster
	topics  map[string]kafka.Topic
}

// fetch returns the stored bytes at an offset of each partition, leaving out those that fail.
func (p peeker) fetch(ctx context.Context, offsets map[kafka.TopicPartition]int64, maxBytes int32) map[kafka.TopicPartition][]byte {
	led := map[int32][]kafka.FetchPart{}
	for _, tp := range slices.SortedFunc(maps.Keys(offsets), kafka.TopicPartition.Compare) {
		topic := p.topics[tp.Topic]
		leader := topic.Partitions[tp.Partition].Leader
		led[leader] = append(led[leader], kafka.FetchPart{TopicPartition: tp, TopicID: topic.ID, Offset: offsets[tp], MaxBytes: maxBytes})
	}
	found := map[kafka.TopicPartition][]byte{}
	for _, reply := range task.Map(slices.Collect(maps.Keys(led)), func(leader int32) map[kafka.TopicPartition]kafka.Fetched {
		reply, _ := p.cluster.Fetch(ctx, kafka.Fetch{Leader: leader, Parts: led[leader]})
		return reply
	}) {
		for tp, fetched := range reply {
			if fetched.Err == nil {
				found[tp] = fetched.Data
			}
		}
	}
	return found
}
