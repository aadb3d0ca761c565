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
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
)

// A survey is followed by a rest of leastRest, and restPerItem more for each topic and group.
// That makes two minutes for 5,000 of each.
const leastRest, restPerItem, longestRest = 3 * time.Second, 12 * time.Millisecond, 5 * time.Minute

// pausePerItem makes a pause of one second between the two parts of such a survey.
const pausePerItem = 100 * time.Microsecond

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

// sweepOnce tells of the topics and groups first, so that the map can be drawn before their offsets are known.
// It returns their number, and an error if some may be missing.
func (w *Watcher) sweepOnce(ctx context.Context) (items int, err error) {
	cluster, before := w.sources.Cluster, w.sources.Polls.History().Survey
	// The list of topics may be a minute old if there are 5,000. At the start, the frame has just asked for it.
	maxAge := 250 * time.Millisecond
	if before.Topics != nil {
		maxAge += time.Duration(len(before.Topics.Topics)) * restPerItem
	}
	metadata, asked, err := w.sources.Polls.ShareMetadata(ctx, maxAge)
	found := event.Survey{Listed: event.TimeOf(asked)}
	var outlines []groups.Outline
	var topics []kafka.Topic
	if err == nil {
		outlines, err = groups.Outlines(ctx, cluster)
		denied, incomplete := w.deniedTopics(ctx, metadata, outlines)
		topics = slices.Concat(metadata.Topics, denied)
		found.Topics = listTopics(topics, incomplete)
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
	// Making the map of a large cluster and asking for its offsets each take tens of megabytes, so they take turns.
	if !task.Pause(ctx, time.Duration(items)*pausePerItem) {
		return items, ctx.Err()
	}
	if tally := askOffsets(ctx, cluster, topics, outlines); ctx.Err() == nil {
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

// deniedTopics finds the topics that are in use and that we may not describe. Metadata does not list those, so they
// would be taken to have been deleted.
func (w *Watcher) deniedTopics(
	ctx context.Context, listed kafka.Metadata, outlines []groups.Outline,
) ([]kafka.Topic, error) {
	unlisted := unlistedTopics(listed, outlines, w.sources.Snapshots.Snapshot().Clients)
	if len(unlisted) == 0 {
		return nil, nil
	}
	asked, err := w.sources.Cluster.Metadata(ctx, unlisted...)
	return slices.DeleteFunc(asked.Topics, func(t kafka.Topic) bool { return kafka.IsUnknownTopic(t.Err) }), err
}

// unlistedTopics names the topics that groups subscribe to or that tapped clients have used, and that are not listed.
func unlistedTopics(listed kafka.Metadata, outlines []groups.Outline, clients []*ledger.Client) []string {
	used := map[string]bool{}
	for i := range outlines {
		for _, topic := range outlines[i].Subscribed {
			used[topic] = true
		}
	}
	for _, c := range clients {
		for _, topic := range graph.UsedTopics(c) {
			used[topic] = true
		}
	}
	for _, topic := range listed.Topics {
		delete(used, topic.Name)
	}
	return slices.Sorted(maps.Keys(used))
}

func listTopics(topics []kafka.Topic, incomplete error) *event.TopicList {
	list := &event.TopicList{Topics: make([]event.ListedTopic, 0, len(topics))}
	list.Problem = kafka.ProblemOf(incomplete).String()
	for _, t := range topics {
		list.Topics = append(list.Topics, event.ListedTopic{
			Name: event.Text(t.Name), Partitions: len(t.Partitions), Internal: t.Internal,
		})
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
