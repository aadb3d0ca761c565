// Package reader reads the log by raw Fetch: for the tail, the batch inspector,
// search and export. It never joins a group and never commits.
package reader

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

// Position is a place in each partition's log. The zero Position is the beginning.
type Position struct {
	offset int64
	time   time.Time
}

const forever = math.MaxInt64

// End is past the last record that is in the log when a read begins.
var End = Position{offset: forever}

// AtOffset is an offset, or the nearest one in the log.
func AtOffset(offset int64) Position { return Position{offset: offset} }

// AtTime is the first record whose time is t or later.
func AtTime(t time.Time) Position { return Position{time: t} }

// After reports whether p lies after other. An offset and a time cannot be compared, and give false.
func (p Position) After(other Position) bool {
	return p.time.IsZero() == other.time.IsZero() && (p.offset > other.offset || p.time.After(other.time))
}

// FindIn is the index of the first item that has exactly the position's time, or -1.
func FindIn[T Item](items []T, at Position) int {
	return slices.IndexFunc(items, func(item T) bool { return !at.time.IsZero() && item.extent().time == at.time.UnixMilli() })
}

// Query chooses what to read.
type Query struct {
	Topics []string
	// Pattern, if set, adds the topics that it matches. One that is created while the read follows the log is read
	// from its beginning. It is no error that a pattern matches nothing.
	Pattern *Pattern
	// Partitions narrows every topic to these. Empty means all, and those added later.
	Partitions []int32
	// Uncommitted includes aborted and open transactions, and their markers.
	Uncommitted bool
	From        Position
	// Until, if set, is the first position that is not read.
	Until *Position
}

// span is the offsets of a partition from from up to, and not including, until.
type span struct{ from, until int64 }

type spans map[kafka.TopicPartition]span

func (s spans) length() (offsets int64) {
	for _, one := range s {
		offsets += one.until - one.from
	}
	return offsets
}

// visibleEnd is where the query's reading of a partition stops for now.
func (q Query) visibleEnd(bounds kafka.Bounds) int64 {
	if q.Uncommitted {
		return bounds.End
	}
	return bounds.Stable
}

// listOffsets describes the query's topics. With an error it still returns those that it could,
// so that one deleted topic does not stop the reading of the others.
func (q Query) listOffsets(ctx context.Context, cluster *kafka.Cluster) (kafka.TopicOffsets, error) {
	type result struct {
		kafka.TopicOffsets
		err error
	}
	matching, failure := q.listMatching(ctx, cluster)
	all := kafka.TopicOffsets{Topics: matching.Topics, Bounds: map[kafka.TopicPartition]kafka.Bounds{}}
	maps.Copy(all.Bounds, matching.Bounds)
	for _, one := range task.Map(slices.Compact(slices.Sorted(slices.Values(q.Topics))), func(name string) result {
		listed, err := cluster.TopicOffsets(ctx, name)
		for _, partition := range q.Partitions {
			if err == nil {
				err = listed.Topics[0].CheckPartition(partition)
			}
		}
		return result{listed, err}
	}) {
		failure = cmp.Or(failure, one.err)
		if one.err == nil {
			all.Topics = append(all.Topics, one.Topics...)
			maps.Copy(all.Bounds, one.Bounds)
		}
	}
	maps.DeleteFunc(all.Bounds, func(tp kafka.TopicPartition, _ kafka.Bounds) bool {
		return len(q.Partitions) > 0 && !slices.Contains(q.Partitions, tp.Partition)
	})
	return all, failure
}

// resolve turns a position into an offset within each listed partition's visible log.
func (q Query) resolve(ctx context.Context, cluster *kafka.Cluster, listed kafka.TopicOffsets, at Position) map[kafka.TopicPartition]kafka.Found {
	var byTime map[kafka.TopicPartition]kafka.Found
	if !at.time.IsZero() {
		byTime = cluster.OffsetsAt(ctx, at.time, listed.Topics...)
	}
	offsets := map[kafka.TopicPartition]kafka.Found{}
	for tp, bounds := range listed.Bounds {
		found, timed := byTime[tp]
		if !timed {
			found.Offset = at.offset
		} else if found.Offset < 0 {
			found.Offset = forever
		}
		if bounds.Err != nil {
			found.Err = bounds.Err
		}
		found.Offset = max(bounds.Start, min(found.Offset, q.visibleEnd(bounds)))
		offsets[tp] = found
	}
	return offsets
}

// plan decides where a read of each partition starts, including partitions
// that could not be reached when it began and those that are added later.
type plan struct {
	cluster *kafka.Cluster
	query   Query
	began   time.Time
	first   kafka.TopicOffsets
	placed  map[kafka.TopicPartition]bool
}

// newPlan returns the spans that can be read now, and reports the partitions that cannot.
func newPlan(ctx context.Context, cluster *kafka.Cluster, query Query, report func(Notice)) (*plan, spans, error) {
	p := &plan{cluster: cluster, query: query, began: time.Now(), placed: map[kafka.TopicPartition]bool{}}
	var err error
	if p.first, err = query.listOffsets(ctx, cluster); err != nil {
		return nil, nil, err
	}
	until := End
	if query.Until != nil {
		until = *query.Until
	}
	starts, ends := query.resolve(ctx, cluster, p.first, query.From), query.resolve(ctx, cluster, p.first, until)
	readable := spans{}
	for _, tp := range slices.SortedFunc(maps.Keys(starts), kafka.TopicPartition.Compare) {
		start, end := starts[tp], ends[tp]
		if start.Err == nil {
			start.Err = end.Err
		}
		if start.Err != nil {
			report(Notice{tp, Unreadable, start.Err})
			continue
		}
		readable[tp], p.placed[tp] = span{start.Offset, max(start.Offset, end.Offset)}, true
	}
	p.reportMoves(readable, report)
	return p, readable, nil
}

// reportMoves speaks of a start that has been deleted, or that no partition has reached. That a short one has not is no news.
func (p *plan) reportMoves(readable spans, report func(Notice)) {
	asked := p.query.From.offset
	if asked == 0 || asked == forever {
		return
	}
	var longest *kafka.TopicPartition
	for _, tp := range slices.SortedFunc(maps.Keys(readable), kafka.TopicPartition.Compare) {
		bounds := p.first.Bounds[tp]
		if asked < bounds.Start {
			report(Notice{tp, Moved, fmt.Errorf("offset %d has been deleted: the log starts at %d", asked, bounds.Start)})
		}
		if longest == nil || bounds.End > p.first.Bounds[*longest].End {
			longest = &tp
		}
	}
	if longest != nil && asked > p.first.Bounds[*longest].End {
		err := fmt.Errorf("offset %d is past the end of the log, which is %d "+
			"(to give a time in epoch milliseconds, put @ before it)", asked, p.first.Bounds[*longest].End)
		report(Notice{*longest, Moved, err})
	}
}

// forget makes a partition count as a new one, to be read from its start, if it is seen again.
func (p *plan) forget(tp kafka.TopicPartition) {
	delete(p.placed, tp)
	delete(p.first.Bounds, tp)
}

// newPartitions returns where to start in the listed partitions that have had no place yet.
func (p *plan) newPartitions(ctx context.Context, listed kafka.TopicOffsets) map[kafka.TopicPartition]int64 {
	from := p.query.From
	if from == End {
		from = AtTime(p.began)
	}
	var starts map[kafka.TopicPartition]kafka.Found
	late := map[kafka.TopicPartition]int64{}
	for tp, bounds := range listed.Bounds {
		if p.placed[tp] || bounds.Err != nil {
			continue
		}
		if _, original := p.first.Bounds[tp]; !original {
			late[tp] = bounds.Start
			continue
		}
		if starts == nil {
			starts = p.query.resolve(ctx, p.cluster, listed, from)
		}
		if starts[tp].Err == nil {
			late[tp] = starts[tp].Offset
		}
	}
	return late
}
