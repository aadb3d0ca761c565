package reader

import (
	"context"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

const (
	pageItems = 400
	pageBytes = 8 << 20
	// A page that a person waits for gives a partition up soon. The next look at the topic takes it back.
	pagePatience = 2 * time.Second
)

// reader is the one goroutine that fills a window.
type reader[T Item] struct {
	*Window[T]
	cluster *kafka.Cluster
	decode  chunkDecoder[T]
	// skim, if set, counts a chunk's items more cheaply than decode makes them.
	skim      chunkDecoder[T]
	readState *readState
	plan      *plan
	topics    []kafka.Topic
}

func (r *reader[T]) run(ctx context.Context, last int) {
	for !r.place(ctx) {
		if !task.Pause(ctx, time.Second) {
			return
		}
	}
	if r.query.From != End {
		r.readNewer(ctx)
		last = pageItems
	}
	for got := 0; got < min(last, ringItems); {
		more := r.readOlder(ctx, min(last, ringItems)-got)
		got += more
		if more == 0 || last <= pageItems {
			break
		}
	}
	r.change(func() { r.page.Loaded = true })
	for ctx.Err() == nil {
		r.serve(ctx)
	}
}

// place finds where the window opens, and reports whether it could.
func (r *reader[T]) place(ctx context.Context) bool {
	plan, todo, err := newPlan(ctx, r.cluster, r.query, r.report)
	r.change(func() {
		r.page.Err = err
		if err != nil {
			return
		}
		r.plan, r.topics, r.page.Bounds, r.ring.covers = plan, slices.Clone(plan.first.Topics), maps.Clone(plan.first.Bounds), spans{}
		for tp, one := range todo {
			r.ring.covers[tp] = span{one.from, one.from}
		}
	})
	return err == nil
}

func (r *reader[T]) serve(ctx context.Context) {
	followCtx, stop := context.WithCancel(ctx)
	defer stop()
	r.mu.Lock()
	wanted, following := r.wanted, r.page.Following
	r.wanted, r.stopFollow = nothing, stop
	r.mu.Unlock()
	switch {
	case following:
		r.follow(followCtx)
	case wanted == older:
		r.readOlder(ctx, pageItems)
	case wanted == newer:
		r.readNewer(ctx)
	default:
		select {
		case <-r.wake:
		case <-ctx.Done():
		case <-time.After(time.Second):
			r.refreshOffsets(ctx)
		}
	}
}

func (r *reader[T]) report(notice Notice) {
	r.change(func() { r.page.Coverage = r.page.with(notice) })
}

// refreshOffsets keeps a paused window's counts and coverage true.
func (r *reader[T]) refreshOffsets(ctx context.Context) {
	listed, err := r.query.listOffsets(ctx, r.cluster)
	late, deleted := r.plan.newPartitions(ctx, listed), r.plan.deletedTopics(ctx, listed)
	checks := r.readState.epochs.check(ctx, r.cluster, listed.Topics)
	if ctx.Err() != nil {
		return
	}
	for _, cut := range r.readState.epochs.apply(checks) {
		r.report(cut.notice())
		r.cutBack(cut.TopicPartition, cut.at)
	}
	r.change(func() {
		r.page.Unreadable = nil
		for tp, bounds := range listed.Bounds {
			if bounds.Err != nil {
				r.page.Coverage = r.page.with(Notice{tp, Unreadable, bounds.Err})
			}
		}
		for _, notice := range r.adopt(listed, err) {
			r.page.Coverage = r.page.with(notice)
		}
		for _, topic := range deleted {
			r.page.Coverage = r.page.with(r.plan.forgetTopic(topic))
		}
		for tp, from := range late {
			r.ring.covers[tp], r.plan.placed[tp] = span{from, from}, true
		}
	})
}

// adopt takes in a refresh of the offsets, and returns a notice for each partition of a topic that was made anew. The caller holds mu.
func (r *reader[T]) adopt(listed kafka.TopicOffsets, err error) (notices []Notice) {
	bounds := map[kafka.TopicPartition]kafka.Bounds{}
	r.page.Err = err
	if err != nil {
		maps.Copy(bounds, r.page.Bounds)
	}
	maps.Copy(bounds, listed.Bounds)
	r.page.Bounds = bounds
	for _, topic := range listed.Topics {
		at := slices.IndexFunc(r.topics, func(t kafka.Topic) bool { return t.Name == topic.Name })
		if at < 0 {
			// The query's pattern has matched a new topic.
			r.topics = append(r.topics, topic)
			continue
		}
		known := &r.topics[at]
		if known.ID != topic.ID {
			notices = append(notices, r.startOver(topic)...)
		}
		*known = topic
	}
	return notices
}

func (r *reader[T]) startOver(topic kafka.Topic) (notices []Notice) {
	r.ring.empty()
	for tp, held := range r.ring.covers {
		if tp.Topic != topic.Name {
			continue
		}
		notices = append(notices, remade(tp, held.until))
		r.ring.covers[tp] = (span{})
		if tp.Partition >= topic.Count() {
			delete(r.ring.covers, tp)
			r.plan.forget(tp)
		}
	}
	return notices
}

func (r *reader[T]) scanner() scanner {
	return scanner{cluster: r.cluster, query: r.query, readState: r.readState, fetchBytes: pageFetchBytes, patience: pagePatience, report: r.report}
}

func (r *reader[T]) pager(count int) (p pager[T], before, after spans) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before, after = r.outside()
	return pager[T]{scanner: r.scanner(), topics: r.topics, decode: r.decode, count: count, bytes: 1 + pageBytes/max(1, len(before))}, before, after
}

// readPage gives nothing if it fails, or if a log was truncated meanwhile: the page may then hold what is gone.
func (r *reader[T]) readPage(ctx context.Context, p pager[T], todo spans, newest bool) ([]T, runs[T]) {
	read, truncated := p.first, false
	if newest {
		read = p.last
	}
	p.scanner.cutBack = func(tp kafka.TopicPartition, end int64) {
		r.cutBack(tp, end)
		truncated = true
	}
	defer r.report(Notice{Kind: Throttled})
	found, err := read(ctx, todo)
	if err != nil {
		return nil, nil
	}
	items, err := p.page(ctx, found, newest)
	if err != nil || truncated {
		return nil, nil
	}
	return items, found
}

// cutBack empties the window if it holds offsets that a partition's log has lost.
func (r *reader[T]) cutBack(tp kafka.TopicPartition, end int64) {
	r.change(func() {
		if held, known := r.ring.covers[tp]; known && held.until > end {
			r.ring.empty()
			r.ring.covers[tp] = span{end, end}
		}
	})
}

func (r *reader[T]) readOlder(ctx context.Context, count int) int {
	pager, before, _ := r.pager(count)
	items, found := r.readPage(ctx, pager, before, true)
	r.change(func() { r.ring.prepend(items, found) })
	return len(items)
}

func (r *reader[T]) readNewer(ctx context.Context) int {
	pager, _, after := r.pager(pageItems)
	items, found := r.readPage(ctx, pager, after, false)
	r.change(func() {
		// Catching up is part of following, and a pause takes effect at once.
		if ctx.Err() != nil {
			return
		}
		for tp, got := range found {
			r.ring.cover(tp, got.span)
		}
		r.ring.append(items)
	})
	return len(items)
}
