package kafka

import (
	"cmp"
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Fetch is a raw Fetch request to one leader. It joins no group and opens no session.
type Fetch struct {
	Leader int32
	// Parts come in order of need: only the first that has data may exceed its MaxBytes.
	Parts     []FetchPart
	Committed bool
	// Wait is how long the broker may hold the request for records to arrive.
	Wait time.Duration
	// MaxBytes, if set, lowers the limit on all parts together. The first batch comes whole even so.
	MaxBytes int32
}

// FetchPart asks for a partition's batches, from the one that holds Offset.
type FetchPart struct {
	TopicPartition
	TopicID  [16]byte
	Offset   int64
	MaxBytes int32
	// LeaderEpoch, if set, makes a leader of any other epoch refuse the part.
	LeaderEpoch *int32
}

// Fetched is one partition's stored bytes. The last batch may be cut off.
type Fetched struct {
	Bounds
	Data []byte
	// Aborted lists the aborted transactions that reach into Data, if the fetch was committed.
	Aborted []AbortedTransaction
}

// AbortedTransaction is a producer's transaction, by its first offset in a partition.
type AbortedTransaction struct {
	ProducerID  int64
	FirstOffset int64
}

// Fetch reads stored batches. A throttled broker may leave partitions out of the result.
func (c *Cluster) Fetch(ctx context.Context, fetch Fetch) (map[TopicPartition]Fetched, error) {
	all, _, err := c.FetchThrottled(ctx, fetch)
	return all, err
}

// FetchThrottled is Fetch, with the time for which the broker then throttles the client. The next fetch waits that long.
func (c *Cluster) FetchThrottled(ctx context.Context, fetch Fetch) (map[TopicPartition]Fetched, time.Duration, error) {
	ctx, cancel := c.withTimeout(ctx, slowAnswerTimeout+fetch.Wait)
	defer cancel()
	request, names := fetch.request(c.reliableEpochs.Load())
	answer, err := c.ask(ctx, fetch.Leader, request)
	if err != nil {
		return nil, 0, err
	}
	reply := answer.(*kmsg.FetchResponse)
	if err := kerr.ErrorForCode(reply.ErrorCode); err != nil {
		return nil, 0, err
	}
	all := map[TopicPartition]Fetched{}
	for _, t := range reply.Topics {
		if t.Topic == "" {
			t.Topic = names[t.TopicID]
		}
		for _, p := range t.Partitions {
			// A broker reads the two offsets one after the other, so the last stable one can be the later.
			fetched := Fetched{Data: p.RecordBatches, Bounds: Bounds{
				Start: p.LogStartOffset, Stable: min(p.LastStableOffset, p.HighWatermark), End: p.HighWatermark,
				Err: TopicProblem(t.Topic, kerr.ErrorForCode(p.ErrorCode)),
			}}
			for _, aborted := range p.AbortedTransactions {
				fetched.Aborted = append(fetched.Aborted, AbortedTransaction{aborted.ProducerID, aborted.FirstOffset})
			}
			all[TopicPartition{Topic: t.Topic, Partition: p.Partition}] = fetched
		}
	}
	return all, time.Duration(max(0, reply.ThrottleMillis)) * time.Millisecond, nil
}

// request also returns the topics' names by id, since newer replies carry only the id.
func (f Fetch) request(withEpochs bool) (*kmsg.FetchRequest, map[[16]byte]string) {
	const replyBytes = 8 << 20
	request := kmsg.NewPtrFetchRequest()
	request.ReplicaID, request.SessionEpoch = -1, -1
	request.MinBytes, request.MaxBytes, request.MaxWaitMillis = 1, cmp.Or(f.MaxBytes, replyBytes), int32(f.Wait.Milliseconds())
	request.IsolationLevel = isolationLevel(f.Committed)
	names := map[[16]byte]string{}
	for _, part := range f.Parts {
		names[part.TopicID] = part.Topic
		if n := len(request.Topics); n == 0 || request.Topics[n-1].Topic != part.Topic {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: part.Topic, TopicID: part.TopicID})
		}
		asked := kmsg.NewFetchRequestTopicPartition()
		asked.Partition, asked.FetchOffset, asked.PartitionMaxBytes = part.Partition, part.Offset, part.MaxBytes
		if withEpochs && part.LeaderEpoch != nil {
			asked.CurrentLeaderEpoch = *part.LeaderEpoch
		}
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, asked)
	}
	return request, names
}
