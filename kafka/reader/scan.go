package reader

import (
	"cmp"
	"context"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

const (
	bulkFetchBytes = 1 << 20
	pageFetchBytes = 128 << 10
	mostReplyBytes = 8 << 20
	followWait     = 1500 * time.Millisecond
	retryAfter     = 250 * time.Millisecond
	// How often a follower looks for new partitions.
	refreshEvery = 2 * time.Second
)

// scanner reads spans of partitions, with one fetch in flight to each leader.
// It follows leaders as they move, and reports whatever it cannot read.
type scanner struct {
	cluster    *kafka.Cluster
	query      Query
	readState  *readState
	fetchBytes int32
	// patience is how long a partition may fail before a scan with an end gives it up.
	patience time.Duration
	// following, if set, makes the scan endless and places the partitions that appear.
	following *plan
	report    func(Notice)
	// visit gets each partition's chunks in order. It reports whether that partition has given enough.
	visit func(chunk) (enough bool, err error)
	// refreshed, if set, hears of each new look at the topics.
	refreshed func(kafka.TopicOffsets, error)
	// cutBack, if set, hears that a partition's log has lost its offsets from end on.
	cutBack func(tp kafka.TopicPartition, end int64)
	// alarmed is called, between visits, each time that alarm sounds.
	alarm   <-chan time.Time
	alarmed func()

	cursors map[kafka.TopicPartition]*cursor
	busy    map[int32]bool
	fetched chan []reply
	// serial counts the fetches that are still to be made one at a time, after a large reply.
	serial    int
	throttles map[int32]throttle
}

// cursor is a scan's place in one partition.
type cursor struct {
	span
	topicID [16]byte
	leader  int32
	located bool
	// fed is when the partition last gave data. The longest unfed is asked for first.
	fed time.Time
	// failure is set from a failed fetch until the next good one.
	failure *failure
}

type failure struct {
	since      time.Time
	reported   bool
	outOfRange bool
	// resting cursors wait for the next refresh of the offsets before they fetch again.
	resting bool
}

func (s *scanner) run(ctx context.Context, topics []kafka.Topic, todo spans) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.throttles = map[int32]throttle{}
	s.cursors, s.busy, s.fetched = map[kafka.TopicPartition]*cursor{}, map[int32]bool{}, make(chan []reply)
	for tp, one := range todo {
		if s.following != nil {
			one.until = forever
		}
		if one.from < one.until {
			s.cursors[tp] = &cursor{span: one}
		}
	}
	s.relocate(topics)

	refreshes := make(chan refreshResult, 1)
	// A refresh of the offsets reads the plan, so it must not outlive the scan.
	refreshing := false
	defer func() {
		cancel()
		if refreshing {
			<-refreshes
		}
	}()
	lastRefresh := time.Now()
	for s.following != nil || len(s.cursors) > 0 {
		s.launch(ctx)
		var due <-chan time.Time
		if wait, needed := s.refreshDue(); needed && !refreshing {
			due = time.After(time.Until(lastRefresh.Add(wait)))
		}
		var chunks []chunk
		select {
		case <-ctx.Done():
		case <-s.alarm:
			s.alarmed()
		case <-due:
			refreshing = true
			task.Go(func() { refreshes <- s.listOffsets(ctx) })
		case result := <-refreshes:
			refreshing, lastRefresh = false, time.Now()
			if ctx.Err() == nil {
				chunks = s.applyRefresh(result)
			}
		case replies := <-s.fetched:
			if ctx.Err() == nil {
				chunks = s.applyReplies(replies)
			}
			// The next fetch travels while these chunks are worked on.
			if ctx.Err() == nil && s.serial == 0 {
				s.launch(ctx)
			}
		}
		if err := cmp.Or(ctx.Err(), s.handOn(chunks)); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) refreshDue() (wait time.Duration, needed bool) {
	for _, c := range s.cursors {
		if c.failure != nil && c.failure.resting {
			return min(retryAfter+time.Since(c.failure.since)/10, refreshEvery), true
		}
	}
	return refreshEvery, s.following != nil
}

// launch starts a fetch to each leader that has none in flight and has partitions to read.
func (s *scanner) launch(ctx context.Context) {
	const allRepliesBytes, serialWait = 64 << 20, 50 * time.Millisecond
	fetches := map[int32][]kafka.FetchPart{}
	for tp, c := range s.cursors {
		if s.busy[c.leader] || c.failure != nil && c.failure.resting {
			continue
		}
		fetches[c.leader] = append(fetches[c.leader], kafka.FetchPart{
			TopicPartition: tp, TopicID: c.topicID, Offset: c.from, MaxBytes: s.fetchBytes, LeaderEpoch: new(s.readState.epochs.current(tp)),
		})
	}
	leaders := len(s.busy) + len(fetches)
	for leader, parts := range fetches {
		if s.serial > 0 && len(s.busy) > 0 {
			return
		}
		slices.SortFunc(parts, func(a, b kafka.FetchPart) int {
			return cmp.Or(s.cursors[a.TopicPartition].fed.Compare(s.cursors[b.TopicPartition].fed), a.Compare(b.TopicPartition))
		})
		fetch := kafka.Fetch{Leader: leader, Parts: parts, Committed: !s.query.Uncommitted}
		fetch.MaxBytes = s.throttles[leader].limit(int32(min(mostReplyBytes, allRepliesBytes/leaders)))
		if s.following != nil && s.serial > 0 {
			fetch.Wait = serialWait
		} else if s.following != nil {
			fetch.Wait = followWait
		}
		s.busy[leader] = true
		cluster, readState, fetched := s.cluster, s.readState, s.fetched
		task.Go(func() {
			select {
			case fetched <- fetchReplies(ctx, cluster, readState, fetch):
			case <-ctx.Done():
			}
		})
	}
}

func (s *scanner) applyReplies(replies []reply) (chunks []chunk) {
	// A broker sends a batch whole, however large, so only fewer fetches can bound the memory.
	const serialFetches = 32
	delete(s.busy, replies[0].leader)
	s.serial = max(0, s.serial-1)
	if replies[0].size > largeBytes {
		s.serial = serialFetches
	}
	s.noteThrottle(replies[0])
	for _, r := range replies {
		c := s.cursors[r.TopicPartition]
		// A refresh of the offsets may have moved the cursor while the fetch was under way.
		if c == nil || r.leader != c.leader || r.Offset != c.from || r.TopicID != c.topicID || *r.LeaderEpoch != s.readState.epochs.current(r.TopicPartition) {
			continue
		}
		if got, ok := s.advance(c, r); ok {
			chunks = append(chunks, got)
		}
	}
	return chunks
}

func (s *scanner) handOn(chunks []chunk) error {
	for _, got := range chunks {
		enough, err := s.visit(got)
		if err != nil {
			return err
		}
		if enough {
			delete(s.cursors, got.TopicPartition)
		}
	}
	return nil
}
