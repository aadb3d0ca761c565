package kafkatest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"batchscope/kafka/batch/batchtest"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Write stores records in the partitions that they name.
func (b *Broker) Write(topic string, records ...*kgo.Record) {
	b.t.Helper()
	b.writeWith(b.client, topic, records)
}

func (b *Broker) writeWith(client *kgo.Client, topic string, records []*kgo.Record) {
	b.t.Helper()
	for _, record := range records {
		record.Topic = topic
	}
	Must(b.t, client.ProduceSync(b.t.Context(), records...).FirstErr())
}

// Flood stores so many batches of exactly size short records. It encodes one batch
// and sends it again and again, which costs little even under the race detector.
func (b *Broker) Flood(topic string, partition int32, batches, size int) {
	b.t.Helper()
	write := b.Repeater(topic, size, []byte("flood"))
	for range batches {
		Must(b.t, write(partition))
	}
}

// Repeater encodes one batch of so many records, and returns a function that writes it. That costs nothing for each record.
func (b *Broker) Repeater(topic string, size int, value []byte) func(partition int32) error {
	b.t.Helper()
	stored := batchtest.Encode(time.Now(), slices.Repeat([]kmsg.Record{{Value: value}}, size)...)
	metadata, err := metadataOf(topic).RequestWith(b.t.Context(), b.client)
	Must(b.t, err)
	leaders := map[int32]*kgo.Broker{}
	for _, p := range metadata.Topics[0].Partitions {
		leaders[p.Partition] = b.client.Broker(int(p.Leader))
	}
	return func(partition int32) error {
		request := kmsg.NewPtrProduceRequest()
		request.Acks, request.Topics = -1, []kmsg.ProduceRequestTopic{{
			Topic: topic, TopicID: metadata.Topics[0].TopicID, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: stored}},
		}}
		reply, err := request.RequestWith(b.t.Context(), leaders[partition])
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode)
	}
}

// Values makes records for one partition.
func Values(partition int32, values ...string) []*kgo.Record {
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Partition: partition, Value: []byte(value)}
	}
	return records
}

// Transaction is an open transaction of its own producer.
type Transaction struct {
	ID     string
	broker *Broker
	client *kgo.Client
	topic  string
	last   map[int32]int64
}

// Begin writes records in a new transaction and leaves it open.
func (b *Broker) Begin(topic string, records ...*kgo.Record) *Transaction {
	b.t.Helper()
	tx := &Transaction{ID: Name("txn"), broker: b, topic: topic, last: map[int32]int64{}}
	tx.client = b.Client(kgo.TransactionalID(tx.ID), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	tx.Again(records...)
	return tx
}

// Again begins the same producer's next transaction, once the last has ended.
func (tx *Transaction) Again(records ...*kgo.Record) {
	tx.broker.t.Helper()
	clear(tx.last)
	Must(tx.broker.t, tx.client.BeginTransaction())
	tx.Write(records...)
}

// Write adds records to the transaction.
func (tx *Transaction) Write(records ...*kgo.Record) {
	tx.broker.t.Helper()
	tx.broker.writeWith(tx.client, tx.topic, records)
	for _, record := range records {
		tx.last[record.Partition] = record.Offset
	}
}

// Commit commits, and waits for the markers.
func (tx *Transaction) Commit() { tx.end(kgo.TryCommit) }

// Abort aborts, and waits for the markers.
func (tx *Transaction) Abort() { tx.end(kgo.TryAbort) }

// end waits because Apache Kafka answers before it has written the markers.
func (tx *Transaction) end(how kgo.TransactionEndTry) {
	b := tx.broker
	b.t.Helper()
	before := b.Ends(tx.topic)
	Must(b.t, tx.client.EndTransaction(b.t.Context(), how))
	Eventually(b.t, func() error {
		after := b.Ends(tx.topic)
		for partition := range tx.last {
			if after[partition] == before[partition] {
				return fmt.Errorf("no marker in partition %d", partition)
			}
		}
		return nil
	})
}

// Ends is each partition's high watermark.
func (b *Broker) Ends(topic string) map[int32]int64 {
	b.t.Helper()
	return b.offsets(b.Admin.ListEndOffsets, topic)
}

func (b *Broker) offsets(list func(context.Context, ...string) (kadm.ListedOffsets, error), topic string) map[int32]int64 {
	b.t.Helper()
	offsets := map[int32]int64{}
	Eventually(b.t, func() error {
		listed, err := list(b.t.Context(), topic)
		listed.Each(func(o kadm.ListedOffset) { offsets[o.Partition] = o.Offset })
		return cmp.Or(err, listed.Error())
	})
	return offsets
}

// Log reads back every data record of a topic, aborted ones too, in order of partition and offset.
func (b *Broker) Log(topic string) []*kgo.Record {
	b.t.Helper()
	return b.read(topic, kgo.ReadUncommitted())
}

// CommittedLog is Log as a read_committed consumer gets it. It waits until no transaction is open.
func (b *Broker) CommittedLog(topic string) []*kgo.Record {
	b.t.Helper()
	Eventually(b.t, func() error {
		stable, ends := b.offsets(b.Admin.ListCommittedOffsets, topic), b.Ends(topic)
		for partition, end := range ends {
			if stable[partition] != end {
				return fmt.Errorf("a transaction is open in partition %d", partition)
			}
		}
		return nil
	})
	return b.read(topic, kgo.ReadCommitted())
}

func (b *Broker) read(topic string, isolation kgo.IsolationLevel) []*kgo.Record {
	b.t.Helper()
	ends := b.Ends(topic)
	for partition, start := range b.offsets(b.Admin.ListStartOffsets, topic) {
		if start == ends[partition] {
			delete(ends, partition)
		}
	}
	client := b.Client(kgo.ConsumeTopics(topic), kgo.KeepControlRecords(), kgo.FetchIsolationLevel(isolation))
	defer client.Close()
	ctx, cancel := context.WithTimeout(b.t.Context(), Patience)
	defer cancel()
	var records []*kgo.Record
	for len(ends) > 0 {
		fetches := client.PollFetches(ctx)
		Must(b.t, fetches.Err())
		for _, record := range fetches.Records() {
			if !record.Attrs.IsControl() {
				records = append(records, record)
			}
			if record.Offset+1 >= ends[record.Partition] {
				delete(ends, record.Partition)
			}
		}
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return cmp.Compare(a.Partition, b.Partition) })
	return records
}

// ValuesOf lists the records' values.
func ValuesOf(records []*kgo.Record) []string {
	values := make([]string, len(records))
	for i, record := range records {
		values[i] = string(record.Value)
	}
	return values
}

// Commit sets a group's offsets in a topic, by partition.
func (b *Broker) Commit(group, topic string, offsets map[int32]int64) {
	b.t.Helper()
	commits := kadm.Offsets{}
	for partition, offset := range offsets {
		commits.AddOffset(topic, partition, offset, -1)
	}
	Eventually(b.t, func() error { return b.Admin.CommitAllOffsets(b.t.Context(), group, commits) })
}

// DeleteBefore moves a partition's start, as retention would.
func (b *Broker) DeleteBefore(topic string, partition int32, offset int64) {
	b.t.Helper()
	before := kadm.Offsets{}
	before.AddOffset(topic, partition, offset, -1)
	deleted, err := b.Admin.DeleteRecords(b.t.Context(), before)
	Must(b.t, cmp.Or(err, deleted.Error()))
}

// AddPartitions grows a topic to a total.
func (b *Broker) AddPartitions(topic string, total int32) {
	b.t.Helper()
	grown, err := b.Admin.UpdatePartitions(b.t.Context(), int(total), topic)
	Must(b.t, cmp.Or(err, grown.Error()))
	b.AwaitPartitions(topic, total)
	b.client.ForceMetadataRefresh()
}

// Compacted is the configs of a topic that is compacted as soon as it can be. Apache
// Kafka spares the newest segment, and begins one with a record dated a minute after the last began.
var Compacted = []string{"cleanup.policy=compact", "segment.ms=60000", "min.cleanable.dirty.ratio=0.001"}

// ShareFromStart makes a share group that does not exist yet begin at the start of its topics.
func (b *Broker) ShareFromStart(group string) {
	b.t.Helper()
	altered, err := (&kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group,
		Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: "share.auto.offset.reset", Value: new("earliest")}},
	}}}).RequestWith(b.t.Context(), b.client)
	Must(b.t, err)
	Must(b.t, kerr.ErrorForCode(altered.Resources[0].ErrorCode))
}

// FailStartOffsets makes the embedded brokers answer with UNKNOWN_SERVER_ERROR when asked for a share group's start offsets.
func (b *Broker) FailStartOffsets(group string) {
	b.Fake.ControlKey(kmsg.DescribeShareGroupOffsets.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		reply := request.ResponseKind().(*kmsg.DescribeShareGroupOffsetsResponse)
		reply.Groups = []kmsg.DescribeShareGroupOffsetsResponseGroup{{GroupID: group, ErrorCode: kerr.UnknownServerError.Code}}
		return reply, nil, true
	})
}
