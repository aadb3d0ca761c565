package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
)

// Bounds is the extent of a partition's log, as its leader gave it.
type Bounds struct {
	Start int64
	// Stable is the last stable offset: committed reading stops here.
	Stable int64
	// End is the high watermark, one past the last offset that can be read.
	End int64
	// Err says why the offsets are not known.
	Err error
}

// Found is one partition's answer to a search for an offset. Offset is -1 if there is none.
type Found struct {
	Offset int64
	Err    error
}

// ListOffsets takes these in place of a time.
const earliest, latest = -2, -1

type offsetQuestion struct {
	at        int64
	committed bool
	// ofReplica asks a leader or a follower for the end of its own log.
	ofReplica bool
}

// Bounds asks the leaders of all the topics' partitions. A broker that is down fails only its own.
func (c *Cluster) Bounds(ctx context.Context, topics ...Topic) map[TopicPartition]Bounds {
	// The last stable offset is asked for last. A record that is written between two answers would otherwise
	// lie between it and the end, and look like part of an open transaction.
	questions := []offsetQuestion{{at: earliest}, {at: latest}, {at: latest, committed: true}}
	bounds := map[TopicPartition]Bounds{}
	for tp, found := range c.listOffsets(ctx, topics, questions) {
		b := Bounds{Start: found[0].Offset, End: found[1].Offset, Stable: min(found[1].Offset, found[2].Offset)}
		for _, answer := range found {
			if answer.Err != nil {
				b = Bounds{Err: answer.Err}
			}
		}
		bounds[tp] = b
	}
	return bounds
}

// Ends asks only for the high watermarks, which takes a third of the requests that Bounds does.
func (c *Cluster) Ends(ctx context.Context, topics ...Topic) map[TopicPartition]Found {
	return c.findOffsets(ctx, topics, offsetQuestion{at: latest})
}

// OffsetsAt finds, in each partition, the first record whose time is at or after t.
func (c *Cluster) OffsetsAt(ctx context.Context, t time.Time, topics ...Topic) map[TopicPartition]Found {
	return c.findOffsets(ctx, topics, offsetQuestion{at: max(t.UnixMilli(), 0)})
}

func (c *Cluster) findOffsets(ctx context.Context, topics []Topic, question offsetQuestion) map[TopicPartition]Found {
	offsets := map[TopicPartition]Found{}
	for tp, found := range c.listOffsets(ctx, topics, []offsetQuestion{question}) {
		offsets[tp] = found[0]
	}
	return offsets
}

// TopicOffsets is some topics with the bounds of their partitions.
type TopicOffsets struct {
	Topics []Topic
	Bounds map[TopicPartition]Bounds
}

// TopicOffsets describes topics that must exist. It waits out a change of leader, but not a broker that is down.
func (c *Cluster) TopicOffsets(ctx context.Context, names ...string) (TopicOffsets, error) {
	giveUp := time.Now().Add(1500 * time.Millisecond)
	for {
		var listed TopicOffsets
		for _, name := range names {
			topic, err := c.Topic(ctx, name)
			if err != nil {
				return TopicOffsets{}, err
			}
			listed.Topics = append(listed.Topics, topic)
		}
		listed.Bounds = c.Bounds(ctx, listed.Topics...)
		if !listed.Changing() || time.Now().After(giveUp) || !task.Pause(ctx, 100*time.Millisecond) {
			return listed, ctx.Err()
		}
	}
}

// Changing reports whether a partition has an error that should pass in a moment. A lack of a leader may last.
func (s TopicOffsets) Changing() bool {
	for _, bounds := range s.Bounds {
		if bounds.Changing() {
			return true
		}
	}
	return false
}

// Changing reports whether the bounds are missing because of a change of leader, so that asking again soon may help.
func (b Bounds) Changing() bool {
	code, ok := errors.AsType[*kerr.Error](b.Err)
	return ok && code.Retriable && code != kerr.LeaderNotAvailable
}

func (c *Cluster) listOffsets(ctx context.Context, topics []Topic, questions []offsetQuestion) map[TopicPartition][]Found {
	ctx, cancel := c.withTimeout(ctx, answerTimeout)
	defer cancel()
	led := map[int32][]TopicPartition{}
	all := map[TopicPartition][]Found{}
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			if p.Leader < 0 {
				all[topic.At(p.ID)] = slices.Repeat([]Found{{Err: leaderless(p)}}, len(questions))
			} else {
				led[p.Leader] = append(led[p.Leader], topic.At(p.ID))
			}
		}
	}
	for _, answers := range task.Map(slices.Collect(maps.Keys(led)), func(leader int32) map[TopicPartition][]Found {
		return c.listOffsetsOn(ctx, leader, led[leader], questions)
	}) {
		maps.Copy(all, answers)
	}
	return all
}

func (c *Cluster) listOffsetsOn(ctx context.Context, leader int32, partitions []TopicPartition, questions []offsetQuestion) map[TopicPartition][]Found {
	answers := make(map[TopicPartition][]Found, len(partitions))
	var failure error
	for _, question := range questions {
		found := map[TopicPartition]Found{}
		if failure == nil {
			var reply kmsg.Response
			reply, failure = c.ask(ctx, leader, listOffsetsRequest(partitions, question))
			if failure == nil {
				for _, t := range reply.(*kmsg.ListOffsetsResponse).Topics {
					for _, p := range t.Partitions {
						found[TopicPartition{Topic: t.Topic, Partition: p.Partition}] = Found{p.Offset, TopicProblem(t.Topic, kerr.ErrorForCode(p.ErrorCode))}
					}
				}
			}
		}
		for _, tp := range partitions {
			answer, ok := found[tp]
			if failure != nil {
				answer.Err = failure
			} else if !ok {
				answer.Err = errors.New("the broker's response does not include the partition")
			}
			answers[tp] = append(answers[tp], answer)
		}
	}
	return answers
}

func listOffsetsRequest(partitions []TopicPartition, question offsetQuestion) *kmsg.ListOffsetsRequest {
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID, request.IsolationLevel = -1, isolationLevel(question.committed)
	if question.ofReplica {
		const debuggingReplica = -2
		request.ReplicaID = debuggingReplica
	}
	for _, tp := range partitions {
		if n := len(request.Topics); n == 0 || request.Topics[n-1].Topic != tp.Topic {
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: tp.Topic})
		}
		part := kmsg.NewListOffsetsRequestTopicPartition()
		part.Partition, part.Timestamp = tp.Partition, question.at
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, part)
	}
	return request
}

func isolationLevel(committed bool) int8 {
	if committed {
		return 1
	}
	return 0
}

// ask sends a request to one partition leader.
func (c *Cluster) ask(ctx context.Context, leader int32, request kmsg.Request) (kmsg.Response, error) {
	if leader < 0 {
		return nil, TopicProblem("", kerr.LeaderNotAvailable)
	}
	broker := c.client.Broker(int(leader))
	reply, err := broker.Request(ctx, request)
	// Cancelling a request closes its connection, which takes its neighbours' requests with it.
	if err != nil && ctx.Err() == nil {
		reply, err = broker.Request(ctx, request)
	}
	if err != nil {
		return nil, c.BrokerProblem(leader, err)
	}
	return reply, nil
}
