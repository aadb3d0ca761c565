package findings

import "slices"

// This file has the advice on what a consumer reads and commits.

// The findings on what a consumer reads and commits.
const (
	CommitBeforeOutput ID = "commit-before-output"
	SkippedRecords     ID = "skipped-records"
	ReadsAborted       ID = "reads-aborted"
	Stuck              ID = "stuck"
	CommitBackwards    ID = "commit-backwards"
	NeverCommits       ID = "never-commits"
	CommitOneShort     ID = "commit-one-short"
	Redelivered        ID = "redelivered"
)

func consumerAdvice(id ID, s subject) []string {
	switch id {
	case CommitBeforeOutput:
		// The advice for kafka-go, whose default is acks=0, names the setting in any case.
		if s.Usage.Consumption.Late.Sent && LibraryOf(s.Client) != KafkaGo {
			return slices.Concat(commitAfterOutput.of(s), allAcks.of(s))
		}
		return commitAfterOutput.of(s)
	case SkippedRecords:
		return slices.Concat(startAtEarliest.of(s), []string{
			"To read records that a commit has already passed, stop the group and use batchscope groups reset.",
		})
	case ReadsAborted:
		return readCommitted.of(s)
	case Stuck:
		return slices.Concat([]string{
			"If the application fails on a record, catch the error, write the record to a dead-letter topic, " +
				"and commit past it.",
		}, passBadRecord.of(s))
	case CommitBackwards:
		return slices.Concat(forgetRevoked.of(s), []string{
			"Within a partition, commit offsets in increasing order, and do not retry an older commit.",
		})
	case NeverCommits:
		return slices.Concat(commitProcessed.of(s), []string{
			"If each run fails before it reaches its commit, fix that failure instead.",
			"If the application should read everything at each start, assign its partitions without a group.",
		})
	case CommitOneShort:
		return slices.Concat([]string{"A committed offset is that of the next record to read."}, commitNext.of(s))
	case Redelivered:
		cure := commitWhenRevoked.of(s)
		if s.Usage.Injected.Redeliveries > 0 {
			cure = []string{"No setting prevents this, because a member that has been removed cannot commit."}
		}
		return slices.Concat(cure, []string{
			"A crash repeats the records since the last commit in any case.",
			"If that does harm, skip the ids that are already done, or commit the offsets and the output in one " +
				"transaction.",
		})
	}
	return nil
}

var commitAfterOutput = wording{
	Java: {
		"Set enable.auto.commit=false.",
		"Call commitSync() only when the work on all polled records is done, the producer's flush() has returned, " +
			"and no send has failed.",
	},
	Librdkafka: {
		"Set enable.auto.commit=false, because the automatic commit covers a record as soon as poll() returns it.",
		"Commit only when the work on all polled records is done, the producer's flush() has returned, " +
			"and no delivery report has an error.",
	},
	KafkaPython: {
		"Set enable_auto_commit=False.",
		"Call commit() only when the work on all polled records is done, and get() has succeeded on the future " +
			"of each send().",
	},
	Aiokafka: {
		"Set enable_auto_commit=False.",
		"Call commit() only when the work on all fetched records is done, and each send_and_wait() has succeeded.",
	},
	KafkaJS: {
		"Await the work and the producer's send() inside eachMessage or eachBatch, and let a failed send throw.",
		"KafkaJS may commit a record as soon as the handler returns.",
	},
	Sarama: {
		"Call MarkMessage() only when the output of that record, and of all earlier ones in its partition, has been " +
			"acknowledged.",
		"A SyncProducer's SendMessage() waits for that.",
	},
	FranzGo: {
		"Use the option kgo.DisableAutoCommit().",
		"Call CommitRecords() only when the work on those records is done, and ProduceSync() has succeeded for " +
			"their output.",
	},
	KafkaGo: {
		"Read with FetchMessage(), because ReadMessage() commits a record before it returns it.",
		"Call CommitMessages() only after WriteMessages() has succeeded, on a Writer that is not Async.",
		"Set RequiredAcks: kafka.RequireAll in the Writer, because by default it waits for no acknowledgement.",
	},
	UnknownLibrary: {
		"Turn off automatic commits.",
		"Commit a record only when its output, and that of all earlier records in its partition, has been " +
			"acknowledged.",
	},
}

const ifEveryRecord = "If the group must read every record, "

var startAtEarliest = wording{
	Java:        {ifEveryRecord + "set auto.offset.reset=earliest."},
	Librdkafka:  {ifEveryRecord + "set auto.offset.reset=earliest."},
	KafkaPython: {ifEveryRecord + "set auto_offset_reset='earliest'."},
	Aiokafka:    {ifEveryRecord + "set auto_offset_reset='earliest'."},
	KafkaJS:     {ifEveryRecord + "subscribe with fromBeginning: true."},
	Sarama:      {ifEveryRecord + "set Consumer.Offsets.Initial = sarama.OffsetOldest."},
	FranzGo: {
		ifEveryRecord + "pass kgo.NewOffset().AtStart() to kgo.ConsumeStartOffset and kgo.ConsumeResetOffset.",
	},
	KafkaGo:        {ifEveryRecord + "set StartOffset: kafka.FirstOffset in the ReaderConfig."},
	UnknownLibrary: {ifEveryRecord + "make the consumer start at the earliest offset when it has no commit."},
}

var readCommitted = wording{
	Java:        {"Set isolation.level=read_committed."},
	Librdkafka:  {"Set isolation.level=read_committed."},
	KafkaPython: {"Set isolation_level='read_committed'."},
	Aiokafka:    {"Set isolation_level='read_committed'."},
	KafkaJS:     {"Create the consumer with readUncommitted: false."},
	Sarama:      {"Set Consumer.IsolationLevel = sarama.ReadCommitted."},
	FranzGo:     {"Use the option kgo.FetchIsolationLevel(kgo.ReadCommitted())."},
	KafkaGo: {
		"Read this topic with another library.",
		"The Reader of kafka-go 0.4 returns aborted records even with IsolationLevel: kafka.ReadCommitted.",
	},
	UnknownLibrary: {"Configure the consumer to read only committed records."},
}

var passBadRecord = wording{
	Java: {
		"If poll() throws a RecordDeserializationException, seek() to the exception's offset() + 1.",
	},
	KafkaPython: {"Decode the value in your own code, where you can catch the error, and not in a value_deserializer."},
	Aiokafka:    {"Decode the value in your own code, where you can catch the error, and not in a value_deserializer."},
	KafkaJS:     {"KafkaJS fetches a record again whenever eachMessage throws."},
	Sarama:      {"Call MarkMessage() for that record too, and do not return from ConsumeClaim()."},
}

var forgetRevoked = wording{
	Java:           {"Drop a partition's saved offset in onPartitionsRevoked() and onPartitionsLost()."},
	Librdkafka:     {"Drop a partition's saved offset in the rebalance callback (on_revoke and on_lost in Python)."},
	KafkaPython:    {"Drop a partition's saved offset in the listener's on_partitions_revoked()."},
	Aiokafka:       {"Drop a partition's saved offset in the listener's on_partitions_revoked()."},
	KafkaJS:        {"Drop the saved offsets on the GROUP_JOIN event, so that commitOffsets() gets no old ones."},
	FranzGo:        {"Drop a partition's saved records in kgo.OnPartitionsRevoked and kgo.OnPartitionsLost."},
	UnknownLibrary: {"Drop a partition's saved offset when the consumer loses that partition."},
}

var commitProcessed = wording{
	Java: {"Call commitSync() after you have processed the records of each poll."},
	Librdkafka: {
		"With enable.auto.commit=false, commit after you have processed the records.",
		"With enable.auto.offset.store=false, store the offset of each record that you have processed.",
	},
	KafkaPython: {"Call commit() after you have processed the records of each poll."},
	Aiokafka:    {"Call commit() after you have processed the records from each getmany()."},
	KafkaJS:     {"Run the consumer with autoCommit: true, or call commitOffsets() for the processed records."},
	Sarama: {
		"Call MarkMessage() after you have processed each record, because Sarama commits only what is marked.",
		"If Consumer.Offsets.AutoCommit.Enable is false, also call the session's Commit().",
	},
	FranzGo: {
		"Call CommitRecords() after you have processed the records of each poll, or MarkCommitRecords() if you use " +
			"kgo.AutoCommitMarks().",
	},
	KafkaGo:        {"Call CommitMessages() after you have processed each record from FetchMessage()."},
	UnknownLibrary: {"Commit the offsets of the records that you have processed."},
}

var commitNext = wording{
	Java:           {"Commit new OffsetAndMetadata(record.offset() + 1)."},
	Librdkafka:     {"Commit the message itself, or its offset + 1."},
	KafkaPython:    {"Put record.offset + 1 in the OffsetAndMetadata."},
	Aiokafka:       {"Pass record.offset + 1 to commit()."},
	KafkaJS:        {"Pass (BigInt(message.offset) + 1n).toString() to commitOffsets()."},
	Sarama:         {"Call MarkMessage(), or pass message.Offset + 1 to MarkOffset()."},
	FranzGo:        {"Call CommitRecords(), or commit record.Offset + 1."},
	KafkaGo:        {"Call CommitMessages() with the message as it was fetched, or commit its Offset + 1."},
	UnknownLibrary: {"Commit the offset of the last processed record plus one."},
}

var commitWhenRevoked = wording{
	Java: {"Call commitSync() for the processed records in onPartitionsRevoked(), and before close()."},
	Librdkafka: {
		"Commit the processed records synchronously in the rebalance callback (on_revoke in Python), and close the " +
			"consumer before the program exits.",
	},
	KafkaPython: {"Call commit() for the processed records in on_partitions_revoked(), and before close()."},
	Aiokafka:    {"Call commit() for the processed records in on_partitions_revoked(), and before stop()."},
	KafkaJS: {
		"Run the consumer with autoCommit: true, or await commitOffsets() before the handler returns.",
		"Await disconnect() before the program exits.",
	},
	Sarama: {
		"Call MarkMessage() for each processed record before ConsumeClaim() returns.",
		"If Consumer.Offsets.AutoCommit.Enable is false, call the session's Commit() in Cleanup().",
	},
	FranzGo: {
		"Use the option kgo.BlockRebalanceOnPoll(), and commit the processed records before you call AllowRebalance().",
	},
	KafkaGo: {
		"Leave CommitInterval at 0, and call CommitMessages() after each record, because a Reader does not announce " +
			"a rebalance.",
	},
	UnknownLibrary: {"Commit the processed records before the consumer gives up its partitions or exits."},
}
