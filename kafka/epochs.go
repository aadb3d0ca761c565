package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
)

// EpochQuestion asks a partition's leader, which must be of LeaderEpoch, where an earlier Epoch ends in its log.
type EpochQuestion struct {
	TopicPartition
	Leader, LeaderEpoch, Epoch int32
}

// EpochEnd is the latest epoch in a leader's log that is not after the one asked for, and the offset after its last record.
type EpochEnd struct {
	// Known is false if the leader cannot say, and asking again would not help.
	Known  bool
	Epoch  int32
	Offset int64
	// Err is a failure that may pass.
	Err error
}

// EpochEnds sends OffsetForLeaderEpoch to each leader.
func (c *Cluster) EpochEnds(ctx context.Context, questions []EpochQuestion) map[TopicPartition]EpochEnd {
	if len(questions) == 0 || !c.reliableEpochs.Load() {
		return nil
	}
	ctx, cancel := c.withTimeout(ctx, answerTimeout)
	defer cancel()
	led := map[int32][]EpochQuestion{}
	for _, question := range questions {
		led[question.Leader] = append(led[question.Leader], question)
	}
	all := map[TopicPartition]EpochEnd{}
	for _, ends := range task.Map(slices.Collect(maps.Values(led)), func(questions []EpochQuestion) map[TopicPartition]EpochEnd {
		return c.epochEndsOn(ctx, questions)
	}) {
		maps.Copy(all, ends)
	}
	return all
}

func (c *Cluster) epochEndsOn(ctx context.Context, questions []EpochQuestion) map[TopicPartition]EpochEnd {
	request := kmsg.NewPtrOffsetForLeaderEpochRequest()
	request.ReplicaID = -1
	asked := map[TopicPartition]int32{}
	for _, q := range questions {
		if n := len(request.Topics); n == 0 || request.Topics[n-1].Topic != q.Topic {
			request.Topics = append(request.Topics, kmsg.OffsetForLeaderEpochRequestTopic{Topic: q.Topic})
		}
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, kmsg.OffsetForLeaderEpochRequestTopicPartition{
			Partition: q.Partition, CurrentLeaderEpoch: q.LeaderEpoch, LeaderEpoch: q.Epoch,
		})
		asked[q.TopicPartition] = q.Epoch
	}
	reply, err := c.ask(ctx, questions[0].Leader, request)
	if problem, ok := errors.AsType[*Problem](err); ok && tooOld(problem.Cause) {
		return nil
	}
	ends := map[TopicPartition]EpochEnd{}
	if err != nil {
		for tp := range asked {
			ends[tp] = EpochEnd{Err: err}
		}
		return ends
	}
	for _, t := range reply.(*kmsg.OffsetForLeaderEpochResponse).Topics {
		for _, p := range t.Partitions {
			tp := TopicPartition{Topic: t.Topic, Partition: p.Partition}
			switch err := kerr.ErrorForCode(p.ErrorCode); {
			case err == nil:
				// For an empty log the embedded brokers answer with their own epoch and offset 0, wherever the log starts.
				ends[tp] = EpochEnd{Known: p.EndOffset >= 0 && p.LeaderEpoch >= 0 && p.LeaderEpoch <= asked[tp], Epoch: p.LeaderEpoch, Offset: p.EndOffset}
			case IsRetriable(err):
				ends[tp] = EpochEnd{Err: err}
			}
		}
	}
	return ends
}
