package cluster_test

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cluster"
	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/batch/batchtest"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/wire"
)

// rig is an embedded cluster with a topic named "t". Unless a test sets a timing, nothing happens there with time.
type rig struct {
	*kafkatest.Broker
	t *testing.T

	mu     sync.Mutex
	events []event.Event
}

// newRig gives each partition of the topic a list of replicas.
func newRig(t *testing.T, serve cluster.Options, minInSync string, partitions ...[]int32) *rig {
	t.Helper()
	serve.ReplicaLagTime = cmp.Or(serve.ReplicaLagTime, time.Hour)
	serve.FenceCrashedAfter = cmp.Or(serve.FenceCrashedAfter, time.Millisecond)
	serve.FencePausedAfter = cmp.Or(serve.FencePausedAfter, time.Hour)
	serve.PreferredLeaderAfter = cmp.Or(serve.PreferredLeaderAfter, time.Hour)
	serve.Journal = &journal.Journal{}
	r := &rig{t: t}
	serve.Journal.Tee(func(e event.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.events = append(r.events, e)
	})
	r.Broker = kafkatest.EmbeddedWith(t, serve)
	topic := kmsg.CreateTopicsRequestTopic{
		Topic: "t", NumPartitions: -1, ReplicationFactor: -1,
		Configs: []kmsg.CreateTopicsRequestTopicConfig{{Name: "min.insync.replicas", Value: &minInSync}},
	}
	for i, replicas := range partitions {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment,
			kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(i), Replicas: replicas})
	}
	if len(partitions) > 0 {
		request := &kmsg.CreateTopicsRequest{Version: 2, Topics: []kmsg.CreateTopicsRequestTopic{topic}}
		created := ask[*kmsg.CreateTopicsResponse](t, r.Addresses[0], request)
		kafkatest.Must(t, kerr.ErrorForCode(created.Topics[0].ErrorCode))
	}
	return r
}

func (r *rig) do(verb nodes.Verb, brokers ...int32) {
	r.t.Helper()
	for _, id := range brokers {
		kafkatest.Must(r.t, r.Brokers.Do(r.t.Context(), nodes.Command{Verb: verb, Broker: id}))
	}
}

func (r *rig) slow(broker int32, delay time.Duration) {
	r.t.Helper()
	kafkatest.Must(r.t, r.Brokers.Do(r.t.Context(), nodes.Command{Verb: nodes.Slow, Broker: broker, Delay: delay}))
}

// hold keeps a broker from copying, while it goes on answering.
func (r *rig) hold(broker int32)    { r.slow(broker, 30*time.Minute) }
func (r *rig) release(broker int32) { r.slow(broker, 0) }

func (r *rig) seen() []event.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

func (r *rig) metadata(broker int32) *kmsg.MetadataResponse {
	r.t.Helper()
	return ask[*kmsg.MetadataResponse](r.t, r.Addresses[broker], &kmsg.MetadataRequest{Version: 12})
}

// leadership describes a partition of the only topic as one broker lists it.
func (r *rig) leadership(broker, partition int32) string {
	r.t.Helper()
	p := r.metadata(broker).Topics[0].Partitions[partition]
	return fmt.Sprintf("leader %d of %v, ISR %v", p.Leader, p.Replicas, slices.Sorted(slices.Values(p.ISR)))
}

// ownEnd is one replica's log end offset in the first partition.
func (r *rig) ownEnd(broker int32) int64 {
	r.t.Helper()
	return ask[*kmsg.ListOffsetsResponse](r.t, r.Addresses[broker], &kmsg.ListOffsetsRequest{
		Version: 4, ReplicaID: -2, Topics: []kmsg.ListOffsetsRequestTopic{{
			Topic:      "t",
			Partitions: []kmsg.ListOffsetsRequestTopicPartition{{CurrentLeaderEpoch: -1, Timestamp: -1}},
		}},
	}).Topics[0].Partitions[0].Offset
}

func (r *rig) awaitOwnEnd(broker int32, want int64) {
	r.t.Helper()
	r.await(fmt.Sprint(want), func() string { return fmt.Sprint(r.ownEnd(broker)) })
}

func (r *rig) await(want string, got func() string) {
	r.t.Helper()
	kafkatest.Eventually(r.t, func() error {
		if now := got(); now != want {
			return fmt.Errorf("got %s, want %s", now, want)
		}
		return nil
	})
}

// committed lists what a read_committed consumer reads, as partition/offset=value.
func (r *rig) committed() (records []string) {
	r.t.Helper()
	for _, record := range r.CommittedLog("t") {
		records = append(records, fmt.Sprintf("%d/%d=%s", record.Partition, record.Offset, record.Value))
	}
	slices.Sort(records)
	return records
}

func produceValue(partition int32, acks int16, value string) *kmsg.ProduceRequest {
	records := batchtest.Encode(time.Now(), kmsg.Record{Value: []byte(value)})
	return &kmsg.ProduceRequest{Version: 10, Acks: acks, TimeoutMillis: 600_000, Topics: []kmsg.ProduceRequestTopic{
		{Topic: "t", Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: records}}},
	}}
}

// producer is a connection that sends Produce requests, and reads their replies when it is told to.
type producer struct {
	t    *testing.T
	conn net.Conn
	in   *bufio.Reader
}

func (r *rig) send(broker int32, requests ...*kmsg.ProduceRequest) producer {
	r.t.Helper()
	conn := dialAndSend(r.t, r.Addresses[broker], requests[0])
	for _, request := range requests[1:] {
		_, err := conn.Write(kmsg.NewRequestFormatter().AppendRequest(nil, request, 1))
		kafkatest.Must(r.t, err)
	}
	kafkatest.Must(r.t, conn.SetDeadline(time.Now().Add(kafkatest.Patience)))
	return producer{r.t, conn, bufio.NewReader(conn)}
}

// gets reads the next reply, which must give an offset or the name of an error.
func (p producer) gets(want string) {
	p.t.Helper()
	frame, err := wire.ReadFrame(p.in)
	kafkatest.Must(p.t, err)
	reply := &kmsg.ProduceResponse{Version: 10}
	_, err = wire.DecodeReply(frame.Bytes, reply)
	kafkatest.Must(p.t, err)
	answer := reply.Topics[0].Partitions[0]
	got := fmt.Sprint("offset ", answer.BaseOffset)
	if answer.ErrorCode != 0 {
		got = kerr.TypedErrorForCode(answer.ErrorCode).Message
	}
	kafkatest.Equal(p.t, "the answer", got, want)
}

func (r *rig) fetch(broker int32, offset int64) kmsg.FetchResponseTopicPartition {
	r.t.Helper()
	asked := kmsg.NewFetchRequestTopicPartition()
	asked.FetchOffset, asked.PartitionMaxBytes = offset, 1<<20
	request := kmsg.NewPtrFetchRequest()
	request.Version = 12
	request.Topics = []kmsg.FetchRequestTopic{{Topic: "t", Partitions: []kmsg.FetchRequestTopicPartition{asked}}}
	return ask[*kmsg.FetchResponse](r.t, r.Addresses[broker], request).Topics[0].Partitions[0]
}
