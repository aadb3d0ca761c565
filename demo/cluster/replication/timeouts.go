package replication

import (
	"math"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cluster/replica"
	"batchscope/kafka/traffic/event"
)

// longestTimeoutMillis is the transaction.max.timeout.ms that clients see, and that the layer enforces.
const longestTimeoutMillis = 15 * 60 * 1000

// FakeTimeoutMillis is the timeout that kfake is given for every transaction, about 25 days. Its own abort would write
// markers at offsets that belong to a tail, and undo a commit whose markers are waiting for replication.
// The layer aborts at the real timeout.
const FakeTimeoutMillis = math.MaxInt32

// transaction is what the layer knows of one transactional id.
type transaction struct {
	timeoutMillis int32
	// checkAt is the earliest time at which an open transaction may time out. It is zero if none is open.
	checkAt time.Time
	// newest is what the latest new producer with this id was given. It has fenced the earlier epochs.
	newest event.ProducerID
}

func (t *transaction) timeout() time.Duration {
	return time.Duration(t.timeoutMillis) * time.Millisecond
}

// noteProducer follows an InitProducerID request that has succeeded.
func (l *Layer) noteProducer(request *kmsg.InitProducerIDRequest, millis int32, granted event.ProducerID) {
	l.lock()
	defer l.unlock()
	t := l.transactions[*request.TransactionalID]
	if t == nil {
		t = &transaction{}
		l.transactions[*request.TransactionalID] = t
	}
	if t.timeoutMillis != millis {
		t.timeoutMillis, t.checkAt = millis, time.Time{}
		l.unsaved = true
	}
	if !resumes(request) {
		t.newest = granted
	}
}

// watchTimeout is called for each request that may begin a transaction.
func (l *Layer) watchTimeout(id *string) {
	if id == nil {
		return
	}
	if t := l.transactions[*id]; t != nil && t.checkAt.IsZero() {
		t.checkAt = time.Now().Add(t.timeout())
		l.wakeBy(t.checkAt)
	}
}

// abortExpired aborts the transactions that have timed out, and returns when the next one may.
func (l *Layer) abortExpired(now time.Time) (next time.Time) {
	for id, t := range l.transactions {
		if !t.checkAt.IsZero() && !t.checkAt.After(now) {
			t.checkAt = l.abortIfExpired(id, t.timeout(), now)
		}
		next = replica.Earliest(next, t.checkAt)
	}
	return next
}

// abortIfExpired returns when an open transaction will expire, if it has yet to.
func (l *Layer) abortIfExpired(id string, timeout time.Duration, now time.Time) time.Time {
	state := l.describe(id)
	if state == nil || state.State != "Ongoing" || l.endingOf(&id) != nil {
		return time.Time{}
	}
	if expiry := time.UnixMilli(state.StartTimestamp).Add(timeout); expiry.After(now) {
		return expiry
	}
	// A new epoch aborts the transaction and fences its producer.
	abort := &kmsg.InitProducerIDRequest{TransactionalID: &id, TransactionTimeoutMillis: FakeTimeoutMillis}
	node, partitions := l.options.Fake.CoordinatorFor(id), l.partitionsOf(state)
	if allInstant(partitions) {
		// The markers pass straight through, and need no barriers. This fails only when kfake is closed.
		_, _ = l.options.Nodes[node].Ask(abort)
	} else {
		l.addEnding(&ending{transaction: state, fences: true, node: node, request: abort, partitions: partitions})
	}
	return time.Time{}
}

// showLongestTimeout puts the layer's limit in the place of kfake's, in a broker's configs.
func showLongestTimeout(configs []kmsg.DescribeConfigsResponseResourceConfig) {
	for i, config := range configs {
		if config.Name == "transaction.max.timeout.ms" {
			configs[i] = kmsg.DescribeConfigsResponseResourceConfig{
				Name: config.Name, Value: new(strconv.Itoa(longestTimeoutMillis)), ConfigType: config.ConfigType,
				ReadOnly: true, IsDefault: true, Source: kmsg.ConfigSourceDefaultConfig,
			}
		}
	}
}
