package journey

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/reader"
	"batchscope/kafka/task"
)

// Watch searches the topics, and then follows them and their groups until ctx ends.
func Watch(ctx context.Context, cluster *kafka.Cluster, query Query) *kafka.Feed[Journey] {
	w := &watch{
		query: query, found: newFinder(query), lastFound: time.Now(),
		hurryLogs: make(chan struct{}, 1), hurryGroups: make(chan struct{}, 1),
	}
	w.feed = kafka.NewFeed(w.snapshot)
	task.Go(func() {
		if err := w.run(ctx, cluster); ctx.Err() == nil {
			w.change(func() { w.err = err })
		}
	})
	return w.feed
}

// watch has one goroutine for the logs and one for the groups, so that a slow coordinator does not hold up the search.
type watch struct {
	query                  Query
	feed                   *kafka.Feed[Journey]
	hurryLogs, hurryGroups chan struct{}

	mu        sync.Mutex
	sweeper   *reader.Sweeper
	found     *finder
	lastFound time.Time
	// latest is the newest look at the groups, and confirmed the newest after which the logs have been read.
	latest, confirmed *readers
	searched          bool
	until             time.Time
	stalled, err      error
}

func (w *watch) change(edit func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit()
	w.feed.Signal()
}

func (w *watch) run(ctx context.Context, cluster *kafka.Cluster) error {
	if err := CheckID(w.query.ID); err != nil {
		return err
	}
	cluster, err := cluster.Fork()
	if err != nil {
		return err
	}
	defer cluster.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	sweeper := reader.NewSweeper(cluster, reader.Sweep{
		Topics: w.query.Topics, From: w.query.From, Filter: w.found.filter,
		Emit: func(rows []reader.Row) { w.take(ctx, rows) },
	})
	w.change(func() { w.sweeper = sweeper })
	task.Go(func() { w.followGroups(ctx, newCensus(cluster)) })
	return w.followLogs(ctx, sweeper)
}

func (w *watch) followLogs(ctx context.Context, sweeper *reader.Sweeper) error {
	const quickest, restPerPartition = 250 * time.Millisecond, 300 * time.Microsecond
	for first := true; ; first = false {
		w.mu.Lock()
		groups := w.latest
		// Before its commit, a group may have written to a topic or a partition that the sweeper has not listed yet.
		relists := groups.passesMore(w.confirmed, w.found.hops)
		w.mu.Unlock()
		if relists {
			sweeper.Relist()
		}
		began := time.Now()
		err := sweeper.Pass(ctx)
		if ctx.Err() != nil || first && err != nil {
			return err
		}
		recovering := err == nil && sweeper.Recovering()
		w.change(func() {
			w.stalled = err
			if err != nil || recovering {
				return
			}
			w.searched, w.until = true, began
			if relists || !groups.passesMore(w.confirmed, w.found.hops) {
				w.confirmed = groups
			} else {
				// This pass has found a record that a group is already past.
				signal(w.hurryLogs)
			}
		})
		rest := quickest
		if !recovering {
			rest = w.pace(quickest) + time.Duration(sweeper.Partitions())*restPerPartition
		}
		if !pause(ctx, rest, w.hurryLogs) {
			return nil
		}
	}
}

func (w *watch) followGroups(ctx context.Context, census *census) {
	const quickest = 500 * time.Millisecond
	for {
		w.mu.Lock()
		topics := slices.Clone(w.found.topics)
		w.mu.Unlock()
		if len(topics) > 0 {
			groups := census.readersOf(ctx, topics)
			if ctx.Err() != nil {
				return
			}
			w.change(func() {
				w.latest = groups
				if !w.confirmed.covers(topics...) {
					signal(w.hurryLogs)
				}
			})
		}
		if !pause(ctx, w.pace(quickest)+census.leastRest, w.hurryGroups) {
			return
		}
	}
}

// pace is a rest that is longer once the id has not moved for a while.
func (w *watch) pace(quickest time.Duration) time.Duration {
	const stillFor, slower = 10 * time.Second, 4
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.lastFound) < stillFor {
		return quickest
	}
	return slower * quickest
}

func (w *watch) take(ctx context.Context, rows []reader.Row) {
	for _, row := range rows {
		// Only this goroutine changes the hops, and decoding may wait for a registry, so that is done without the lock.
		if !w.found.hasRoomFor(row) {
			w.change(func() { w.found.omit(row) })
			continue
		}
		hop := w.found.describe(ctx, row)
		w.change(func() {
			w.lastFound = time.Now()
			if newTopic := w.found.add(hop); newTopic {
				signal(w.hurryGroups)
			}
		})
	}
	w.feed.Signal()
}

func (w *watch) snapshot() Journey {
	w.mu.Lock()
	defer w.mu.Unlock()
	j := Journey{
		Query: w.query, Hops: arrange(w.found.hops), Omitted: w.found.omitted,
		Searched: w.searched, Settled: w.searched && w.confirmed.covers(w.found.topics...),
		Until: w.until, Stalled: w.stalled, Err: w.err,
	}
	groups := w.confirmed
	if !j.Settled {
		groups = w.latest
	}
	for i := range j.Hops {
		groups.place(&j.Hops[i])
	}
	if w.sweeper != nil {
		j.cover(w.sweeper.Progress())
	}
	return j
}

func (j *Journey) cover(progress reader.SweepProgress) {
	j.Scanned, j.Total, j.Topics, j.Throttle = progress.Scanned, progress.Total, progress.Topics, progress.Throttle
	for _, gap := range progress.Gaps {
		if err := cmp.Or(gap.Unreadable, gap.Missed); err != nil {
			j.Unread = append(j.Unread, Unread{gap.Topic, err})
		}
		if gap.Undecided > 0 {
			j.Undecoded = append(j.Undecoded, Undecoded{gap.Topic, gap.Undecided, gap.FirstUndecided})
		}
		if gap.Opaque > 0 {
			j.Undecoded = append(j.Undecoded, Undecoded{Topic: gap.Topic, Records: gap.Opaque})
		}
		if gap.Trimmed {
			j.Trimmed = append(j.Trimmed, gap.Topic)
		}
	}
}

func signal(slot chan<- struct{}) {
	select {
	case slot <- struct{}{}:
	default:
	}
}

// pause waits for the rest to end, or for a signal. It reports false if ctx has ended.
func pause(ctx context.Context, rest time.Duration, hurry <-chan struct{}) bool {
	select {
	case <-time.After(rest):
	case <-hurry:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
