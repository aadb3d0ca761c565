// Package graph is the map of a system: its services and topics, and the arrows between them.
// It has no clock and does no I/O.
package graph

import (
	"cmp"
	"slices"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Kind is what a node is. Scripts depend on these words.
type Kind string

// The kinds.
const (
	Service Kind = "service"
	Topic   Kind = "topic"
)

// ID names a node. A service and a topic may have the same name.
type ID struct {
	Kind Kind
	Name string
}

// Compare orders nodes by kind and name.
func (id ID) Compare(other ID) int {
	if id.Kind != other.Kind {
		return cmp.Compare(id.Kind, other.Kind)
	}
	return cmp.Compare(id.Name, other.Name)
}

// Figure is a number that may not have been observed yet.
type Figure[T int64 | float64] struct {
	Value T
	Known bool
}

// Node is a service or a topic.
type Node struct {
	ID

	// Instances counts a service's running instances, or else its group's members or its connector's tasks.
	Instances int
	// Groups are a service's consumer groups, in order.
	Groups []string
	// Client is one of a service's tapped clients, if HasClient is set.
	Client    event.Client
	HasClient bool
	// Stopped means that a service is known to have no running instance.
	Stopped bool

	Partitions int
	// Rate is how many offsets a second a topic grows by, and Records how many its log holds.
	Rate    Figure[float64]
	Records Figure[int64]
	// Unread means that all groups are known, and that no group and no tapped client reads the topic.
	Unread bool
	Role   deadletter.Role
	// Internal means that Kafka Streams or Kafka Connect keeps the topic for its own use.
	Internal bool
	// Markers means that the topic is known to be written in transactions, so some of its offsets are not records.
	Markers bool
}

// KnownBy says how an arrow is known. Scripts depend on these words.
type KnownBy string

// The ways.
const (
	// Seen arrows were on the wire of the proxy or of a tap.
	Seen KnownBy = "seen"
	// Polled arrows were reported by the cluster or by Kafka Connect.
	Polled KnownBy = "polled"
	// Inferred arrows join two topics, and come from the ids in a sample of their records.
	Inferred KnownBy = "inferred"
)

// Source is where the knowledge of an arrow comes from.
type Source int

// The sources.
const (
	FromProxy Source = iota
	FromTap
	FromGroup
	FromStreams
	FromConnect
	FromSample
)

// Basis is what a polled arrow rests on.
type Basis int

// The bases.
const (
	// Stated means a subscription, a topology or a connector's own account.
	Stated Basis = iota
	// Commits means that the group has offsets in the topic, and that no member is known to subscribe to it.
	Commits
	// TopicName means that the topic is named as Kafka Streams names the internal topics of this application.
	TopicName
)

// Arrow is a flow of records: from a service to a topic, from a topic to a service, or, if it is inferred, from a topic
// to a topic.
type Arrow struct {
	From, To ID
	// Group is the one in which a service reads, or "".
	Group   string
	KnownBy KnownBy
	Source  Source
	Basis   Basis
	// Rate is in records a second. InOffsets means that it was measured by offsets, which count transaction markers too.
	Rate      Figure[float64]
	InOffsets bool
	// Lag and Verdict are the group's, in this topic. Verdict is zero unless the group is being watched.
	Lag     Figure[int64]
	Verdict ledger.LagVerdict
	// Link is the evidence for an inferred arrow.
	Link event.TopicLink
}

// Bottleneck is the reader that holds the system back most.
type Bottleneck struct {
	// Arrow goes from the topic to the service.
	Arrow Arrow
	// Arriving and Read are in records a second.
	Arriving, Read Figure[float64]
	// Markers means that those figures are known to count transaction markers too.
	Markers bool
}

// Readers sums up the arrows that lead from a topic to a group.
type Readers struct {
	// Running counts those whose service runs. Of these, Watched have a verdict, and Undecided have one that watching
	// for longer may change.
	Running, Watched, Undecided int
	// Doubtful is the undecided arrow with the most lag, or nil.
	Doubtful *Arrow
	// Troubled is the watched arrow that is worst off without being the bottleneck, or nil if all keep up.
	Troubled *Arrow
	// Stopped is the arrow of a stopped service with the most lag, or nil if none has any.
	Stopped *Arrow
	// Suspects are the running groups that the last surveys show to be furthest behind, the worst first.
	Suspects []string
}

// Inference is how far the search for arrows between topics has come.
type Inference struct {
	Asked, Running bool
	// Sampled counts the topics that have been read, of Topics.
	Sampled, Topics int
	// Last is the latest result, or nil.
	Last *event.TopicLinks
	// Problem says why the latest search failed.
	Problem string
}

// Graph is the map at one moment. Nothing in it changes later.
type Graph struct {
	At event.Time
	// Shape differs between two graphs of one watch exactly if their nodes or the ends of their arrows differ. While it
	// stays the same, so do the indexes in Nodes and Arrows.
	Shape int64
	// Loaded is false until the topics and the groups have been asked for once.
	Loaded bool
	// Pending means that the first offsets, or the first answer of Kafka Connect, are still awaited.
	Pending bool
	// Surveyed is when the offsets of all topics and groups were last asked for, or zero.
	Surveyed event.Time
	// Nodes are in order of kind and name, and Arrows in order of their ends.
	Nodes  []Node
	Arrows []Arrow
	// Bottleneck is nil if no reader is known to hold the system back.
	Bottleneck *Bottleneck
	Readers    Readers
	Inference  Inference
	// Gaps says what could not be asked, so that arrows or figures may be missing.
	Gaps []string
}

// Node finds a node, or returns nil.
func (g *Graph) Node(id ID) *Node {
	at, found := slices.BinarySearchFunc(g.Nodes, id, func(n Node, id ID) int { return n.Compare(id) })
	if !found {
		return nil
	}
	return &g.Nodes[at]
}

// ArrowsFrom returns the part of Arrows that begins at a node.
func (g *Graph) ArrowsFrom(id ID) []Arrow {
	first, _ := slices.BinarySearchFunc(g.Arrows, id, func(a Arrow, id ID) int { return a.From.Compare(id) })
	end := first
	for end < len(g.Arrows) && g.Arrows[end].From == id {
		end++
	}
	return g.Arrows[first:end]
}

// IsMeasured reports whether watching for longer would give no rate or verdict that is missing now.
func (g *Graph) IsMeasured() bool {
	if g.Readers.Undecided > 0 {
		return false
	}
	return !slices.ContainsFunc(g.Arrows, func(a Arrow) bool {
		return !a.Rate.Known && (a.KnownBy == Seen || a.Lag.Known)
	}) && !slices.ContainsFunc(g.Nodes, func(n Node) bool { return n.Records.Known && !n.Rate.Known })
}

func known[T int64 | float64](value T) Figure[T] { return Figure[T]{value, true} }
