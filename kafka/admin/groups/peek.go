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
	endings map[spot]ending
	tallies map[spot]*tally
	times   map[spot]time.Time
}

// ending is what stands at an offset near the end of a log.
type ending int

const (
	// someRecords also stands for an offset that could not be read.
	someRecords ending = iota
	commitMarker
	abortMarker
	// compactedAway is a gap, or a batch that has no records left.
	compactedAway
)

func endingOf(data []byte, offset int64) ending {
	switch first, _, err := batch.Next(data); {
	case err != nil || first.Flaw != nil:
		return someRecords
	case first.Count == 0 || first.BaseOffset > offset:
		return compactedAway
	case first.Marker() == batch.Abort:
		return abortMarker
	case first.Control():
		return commitMarker
	}
	return someRecords
}

// refine finds the offsets without records that end each log, and if asked the times of the next records. Both take
// the right to read the topic; without it those offsets count as unread, as they do in Kafka's own tool.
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
	from := peeker{cluster, topics}
	p.skipEmptyTails(ctx, from, p.countMarkers(ctx, from, slices.Clone(behind)))
	if ages {
		p.date(ctx, from, slices.DeleteFunc(behind, caughtUp))
	}
}

// countMarkers returns the partitions in which the offsets before the markers may hold no record either.
func (p *peeks) countMarkers(ctx context.Context, from peeker, behind []*Lag) (doubtful []*Lag) {
	// A marker fits in this, and a broker spares us most of a batch that does not.
	const markerBytes = 128
	known := p.endings
	p.endings = map[spot]ending{}
	last := func(l *Lag) spot { return spot{l.TopicPartition, l.End - 1 - l.Markers} }
	doubted := map[*Lag]bool{}
	for len(behind) > 0 && ctx.Err() == nil {
		unknown := map[kafka.TopicPartition]int64{}
		for _, l := range behind {
			if found, seen := known[last(l)]; seen {
				p.endings[last(l)] = found
			} else {
				unknown[l.TopicPartition] = last(l).offset
			}
		}
		for tp, fetched := range from.read(ctx, unknown, markerBytes, false) {
			if fetched.Err == nil {
				p.endings[spot{tp, unknown[tp]}] = endingOf(fetched.Data, unknown[tp])
			}
		}
		behind = slices.DeleteFunc(behind, func(l *Lag) bool {
			found := p.endings[last(l)]
			if found == abortMarker || found == compactedAway {
				doubted[l] = true
			}
			if found == someRecords || found == compactedAway {
				return true
			}
			l.Markers++
			return l.Unread() == 0
		})
	}
	return slices.Collect(maps.Keys(doubted))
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
		for tp, fetched := range from.read(ctx, offsets, batchBytes, false) {
			if at, until, found := firstTime(fetched.Data, offsets[tp]); found {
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

// read fetches the stored bytes at an offset of each partition.
func (p peeker) read(
	ctx context.Context, offsets map[kafka.TopicPartition]int64, maxBytes int32, committed bool,
) map[kafka.TopicPartition]kafka.Fetched {
	led := map[int32][]kafka.FetchPart{}
	for _, tp := range slices.SortedFunc(maps.Keys(offsets), kafka.TopicPartition.Compare) {
		topic := p.topics[tp.Topic]
		leader := topic.Partitions[tp.Partition].Leader
		led[leader] = append(led[leader], kafka.FetchPart{TopicPartition: tp, TopicID: topic.ID, Offset: offsets[tp], MaxBytes: maxBytes})
	}
	ask := func(leader int32) map[kafka.TopicPartition]kafka.Fetched {
		reply, err := p.cluster.Fetch(ctx, kafka.Fetch{Leader: leader, Parts: led[leader], Committed: committed})
		if err != nil {
			reply = map[kafka.TopicPartition]kafka.Fetched{}
			for _, part := range led[leader] {
				reply[part.TopicPartition] = kafka.Fetched{Bounds: kafka.Bounds{Err: err}}
			}
		}
		return reply
	}
	found := map[kafka.TopicPartition]kafka.Fetched{}
	for _, reply := range task.Map(slices.Collect(maps.Keys(led)), ask) {
		maps.Copy(found, reply)
	}
	return found
}
