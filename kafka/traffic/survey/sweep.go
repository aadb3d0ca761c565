package survey

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/traffic/event"
)

// A survey is followed by a rest of leastRest, and restPerItem more for each topic and group.
// That makes two minutes for 5,000 of each.
const leastRest, restPerItem, longestRest = 3 * time.Second, 12 * time.Millisecond, 5 * time.Minute

// sweep surveys all topics and groups, again and again.
func (w *Watcher) sweep(ctx context.Context) {
	for {
		began := time.Now()
		items, err := w.sweepOnce(ctx)
		// The cluster is kept at work for a tenth of the time at most.
		rest := min(longestRest, max(leastRest+time.Duration(items)*restPerItem, 10*time.Since(began)))
		if err != nil {
			rest = min(rest, leastRest+time.Duration(items)*restPerItem/10)
		}
		if !w.hurried.rest(ctx, rest) || !w.awaitTaker(ctx) {
			return
		}
	}
}

// sweepOnce tells of the topics and groups first, so that the map can be drawn while their offsets are asked for.
// It returns their number, and an error if some may be missing.
func (w *Watcher) sweepOnce(ctx context.Context) (items int, err error) {
	cluster, before := w.sources.Cluster, w.sources.Polls.History().Survey
	found := event.Survey{Listed: event.Now()}
	metadata, err := cluster.AllMetadata(ctx)
	var outlines []groups.Outline
	if err == nil {
		outlines, err = groups.Outlines(ctx, cluster)
		found.Topics = listTopics(metadata.Topics, w.deniedTopics(ctx, metadata, outlines))
	} else {
		found.Topics = &event.TopicList{Problem: kafka.ProblemOf(err).String()}
		found.Topics.Topics = cmp.Or(before.Topics, found.Topics).Topics
	}
	found.Groups = listGroups(outlines, err, cmp.Or(before.Groups, &event.GroupList{}))
	items = len(found.Topics.Topics) + len(found.Groups.Groups)
	if ctx.Err() != nil {
		return items, ctx.Err()
	}
	found.Topics, found.Groups = ifChanged(found.Topics, before.Topics), ifChanged(found.Groups, before.Groups)
	w.tell(found)
	if tally := tallyOf(ctx, cluster, metadata.Topics, outlines); ctx.Err() == nil {
		w.tell(event.Survey{Tally: tally})
	}
	return items, err
}

// ifChanged returns nil for a part of a survey that is the same as before.
func ifChanged[T any](now, before *T) *T {
	if reflect.DeepEqual(now, before) {
		return nil
	}
	return now
}

// deniedTopics finds the topics that groups read and that we may not describe. Metadata does not list those.
func (w *Watcher) deniedTopics(ctx context.Context, listed kafka.Metadata, outlines []groups.Outline) []kafka.Topic {
	unlisted := map[string]bool{}
	for i := range outlines {
		for _, topic := range outlines[i].Subscribed {
			if _, found := listed.Find(topic); !found {
				unlisted[topic] = true
			}
		}
	}
	if len(unlisted) == 0 {
		return nil
	}
	// If this fails, the next survey asks again.
	asked, _ := w.sources.Cluster.Metadata(ctx, slices.Sorted(maps.Keys(unlisted))...)
	return slices.DeleteFunc(asked.Topics, func(t kafka.Topic) bool { return kafka.IsUnknownTopic(t.Err) })
}

func listTopics(listed, denied []kafka.Topic) *event.TopicList {
	list := &event.TopicList{Topics: make([]event.ListedTopic, 0, len(listed)+len(denied))}
	for _, topics := range [][]kafka.Topic{listed, denied} {
		for _, t := range topics {
			list.Topics = append(list.Topics, event.ListedTopic{
				Name: event.Text(t.Name), Partitions: len(t.Partitions), Internal: t.Internal,
			})
		}
	}
	slices.SortFunc(list.Topics, func(a, b event.ListedTopic) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// listGroups keeps what an earlier list knew wherever this one could not find it out.
func listGroups(outlines []groups.Outline, incomplete error, before *event.GroupList) *event.GroupList {
	earlier := make(map[string]*event.GroupOutline, len(before.Groups))
	for i := range before.Groups {
		earlier[before.Groups[i].Name] = &before.Groups[i]
	}
	list := &event.GroupList{Problem: kafka.ProblemOf(incomplete).String()}
	list.Groups = slices.Grow(list.Groups, len(outlines))
	for i := range outlines {
		g := outlines[i].GroupOutline
		if last := earlier[g.Name]; last != nil {
			if problem := g.Problem; problem != "" {
				g = *last
				g.Problem = problem
			}
			if len(g.Subscribed) == 0 {
				g.Subscribed = last.Subscribed
			}
			g.Assignor = cmp.Or(g.Assignor, last.Assignor)
		}
		delete(earlier, g.Name)
		list.Groups = append(list.Groups, g)
	}
	if incomplete != nil {
		for _, g := range earlier {
			list.Groups = append(list.Groups, *g)
		}
	}
	slices.SortFunc(list.Groups, func(a, b event.GroupOutline) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

func tallyOf(ctx context.Context, cluster *kafka.Cluster, topics []kafka.Topic, outlines []groups.Outline) *event.Tally {
	topics = slices.DeleteFunc(slices.Clone(topics), func(t kafka.Topic) bool { return t.Internal })
	bounds := cluster.Bounds(ctx, topics...)
	tally := &event.Tally{Logs: make([]event.LogTally, 0, len(topics))}
	for _, topic := range topics {
		log, whole := event.LogTally{Topic: event.Text(topic.Name)}, topic.Count() > 0
		for _, p := range topic.Partitions {
			b := bounds[topic.At(p.ID)]
			log.Start, log.End, whole = log.Start+b.Start, log.End+b.End, whole && b.Err == nil
		}
		if whole {
			tally.Logs = append(tally.Logs, log)
		}
	}
	for i := range outlines {
		tally.Commits = append(tally.Commits, outlines[i].Tally(bounds)...)
	}
	return tally
}
