package groups

import (
	"context"
	"maps"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
)

// Outline is which topics a group reads, with its commits.
type Outline struct {
	event.GroupOutline
	commits, shareLags map[kafka.TopicPartition]int64
}

// Outlines describes every group without looking at any log, so it takes a few requests however many groups there are.
// incomplete says why some groups may be missing.
func Outlines(ctx context.Context, cluster *kafka.Cluster) (outlines []Outline, incomplete error) {
	// Each request has a deadline, which must be enough for its groups.
	const atOnce = 1000
	o := NewObserver(cluster, Scope{})
	o.list(ctx)
	outlines = make([]Outline, 0, len(o.listed))
	for some := range slices.Chunk(o.listed, atOnce) {
		all := make(map[string]*described, len(some))
		for _, g := range some {
			memberless := g.State == "Empty" && (g.Protocol == Classic || g.Protocol == Consumer)
			all[g.Name] = &described{Group: g, onlyCommits: memberless}
		}
		o.describe(ctx, all)
		for _, g := range some {
			outlines = append(outlines, all[g.Name].outline())
		}
	}
	return outlines, o.incomplete
}

func (g *described) outline() Outline {
	outline := event.GroupOutline{
		Name: event.Text(g.Name), Protocol: event.Text(g.Protocol), Assignor: event.Text(g.Assignor),
		Problem: kafka.ProblemOf(g.Err).What,
	}
	subscribed, committed := map[string]bool{}, map[string]bool{}
	for _, member := range g.Members {
		outline.Members = append(outline.Members, event.Text(member.ClientID))
		for _, topic := range member.Subscribed {
			subscribed[event.Text(topic)] = true
		}
		for _, tp := range member.Assigned {
			subscribed[event.Text(tp.Topic)] = true
		}
	}
	if t := g.Topology; t != nil {
		outline.Repartitions, outline.Changelogs, outline.Sinks = t.Repartitions, t.Changelogs, t.Sinks
		for _, topic := range slices.Concat(t.Sources, t.Repartitions) {
			subscribed[event.Text(topic)] = true
		}
	}
	for tp := range g.commits {
		committed[event.Text(tp.Topic)] = true
	}
	slices.Sort(outline.Members)
	outline.Subscribed, outline.Committed = slices.Sorted(maps.Keys(subscribed)), slices.Sorted(maps.Keys(committed))
	return Outline{outline, g.commits, g.shareLags}
}

// Tally sets the group's commits against logs whose bounds were asked for afterwards.
// It leaves out a topic if the bounds of one of those logs are not known.
func (o Outline) Tally(bounds map[kafka.TopicPartition]kafka.Bounds) []event.CommitTally {
	tallies := make([]event.CommitTally, len(o.Committed))
	for i, topic := range o.Committed {
		tallies[i] = event.CommitTally{Group: o.Name, Topic: topic, Members: len(o.Members)}
	}
	unknown := map[string]bool{}
	for tp, committed := range o.commits {
		b, exists := bounds[tp]
		if !exists || b.Err != nil {
			unknown[event.Text(tp.Topic)] = true
			continue
		}
		place := Lag{Bounds: b, Committed: committed}
		if lag, given := o.shareLags[tp]; given {
			place.ShareLag = &lag
		}
		at, _ := slices.BinarySearch(o.Committed, event.Text(tp.Topic))
		tallies[at].Committed += committed
		tallies[at].Lag += place.Unread()
	}
	return slices.DeleteFunc(tallies, func(t event.CommitTally) bool { return unknown[t.Topic] })
}

// DescribeOutlined describes groups that Outlines has found, without listing the groups again.
// It leaves out those that have been deleted since.
func (o *Observer) DescribeOutlined(ctx context.Context, outlines []event.GroupOutline) ([]Group, error) {
	all := make(map[string]*described, len(outlines))
	for _, outline := range outlines {
		all[outline.Name] = &described{Group: Group{Name: outline.Name, Protocol: outline.Protocol, Coordinator: -1}}
	}
	o.describe(ctx, all)
	maps.DeleteFunc(all, func(_ string, g *described) bool {
		return g.Err == nil && (g.State == "" || g.State == "Dead")
	})
	return o.place(ctx, all)
}
