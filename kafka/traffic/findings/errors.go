package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/wire"
)

// A client meets these in sound work, and goes on by itself.
var routine = []string{
	"MEMBER_ID_REQUIRED", "REBALANCE_IN_PROGRESS", "ILLEGAL_GENERATION", "STALE_MEMBER_EPOCH", "UNSTABLE_OFFSET_COMMIT",
	"COORDINATOR_LOAD_IN_PROGRESS", "COORDINATOR_NOT_AVAILABLE", "NOT_COORDINATOR", "NOT_CONTROLLER",
	"CONCURRENT_TRANSACTIONS", "OPERATION_NOT_ATTEMPTED", "ELECTION_NOT_NEEDED", "REBOOTSTRAP_REQUIRED",
	"NOT_LEADER_FOR_PARTITION", "NOT_LEADER_OR_FOLLOWER", "LEADER_NOT_AVAILABLE", "REPLICA_NOT_AVAILABLE",
	"FENCED_LEADER_EPOCH", "UNKNOWN_LEADER_EPOCH", "OFFSET_NOT_AVAILABLE",
	"FETCH_SESSION_ID_NOT_FOUND", "INVALID_FETCH_SESSION_EPOCH", "FETCH_SESSION_TOPIC_ID_ERROR",
	"SHARE_SESSION_NOT_FOUND", "INVALID_SHARE_SESSION_EPOCH", "UNKNOWN_SUBSCRIPTION_ID",
}

// These codes are routine in one request only.
var routineIn = map[string][]string{
	// Admin clients try the newer kind of group first.
	"ConsumerGroupDescribe": {"GROUP_ID_NOT_FOUND", "UNSUPPORTED_VERSION"},
	// A new group has no offsets.
	"OffsetFetch": {"GROUP_ID_NOT_FOUND"},
	// A member that closes during its first join was never in the group.
	"LeaveGroup": {"UNKNOWN_MEMBER_ID"},
}

const (
	// An error that passes by itself is reported when it has come this often.
	oftenRepeated = 20
	// A client that is still connected has this long to retry, or to see a new topic appear.
	timeToRecover = 5 * time.Second
)

// notableErrors lists the errors that brokers gave, and that a sound client does not meet.
func notableErrors(s subject) []ledger.ErrorCount {
	var notable []ledger.ErrorCount
	for _, e := range s.Usage.Errors {
		if isNotable(s, e) {
			notable = append(notable, e)
		}
	}
	for _, missing := range s.all.Missing {
		listed := slices.ContainsFunc(notable, func(e ledger.ErrorCount) bool {
			return e.API == missing.API && e.Error == missing.Error
		})
		over := hasNoConnections(s) || s.all.At.Sub(missing.First.Sent) > timeToRecover
		own := missing.Client == s.Client.Client && missing.First.Sent >= s.Usage.FirstSeen && missing.First.Sent <= s.LastSeen
		if own && over && !listed {
			notable = append(notable, missing.ErrorCount)
		}
	}
	return notable
}

func isNotable(s subject, e ledger.ErrorCount) bool {
	fromBrokers := e.Count - e.Injected
	switch {
	case fromBrokers == 0, slices.Contains(routine, e.Error), slices.Contains(routineIn[e.API], e.Error):
		return false
	case e.Error == "OUT_OF_ORDER_SEQUENCE_NUMBER":
		// An idempotent producer's later batches meet this after any failure.
		return fromBrokers >= oftenRepeated && !s.Usage.Faulted
	case ledger.IsUnknownTopic(e.Error):
		return fromBrokers >= oftenRepeated
	}
	return true
}

func hasNoConnections(s subject) bool {
	return s.Usage.Connections.Followed && s.Usage.Connections.Open == 0
}

// failedRecords counts the records whose last try failed, once the client can no longer be expected to retry them.
func failedRecords(s subject) int64 {
	verdict, connections := &s.Verdict, &s.Usage.Connections
	// A client cannot recover once the proxy has stopped, so the time after that does not count.
	if verdict.Awaiting > 0 && cmp.Or(connections.Stopped, s.all.At).Sub(verdict.AwaitingSince) > timeToRecover {
		return verdict.Failed + verdict.Awaiting
	}
	return verdict.Failed
}

// isFinal reports whether a try met an error that no client retries.
func isFinal(try ledger.Try) bool { return try.Answered && event.IsFinal(try.Error) }

func errorReplies(s subject) string {
	var sentences []string
	for _, e := range notableErrors(s) {
		sentence := fmt.Sprintf("%s met %s %s", e.API, e.Error, times(e.Count-e.Injected))
		if e.First.Topic != "" {
			sentence += ", first for " + subjectOf(e.First.TopicPartition)
		}
		sentences = append(sentences, sentence+".")
		if e.Error == messageTooLarge {
			sentences = append(sentences, sizeAndLimit(s, e))
		}
	}
	if failed := failedRecords(s); failed > 0 {
		sentences = append(sentences, fmt.Sprintf("%s not acknowledged, and not delivered by a retry: %s.",
			were(s.lang, failed, "record"), lastSetback(s.Verdict.Setback)))
	}
	if failed, _ := s.Usage.Metric(ledger.ProducerMetric + "record.error.total"); failed > 0 {
		sentences = append(sentences, "The client reports that "+text.Plural(int64(failed), "record")+" failed (record.error.total).")
	}
	return strings.Join(sentences, " ")
}

func lastSetback(try ledger.Try) string {
	if try.Answered && try.Error == "" {
		return "the broker took the request for a retry of an earlier one, and did not store it"
	}
	return setback(text.English, try)
}

func subjectOf(tp event.TopicPartition) string {
	if tp.Partition < 0 {
		return fmt.Sprintf("the topic %q", tp.Topic)
	}
	return tp.String()
}

const messageTooLarge = "MESSAGE_TOO_LARGE"

func sizeAndLimit(s subject, e ledger.ErrorCount) string {
	size := "That batch had " + text.Plural(e.BatchBytes, "byte")
	for _, limit := range slices.Backward(s.all.SizeLimits) {
		if limit.Topic == e.First.Topic {
			return size + ", and the topic's max.message.bytes is " + text.Count(limit.Bytes) + "."
		}
	}
	return size + ", which is above the topic's max.message.bytes. batchscope has not been able to read that limit."
}

// cures says what to change for an error code. It names only settings of the cluster, which hold for every client.
var cures = map[string]string{
	messageTooLarge: "Raise the topic's max.message.bytes above the size of the batch, or send smaller records. " +
		"If the batch had several records, lower the client's batch size below that limit.",
	"RECORD_LIST_TOO_LARGE": "Raise the topic's segment.bytes above the size of the batch, or send smaller batches.",
	"NOT_ENOUGH_REPLICAS":   "Start the brokers that are down, so that min.insync.replicas replicas are in sync.",
	"NOT_ENOUGH_REPLICAS_AFTER_APPEND": "Start the brokers that are down, so that min.insync.replicas replicas are " +
		"in sync. The records were stored, so only an idempotent producer can retry them safely.",
	"UNKNOWN_TOPIC_OR_PARTITION": "Check the topic's name and its number of partitions, or create the topic.",
	"UNKNOWN_TOPIC_ID":           "The topic was deleted while the client used it. Create it again.",
	"INVALID_TOPIC_EXCEPTION":    "Use a topic name of up to 249 letters, digits, dots, dashes and underscores.",
	"TOPIC_ALREADY_EXISTS":       "Check whether the topic exists before the application creates it.",
	"INVALID_REPLICATION_FACTOR": "Ask for no more replicas than the cluster has brokers.",
	"OFFSET_OUT_OF_RANGE": "The offset is no longer in the log, or not yet. If retention deleted unread records, " +
		"raise the topic's retention.ms or read sooner.",
	"PRODUCER_FENCED":            "Give each running producer a transactional id of its own.",
	"SASL_AUTHENTICATION_FAILED": "Check the client's user name, password and SASL mechanism.",
}

func cureFor(code string) string {
	if cure, known := cures[code]; known {
		return cure
	}
	if strings.HasSuffix(code, "AUTHORIZATION_FAILED") {
		return "Give the client's user an ACL that allows the request, and do not run the proxy with --read-only."
	}
	return "Kafka describes " + code + " as follows: " + wire.ErrorDescription(code)
}

func errorsAdvice(s subject) string {
	var sentences []string
	for _, e := range notableErrors(s) {
		if cure := cureFor(e.Error); !slices.Contains(sentences, cure) {
			sentences = append(sentences, cure)
		}
	}
	if failedRecords(s) > 0 || len(sentences) == 0 {
		sentences = append(sentences, handleFailedSends(s.Verdict.Setback))
	}
	return strings.Join(sentences, " ")
}
