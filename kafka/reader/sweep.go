package reader

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/format/filter"
)

// Sweep chooses what a Sweeper searches. Aborted and open transactions are included.
type Sweep struct {
	// Topics, if empty, stands for all that are not internal, including those that are created later.
	Topics []string
	// From is where each partition is begun. The zero time is the beginning of its log.
	From time.Time
	// Filter gives the filter of a topic's records. It is called on several goroutines, and must be quick.
	Filter func(topic string) *filter.Filter
	// Emit gets the records that match, in lots that may be empty, whenever the sweep has made progress.
	Emit func([]Row)
}

// Sweeper searches many topics in passes. Each pass reads what has been written since the one before. A pass asks
// each leader one question for all of its partitions and fetches only from those that have grown, so it stays cheap
// on thousands of topics. Only Progress may be called from a second goroutine.
type Sweeper struct {
	Sweep
	cluster   *kafka.Cluster
	readState readState
	// topics is the latest listing, which holds until relistAt.
	topics     []kafka.Topic
	partitions int
	relistAt   time.Time
	places     map[kafka.TopicPartition]*place

	mu       sync.Mutex
	progress SweepProgress
	gaps     map[string]*Gap
	failures map[kafka.TopicPartition]*setback
}

// SweepProgress is how far the passes have come.
type SweepProgress struct {
	// Scanned and Total count offsets.
	Scanned, Total int64
	// Topics are those of the latest listing, in order.
	Topics []string
	// Gaps are in order of topic.
	Gaps []Gap
	// Throttle is set while a broker slows the read.
	Throttle error
}

// Gap is what a sweep has left out of one topic.
type Gap struct {
	Topic string
	// Unreadable is set while a partition cannot be read, and Missed once offsets have been passed over for good.
	Unreadable, Missed error
	// Undecided counts the records that may match, but could not be decoded.
	Undecided      int64
	FirstUndecided error
	// Opaque counts the records whose key or value is binary, and has no known schema or format.
	Opaque int64
	// Trimmed means that a log's oldest records have been deleted, and that none from before Sweep.From is left.
	Trimmed bool
}

// setback is a partition's failure. The partition -1 stands for a topic that could not be described.
type setback struct {
	err   error
	since time.Time
	// Until patientUntil the failure is expected to pass. The partition is not tried again before retryAt.
	patientUntil, retryAt time.Time
}

// NewSweeper prepares a sweep. Cancelling a pass closes connections, so the cluster should be a fork.
func NewSweeper(cluster *kafka.Cluster, sweep Sweep) *Sweeper {
	return &Sweeper{
		Sweep: sweep, cluster: cluster, gaps: map[string]*Gap{}, failures: map[kafka.TopicPartition]*setback{},
	}
}

// Pass reads each partition up to the end that it has now. One that fails is left to the next pass. The error is
// that of the whole cluster, or in the first pass that of a named topic which does not exist.
func (s *Sweeper) Pass(ctx context.Context) error {
	if s.Recovering() || !time.Now().Before(s.relistAt) {
		if err := s.list(ctx); err != nil {
			return err
		}
	}
	todo := s.plan(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	s.change(func() { s.progress.Total, s.progress.Throttle = s.progress.Scanned+todo.length(), nil })
	if len(todo) == 0 {
		return nil
	}
	s.Emit(nil)
	return s.read(ctx, todo)
}

// Relist makes the next pass begin with a new listing of the topics and their partitions.
func (s *Sweeper) Relist() { s.relistAt = time.Time{} }

func (s *Sweeper) read(ctx context.Context, todo spans) error {
	// The scanner gives a partition up at its first failure, since the next pass lists all leaders in one request.
	const noPatience = -1
	r := reading[Row]{onDecoded: s.count}
	r.Notify = s.notice
	r.Emit = func(rows []Row, _ Progress) error {
		// The sweep keeps its own account of the notices, which need not be copied for each new one.
		r.progress.Coverage = Coverage{}
		s.Emit(rows)
		return nil
	}
	scan := scanner{
		cluster: s.cluster, query: Query{Uncommitted: true}, readState: &s.readState,
		fetchBytes: bulkFetchBytes, patience: noPatience,
	}
	return r.stream(ctx, scan, s.topics, todo, func() chunkDecoder[Row] {
		rows := rowDecoder{uncommitted: true, selector: &selector{countsOpaque: true}}
		return func(c chunk, budget int) decoded[Row] {
			if test := s.Filter(c.Topic); rows.selector.matcher == nil || rows.selector.matcher.Filter != test {
				rows.selector.matcher = test.NewMatcher(ctx)
			}
			return rows.decode(c, budget)
		}
	})
}

func (s *Sweeper) count(tp kafka.TopicPartition, got decoded[Row]) {
	s.places[tp].next = got.covered.until
	s.change(func() {
		delete(s.failures, tp)
		s.progress.Scanned += got.covered.until - got.covered.from
		if got.undecided+got.opaque > 0 {
			gap := s.gap(tp.Topic)
			gap.Opaque += got.opaque
			gap.Undecided += got.undecided
			gap.FirstUndecided = cmp.Or(gap.FirstUndecided, got.firstUndecided)
		}
	})
}

func (s *Sweeper) notice(notice Notice) {
	switch notice.Kind {
	case Unreadable:
		s.fail(notice.TopicPartition, notice.Err, readPatience)
	case Missed:
		s.change(func() {
			gap := s.gap(notice.Topic)
			gap.Missed = cmp.Or(gap.Missed, inPartition(notice.TopicPartition, notice.Err))
		})
	case Throttled:
		s.change(func() { s.progress.Throttle = notice.Err })
	case Readable, Moved:
	}
}

func (s *Sweeper) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

// gap is the entry of a topic. The caller holds mu.
func (s *Sweeper) gap(topic string) *Gap {
	if s.gaps[topic] == nil {
		s.gaps[topic] = &Gap{Topic: topic}
	}
	return s.gaps[topic]
}

// Partitions counts those of the latest listing.
func (s *Sweeper) Partitions() int { return s.partitions }

// Recovering reports whether a partition has a failure that should soon pass, such as a change of leader.
func (s *Sweeper) Recovering() bool {
	now := time.Now()
	for _, failure := range s.failures {
		if now.Before(failure.patientUntil) {
			return true
		}
	}
	return false
}

// Progress is the state of the sweep. Nothing in it changes later.
func (s *Sweeper) Progress() SweepProgress {
	s.mu.Lock()
	defer s.mu.Unlock()
	gaps := map[string]Gap{}
	for topic, gap := range s.gaps {
		gaps[topic] = *gap
	}
	lowest := map[string]int32{}
	for tp, failure := range s.failures {
		// A change of leader is mostly over sooner than this, and is not worth a word.
		brief := time.Since(failure.since) < time.Second && time.Now().Before(failure.patientUntil)
		if partition, seen := lowest[tp.Topic]; brief || seen && partition < tp.Partition {
			continue
		}
		gap := gaps[tp.Topic]
		gap.Topic, gap.Unreadable = tp.Topic, inPartition(tp, failure.err)
		gaps[tp.Topic], lowest[tp.Topic] = gap, tp.Partition
	}
	progress := s.progress
	for _, gap := range gaps {
		progress.Gaps = append(progress.Gaps, gap)
	}
	slices.SortFunc(progress.Gaps, func(a, b Gap) int { return cmp.Compare(a.Topic, b.Topic) })
	return progress
}
