package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/IBM/sarama"

	"clients/must"
)

const firstTimestamp = 1_700_000_000_000

type (
	message = sarama.ProducerMessage
	text    = sarama.StringEncoder
)

func send(producer sarama.SyncProducer, m *message) error {
	_, _, err := producer.SendMessage(m)
	return err
}

func sendRecords() {
	codecs := []sarama.CompressionCodec{
		sarama.CompressionNone, sarama.CompressionGZIP, sarama.CompressionSnappy,
		sarama.CompressionLZ4, sarama.CompressionZSTD,
	}
	if !version.IsAtLeast(sarama.V2_1_0_0) {
		codecs[4] = sarama.CompressionNone
	}
	for i, codec := range codecs {
		config := newConfig()
		config.Producer.Compression = codec
		producer := must.Get(sarama.NewSyncProducer(brokers, config))
		must.Succeed(send(producer, &message{
			Topic: name("records"), Key: text(codec.String()), Value: text(strings.Repeat(codec.String(), 20)),
			Headers:   []sarama.RecordHeader{{Key: []byte("trace"), Value: []byte("1")}},
			Timestamp: time.UnixMilli(firstTimestamp + int64(i+1)*1000),
		}))
		must.Succeed(producer.Close())
	}
	config := newConfig()
	config.Producer.MaxMessageBytes = 3_000_000
	producer := must.Get(sarama.NewSyncProducer(brokers, config))
	must.Succeed(send(producer, &message{Topic: name("records"), Partition: 1, Value: text("v")}))
	must.Succeed(send(producer, &message{Topic: name("records"), Partition: 2, Key: text("k")}))
	must.Succeed(send(producer, &message{Topic: name("new"), Value: text("v")}))
	large := text(strings.Repeat("x", 2_000_000))
	attempt("too large", send(producer, &message{Topic: name("compacted"), Key: text("k"), Value: large}))
	attempt("no key for a compacted topic", send(producer, &message{Topic: name("compacted"), Value: text("v")}))
	must.Succeed(producer.Close())
}

func read(messages <-chan *sarama.ConsumerMessage, count int) (records []string) {
	for range count {
		m := <-messages
		record := fmt.Sprintf("%d@%d %#v=%q null:%t", m.Partition, m.Offset, string(m.Key), m.Value, m.Value == nil)
		for _, header := range m.Headers {
			record += fmt.Sprintf(" %s:%s", header.Key, header.Value)
		}
		records = append(records, record)
	}
	slices.Sort(records)
	return records
}

// member passes on what it reads, and marks all but the last two records of the first partition.
type member chan *sarama.ConsumerMessage

func (member) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (member) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (m member) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for record := range claim.Messages() {
		if record.Offset < 3 {
			session.MarkMessage(record, "note")
		}
		m <- record
	}
	return nil
}

func readInGroup() {
	for _, count := range []int{7, 2} {
		group := must.Get(sarama.NewConsumerGroup(brokers, name("group"), newConfig()))
		ctx, leave := context.WithCancel(context.Background())
		records := make(member, 100)
		go func() {
			fmt.Println("read in a group:", read(records, count))
			leave()
		}()
		for ctx.Err() == nil {
			must.Succeed(group.Consume(ctx, []string{name("records")}, records))
		}
		must.Succeed(group.Close())
	}
}

func readPartition(config *sarama.Config, topic string, offset int64, count int) []string {
	consumer := must.Get(sarama.NewConsumer(brokers, config))
	partition := must.Get(consumer.ConsumePartition(topic, 0, offset))
	records := read(partition.Messages(), count)
	must.Succeed(partition.Close())
	must.Succeed(consumer.Close())
	return records
}

func seek() {
	client := must.Get(sarama.NewClient(brokers, newConfig()))
	fmt.Println("end:", must.Get(client.GetOffset(name("records"), 0, sarama.OffsetNewest)))
	offset := must.Get(client.GetOffset(name("records"), 0, firstTimestamp+3500))
	fmt.Println("from a time:", readPartition(newConfig(), name("records"), offset, 2))
	offsets := must.Get(sarama.NewOffsetManagerFromClient(name("assigned"), client))
	next, metadata := must.Get(offsets.ManagePartition(name("records"), 0)).NextOffset()
	fmt.Printf("committed by a new group: %d %q\n", next, metadata)
}

func transact() {
	config := newConfig()
	config.Producer.Idempotent, config.Net.MaxOpenRequests = true, 1
	config.Producer.Transaction.ID, config.Producer.Transaction.Retry.Max = name("writer"), 300
	begin := func(producer sarama.SyncProducer, value text) {
		must.Succeed(producer.BeginTxn())
		must.Succeed(send(producer, &message{Topic: name("transactions"), Value: value}))
	}
	writer := must.Get(sarama.NewSyncProducer(brokers, config))
	begin(writer, "aborted")
	must.Succeed(writer.AbortTxn())
	begin(writer, "committed")
	offsets := map[string][]*sarama.PartitionOffsetMetadata{name("records"): {{Offset: 4}}}
	must.Succeed(writer.AddOffsetsToTxn(offsets, name("processor")))
	must.Succeed(writer.CommitTxn())
	begin(writer, "fenced")
	successor := must.Get(sarama.NewSyncProducer(brokers, config))
	attempt("commit when fenced", writer.CommitTxn())
	begin(successor, "last")
	must.Succeed(successor.CommitTxn())

	reader := newConfig()
	fmt.Println("read_uncommitted:", readPartition(reader, name("transactions"), sarama.OffsetOldest, 4))
	reader.Consumer.IsolationLevel = sarama.ReadCommitted
	fmt.Println("read_committed:", readPartition(reader, name("transactions"), sarama.OffsetOldest, 2))
}
