package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
)

// askOffsets tallies some topics and groups. It waits out the election of a leader, as for a topic that is new.
func askOffsets(
	ctx context.Context, cluster *kafka.Cluster, topics []kafka.Topic, outlines []groups.Outline,
) *event.Tally {
	const retries, pause = 3, 300 * time.Millisecond
	topics = slices.DeleteFunc(slices.Clone(topics), func(t kafka.Topic) bool { return t.Internal })
	bounds := boundsInLots(ctx, cluster, topics)
	for range retries {
		// changing has the index of each topic to ask for again.
		changing := map[string]int{}
		for i, topic := range topics {
			if slices.ContainsFunc(topic.Partitions, func(p kafka.Partition) bool { return bounds[topic.At(p.ID)].Changing() }) {
				changing[topic.Name] = i
			}
		}
		if len(changing) == 0 || !task.Pause(ctx, pause) {
			break
		}
		again, err := cluster.Metadata(ctx, slices.Sorted(maps.Keys(changing))...)
		if err != nil {
			break
		}
		for _, topic := range again.Topics {
			if i, asked := changing[topic.Name]; asked {
				topics[i] = topic
			}
		}
		maps.Copy(bounds, boundsInLots(ctx, cluster, again.Topics))
	}
	return tallyOf(topics, bounds, outlines)
}

// boundsInLots asks for a few thousand partitions at a time, which limits the memory that the requests take.
func boundsInLots(
	ctx context.Context, cluster *kafka.Cluster, topics []kafka.Topic,
) map[kafka.TopicPartition]kafka.Bounds {
	const atOnce = 5000
	bounds := map[kafka.TopicPartition]kafka.Bounds{}
	first, partitions := 0, 0
	for i, topic := range topics {
		partitions += len(topic.Partitions)
		if partitions >= atOnce || i == len(topics)-1 {
			maps.Copy(bounds, cluster.Bounds(ctx, topics[first:i+1]...))
			first, partitions = i+1, 0
		}
	}
	return bounds
}

func tallyOf(
	topics []kafka.Topic, bounds map[kafka.TopicPartition]kafka.Bounds, outlines []groups.Outline,
) *event.Tally {
	tally := &event.Tally{Logs: make([]event.LogTally, 0, len(topics))}
	failed, example := 0, ""
	for _, topic := range topics {
		log, err := event.LogTally{Topic: event.Text(topic.Name)}, topic.Err
		for _, p := range topic.Partitions {
			b := bounds[topic.At(p.ID)]
			log.Start, log.End, err = log.Start+b.Start, log.End+b.End, cmp.Or(err, b.Err)
		}
		switch {
		case err == nil && topic.Count() > 0:
			tally.Logs = append(tally.Logs, log)
		// A topic that has been deleted since it was listed has no offsets to miss.
		case err != nil && !kafka.IsUnknownTopic(err):
			if failed++; failed == 1 {
				example = log.Topic + ": " + kafka.ProblemOf(err).String()
			}
		}
	}
	if failed == 1 {
		tally.Problem = "the offsets could not be read for topic " + example
	} else if failed > 1 {
		tally.Problem = fmt.Sprintf("the offsets could not be read for %d topics, such as %s", failed, example)
	}
	for i := range outlines {
		tally.Commits = append(tally.Commits, outlines[i].Tally(bounds)...)
	}
	return tally
}
