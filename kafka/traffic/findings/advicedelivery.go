package findings

import (
	"slices"

	"batchscope/kafka/partition"
	"batchscope/kafka/traffic/ledger"
)

// This file has the advice on storing each record once, and in the right partition.

// Each library refuses to start if idempotence is on and one of the other settings conflicts with it.
var idempotence = wording{
	Java:       idempotenceProperties,
	Librdkafka: idempotenceProperties,
	KafkaPython: {
		"Use kafka-python 2.2 or later, and set enable_idempotence=True and acks='all'.",
		"Leave retries and max_in_flight_requests_per_connection at their defaults.",
	},
	Aiokafka: {"Set enable_idempotence=True and acks='all'."},
	KafkaJS: {
		kafkaJSRetries,
		"Then create the producer with idempotent: true, and send with acks: -1.",
		"Without the first two changes, idempotence makes KafkaJS lose records when it retries.",
	},
	Sarama: {
		"Set Producer.Idempotent = true, Producer.RequiredAcks = sarama.WaitForAll and Net.MaxOpenRequests = 1.",
		"Leave Producer.Retry.Max at its default.",
	},
	FranzGo: {
		"Remove kgo.DisableIdempotentWrite, kgo.RequiredAcks and kgo.MaxProduceRequestsInflightPerBroker.",
	},
	KafkaGo: {
		"kafka-go has no idempotent producer.",
		"Make the consumers tolerate duplicate records, or switch to a library that has an idempotent producer.",
	},
	UnknownLibrary: {
		"Turn on the producer's idempotence, which requires acknowledgements from all in-sync replicas.",
		"Read the library's documentation first, because some libraries lose records if two sends overlap.",
		"If the library does not support idempotence, make the consumers tolerate duplicate records.",
	},
}

var idempotenceProperties = []string{
	"Set enable.idempotence=true and acks=all.",
	"Leave retries and max.in.flight.requests.per.connection at their defaults.",
}

// KafkaJS partitions the records anew for a retry, and gives a failed request's sequence numbers to the next request.
// The broker then takes other records for the ones that it has, and acknowledges them without storing them.
const kafkaJSRetries = "First give every record a key or a partition, and await each send() before you start the next."

const kafkaJSIsUnsafe = "The producer is idempotent, but that alone does not make retries safe in KafkaJS."

func idempotenceAdvice(s subject) []string {
	used := LibraryOf(s.Client)
	switch {
	case s.Usage.Sent.NotIdempotent == 0 && used == KafkaJS:
		return []string{kafkaJSIsUnsafe, kafkaJSRetries}
	case s.Usage.Sent.NotIdempotent == 0:
		return []string{
			"The producer is idempotent, but its retry had a different producer id, epoch or sequence number, " +
				"so the broker treated the records as new.",
			"Look in the application's log for the error that reset the producer, and fix its cause.",
		}
	case used == UnknownLibrary && s.Software == "" && !allKeyed(s):
		// Most KafkaJS applications set a client id, and so cannot be recognized.
		keysFirst := "First give every record a key or a partition. Otherwise, some libraries lose records on a retry."
		return slices.Concat([]string{keysFirst}, idempotence.of(s))
	case used == UnknownLibrary || used == KafkaGo:
		return idempotence.of(s)
	}
	return slices.Concat([]string{"To make retries safe, turn on idempotence."}, idempotence.of(s))
}

// allKeyed reports whether records were measured in each of the client's topics, and all of them had a key.
func allKeyed(s subject) bool {
	for _, topic := range s.Usage.Topics {
		if topic.MeasuredRecords == 0 || topic.Keyed < topic.MeasuredRecords {
			return false
		}
	}
	return true
}

func lossAdvice(s subject) []string {
	var sentences []string
	truncated, neverStored := lossesOf(s.Client, ledger.Truncated), lossesOf(s.Client, ledger.NeverStored)
	weak := s.Usage.Sent.Acks0 > 0 || s.Usage.Sent.Acks1 > 0 && truncated.Least > 0
	switch {
	case weak:
		sentences = acksAdvice(s)
	case truncated.Least > 0:
		sentences = []string{
			"Set the topic's min.insync.replicas to 2 or more, and leave unclean.leader.election.enable off.",
			"An acknowledged record is then on a second broker, and only a broker that has it can become the leader.",
		}
	}
	if neverStored.Least == 0 {
		return sentences
	}
	if try := neverStored.Incidents[0].First; try.Answered && try.Error == "" {
		return append(sentences, kafkaJSIsUnsafe, kafkaJSRetries)
	}
	return append(sentences, handleFailedSends(neverStored.Incidents[0].First))
}

// handleFailedSends is the advice for records that a client stopped retrying.
func handleFailedSends(last ledger.Try) string {
	if isFinal(last) {
		return "Clients do not retry after " + last.Error + ", so the application must check the result of every send."
	}
	return "Allow the client to retry, wait for all sends to complete before the application exits, " +
		"and check the result of every send."
}

func acksAdvice(s subject) []string {
	const effect = "A send then succeeds only when every in-sync replica has the record."
	return slices.Concat(allAcks.of(s), []string{effect})
}

var allAcks = wording{
	Java:           {"Set acks=all."},
	Librdkafka:     {"Set acks=all."},
	KafkaPython:    {"Set acks='all'."},
	Aiokafka:       {"Set acks='all'."},
	KafkaJS:        {"Send with acks: -1."},
	Sarama:         {"Set Producer.RequiredAcks = sarama.WaitForAll."},
	FranzGo:        {"Use the option kgo.RequiredAcks(kgo.AllISRAcks())."},
	KafkaGo:        {"Set RequiredAcks: kafka.RequireAll in the Writer."},
	UnknownLibrary: {"Configure the producer to wait for an acknowledgement from all in-sync replicas."},
}

var endTransactions = wording{
	Java:        {"Call commitTransaction() when the work succeeds, and abortTransaction() when it fails."},
	KafkaPython: {"Call commit_transaction() when the work succeeds, and abort_transaction() when it fails."},
	Aiokafka:    {"Call commit_transaction() when the work succeeds, and abort_transaction() when it fails."},
	KafkaJS:     {"Call the transaction's commit() when the work succeeds, and its abort() when it fails."},
	Sarama:      {"Call CommitTxn() when the work succeeds, and AbortTxn() when it fails."},
	FranzGo: {
		"When the work succeeds, call Flush(), and then EndTransaction() with kgo.TryCommit.",
		"When it or a send fails, call AbortBufferedRecords(), and then EndTransaction() with kgo.TryAbort.",
	},
	// Each language's binding of librdkafka has its own names for calls.
	UnknownLibrary: {"Commit the transaction when the work succeeds, and abort it when the work fails."},
}

var murmur2Partitioner = wording{
	Java:        {"Leave partitioner.class and partitioner.ignore.keys at their defaults."},
	Librdkafka:  {"Set partitioner=murmur2_random."},
	KafkaPython: {"Leave partitioner at its default."},
	Aiokafka:    {"Leave partitioner at its default."},
	// DefaultPartitioner is another hash in KafkaJS 1.
	KafkaJS:        {"Create the producer with createPartitioner: Partitioners.JavaCompatiblePartitioner."},
	Sarama:         {"Use Sarama 1.50 or later, and set Producer.Partitioner = sarama.NewMurmur2Partitioner."},
	FranzGo:        {"Remove kgo.RecordPartitioner."},
	KafkaGo:        {"Set Balancer: kafka.Murmur2Balancer{} in the Writer."},
	UnknownLibrary: {"Choose the one that is compatible with the Java client's, which hashes keys with murmur2."},
}

const leavePartitionToClient = "If the application chooses partitions itself, let the client library choose them."

func partitionerAdvice(s subject) []string {
	const keysMove = "Keys then move to other partitions, so let the consumers catch up first if order matters."
	if topic := findMixedPartitioners(s).topic; hashOf(s.Usage.Topics[topic]) == partition.Murmur2 {
		return []string{
			"This client uses murmur2, which is the Java client's default, so change the other client to murmur2.",
			keysMove,
		}
	}
	const goal = "Make every producer of the topic use the same partitioner."
	return slices.Concat([]string{goal}, murmur2Partitioner.of(s), []string{leavePartitionToClient, keysMove})
}
