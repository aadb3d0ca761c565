package groups

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"batchscope/kafka"
)

// place sets each group against the logs that it reads.
func (o *Observer) place(ctx context.Context, all map[string]*described) ([]Group, error) {
	wanted := map[string]bool{}
	for name, g := range all {
		if only := o.scope.Topic; only != "" {
			if !o.scope.WholeGroups || !g.topics[only] {
				maps.DeleteFunc(g.topics, func(topic string, _ bool) bool { return topic != only })
			}
			// A group that was asked for by name stays with its error, since it may well read the topic.
			if len(g.topics) == 0 && (g.Err == nil || o.scope.Group == "") {
				delete(all, name)
			}
		}
		maps.Copy(wanted, g.topics)
	}
	metadata, err := o.cluster.Metadata(ctx, slices.Sorted(maps.Keys(wanted))...)
	if err != nil {
		return nil, err
	}
	bounds := o.cluster.Bounds(ctx, metadata.Topics...)
	topics := map[string]kafka.Topic{}
	for _, topic := range metadata.Topics {
		topics[topic.Name] = topic
	}
	var groups []Group
	for _, name := range slices.Sorted(maps.Keys(all)) {
		groups = append(groups, all[name].against(topics, bounds))
	}
	if !o.scope.NoPeeking {
		o.peeks.refine(ctx, o.cluster, topics, groups, o.scope.Ages)
		o.holds.find(ctx, peeker{o.cluster, topics}, groups)
	}
	if limit := o.scope.Limit; limit != nil {
		for i := range groups {
			groups[i].uncounted = peeker{o.cluster, topics}.recount(ctx, &groups[i], *limit)
		}
	}
	return groups, ctx.Err()
}

func (g *described) against(topics map[string]kafka.Topic, bounds map[kafka.TopicPartition]kafka.Bounds) Group {
	slices.SortFunc(g.Members, func(a, b Member) int { return cmp.Or(cmp.Compare(a.ClientID, b.ClientID), cmp.Compare(a.ID, b.ID)) })
	places := map[kafka.TopicPartition]Lag{}
	for name := range g.topics {
		for _, p := range topics[name].Partitions {
			tp := topics[name].At(p.ID)
			place := Lag{TopicPartition: tp, Bounds: bounds[tp], Committed: -1}
			if _, read := g.commits[tp]; !read && g.Err != nil {
				// A commit that could not be read must not pass for none, with all records unread.
				place.Bounds = kafka.Bounds{Err: g.Err}
			} else if !read && g.Protocol == Share {
				place.NoStartOffset = place.Start < place.End
			}
			places[tp] = place
		}
	}
	for tp, committed := range g.commits {
		place, exists := places[tp]
		if !exists {
			place.TopicPartition, place.Err = tp, cmp.Or(topics[tp.Topic].Err, errors.New("the partition no longer exists"))
		}
		place.Committed = committed
		if lag, given := g.shareLags[tp]; given {
			place.ShareLag = &lag
		}
		if g.topics[tp.Topic] {
			places[tp] = place
		}
	}
	for i := range g.Members {
		member := &g.Members[i]
		// A task reads its partition of those of its topics that have so many.
		member.Assigned = slices.DeleteFunc(member.Assigned, func(tp kafka.TopicPartition) bool {
			count := topics[tp.Topic].Count()
			return g.Protocol == Streams && count > 0 && tp.Partition >= count
		})
		for _, tp := range member.Assigned {
			// The partitions of a topic that may not be described are known only from the assignment.
			if _, exists := places[tp]; !exists && g.topics[tp.Topic] && topics[tp.Topic].Err != nil {
				if err := topics[tp.Topic].Err; !kafka.IsUnknownTopic(err) {
					places[tp] = Lag{TopicPartition: tp, Bounds: kafka.Bounds{Err: err}, Committed: -1}
				}
			}
			if place, exists := places[tp]; exists {
				if place.Member != nil && g.Protocol == Share {
					place.Others = append(place.Others, &g.Members[i])
				} else {
					place.Member = &g.Members[i]
				}
				places[tp] = place
			}
		}
	}
	g.Partitions = slices.SortedFunc(maps.Values(places), func(a, b Lag) int { return a.Compare(b.TopicPartition) })
	return g.Group
}
