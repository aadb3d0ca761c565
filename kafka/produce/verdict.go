package produce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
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

// explain words why the client gave a record up. trouble is the last thing that went wrong on its way.
func (e *entry) explain(err, trouble error) error {
	_, refused := errors.AsType[*kerr.Error](err)
	// The client's error may be only the last that it met, or its word that the record was cancelled.
	if ended := context.Cause(e.Context); ended != nil && kafka.Passing(err) {
		if refused {
			trouble = err
		}
		err = ended
	}
	config, problem := &e.session.config, &kafka.Problem{Cause: err}
	switch {
	case errors.Is(err, kgo.ErrRecordRetries):
		problem.What = fmt.Sprintf("no acknowledgement, and retries=%d allows no more tries", config.Retries)
	case errors.Is(err, kgo.ErrClientClosed), errors.Is(err, context.Canceled):
		problem.What = "the producer was stopped first"
	case err == context.DeadlineExceeded: //nolint:errorlint // errors.Is would also take a dial that timed out.
		problem.What = fmt.Sprintf("no acknowledgement within delivery.timeout.ms=%d", config.DeliveryTimeout.Milliseconds())
	case refused:
		return kafka.TopicProblem(e.record.Topic, err)
	default:
		problem.What, trouble = "the client gave it up", cmp.Or(trouble, err)
	}
	if trouble != nil {
		problem.What += " (" + kafka.Brief(trouble) + ")"
	}
	return problem
}
