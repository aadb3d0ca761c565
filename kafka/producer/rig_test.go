package producer_test

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/ledger"
)

const (
	// Under this setting a batch leaves only for another reason than time.
	noLingerEnds  = "linger.ms=60000"
	noIdempotence = "enable.idempotence=false"
	// This fault holds a reply back for longer than any test runs.
	silence = "delay=1h"
)

var must = kafkatest.Must

// rig is a producer with a topic of its own.
type rig struct {
	*producer.Producer
	t      *testing.T
	broker *kafkatest.Broker
	topic  string
}

func newRig(t *testing.T, partitions int32, pairs ...string) *rig {
	t.Helper()
	broker := kafkatest.New(t)
	return rigOn(t, broker, broker.Topic(partitions), pairs...)
}

func rigOn(t *testing.T, broker *kafkatest.Broker, topic string, pairs ...string) *rig {
	t.Helper()
	producer := producer.New(broker.Cluster(), kafkatest.Settings(t, pairs...), nil)
	t.Cleanup(producer.Close)
	return &rig{producer, t, broker, topic}
}

func transactional() string { return "transactional.id=" + kafkatest.Name("txn") }

func (r *rig) message(value string) *producer.Message {
	return &producer.Message{Topic: r.topic, Value: []byte(value), Traced: true}
}

func (r *rig) messageTo(partition int32, value string) *producer.Message {
	m := r.message(value)
	m.Partition = &partition
	return m
}

// promise is a receipt to come.
type promise struct {
	t        *testing.T
	receipts chan producer.Receipt
}

func (r *rig) post(m *producer.Message) promise {
	r.t.Helper()
	p := promise{r.t, make(chan producer.Receipt, 1)}
	must(r.t, r.Send(r.t.Context(), m, func(receipt producer.Receipt) { p.receipts <- receipt }))
	return p
}

func (r *rig) postAll(values ...string) []promise {
	r.t.Helper()
	promises := make([]promise, len(values))
	for i, value := range values {
		promises[i] = r.post(r.message(value))
	}
	return promises
}

// is waits for the receipt, which must have this outcome.
func (p promise) is(outcome event.Outcome) producer.Receipt {
	p.t.Helper()
	select {
	case receipt := <-p.receipts:
		if receipt.Outcome != outcome {
			p.t.Fatalf("the record is %s (%v), want %s", receipt.Outcome, receipt.Err, outcome)
		}
		return receipt
	case <-time.After(kafkatest.Patience):
		p.t.Fatal("no receipt came")
		return producer.Receipt{}
	}
}

func (r *rig) store(value string) producer.Receipt {
	r.t.Helper()
	return r.post(r.message(value)).is(event.Stored)
}

// storeAll sends the values in one run, and flushes.
func (r *rig) storeAll(values ...string) []producer.Receipt {
	r.t.Helper()
	return r.allStored(r.postAll(values...))
}

// storeUndisturbed is storeAll, done again if a sender that was still at work took the first batch early.
func (r *rig) storeUndisturbed(values ...string) (receipts []producer.Receipt) {
	r.t.Helper()
	kafkatest.Eventually(r.t, func() error {
		promises := r.postAll(values...)
		// A flush must not meet records that still await metadata, or it sends them one by one.
		r.awaitPartition(func(l ledger.Partition) bool { return l.Waiting.Records > 0 || l.Last != nil })
		receipts = r.allStored(promises)
		if reason := receipts[0].Trace.Batch.Reason; reason == event.SenderBusy || reason == event.AwaitedBroker {
			return errors.New("the first batch left early or late")
		}
		return nil
	})
	return receipts
}

func holding(stored []kmsg.RecordBatch, offset int64) kmsg.RecordBatch {
	return stored[slices.IndexFunc(stored, func(b kmsg.RecordBatch) bool { return offset < b.FirstOffset+int64(b.NumRecords) })]
}

func (r *rig) allStored(promises []promise) []producer.Receipt {
	r.t.Helper()
	r.flush()
	receipts := make([]producer.Receipt, len(promises))
	for i, p := range promises {
		receipts[i] = p.is(event.Stored)
	}
	return receipts
}

func (r *rig) refusal(m *producer.Message) error {
	r.t.Helper()
	err := r.Send(r.t.Context(), m, func(producer.Receipt) { r.t.Error("a refused record got a receipt") })
	if err == nil {
		r.t.Fatal("the record was taken")
	}
	return err
}

func (r *rig) flush() {
	r.t.Helper()
	must(r.t, r.Flush(r.t.Context()))
}

func (r *rig) arm(text string) {
	r.t.Helper()
	rule, err := fault.Parse(text)
	must(r.t, err)
	r.Arm(rule)
}

func (r *rig) await(what string, holds func(*ledger.Client) bool) {
	r.t.Helper()
	kafkatest.Eventually(r.t, func() error {
		if snapshot := r.Snapshot(); !holds(snapshot) {
			return fmt.Errorf("never %s: %+v", what, snapshot.Partitions)
		}
		return nil
	})
}

// awaitPartition waits on partition 0.
func (r *rig) awaitPartition(holds func(ledger.Partition) bool) {
	r.t.Helper()
	r.await("the lane that was awaited", func(s *ledger.Client) bool {
		return holds(s.Partitions[kafka.TopicPartition{Topic: r.topic}])
	})
}

func (r *rig) awaitInFlight() {
	r.t.Helper()
	r.awaitPartition(func(l ledger.Partition) bool { return l.Requests == 1 })
}

// log reads the topic back once it holds count records, since only acks=all tells when a record can be read.
func (r *rig) log(count int) []*kgo.Record {
	r.t.Helper()
	var records []*kgo.Record
	kafkatest.Eventually(r.t, func() error {
		records = r.broker.Log(r.topic)
		if len(records) < count {
			return fmt.Errorf("the log holds %d records, want %d", len(records), count)
		}
		return nil
	})
	return records
}

func (r *rig) wantLog(values ...string) {
	r.t.Helper()
	wantValues(r.t, r.log(len(values)), values...)
}

func wantValues(t *testing.T, records []*kgo.Record, values ...string) {
	t.Helper()
	if got := kafkatest.ValuesOf(records); !slices.Equal(got, values) {
		t.Fatalf("the log holds %.8q, want %.8q", got, values)
	}
}

func (r *rig) leader(partition int32) int32 {
	r.t.Helper()
	topic, err := r.broker.Cluster().Topic(r.t.Context(), r.topic)
	must(r.t, err)
	return topic.Partitions[partition].Leader
}

// storedBatches fetches a partition's data batches with the bare client.
func (r *rig) storedBatches(partition int32) []kmsg.RecordBatch {
	r.t.Helper()
	const controlBit = 0x20
	topics, err := r.broker.Admin.ListTopics(r.t.Context(), r.topic)
	must(r.t, err)
	topic, end := topics[r.topic], r.broker.Ends(r.topic)[partition]
	leader := r.broker.Client().Broker(int(topic.Partitions[partition].Leader))
	var batches []kmsg.RecordBatch
	asked := kmsg.NewFetchRequestTopicPartition()
	for asked.Partition, asked.PartitionMaxBytes = partition, 32<<20; asked.FetchOffset < end; {
		request := kmsg.NewPtrFetchRequest()
		request.Topics = []kmsg.FetchRequestTopic{{Topic: r.topic, TopicID: topic.ID, Partitions: []kmsg.FetchRequestTopicPartition{asked}}}
		reply, err := request.RequestWith(r.t.Context(), leader)
		must(r.t, err)
		data := reply.Topics[0].Partitions[0].RecordBatches
		if len(data) == 0 {
			r.t.Fatalf("no batch at offset %d: %+v", asked.FetchOffset, reply)
		}
		for len(data) > 0 {
			var stored kmsg.RecordBatch
			must(r.t, stored.ReadFrom(data))
			if stored.Attributes&controlBit == 0 {
				batches = append(batches, stored)
			}
			data, asked.FetchOffset = data[storedSize(stored):], stored.FirstOffset+int64(stored.NumRecords)
		}
	}
	return batches
}

// storedSize adds the offset and length fields, which a batch's length leaves out.
func storedSize(stored kmsg.RecordBatch) int { return 12 + int(stored.Length) }

// numbered makes count distinct values of one size.
func numbered(count, size int) []string {
	values := make([]string, count)
	for i := range values {
		values[i] = padded(fmt.Sprint(i), size)
	}
	return values
}

func padded(text string, size int) string { return text + strings.Repeat(".", size-len(text)) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func says(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, want one that says %q", err, words)
	}
}

// each runs a parallel subtest for each case.
func each[T any](t *testing.T, cases map[string]T, test func(*testing.T, T)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

func caseName(t *testing.T) string { return path.Base(t.Name()) }
