package survey

import (
	"context"
	"slices"
	"time"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
)

// The figures of at most this many topics, and as many groups, are kept fresh. Each kind has a limit on partitions too.
const mostFresh, mostFreshPartitions = 100, 2000

// Each new graph copies all nodes, so a larger map is renewed less often: 1.5 s less often with 10,000 nodes.
const restPerNode = 150 * time.Microsecond

// refresh polls the groups and topics that matter most, about once a second on a small cluster.
func (w *Watcher) refresh(ctx context.Context) {
	const every, restPerPartition, soonest = time.Second, 2 * time.Millisecond, 300 * time.Millisecond
	observer := groups.NewObserver(w.sources.Cluster, groups.Scope{})
	for w.awaitTaker(ctx) {
		g, focus := w.awaitLoaded(ctx)
		if g == nil {
			return
		}
		began := time.Now()
		chosen := choose(g, focus, w.sources.Polls.History().Survey.Groups)
		if len(chosen.groups) > 0 {
			// A failure leaves the groups without a verdict, and the next survey says what is wrong.
			_, _ = w.sources.Polls.OutlinedGroups(ctx, observer, chosen.groups)
		}
		if len(chosen.topics) > 0 {
			w.sources.Polls.Ends(ctx, chosen.topics)
		}
		w.changed.call()
		took := time.Since(began)
		rest := max(every+time.Duration(chosen.groupPartitions+chosen.topicPartitions)*restPerPartition, 5*took)
		rest += time.Duration(len(g.Nodes)) * restPerNode
		if task.Pause(ctx, max(soonest, took)) {
			w.refocused.rest(ctx, min(rest, ledger.LongestGap/3)-soonest)
		}
	}
}

// choice is what to poll.
type choice struct {
	groups                           []event.GroupOutline
	topics                           []string
	groupPartitions, topicPartitions int
}

// choose takes everything on a small cluster. On a large one it takes the bottleneck, the groups that are furthest
// behind, the focus and the readers of its topics, for as long as there is room.
func choose(g *graph.Graph, focus []graph.ID, list *event.GroupList) choice {
	var wantedGroups, wantedTopics []string
	if b := g.Bottleneck; b != nil {
		wantedGroups, wantedTopics = []string{b.Arrow.Group}, []string{b.Arrow.From.Name}
	}
	wantedGroups = append(wantedGroups, g.Readers.Suspects...)
	want := func(n *graph.Node) {
		if n.Kind == graph.Topic {
			wantedTopics = append(wantedTopics, n.Name)
		}
		wantedGroups = append(wantedGroups, n.Groups...)
	}
	for _, id := range focus {
		if n := g.Node(id); n != nil {
			want(n)
		}
	}
	for _, id := range focus {
		for _, a := range g.ArrowsFrom(id) {
			if a.Group != "" {
				wantedGroups = append(wantedGroups, a.Group)
			}
		}
	}
	isSmall := len(g.Nodes) <= 2*mostFresh
	for i := range g.Nodes {
		if n := &g.Nodes[i]; isSmall || n.HasClient {
			want(n)
		}
	}
	var c choice
	for _, name := range wantedGroups {
		c.addGroup(g, list, name)
	}
	for _, name := range wantedTopics {
		c.addTopic(g.Node(graph.ID{Kind: graph.Topic, Name: name}))
	}
	slices.Sort(c.topics)
	return c
}

func (c *choice) addGroup(g *graph.Graph, list *event.GroupList, name string) {
	outline, listed := list.Find(name)
	isChosen := func(other event.GroupOutline) bool { return other.Name == name }
	if !listed || len(c.groups) == mostFresh || slices.ContainsFunc(c.groups, isChosen) {
		return
	}
	partitions := 0
	topics := slices.Concat(outline.Subscribed, outline.Committed)
	slices.Sort(topics)
	for _, topic := range slices.Compact(topics) {
		if n := g.Node(graph.ID{Kind: graph.Topic, Name: topic}); n != nil {
			partitions += n.Partitions
		}
	}
	// The first is taken however large it is.
	if len(c.groups) == 0 || c.groupPartitions+partitions <= mostFreshPartitions {
		c.groups, c.groupPartitions = append(c.groups, outline), c.groupPartitions+partitions
	}
}

func (c *choice) addTopic(n *graph.Node) {
	if len(c.topics) == mostFresh || slices.Contains(c.topics, n.Name) {
		return
	}
	if len(c.topics) == 0 || c.topicPartitions+n.Partitions <= mostFreshPartitions {
		c.topics, c.topicPartitions = append(c.topics, n.Name), c.topicPartitions+n.Partitions
	}
}
