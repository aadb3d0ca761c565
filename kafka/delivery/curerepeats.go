package delivery

import (
	"slices"

	"batchscope/kafka/traffic/findings"
)

// This file has the cures for inputs that are done too often.

func idempotenceIn(d dialect) []string {
	if d == streams {
		return useTransactions[streams]
	}
	return slices.Concat([]string{"Make the producer's retries safe."}, findings.IdempotenceAdvice(d.library()))
}

const orTolerateRepeats = "Otherwise, make the readers of the output tolerate repeats, and expect at-least-once."

const oneTransaction = "Write the outputs and commit the inputs' offsets in one transaction."

var useTransactions = wording{
	java: {
		oneTransaction,
		"Set transactional.id and enable.auto.commit=false, and call sendOffsetsToTransaction() before " +
			"commitTransaction().",
		"With Spring Boot, set spring.kafka.producer.transaction-id-prefix.",
	},
	streams: {"Set processing.guarantee=exactly_once_v2."},
	confluentPython: {
		oneTransaction,
		"Set transactional.id and enable.auto.commit=false, and call send_offsets_to_transaction() before " +
			"commit_transaction().",
	},
	librdkafka: {
		oneTransaction,
		"Set transactional.id and enable.auto.commit=false, and send the offsets to the transaction.",
	},
	kafkaJS: {
		oneTransaction,
		"Give the producer a transactionalId, run the consumer with autoCommit: false, and call the transaction's " +
			"sendOffsets() before its commit().",
	},
	sarama: {
		oneTransaction,
		"Set Producer.Transaction.ID and Consumer.Offsets.AutoCommit.Enable = false, and call " +
			"AddMessageToTxnWithGroupMetadata() before CommitTxn().",
	},
	kafkaGo: {"kafka-go's Writer has no transactions, so switch to a library that has them."},
	franzGo: {
		oneTransaction,
		"Use kgo.NewGroupTransactSession() with kgo.TransactionalID(), and put each poll between Begin() and End().",
	},
	kafkaPython: pythonTransactions,
	aiokafka:    pythonTransactions,
	plainWords:  {oneTransaction, "Turn off the consumer's own commits."},
}

var pythonTransactions = []string{
	oneTransaction,
	"Set transactional_id and enable_auto_commit=False, and call send_offsets_to_transaction() before " +
		"commit_transaction().",
}

var idempotentWork = []string{
	"Kafka cannot commit an offset together with work that is done elsewhere, so an input can always come again.",
	"Make the work idempotent, for example with an upsert by the input's id, or store the offset in the same " +
		"database transaction.",
}

const (
	whyFence    = "The broker then refuses the transaction of an instance that has lost its partitions."
	stableIDs   = "Give the same transactional id to whichever instance reads a partition, also after a restart."
	onlyOffsets = "Commit offsets only in the transaction."
)

var fenceOldInstances = wording{
	java: {
		onlyOffsets,
		"Use subscribe(), and pass the consumer's groupMetadata() to sendOffsetsToTransaction().",
		whyFence,
	},
	streams: {"Set processing.guarantee=exactly_once_v2, and write the outputs with to().", whyFence},
	confluentPython: {
		onlyOffsets,
		"Use subscribe(), and pass the consumer's consumer_group_metadata() to send_offsets_to_transaction().",
		whyFence,
	},
	// KafkaJS and aiokafka do not tell the broker which member commits.
	kafkaJS:  {onlyOffsets, stableIDs, whyFence},
	aiokafka: {onlyOffsets, stableIDs, whyFence},
	sarama: {
		onlyOffsets,
		"Pass the result of NewConsumerGroupMetadataFromSession() to AddMessageToTxnWithGroupMetadata().",
		whyFence,
	},
	franzGo: {"Use kgo.NewGroupTransactSession(), and let its End() commit the offsets.", whyFence},
	kafkaPython: {
		onlyOffsets,
		"Use subscribe(), and pass the consumer's group_metadata() to send_offsets_to_transaction().",
		whyFence,
	},
	plainWords: {
		onlyOffsets,
		"Send the consumer's group metadata with them or, if the library cannot, keep the transactional id the same " +
			"after a restart.",
		whyFence,
	},
}

func commitOnRevoke(d dialect) []string {
	if d == streams {
		return useTransactions[streams]
	}
	const stillRepeats = "A crash can still repeat inputs unless you use transactions."
	return slices.Concat(findings.RevokeAdvice(d.library()), []string{stillRepeats})
}

func readCommitted(d dialect) []string {
	const inSpring = "With Spring Boot, set spring.kafka.consumer.isolation-level=read_committed."
	if d == streams {
		return []string{"Set processing.guarantee=exactly_once_v2, under which only committed records are read."}
	}
	return withSpring(d, findings.IsolationAdvice(d.library()), inSpring)
}
