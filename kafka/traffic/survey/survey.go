// Package survey asks a cluster for what its map needs, and keeps the map up to date.
package survey

import (
	"context"

	"batchscope/kafka"
	"batchscope/kafka/admin/connect"
	"batchscope/kafka/format/decode"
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
}

// Watch keeps a map up to date until ctx ends.
func Watch(context.Context, Sources) *Watcher {
	return &Watcher{kafka.NewFeed(func() *graph.Graph { return &graph.Graph{} })}
}

// Focus names the nodes that are on screen. On a large cluster, only their figures are kept fresh.
func (w *Watcher) Focus([]graph.ID) {}

// Infer samples records to find arrows between topics, beginning with the topics in focus. Ending ctx stops that.
// decoder may be called on any goroutine.
func (w *Watcher) Infer(context.Context, func(topic string) decode.Decoder) {}
