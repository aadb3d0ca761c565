package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// ErrorCount is how many replies to one request type had one error code.
type ErrorCount struct {
	API, Error string
	// Injected counts those of them that a fault made.
	Count, Injected int64
	// First is where and when it first came from a broker, or else from a fault. Its place is as in an event.Failure.
	First Try
	// BatchBytes is the size of the batch that First carried, or 0.
	BatchBytes int
}

func (u *Usage) countErrors(request *Request) {
	var counted []string
	for _, failure := range request.Reply.AllFailures() {
		if !slices.Contains(counted, failure.Error) {
			counted = append(counted, failure.Error)
			u.countError(request, failure)
		}
	}
}

func (u *Usage) countError(request *Request, failure event.Failure) {
	const mostKinds = 256
	at := slices.IndexFunc(u.Errors, func(e ErrorCount) bool { return e.API == request.API && e.Error == failure.Error })
	if at < 0 {
		if len(u.Errors) == mostKinds {
			return
		}
		at, u.Errors = len(u.Errors), append(u.Errors, ErrorCount{API: request.API, Error: failure.Error})
	}
	count := &u.Errors[at]
	evictedByFault := slices.Contains(evictions, failure.Error) && u.Injected.removed(request.Member)
	injected := isInjected(request, failure) || evictedByFault
	if count.Count == 0 || !injected && count.Count == count.Injected {
		count.First = failedTry(request, failure)
		for _, b := range request.Batches() {
			if b.TopicPartition == failure.TopicPartition {
				count.BatchBytes = b.Bytes
			}
		}
	}
	count.Count++
	countIf(&count.Injected, injected)
}

func isInjected(request *Request, failure event.Failure) bool {
	return request.Fault.Kind == event.AnswerError && request.Fault.Error == failure.Error
}

func failedTry(request *Request, failure event.Failure) Try {
	return Try{
		TopicPartition: failure.TopicPartition, Broker: request.Broker, Sent: request.Sent, Offset: -1,
		Setback: Setback{Error: failure.Error, Answered: true, Fault: request.Fault},
	}
}

// IsUnknownTopic reports whether an error code says that a topic or partition does not exist.
func IsUnknownTopic(code string) bool {
	return code == "UNKNOWN_TOPIC_OR_PARTITION" || code == "UNKNOWN_TOPIC_ID"
}

// MissingTopic is a topic that a client was told does not exist.
type MissingTopic struct {
	Client event.Client
	ErrorCount
	// latest is the last request that was counted.
	latest event.RequestID
}

// absentTopics tells a topic that is missing from one that was only just being created, or that a client has deleted.
// Its slices are replaced and never changed.
type absentTopics struct {
	missing []MissingTopic
	// created and deleted have the topics that clients have created or deleted. Not all brokers know of that at once.
	created, deleted []string
}

// take reads a reply. request is nil if the recording began after it was sent.
func (a *absentTopics) take(e *event.Event, request *Request) {
	reply := e.Reply
	if request == nil || reply.Lost != "" {
		return
	}
	for _, topic := range reply.Created {
		a.found(topic, 0)
		a.created = keepLast(slices.Clip(a.created), mostKept, topic)
	}
	for _, topic := range reply.Deleted {
		a.deleted = keepLast(slices.Clip(a.deleted), mostKept, topic)
	}
	for _, p := range reply.Partitions {
		if p.Error == "" {
			a.found(p.Topic, p.Partition+1)
		}
	}
	failures := reply.AllFailures()
	if reply.Metadata != nil {
		failures = a.takeMetadata(e.Client, reply.Metadata, failures)
	}
	for _, failure := range failures {
		if IsUnknownTopic(failure.Error) && !a.explains(request, failure) && !isInjected(request, failure) {
			a.add(e.Client, request, failure)
		}
	}
}

// explains reports whether a client's own creation or deletion of a topic accounts for its being unknown.
func (a *absentTopics) explains(request *Request, failure event.Failure) bool {
	created := failure.Partition < 0 && slices.Contains(a.created, failure.Topic)
	return request.API != "DeleteTopics" && (created || slices.Contains(a.deleted, failure.Topic))
}

// takeMetadata adds the topics that a Metadata reply does not know to its failures.
func (a *absentTopics) takeMetadata(client event.Client, metadata *event.Metadata, failures []event.Failure) []event.Failure {
	if metadata.MoreTopics > 0 {
		// The summary leaves out topics that exist, and lists the others again.
		a.forget(func(m MissingTopic) bool { return m.Client == client && m.API == "Metadata" })
	}
	for _, topic := range metadata.Topics {
		failed := slices.ContainsFunc(failures, func(f event.Failure) bool { return f.Topic == topic.Topic })
		if len(topic.Leaders) > 0 {
			a.found(topic.Topic, int32(len(topic.Leaders)))
		} else if topic.Unknown && !failed {
			whole := event.TopicPartition{Topic: topic.Topic, Partition: -1}
			failures = append(failures, event.Failure{TopicPartition: whole, Error: "UNKNOWN_TOPIC_OR_PARTITION"})
		}
	}
	return failures
}

// found notes that a topic exists, with at least the given number of partitions.
func (a *absentTopics) found(topic string, partitions int32) {
	a.forget(func(m MissingTopic) bool { return m.First.Topic == topic && m.First.Partition < partitions })
}

// rename hands what one client was told over to another, which stands for it from now on.
func (a *absentTopics) rename(from, to event.Client) {
	a.missing = slices.Clone(a.missing)
	for i := range a.missing {
		if a.missing[i].Client == from {
			a.missing[i].Client = to
		}
	}
}

func (a *absentTopics) forget(matches func(MissingTopic) bool) {
	if slices.ContainsFunc(a.missing, matches) {
		a.missing = slices.DeleteFunc(slices.Clone(a.missing), matches)
	}
}

func (a *absentTopics) add(client event.Client, request *Request, failure event.Failure) {
	at := slices.IndexFunc(a.missing, func(m MissingTopic) bool {
		return m.Client == client && m.API == request.API && m.First.Topic == failure.Topic
	})
	if at >= 0 {
		a.missing = slices.Clone(a.missing)
		known := &a.missing[at]
		// The highest partition is the last one that can turn out to exist.
		known.First.Partition = max(known.First.Partition, failure.Partition)
		countIf(&known.Count, known.latest != request.RequestID)
		known.latest = request.RequestID
	} else if len(a.missing) < mostClients {
		first := ErrorCount{API: request.API, Error: failure.Error, Count: 1, First: failedTry(request, failure)}
		a.missing = append(slices.Clip(a.missing), MissingTopic{client, first, request.RequestID})
	}
}
