package reader

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// Outcome is how a transaction stands.
type Outcome int32

// The outcomes.
const (
	NoTransaction Outcome = iota
	Open
	Committed
	Aborted
)

func (o Outcome) String() string { return [...]string{"", "open", "committed", "aborted"}[o] }

// transaction is shared by its batches, so that one marker settles rows that are already on screen.
type transaction struct{ outcome atomic.Int32 }

func newTransaction(outcome Outcome) *transaction {
	t := &transaction{}
	t.outcome.Store(int32(outcome))
	return t
}

var committed, aborted = newTransaction(Committed), newTransaction(Aborted)

// endedBy takes an emptied marker as a commit: compaction removes aborted data before it empties one.
func endedBy(marker *Batch) *transaction {
	if marker.Ends == batch.Abort {
		return aborted
	}
	return committed
}

// readState remembers what a read has met and may meet again: open transactions, damaged batches and leader epochs.
type readState struct {
	mu      sync.Mutex
	open    map[producerIn]openSince
	damaged map[string]bool
	epochs  epochs
}

// unreported drops the notices of damage that have been given before, since pages overlap in batches.
func (l *readState) unreported(notices []Notice) []Notice {
	const remembered = 10_000
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(notices, func(notice Notice) bool {
		if l.damaged == nil || len(l.damaged) > remembered {
			l.damaged = map[string]bool{}
		}
		known := l.damaged[notice.String()]
		l.damaged[notice.String()] = true
		return known
	})
}

type producerIn struct {
	kafka.TopicPartition
	producer int64
}

type openSince struct {
	*transaction
	offset int64
}

func (l *readState) opened(b *Batch) *transaction {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := producerIn{b.TopicPartition, b.ProducerID}
	if l.open == nil {
		l.open = map[producerIn]openSince{}
	}
	if _, known := l.open[key]; !known {
		l.open[key] = openSince{newTransaction(Open), b.BaseOffset}
	}
	return l.open[key].transaction
}

func (l *readState) ended(marker *Batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := producerIn{marker.TopicPartition, marker.ProducerID}
	if open, known := l.open[key]; known && open.offset < marker.BaseOffset {
		open.outcome.Store(marker.transaction.outcome.Load())
		delete(l.open, key)
	}
}

// split reads the whole batches of a reply. A cut-off last batch is left for the next fetch.
func split(tp kafka.TopicPartition, data []byte) ([]*Batch, error) {
	var batches []*Batch
	for len(data) > 0 {
		next, rest, err := batch.Next(data)
		if err != nil {
			return batches, err
		}
		b := &Batch{TopicPartition: tp, Batch: next}
		if b.Control() {
			b.Ends = b.Marker()
			b.transaction = endedBy(b)
		}
		batches, data = append(batches, b), rest
	}
	return batches, nil
}

// judgeByList gives outcomes to batches below the last stable offset, from the broker's list of aborts.
func judgeByList(batches []*Batch, aborts []kafka.AbortedTransaction) {
	starts := map[int64][]int64{}
	for _, abort := range aborts {
		starts[abort.ProducerID] = append(starts[abort.ProducerID], abort.FirstOffset)
	}
	for _, b := range batches {
		if !b.Transactional() {
			continue
		}
		begun := func(first int64) bool { return first <= b.LastOffset() }
		switch {
		case b.Control():
			starts[b.ProducerID] = slices.DeleteFunc(starts[b.ProducerID], begun)
		case slices.ContainsFunc(starts[b.ProducerID], begun):
			b.transaction = aborted
		default:
			b.transaction = committed
		}
	}
}

// judgeByMarkers gives outcomes to the batches whose marker follows them here, and returns the others.
func judgeByMarkers(batches []*Batch) (undecided []*Batch) {
	nextMarker := map[int64]*transaction{}
	for _, b := range slices.Backward(batches) {
		if b.Control() {
			nextMarker[b.ProducerID] = b.transaction
		} else if b.Transactional() {
			b.transaction = nextMarker[b.ProducerID]
			if b.transaction == nil {
				undecided = append(undecided, b)
			}
		}
	}
	slices.Reverse(undecided)
	return undecided
}

// txnResolver finds the outcome of each batch of an uncommitted fetch, which carries no list of aborts.
type txnResolver struct {
	cluster   *kafka.Cluster
	readState *readState
	leader    int32
	part      kafka.FetchPart
}

func (j txnResolver) all(ctx context.Context, batches []*Batch, bounds kafka.Bounds) error {
	for _, b := range batches {
		if b.Control() {
			j.readState.ended(b)
		}
	}
	undecided := judgeByMarkers(batches)
	if len(undecided) == 0 {
		return nil
	}
	stable := 0
	for stable < len(undecided) && undecided[stable].BaseOffset < bounds.Stable {
		stable++
	}
	if err := j.askForAborts(ctx, undecided[:stable]); err != nil {
		return err
	}
	return j.lookAhead(ctx, undecided[stable:], span{batches[len(batches)-1].LastOffset() + 1, bounds.End})
}

// askForAborts fetches the undecided batches again as a committed reader would.
func (j txnResolver) askForAborts(ctx context.Context, undecided []*Batch) error {
	verdicts := map[int64]*transaction{}
	for _, b := range undecided {
		// A producer's undecided batches are all of one transaction, so one of them is enough to ask about.
		if verdicts[b.ProducerID] == nil {
			again, aborts, err := j.fetch(ctx, b.BaseOffset, true, 1)
			if err != nil {
				return err
			}
			judgeByList(again, aborts)
			verdicts[b.ProducerID] = again[0].transaction
		}
		b.transaction = verdicts[b.ProducerID]
	}
	return nil
}

// lookAhead decides batches past the last stable offset. One older
// transaction can hold that back, so these may well have ended.
func (j txnResolver) lookAhead(ctx context.Context, undecided []*Batch, ahead span) error {
	if len(undecided) > 0 && ahead.from < ahead.until {
		// Where the broker will not say, reading on to the end gives the same answer more slowly.
		open, _ := j.cluster.OpenTransactions(ctx, j.part.TopicPartition)
		undecided = slices.DeleteFunc(undecided, func(b *Batch) bool {
			if slices.ContainsFunc(open, func(t kafka.OpenTransaction) bool {
				return t.ProducerID == b.ProducerID && t.FirstOffset <= b.BaseOffset
			}) {
				b.transaction = j.readState.opened(b)
			}
			return b.transaction != nil
		})
	}
	for len(undecided) > 0 && ahead.from < ahead.until {
		later, _, err := j.fetch(ctx, ahead.from, false, bulkFetchBytes)
		if err != nil {
			return err
		}
		ahead.from = later[len(later)-1].LastOffset() + 1
		undecided = judgeByMarkers(append(undecided, slices.DeleteFunc(later, func(b *Batch) bool { return !b.Control() })...))
	}
	for _, b := range undecided {
		b.transaction = j.readState.opened(b)
	}
	return nil
}

// fetch returns at least one batch, or an error.
func (j txnResolver) fetch(ctx context.Context, offset int64, committed bool, maxBytes int32) ([]*Batch, []kafka.AbortedTransaction, error) {
	part := j.part
	part.Offset, part.MaxBytes = offset, maxBytes
	fetch := kafka.Fetch{Leader: j.leader, Parts: []kafka.FetchPart{part}, Committed: committed}
	all, throttle, err := j.cluster.FetchThrottled(ctx, fetch)
	for tries := 1; throttle > 0 && len(all[part.TopicPartition].Data) == 0; tries++ {
		if tries == throttledTries {
			return nil, nil, kafka.Throttle{Broker: j.leader, For: throttle}
		}
		// The client waits until the throttle has ended.
		fetch.MaxBytes = 1
		all, throttle, err = j.cluster.FetchThrottled(ctx, fetch)
	}
	if err != nil {
		return nil, nil, err
	}
	fetched := all[part.TopicPartition]
	if fetched.Err != nil {
		return nil, nil, fetched.Err
	}
	batches, _ := split(part.TopicPartition, fetched.Data)
	if len(batches) == 0 {
		return nil, nil, errors.New("the log changed while a transaction's outcome was being looked up")
	}
	return batches, fetched.Aborted, nil
}
