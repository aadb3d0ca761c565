package cluster_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cluster"
	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/kafkatest"
)

// begin opens a transaction of the id "x", with the value "x" in each of the partitions.
func (r *rig) begin(timeout time.Duration, partitions ...int32) *kgo.Client {
	r.t.Helper()
	client := r.Client(kgo.TransactionalID("x"), kgo.TransactionTimeout(timeout), kgo.DefaultProduceTopic("t"),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	kafkatest.Must(r.t, client.BeginTransaction())
	for _, partition := range partitions {
		kafkatest.Must(r.t, client.ProduceSync(r.t.Context(), kafkatest.Values(partition, "x")...).FirstErr())
	}
	return client
}

func TestAMarkerKeepsItsPlaceInEachTail(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1", []int32{0, 1}, []int32{2, 0})
	client := r.begin(time.Minute, 0, 1)
	r.hold(1)
	r.send(0, produceValue(0, 1, "a")).gets("offset 1")
	kafkatest.Must(t, client.EndTransaction(t.Context(), kgo.TryCommit))
	r.send(0, produceValue(0, 1, "b")).gets("offset 3")
	r.send(2, produceValue(1, 1, "c")).gets("offset 2")
	described, err := r.Admin.DescribeTransactions(t.Context(), "x")
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the state", described["x"].State, "PrepareCommit")
	kafkatest.Equal(t, "the timeout", described["x"].TimeoutMillis, 60_000)
	r.release(1)
	kafkatest.Must(t, client.BeginTransaction())
	kafkatest.Must(t, client.ProduceSync(t.Context(), kafkatest.Values(0, "y")...).FirstErr())
	kafkatest.Must(t, client.EndTransaction(t.Context(), kgo.TryCommit))
	kafkatest.Equal(t, "the log", r.committed(), []string{"0/0=x", "0/1=a", "0/3=b", "0/4=y", "1/0=x", "1/2=c"})
}

func TestAPartitionThatCannotTakeAMarkerHoldsNoOtherUp(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "2", []int32{0, 1}, []int32{2, 0})
	client := r.begin(time.Minute, 0, 1)
	r.hold(1)
	kafkatest.Must(t, client.EndTransaction(t.Context(), kgo.TryCommit))
	r.send(2, produceValue(1, 1, "a")).gets("offset 2")
	r.do(nodes.Stop, 1)
	r.send(2, produceValue(1, -1, "b")).gets("offset 3")
	r.release(1)
	r.do(nodes.Start, 1)
	kafkatest.Equal(t, "the log", r.committed(), []string{"0/0=x", "1/0=x", "1/2=a", "1/3=b"})
}

func TestAMarkerThatAnElectionRemovesIsWrittenAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1", []int32{0, 1})
	client := r.begin(time.Minute, 0)
	r.hold(1)
	kafkatest.Must(t, client.EndTransaction(t.Context(), kgo.TryCommit))
	r.do(nodes.Crash, 0)
	r.send(1, produceValue(0, -1, "a")).gets("offset 2")
	kafkatest.Equal(t, "the log", r.committed(), []string{"0/0=x", "0/2=a"})
}

func TestABatchInTheTailIsAbortedWhenItsProducerIsFencedOrTimesOut(t *testing.T) {
	t.Parallel()
	for name, timeout := range map[string]time.Duration{"fenced": time.Minute, "timed out": 100 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, cluster.Options{}, "1", []int32{0, 1})
			r.hold(1)
			old := r.begin(timeout)
			old.Produce(t.Context(), kafkatest.Values(0, "x")[0], nil)
			if name == "fenced" {
				r.awaitOwnEnd(0, 1)
				next := r.Client(kgo.TransactionalID("x"))
				// It is answered only once the abort is complete.
				go func() { _, _, _ = next.ProducerID(t.Context()) }()
			}
			r.awaitOwnEnd(0, 2)
			r.send(0, produceValue(0, 1, "a")).gets("offset 2")
			r.release(1)
			kafkatest.Must(t, old.Flush(t.Context()))
			if old.EndTransaction(t.Context(), kgo.TryCommit) == nil {
				t.Error("the old producer could commit")
			}
			kafkatest.Equal(t, "the log", r.committed(), []string{"0/2=a"})
		})
	}
}

func TestACommitToAFolderIsAnsweredOnlyOnceItIsStored(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r := newRig(t, cluster.Options{Dir: dir}, "1", []int32{0, 1})
	client := r.begin(time.Minute, 0)
	r.slow(1, 200*time.Millisecond)
	kafkatest.Must(t, client.EndTransaction(t.Context(), kgo.TryCommit))
	kafkatest.Equal(t, "the log", afterAKill(t, dir).committed(), []string{"0/0=x"})
}

func TestATransactionTimesOutAfterARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r := newRig(t, cluster.Options{Dir: dir}, "1", []int32{0, 1})
	r.begin(time.Second, 0)
	r.Stop()
	newRig(t, cluster.Options{Dir: dir}, "").awaitOwnEnd(0, 2)
}

func TestATopicThatIsCreatedAgainKeepsAnOffsetForAMarkerThatWaits(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1", []int32{0, 1})
	create := func() {
		created := ask[*kmsg.CreateTopicsResponse](t, r.Addresses[0], &kmsg.CreateTopicsRequest{
			Version: 2,
			Topics: []kmsg.CreateTopicsRequestTopic{{
				Topic: "u", NumPartitions: -1, ReplicationFactor: -1,
				ReplicaAssignment: []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Replicas: []int32{0, 2}}},
			}},
		})
		kafkatest.Must(t, kerr.ErrorForCode(created.Topics[0].ErrorCode))
	}
	create()
	client := r.begin(time.Minute, 0)
	kafkatest.Must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "u"}).FirstErr())
	r.hold(1)
	r.hold(2)
	kafkatest.Must(t, client.EndTransaction(t.Context(), kgo.TryCommit))
	r.DeleteTopic("u")
	create()
	request := produceValue(0, 1, "a")
	request.Topics[0].Topic = "u"
	promised := ask[*kmsg.ProduceResponse](t, r.Addresses[0], request).Topics[0].Partitions[0]
	kafkatest.Must(t, kerr.ErrorForCode(promised.ErrorCode))
	r.release(1)
	r.release(2)
	kafkatest.Equal(t, "the offset of the new topic's record", r.CommittedLog("u")[0].Offset, promised.BaseOffset)
	kafkatest.Equal(t, "the other topic's log", r.committed(), []string{"0/0=x"})
}
