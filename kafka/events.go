package kafka

import (
	"errors"

	"batchscope/kafka/traffic/event"
)

// Events are plain data. These functions convert between them and this package's errors and topics.

// ProblemOf words an error, which may be nil.
func ProblemOf(err error) event.Problem {
	if err == nil {
		return event.Problem{}
	}
	if problem, ok := errors.AsType[*Problem](err); ok {
		return event.Problem{What: event.Text(problem.What), Try: event.Text(problem.Try)}
	}
	return event.Problem{What: event.Text(Cause(err))}
}

// ErrorOf makes an error of a problem again. It returns nil for the zero Problem.
func ErrorOf(p event.Problem) error {
	if p.What == "" {
		return nil
	}
	return &Problem{What: p.What, Try: p.Try}
}

// ErrorOfPoll returns the reason why a poll failed, or nil.
func ErrorOfPoll(poll *event.TopicPoll) error {
	if poll.Missing {
		return &Problem{What: poll.Problem.What, Try: poll.Problem.Try, Cause: ErrUnknownTopic}
	}
	return ErrorOf(poll.Problem)
}

// TopicOf gives a polled topic in the form in which the cluster is asked for it.
func TopicOf(poll *event.TopicPoll) (Topic, map[TopicPartition]Bounds) {
	topic := Topic{Name: poll.Topic}
	bounds := make(map[TopicPartition]Bounds, len(poll.Partitions))
	for i, p := range poll.Partitions {
		id := int32(i)
		topic.Partitions = append(topic.Partitions, Partition{
			ID: id, Leader: p.Leader, Epoch: p.Epoch, Replicas: p.Replicas, ISR: p.ISR,
		})
		bounds[topic.At(id)] = Bounds{Start: p.Start, Stable: p.Stable, End: p.End, Err: ErrorOf(p.Problem)}
	}
	return topic, bounds
}
