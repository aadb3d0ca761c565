package kafka

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
)

// ReplicaEnds asks each of a partition's replicas where its own log ends, which may be past the high watermark.
func (c *Cluster) ReplicaEnds(ctx context.Context, tp TopicPartition, replicas []int32) map[int32]Found {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	ends := map[int32]Found{}
	for i, found := range task.Map(replicas, func(broker int32) Found {
		return c.listOffsetsOn(ctx, broker, []TopicPartition{tp}, []offsetQuestion{{at: latest, ofReplica: true}})[tp][0]
	}) {
		ends[replicas[i]] = found
	}
	return ends
}

// Sizes asks each leader for the bytes that its partitions of a topic take on disk. With an error it returns those that it got.
func (c *Cluster) Sizes(ctx context.Context, topic Topic) (map[int32]int64, error) {
	ctx, cancel := c.withTimeout(ctx, answerTimeout)
	defer cancel()
	led := map[int32][]int32{}
	for _, p := range topic.Partitions {
		if p.Leader >= 0 {
			led[p.Leader] = append(led[p.Leader], p.ID)
		}
	}
	var mu sync.Mutex
	sizes := map[int32]int64{}
	failures := task.Map(slices.Sorted(maps.Keys(led)), func(leader int32) error {
		request := kmsg.NewPtrDescribeLogDirsRequest()
		request.Topics = []kmsg.DescribeLogDirsRequestTopic{{Topic: topic.Name, Partitions: led[leader]}}
		answer, err := c.ask(ctx, leader, request)
		if err != nil {
			return err
		}
		reply := answer.(*kmsg.DescribeLogDirsResponse)
		mu.Lock()
		defer mu.Unlock()
		for _, dir := range reply.Dirs {
			for _, t := range dir.Topics {
				for _, p := range t.Partitions {
					if !p.IsFuture {
						sizes[p.Partition] = p.Size
					}
				}
			}
		}
		return TopicProblem(topic.Name, kerr.ErrorForCode(reply.ErrorCode))
	})
	return sizes, cmp.Or(failures...)
}

// NoteReassignments asks the controller about the partitions whose ISR is short, and marks those that are being reassigned.
// Without an answer, as for lack of the right to describe the cluster, they stay unmarked.
func (c *Cluster) NoteReassignments(ctx context.Context, topics ...Topic) {
	var short kadm.TopicsSet
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			if len(p.ISR) < len(p.Replicas) {
				short.Add(topic.Name, p.ID)
			}
		}
	}
	if short == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	moving, _ := kadm.NewClient(c.client).ListPartitionReassignments(ctx, short)
	for _, topic := range topics {
		for i, p := range topic.Partitions {
			move := moving[topic.Name][p.ID]
			topic.Partitions[i].Adding, topic.Partitions[i].Removing = move.AddingReplicas, move.RemovingReplicas
		}
	}
}
