package findings

import (
	"cmp"

	"batchscope/kafka/event"
	"batchscope/kafka/partition"
	"batchscope/kafka/trace"
)

// wording is one piece of advice in each client's own names. Where one is missing, Java's serve, which are Kafka's.
type wording struct{ java, librdkafka, kafkaPython, kafkaJS, sarama, franzGo string }

var idempotence = wording{
	java:        "Set enable.idempotence=true.",
	kafkaPython: "Set enable_idempotence=True, which kafka-python has from version 2.2.",
	kafkaJS:     "Make the producer with idempotent: true and maxInFlightRequests: 1.",
	sarama:      "Set Producer.Idempotent = true, with Producer.RequiredAcks = WaitForAll and Net.MaxOpenRequests = 1.",
	franzGo:     "Remove kgo.DisableIdempotentWrite.",
}

var allAcks = wording{
	java: "Set acks=all.", kafkaPython: "Set acks='all'.", kafkaJS: "Send with acks: -1.",
	sarama: "Set Producer.RequiredAcks = WaitForAll.", franzGo: "Use kgo.RequiredAcks(kgo.AllISRAcks()).",
}

var advised = map[ID]wording{
	Duplicates: idempotence, Reordered: idempotence, NoIdempotence: idempotence, Lost: allAcks, WeakAcks: allAcks,
	Errors:             {java: "Mend the cause that the error names, and check that the application handles a call that fails."},
	UnknownTopic:       {java: "Check the topic's name, or create the topic."},
	Throttled:          {java: "Send or fetch less, compress, or ask for a higher producer_byte_rate, consumer_byte_rate or request_percentage."},
	ProducerPerRequest: {java: "Make one producer when the application starts, and share it."},
	HotPartition:       {java: "Choose a key with more distinct values, or leave the partition to the client."},
	BufferFull:         {java: "Find what slows the acks, or raise buffer.memory. max.block.ms limits the wait."},
	OpenTransaction: {
		java:        "Call commitTransaction or abortTransaction on every path, and keep transaction.timeout.ms short.",
		librdkafka:  "Commit or abort the transaction on every path, and keep transaction.timeout.ms short.",
		kafkaPython: "Call commit_transaction or abort_transaction on every path, and keep transaction_timeout_ms short.",
		kafkaJS:     "Call transaction.commit or transaction.abort on every path, and keep transactionTimeout short.",
		sarama:      "Call CommitTxn or AbortTxn on every path, and keep Producer.Transaction.Timeout short.",
		franzGo:     "Call EndTransaction on every path, and keep kgo.TransactionTimeout short.",
	},
	RebalanceLoop: {
		java:        "Poll more often: lower max.poll.records, or raise max.poll.interval.ms. If heartbeats are late, raise session.timeout.ms.",
		librdkafka:  "Poll more often, or raise max.poll.interval.ms. If heartbeats are late, raise session.timeout.ms.",
		kafkaPython: "Poll more often: lower max_poll_records, or raise max_poll_interval_ms. If heartbeats are late, raise session_timeout_ms.",
		kafkaJS:     "Call heartbeat() during long work, or raise sessionTimeout.",
		sarama:      "Keep one Consume call running. If heartbeats are late, raise Consumer.Group.Session.Timeout.",
		franzGo:     "Raise kgo.SessionTimeout, and with BlockRebalanceOnPoll call AllowRebalance sooner.",
	},
	MetadataStorm: {
		java:        "Do not list topics or partitions for each record, and keep metadata.max.age.ms at minutes.",
		librdkafka:  "Do not list topics for each record, and keep topic.metadata.refresh.interval.ms at minutes.",
		kafkaPython: "Do not list topics for each record, and keep metadata_max_age_ms at minutes.",
		kafkaJS:     "Do not fetch topic metadata for each record, and keep metadataMaxAge at minutes.",
		sarama:      "Do not call RefreshMetadata for each record, and keep Metadata.RefreshFrequency at minutes.",
		franzGo:     "Do not ask for metadata for each record, and keep kgo.MetadataMaxAge at minutes.",
	},
	SyncSend: {
		java:        "Do not call get() or flush() after each send(). Give send() a callback.",
		librdkafka:  "Do not call flush() after each produce(). Use a delivery callback, and poll(0).",
		kafkaPython: "Do not call get() or flush() after each send(). Use add_callback and add_errback.",
		kafkaJS:     "Give send() many messages at once, in place of awaiting one send() for each.",
		sarama:      "Use an AsyncProducer, or SendMessages with many messages.",
		franzGo:     "Use Produce with a promise, in place of ProduceSync for each record.",
	},
	CommitPerRecord: {
		java:        "Commit once for each poll, or set enable.auto.commit=true.",
		librdkafka:  "Commit once for many records, or set enable.auto.commit=true with enable.auto.offset.store=false.",
		kafkaPython: "Commit once for each poll, or set enable_auto_commit=True.",
		kafkaJS:     "Leave autoCommit on, with no autoCommitThreshold of 1.",
		sarama:      "Call MarkMessage, and leave committing to Consumer.Offsets.AutoCommit.",
		franzGo:     "Commit once for each poll, or use kgo.AutoCommitMarks.",
	},
	TinyBatches: {
		java: "Raise linger.ms.", kafkaPython: "Raise linger_ms.", kafkaJS: "Give send() many messages at once.",
		sarama: "Set Producer.Flush.Frequency.", franzGo: "Raise kgo.ProducerLinger.",
	},
	NoCompression: {
		java: "Set compression.type=zstd.", kafkaPython: "Set compression_type='zstd'.", kafkaJS: "Send with compression: CompressionTypes.GZIP.",
		sarama: "Set Producer.Compression = CompressionZSTD.", franzGo: "Use kgo.ProducerBatchCompression(kgo.ZstdCompression()).",
	},
	MixedPartitioners: {
		java:       "Use the default partitioner, which hashes by murmur2.",
		librdkafka: "Set partitioner=murmur2_random.",
		kafkaJS:    "Set createPartitioner: Partitioners.DefaultPartitioner.",
		sarama:     "Set Producer.Partitioner = NewMurmur2Partitioner.",
		franzGo:    "Remove the hasher from kgo.RecordPartitioner.",
	},
}

// looksLikeKafkaJS goes by its default id, or by the version of ApiVersions that it alone opens with.
func looksLikeKafkaJS(c *trace.Client) bool {
	const kafkaJSVersion = 2
	return c.Software == "" && (c.ID == "kafkajs" || c.Usage.Versions == kafkaJSVersion)
}

func (w wording) in(c *trace.Client) string {
	own := map[event.Family]string{event.Librdkafka: w.librdkafka, event.KafkaPython: w.kafkaPython, event.Sarama: w.sarama, event.FranzGo: w.franzGo}
	switch {
	// Our own producer takes Kafka's names.
	case c.Reports:
		return w.java
	case looksLikeKafkaJS(c):
		return cmp.Or(w.kafkaJS, w.java)
	}
	return cmp.Or(own[event.FamilyOf(c.Software)], w.java)
}

func advice(id ID, s subject) string {
	words := advised[id].in(s.Client)
	switch {
	case (id == Duplicates || id == Reordered) && s.Usage.Sent.NotIdempotent == 0:
		return "It is idempotent, but retried under another producer id, epoch or sequence. Look in its log for why it gave the first up."
	case id == TinyBatches && inTurn(s.Usage.Pace):
		return words + " If the application waits for each ack, end that first."
	case id == MixedPartitioners && HashOf(s.Client) == partition.Murmur2:
		return "Change the other client to murmur2. Its keys then move once."
	case id == MixedPartitioners:
		return words + " Its keys then move once."
	}
	return words
}
