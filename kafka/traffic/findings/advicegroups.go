package findings

import "slices"

// This file has the advice for the members of a group.

// Automatic commits are advised only where the application decides which offsets they cover.
// Elsewhere they can commit records that have not been processed yet.
var commitInBatches = wording{
	Java:        {"Call commitSync() once for each poll, after you have processed all of its records."},
	KafkaPython: {"Call commit() once for each poll, after you have processed all of its records."},
	Aiokafka:    {"Call commit() once for each batch from getmany(), after you have processed all of its records."},
	Librdkafka: {
		"Set enable.auto.commit=true and enable.auto.offset.store=false.",
		"Store the offset of each record after you have processed it, instead of committing it.",
		"If the application stores no offsets, nothing is committed.",
	},
	KafkaJS: {
		"Run the consumer with autoCommit: true, and do not commit in the handler.",
		"Leave autoCommitThreshold and autoCommitInterval at their defaults.",
	},
	Sarama: {
		"Set Consumer.Offsets.AutoCommit.Enable = true.",
		"Call MarkMessage() after you have processed each record, and do not commit it yourself.",
	},
	FranzGo: {"Pass all the records of a poll to one CommitRecords(), after you have processed them."},
	KafkaGo: {
		"Set CommitInterval: time.Second in the ReaderConfig.",
		"Read with FetchMessage(), and call CommitMessages() after you have processed each record.",
	},
	UnknownLibrary: {"Commit once for each batch of records, after you have processed all of them."},
}

func commitAdvice(s subject) []string {
	sentences := commitInBatches.of(s)
	if name, _ := Software(s.Client); name == "confluent-kafka-javascript" {
		// Its promise API refuses to start if enable.auto.offset.store is set.
		sentences = commitInBatches[UnknownLibrary]
	}
	const cost = "Note that after a crash, all records since the last commit are processed again."
	return slices.Concat(sentences, []string{cost})
}

var slowProcessing = wording{
	Java:        {"If processing is slow, lower max.poll.records or raise max.poll.interval.ms."},
	Librdkafka:  {"If processing is slow, raise max.poll.interval.ms."},
	KafkaPython: {"If processing is slow, lower max_poll_records or raise max_poll_interval_ms."},
	Aiokafka:    {"If processing is slow, lower max_poll_records or raise max_poll_interval_ms."},
	KafkaJS:     {"If processing is slow, call heartbeat() regularly during it."},
	Sarama:      {stayInGroup},
	FranzGo:     {stayInGroup},
	KafkaGo:     {stayInGroup},
	UnknownLibrary: {
		"If processing is slow, fetch fewer records in each poll, or allow more time between polls.",
	},
}

// The Go libraries send heartbeats however long processing takes.
const stayInGroup = "If the application's own code leaves the group, change it to stay in the group while it runs."

var classicSessionTimeout = wording{
	Java:           {"If heartbeats are late, raise session.timeout.ms."},
	Librdkafka:     {"If heartbeats are late, raise session.timeout.ms, but not above the maximum poll interval."},
	KafkaPython:    {"If heartbeats are late, raise session_timeout_ms."},
	Aiokafka:       {"If heartbeats are late, raise session_timeout_ms."},
	KafkaJS:        {"If heartbeats are late, raise sessionTimeout."},
	Sarama:         {"If heartbeats are late, raise Consumer.Group.Session.Timeout."},
	FranzGo:        {"If heartbeats are late, raise kgo.SessionTimeout."},
	KafkaGo:        {"If heartbeats are late, raise SessionTimeout in the ReaderConfig."},
	UnknownLibrary: {"If heartbeats are late, give the consumer a longer session timeout."},
}

// groupSessionTimeouts has, by the request that joins, the protocols in which the cluster sets the session timeout.
// Java's consumer and librdkafka refuse to start under them if the application sets one.
var groupSessionTimeouts = map[string]string{
	"ConsumerGroupHeartbeat": "consumer.session.timeout.ms",
	"ShareGroupHeartbeat":    "share.session.timeout.ms",
	"StreamsGroupHeartbeat":  "streams.session.timeout.ms",
}

// rebalanceAdvice begins with the cause that the evidence points to.
func rebalanceAdvice(s subject) []string {
	membership := s.Usage.Membership
	session := classicSessionTimeout.of(s)
	if name, onCluster := groupSessionTimeouts[membership.JoinedBy]; onCluster {
		session = []string{
			"If heartbeats are late, raise " + name + " in the group's configuration on the cluster.",
			"The client cannot set the session timeout under this group protocol.",
		}
	}
	if last := membership.Latest[len(membership.Latest)-1]; last.Evicted != "" || last.TimedOut {
		return slices.Concat(session, slowProcessing.of(s))
	}
	return slices.Concat(slowProcessing.of(s), session)
}
