package replication

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cluster/backend"
	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

type transactionState = kmsg.DescribeTransactionsResponseTransactionState

// firstWithImplicitPartitions is the version of Produce from which a batch adds its partition to the transaction.
const firstWithImplicitPartitions = 12

func (l *Layer) coordinatorNode(id string) *backend.Node {
	return l.options.Nodes[l.options.Fake.CoordinatorFor(id)]
}

// describe returns what kfake knows of a transactional id, or nil.
func (l *Layer) describe(id string) *transactionState {
	reply, err := l.coordinatorNode(id).Ask(&kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{id}})
	if err != nil {
		return nil
	}
	states := reply.(*kmsg.DescribeTransactionsResponse).TransactionStates
	if len(states) != 1 || states[0].ErrorCode != 0 {
		return nil
	}
	return &states[0]
}

// partitionsOf lists those that will get a marker.
func (l *Layer) partitionsOf(state *transactionState) (partitions []*partition) {
	for _, t := range state.Topics {
		for _, index := range t.Partitions {
			if p := l.partitionNamed(t.Topic, index); p != nil {
				partitions = append(partitions, p)
			}
		}
	}
	return partitions
}

// joinTransaction makes sure that a batch for a tail is part of an open transaction, so that a marker will follow it.
// It refuses the batch of a producer that has been fenced.
func (l *Layer) joinTransaction(p *partition, request *kmsg.ProduceRequest, sent *batch.Batch) *kerr.Error {
	if request.TransactionID == nil || sent.ProducerID < 0 {
		return kerr.InvalidProducerIDMapping
	}
	implicit := request.Version >= firstWithImplicitPartitions
	if e := l.endingOf(request.TransactionID); e != nil {
		switch {
		case e.fences:
			return kerr.InvalidProducerEpoch
		case !implicit:
			return kerr.InvalidTxnState
		case sent.ProducerEpoch <= e.transaction.ProducerEpoch:
			return kerr.InvalidProducerEpoch
		}
		return kerr.ConcurrentTransactions
	}
	state := l.describe(*request.TransactionID)
	if state == nil || state.ProducerID != sent.ProducerID {
		return kerr.InvalidTxnState
	}
	if sent.ProducerEpoch != state.ProducerEpoch {
		return kerr.InvalidProducerEpoch
	}
	added := slices.ContainsFunc(state.Topics, func(t kmsg.DescribeTransactionsResponseTransactionStateTopic) bool {
		return t.Topic == p.topic.name && slices.Contains(t.Partitions, p.index)
	})
	if added {
		return nil
	}
	if !implicit {
		return kerr.InvalidTxnState
	}
	_, err := l.coordinatorNode(state.TransactionalID).Ask(&kmsg.AddPartitionsToTxnRequest{
		TransactionalID: state.TransactionalID, ProducerID: state.ProducerID, ProducerEpoch: state.ProducerEpoch,
		Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: p.topic.name, Partitions: []int32{p.index}}},
	})
	if err != nil {
		return kerr.UnknownServerError
	}
	l.watchTimeout(request.TransactionID)
	return nil
}

// extendTransaction serves the requests that add to a transaction. They must wait until the one before has ended.
func (l *Layer) extendTransaction(ctx context.Context, call *Call) (kmsg.Response, error) {
	var id string
	code := kerr.ConcurrentTransactions
	switch request := call.Request.(type) {
	case *kmsg.AddPartitionsToTxnRequest:
		id = request.TransactionalID
	case *kmsg.AddOffsetsToTxnRequest:
		id = request.TransactionalID
	case *kmsg.TxnOffsetCommitRequest:
		id, code = request.TransactionalID, kerr.CoordinatorLoadInProgress
	}
	l.writes.RLock()
	defer l.writes.RUnlock()
	l.lock()
	e := l.endingOf(&id)
	l.watchTimeout(&id)
	l.unlock()
	if e != nil {
		return call.Refuse(code)
	}
	return l.askCoordinator(ctx, call)
}

func (l *Layer) initProducer(ctx context.Context, call *Call) (kmsg.Response, error) {
	request := call.Request.(*kmsg.InitProducerIDRequest)
	timeout := request.TransactionTimeoutMillis
	if request.TransactionalID == nil || timeout <= 0 {
		return l.askCoordinator(ctx, call)
	}
	if timeout > longestTimeoutMillis {
		return call.Refuse(kerr.InvalidTransactionTimeout)
	}
	if resumes(request) && l.isFenced(*request.TransactionalID, request.ProducerID, request.ProducerEpoch) {
		const firstWithProducerFenced = 4
		if request.Version < firstWithProducerFenced {
			return call.Refuse(kerr.InvalidProducerEpoch)
		}
		return call.Refuse(kerr.ProducerFenced)
	}
	request.TransactionTimeoutMillis = FakeTimeoutMillis
	call.Changed = true
	reply, e, err := l.end(call, *request.TransactionalID, func(state *transactionState) *ending {
		if resumes(request) && (request.ProducerID != state.ProducerID || request.ProducerEpoch > state.ProducerEpoch) {
			return nil
		}
		return &ending{fences: true}
	})
	if e != nil {
		// As in Kafka, the new producer asks again until the old transaction has been aborted.
		return call.Refuse(kerr.ConcurrentTransactions)
	}
	if granted, ok := reply.(*kmsg.InitProducerIDResponse); err == nil && ok && granted.ErrorCode == 0 {
		l.noteProducer(request, timeout, event.ProducerID{ID: granted.ProducerID, Epoch: granted.ProducerEpoch})
	}
	return reply, err
}

// resumes reports whether a producer asks for its next epoch (KIP-360), and so is not a new one.
func resumes(request *kmsg.InitProducerIDRequest) bool {
	return request.ProducerID >= 0 && request.ProducerEpoch >= 0
}

// isFenced reports whether a newer producer has taken over a transactional id. kfake would give the old one a new
// epoch, and would take its EndTxn for a retry.
func (l *Layer) isFenced(id string, producer int64, epoch int16) bool {
	l.lock()
	defer l.unlock()
	t := l.transactions[id]
	return t != nil && t.newest.ID == producer && epoch < t.newest.Epoch
}

func (l *Layer) endTransaction(ctx context.Context, call *Call) (kmsg.Response, error) {
	request := call.Request.(*kmsg.EndTxnRequest)
	if l.isFenced(request.TransactionalID, request.ProducerID, request.ProducerEpoch) {
		return call.Refuse(kerr.ProducerFenced)
	}
	reply, e, err := l.end(call, request.TransactionalID, func(state *transactionState) *ending {
		if request.ProducerID != state.ProducerID || request.ProducerEpoch != state.ProducerEpoch {
			return nil
		}
		return &ending{commits: request.Commit}
	})
	if e == nil {
		return reply, err
	}
	// Kafka answers before the markers are written. A folder would lose such a commit in a crash, and only kfake knows
	// which producer id follows the last epoch.
	if request.Commit && l.options.Save != nil || request.ProducerEpoch >= math.MaxInt16-1 {
		return e.await(ctx)
	}
	early := kmsg.NewPtrEndTxnResponse()
	early.Version = request.Version
	early.ProducerID = request.ProducerID
	early.ProducerEpoch = request.ProducerEpoch + 1
	return early, nil
}

// end serves a request that may end a transaction. It returns a reply or, if the markers have to wait for replication,
// the ending that plan has made. plan returns nil for a request that kfake will refuse.
func (l *Layer) end(
	call *Call, id string, plan func(*transactionState) *ending,
) (reply kmsg.Response, e *ending, err error) {
	l.writes.RLock()
	if l.healthy() {
		defer l.writes.RUnlock()
		reply, err = call.Forward(call.Broker)
		return reply, nil, err
	}
	l.writes.RUnlock()
	err = errClosed
	l.change(func(time.Time) {
		node := l.options.Fake.CoordinatorFor(id)
		if l.cluster.StandIn(node) != call.Broker {
			reply, err = call.Refuse(kerr.NotCoordinator)
			return
		}
		if l.endingOf(&id) != nil {
			reply, err = call.Refuse(kerr.ConcurrentTransactions)
			return
		}
		if state := l.describe(id); state != nil {
			if partitions := l.partitionsOf(state); !allInstant(partitions) {
				if e = plan(state); e != nil {
					e.transaction, e.node, e.request, e.partitions = state, node, call.Request, partitions
					l.addEnding(e)
					return
				}
			}
		}
		reply, err = call.Forward(node)
	})
	return reply, e, err
}

// describeTransactions gives the timeouts that producers have asked for, and the state of those that are ending.
func (l *Layer) describeTransactions(ctx context.Context, call *Call) (kmsg.Response, error) {
	reply, err := l.askCoordinators(ctx, call)
	if err != nil {
		return nil, err
	}
	l.lock()
	defer l.unlock()
	states := reply.(*kmsg.DescribeTransactionsResponse).TransactionStates
	for i := range states {
		state := &states[i]
		if state.ErrorCode != 0 {
			continue
		}
		if t := l.transactions[state.TransactionalID]; t != nil {
			state.TimeoutMillis = t.timeoutMillis
		}
		if e := l.endingOf(&state.TransactionalID); e != nil && e.commits {
			state.State = "PrepareCommit"
		} else if e != nil {
			state.State = "PrepareAbort"
		}
	}
	return reply, nil
}
