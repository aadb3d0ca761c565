package reader

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"batchscope/kafka"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/partition"
	"batchscope/kafka/task"
)

const keptHits = 50_000

// Hits is a search at one moment. Rows holds the first hits, up to a number and a size; Progress counts them all.
// Those of several topics are in order of their timestamps.
type Hits struct {
	Progress
	Rows []Row
	// Done is set once the search has ended. Err then says why it ended early.
	Done bool
	Err  error
}

// Search scans the log in the background until it is through or ctx ends. For an
// exact key it reads first the partitions to which the common hashes would send it.
func Search(ctx context.Context, cluster *kafka.Cluster, query Query, test *filter.Filter, key []byte) *kafka.Feed[Hits] {
	s := &search{}
	s.feed = kafka.NewFeed(func() Hits {
		s.mu.Lock()
		defer s.mu.Unlock()
		if query.Several() && s.sorted < len(s.hits.Rows) {
			// Earlier readers still hold the rows.
			s.hits.Rows, s.sorted = slices.Clone(s.hits.Rows), len(s.hits.Rows)
			slices.SortStableFunc(s.hits.Rows, func(a, b Row) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
		}
		return s.hits
	})
	task.Go(func() {
		err := s.run(ctx, cluster, query, test, key)
		s.change(func() { s.hits.Done, s.hits.Err = true, err })
	})
	return s.feed
}

type search struct {
	feed *kafka.Feed[Hits]

	mu    sync.Mutex
	hits  Hits
	bytes int
	// sorted counts the rows that are in order of time.
	sorted int
}

func (s *search) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.feed.Signal()
}

func (s *search) run(ctx context.Context, cluster *kafka.Cluster, query Query, test *filter.Filter, key []byte) error {
	passes, later, err := passesFor(ctx, cluster, query, key)
	if err != nil {
		return err
	}
	var earlier Progress
	for _, pass := range passes {
		show := func(rows []Row, progress Progress) error {
			progress.Total += later
			s.change(func() {
				s.hits.Progress = earlier.plus(progress)
				s.keep(rows)
			})
			return nil
		}
		progress, err := Records(ctx, cluster, Read[Row]{Query: pass, Emit: show}, test)
		if err != nil {
			return err
		}
		earlier, later = earlier.plus(progress), 0
	}
	s.change(func() { s.hits.Progress = earlier })
	return nil
}

func (s *search) keep(rows []Row) {
	for _, row := range rows {
		if len(s.hits.Rows) == keptHits || s.bytes > ringBytes {
			return
		}
		s.hits.Rows, s.bytes = append(s.hits.Rows, row), s.bytes+row.Memory()
	}
}

// passesFor splits a search for a key in two, and says how many offsets the second pass has.
func passesFor(ctx context.Context, cluster *kafka.Cluster, query Query, key []byte) (passes []Query, later int64, err error) {
	if key == nil || query.Several() || len(query.Partitions) > 0 {
		return []Query{query}, 0, nil
	}
	listed, err := query.listOffsets(ctx, cluster)
	if err != nil {
		return nil, 0, err
	}
	topic, likely, rest := listed.Topics[0], query, query
	for _, p := range topic.Partitions {
		if slices.ContainsFunc(partition.Hashes, func(h partition.Hash) bool { return h.Partition(key, topic.Count()) == p.ID }) {
			likely.Partitions = append(likely.Partitions, p.ID)
			continue
		}
		bounds := listed.Bounds[topic.At(p.ID)]
		rest.Partitions, later = append(rest.Partitions, p.ID), later+query.visibleEnd(bounds)-bounds.Start
	}
	if len(rest.Partitions) == 0 {
		return []Query{query}, 0, nil
	}
	return []Query{likely, rest}, later, nil
}

func (p Progress) plus(next Progress) Progress {
	p.Scanned, p.Total, p.Records, p.Hits = p.Scanned+next.Scanned, p.Total+next.Total, p.Records+next.Records, p.Hits+next.Hits
	p.Failures, p.HeldBack, p.Partitions = p.Failures+next.Failures, p.HeldBack+next.HeldBack, p.Partitions+next.Partitions
	p.Judged += next.Judged
	if p.FirstFailure == nil {
		p.FirstFailure = next.FirstFailure
	}
	p.Undecided, p.FirstUndecided = p.Undecided+next.Undecided, cmp.Or(p.FirstUndecided, next.FirstUndecided)
	for tp, err := range next.Unreadable {
		p.Coverage = p.with(Notice{tp, Unreadable, err})
	}
	p.Throttle = next.Throttle
	if next.Misses > 0 {
		p.Misses, p.LastMiss = p.Misses+next.Misses, next.LastMiss
	}
	return p
}
