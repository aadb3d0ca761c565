package delivery

import (
	"slices"

	"batchscope/kafka/traffic/findings"
)

// This file has the cures for inputs that are lost.

const joinInSpring = "With Spring Kafka, call join() on the result of send() before the listener returns."

func commitAfterOutput(d dialect) []string {
	if d == streams {
		return []string{"Write the outputs with to(), because Kafka Streams does not wait for a producer of your own."}
	}
	return withSpring(d, findings.CommitOrderAdvice(d.library()), joinInSpring)
}

const waitForWorkers = "If other threads or tasks do the work, wait for them first."

var commitAfterWork = wording{
	java: {
		"Set enable.auto.commit=false, and call commitSync() only after the work for each poll() is finished.",
		"With Spring Kafka, finish the work before the listener returns.",
	},
	streams:         {"Finish the work for each input before your processor returns."},
	confluentPython: {"Set enable.auto.commit=false, and call commit() only after the work is finished."},
	librdkafka:      {"Set enable.auto.commit=false, and commit only after the work is finished."},
	kafkaJS:         {"In eachMessage, await the work before the handler returns."},
	sarama:          {"Call MarkMessage() for an input only after its work is finished."},
	kafkaGo:         {"Read with FetchMessage(), and call CommitMessages() only after the work is finished."},
	franzGo:         {"Use the option kgo.DisableAutoCommit(), and call CommitRecords() after the work is finished."},
	kafkaPython:     {"Set enable_auto_commit=False, and call commit() only after the work is finished."},
	aiokafka:        {"Set enable_auto_commit=False, and call commit() only after the work is finished."},
	plainWords:      {"Turn off automatic commits, and commit an input only after its work is finished."},
}

const closingCommits = "Closing the consumer can commit, so do that afterwards."

var flushOnShutdown = wording{
	java: {
		"On SIGTERM, stop polling, and call get() on the result of each send() before the last commitSync().",
		closingCommits,
		joinInSpring,
	},
	streams: {
		"Write the outputs with to(), and call close() in a shutdown hook.",
		"Kafka Streams then waits for the outputs before it commits.",
	},
	confluentPython: {"On SIGTERM, stop polling, and call flush() before the last commit.", closingCommits},
	kafkaJS: {
		"In eachMessage, await each send() before the handler returns.",
		"On SIGTERM, await the consumer's disconnect(), and then the producer's.",
	},
	sarama: {
		"Use a SyncProducer, and call MarkMessage() only after SendMessage() has succeeded.",
		"On SIGTERM, wait for Consume() to return before you close the producer.",
	},
	kafkaGo:     {"On SIGTERM, stop reading, and call the Writer's Close() before the last commit.", closingCommits},
	franzGo:     {"On SIGTERM, stop polling, and call Flush() before the last commit.", closingCommits},
	kafkaPython: {"On SIGTERM, stop polling, and call flush() before the last commit.", closingCommits},
	aiokafka:    {"On SIGTERM, stop reading, and await flush() before the last commit.", closingCommits},
	plainWords:  {"On SIGTERM, stop reading, and wait for all sends before the last commit.", closingCommits},
}

const afterFailedSend = "If a send fails, send it again, write it to a dead-letter topic, or exit without committing."

var checkSends = wording{
	java: {
		"Set enable.auto.commit=false, and call get() on the result of each send() before you call commitSync().",
		afterFailedSend,
		"With Spring Kafka, call join() on the result of send(), and give the DefaultErrorHandler a back-off with " +
			"UNLIMITED_ATTEMPTS.",
	},
	streams: {
		"Write the outputs with to(), and do not use a production exception handler that continues after an error.",
		"The input is then processed again.",
	},
	confluentPython: {
		"Pass on_delivery to produce() and check its error, because flush() does not report a failed send.",
		"Set enable.auto.commit=false, and call commit() only after the outputs have succeeded.",
		afterFailedSend,
	},
	librdkafka: {
		"Check the delivery report of each output, because a flush does not report a failed send.",
		"Set enable.auto.commit=false, and commit only after the outputs have succeeded.",
		afterFailedSend,
	},
	kafkaJS: {"In eachMessage, await each send(), and do not ignore its error.", afterFailedSend},
	sarama: {
		"Use a SyncProducer, and check the error of SendMessage() before you call MarkMessage().",
		afterFailedSend,
	},
	kafkaGo: {
		"Set RequiredAcks: kafka.RequireAll in the Writer, and leave Async off.",
		"Read with FetchMessage(), and check the error of WriteMessages() before you call CommitMessages().",
		afterFailedSend,
	},
	franzGo: {
		"Use the option kgo.DisableAutoCommit(), and check the results of ProduceSync() before you commit.",
		afterFailedSend,
	},
	kafkaPython: {
		"Set enable_auto_commit=False, and call get() on the result of each send() before you call commit().",
		afterFailedSend,
	},
	aiokafka: {
		"Set enable_auto_commit=False, and await send_and_wait() for each output before you call commit().",
		afterFailedSend,
	},
	plainWords: {"Check the result of every send before you commit its input.", afterFailedSend},
}

const whyAllAcks = "A send then succeeds only when every in-sync replica has the record, so it survives its leader."

const whyEarliest = "A partition with no committed offset is then read from its start."

func startAtBeginning(d dialect) []string {
	const inSpring = "With Spring Boot, set spring.kafka.consumer.auto-offset-reset=earliest."
	if d == streams {
		return []string{"Leave auto.offset.reset at its default.", whyEarliest}
	}
	return withSpring(d, slices.Concat(findings.StartAdvice(d.library()), []string{whyEarliest}), inSpring)
}

var keepRestOfBatch = []string{
	"Catch the error for each record, so that it does not end the work on the rest of the batch.",
	"Write only the record that cannot be parsed to a dead-letter topic, or skip it, and go on with the others.",
}
