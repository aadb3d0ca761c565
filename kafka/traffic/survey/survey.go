// Package survey asks a cluster for what its map needs, and keeps the map up to date.
package survey

import (
	"context"
	"slices"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/connect"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/live"
)

// Snapshots is what has happened, in a live run or in a recording.
type Snapshots interface {
	Snapshot() ledger.Snapshot
	Watch(ctx context.Context) *kafka.Feed[ledger.Snapshot]
}

// Sources are what a map is made from. In a replay, only Snapshots and Own are set.
type Sources struct {
	Snapshots Snapshots
	// Own is our own producer.
	Own     event.Client
	Cluster *kafka.Cluster
	Polls   *live.Polls
	// Connect is nil if no Kafka Connect is named.
	Connect *connect.Worker
}

// Watcher gives graphs as the system changes. Its polls rest while nobody takes graphs. None of its methods blocks.
type Watcher struct {
	*kafka.Feed[*graph.Graph]
	sources Sources
	life    context.Context
	// changed asks for a new graph, refocused for new figures, and hurried for a new survey.
	changed, refocused, hurried wakeUp

	mu     sync.Mutex
	latest *graph.Graph
	// taken is closed when the latest graph is taken. It is nil once that has happened.
	taken chan struct{}
	// loaded is closed when the first graph with a survey is ready.
	loaded    chan struct{}
	focus     []graph.ID
	inference graph.Inference
}

// wakeUp tells one goroutine that it has work. Calls that it has not answered yet count as one.
type wakeUp chan struct{}

func (w wakeUp) call() {
	select {
	case w <- struct{}{}:
	default:
	}
}

// rest waits for a time or for a call. It reports false if ctx has ended.
func (w wakeUp) rest(ctx context.Context, longest time.Duration) bool {
	timer := time.NewTimer(longest)
	defer timer.Stop()
	select {
	case <-w:
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Watch keeps a map up to date until ctx ends.
func Watch(ctx context.Context, sources Sources) *Watcher {
	w := &Watcher{
		sources: sources, life: ctx, latest: &graph.Graph{}, loaded: make(chan struct{}),
		changed: make(wakeUp, 1), refocused: make(wakeUp, 1), hurried: make(wakeUp, 1),
	}
	w.Feed = kafka.NewFeed(w.take)
	task.Go(func() { w.build(ctx) })
	if !w.isLive() {
		snapshots := sources.Snapshots.Watch(ctx)
		task.Go(func() { w.followClock(ctx, snapshots) })
		return w
	}
	task.Go(func() { w.sweep(ctx) })
	task.Go(func() { w.refresh(ctx) })
	if sources.Connect != nil {
		task.Go(func() { w.askConnect(ctx) })
	}
	return w
}

func (w *Watcher) isLive() bool { return w.sources.Polls != nil }

// Focus names the nodes that are on screen. On a large cluster, only their figures are kept fresh.
func (w *Watcher) Focus(nodes []graph.ID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.focus, nodes) {
		w.focus = slices.Clone(nodes)
		w.refocused.call()
	}
}

// Refresh brings the next survey of the whole cluster forward.
func (w *Watcher) Refresh() { w.hurried.call() }

func (w *Watcher) take() *graph.Graph {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.taken != nil {
		close(w.taken)
		w.taken = nil
	}
	return w.latest
}

// awaitTaker waits until the latest graph has been taken. It reports false if ctx has ended.
func (w *Watcher) awaitTaker(ctx context.Context) bool {
	w.mu.Lock()
	taken := w.taken
	w.mu.Unlock()
	if taken != nil {
		select {
		case <-taken:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// awaitLoaded waits for the first graph that has a survey, and returns the latest with the focus.
// The graph is nil if ctx has ended.
func (w *Watcher) awaitLoaded(ctx context.Context) (*graph.Graph, []graph.ID) {
	select {
	case <-w.loaded:
	case <-ctx.Done():
		return nil, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.latest, w.focus
}

// followClock asks for a graph whenever a recording's clock moves.
func (w *Watcher) followClock(ctx context.Context, snapshots *kafka.Feed[ledger.Snapshot]) {
	for w.awaitTaker(ctx) {
		if _, ok := snapshots.Next(ctx); ok {
			w.changed.call()
		}
	}
}

// build makes a graph when a poll has ended, and otherwise every few seconds.
func (w *Watcher) build(ctx context.Context) {
	builder := graph.Builder{Own: w.sources.Own}
	markLoaded := sync.OnceFunc(func() { close(w.loaded) })
	for {
		w.mu.Lock()
		inference := w.inference
		w.mu.Unlock()
		snapshot := w.snapshot()
		g := builder.Build(snapshot)
		g.Loaded = g.Loaded || !w.isLive()
		awaitsConnect := w.sources.Connect != nil && snapshot.Cluster.Survey.Connectors == nil
		g.Pending = w.isLive() && (g.Surveyed == 0 || awaitsConnect)
		inference.Asked, inference.Last = inference.Asked || g.Inference.Asked, g.Inference.Last
		g.Inference = inference

		w.mu.Lock()
		w.latest, w.taken = g, make(chan struct{})
		w.mu.Unlock()
		if g.Loaded {
			markLoaded()
		}
		w.Signal()
		if !w.awaitTaker(ctx) || !w.changed.rest(ctx, 2*time.Second+time.Duration(len(g.Nodes))*restPerNode) {
			return
		}
	}
}

func (w *Watcher) snapshot() ledger.Snapshot {
	snapshot := w.sources.Snapshots.Snapshot()
	// A clock that was paused before the map was opened has nothing to make one from.
	if w.isLive() && snapshot.Cluster.Survey.Groups == nil {
		snapshot.Cluster = w.sources.Polls.History()
	}
	return snapshot
}

// tell hands the journal a part of a survey.
func (w *Watcher) tell(found event.Survey) {
	w.sources.Polls.TellSurvey(found)
	w.changed.call()
}
