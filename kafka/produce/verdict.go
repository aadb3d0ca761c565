package produce

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/settings"
)

// A broker gives these before it appends. Any other code, such as
// NOT_LEADER_OR_FOLLOWER or REQUEST_TIMED_OUT, can follow an append.
var refusals = []error{
	kerr.CorruptMessage, kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTimestamp,
	kerr.NotEnoughReplicas, kerr.InvalidRequiredAcks, kerr.InvalidTopicException, kerr.UnknownTopicOrPartition,
	kerr.UnknownTopicID, kerr.UnsupportedCompressionType, kerr.UnsupportedForMessageFormat, kerr.PolicyViolation,
	kerr.TopicAuthorizationFailed, kerr.ClusterAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed,
	kerr.OutOfOrderSequenceNumber, kerr.UnknownProducerID, kerr.InvalidProducerEpoch, kerr.ProducerFenced,
	kerr.InvalidTxnState, kerr.InvalidProducerIDMapping, kerr.ConcurrentTransactions, kerr.TransactionAbortable,
}

func (a Attempt) refused() bool { return a.Answered && slices.Contains(refusals, a.Err) }

// outcomeOfFailure judges a batch that the client gave up, by what a producer can know:
// a request that a fault dropped looks, from here, like one whose reply was lost.
func (b *Batch) outcomeOfFailure() Outcome {
	for _, attempt := range b.Attempts {
		if !attempt.refused() {
			return Unknown
		}
	}
	return Failed
}

var errBufferFull = errors.New("the buffer stayed full")

// explain words why the client gave a record up. trouble is the last thing that went wrong on its way.
func explain(err error, topic string, config settings.Producer, trouble error) error {
	problem := &kafka.Problem{Cause: err}
	switch {
	case errors.Is(err, errBufferFull):
		problem.What = fmt.Sprintf("the buffer stayed full for max.block.ms=%d", config.MaxBlock.Milliseconds())
		problem.Try = "Send more slowly, or raise buffer.memory"
	case errors.Is(err, context.DeadlineExceeded):
		problem.What = fmt.Sprintf("no acknowledgement within delivery.timeout.ms=%d", config.DeliveryTimeout.Milliseconds())
	case errors.Is(err, kgo.ErrRecordRetries):
		problem.What = fmt.Sprintf("no acknowledgement, and retries=%d allows no more tries", config.Retries)
	case errors.Is(err, kgo.ErrAborting):
		problem.What = "the transaction was aborted first"
	case errors.Is(err, kgo.ErrClientClosed), errors.Is(err, context.Canceled):
		problem.What = "the producer was stopped first"
	default:
		return kafka.TopicProblem(topic, err)
	}
	if trouble != nil {
		problem.What += " (" + kafka.Brief(trouble) + ")"
	}
	return problem
}
