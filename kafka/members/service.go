package members

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/task"
)

// Service makes the members of a Group write records for the records that they read. A member writes with its own
// client, and does not commit a record until its output has been acknowledged, unless the user chooses commit=before.
type Service struct {
	// Handle returns the output for a record, or nil if it has none. Several members may call it at once.
	Handle func(input *kgo.Record) *kgo.Record
	// RetryTopic, if not "", is read besides the Group's topic. Each of its records is handled once Due has passed,
	// and the Group's topic is read in the meantime.
	RetryTopic string
	Due        func(retry *kgo.Record) time.Time
}

const (
	// gatherWait is how long a service waits for the other brokers' records after the first have come. Its output then
	// makes fewer and larger batches.
	gatherWait = 20 * time.Millisecond
	// resendWait is the time before an output that the client has given up is sent again.
	resendWait = time.Second
	// partingWait is how long a member that is to leave waits for its acknowledgements.
	partingWait = 2 * time.Second
)

// check refuses the settings under which a member would not call Handle. A nil Service accepts all.
func (s *Service) check(config settings.Consumer) error {
	switch {
	case s == nil:
		return nil
	case config.Share:
		return errors.New("this service cannot use a share group: add a consumer in a new group to try one")
	case config.Commit == settings.CommitInTransaction:
		return errors.New("this service writes its output without transactions: " +
			"add a consumer in a new group to try commit=transaction")
	}
	return nil
}

func (s *Service) retryTopic() string {
	if s == nil {
		return ""
	}
	return s.RetryTopic
}

// pollLimit keeps a service that has been slowed down within max.poll.interval.ms.
func (s *memberSession) pollLimit() int {
	var work time.Duration
	s.locked(func() { work = s.Work })
	if s.service == nil || work == 0 {
		return s.config.PollRecords
	}
	return min(s.config.PollRecords, max(1, int(time.Second/work)))
}

// gather adds the records that arrive just after those of a poll.
func (s *memberSession) gather(fetches kgo.Fetches, limit int) kgo.Fetches {
	count := fetches.NumRecords()
	if s.service == nil || count == 0 || count >= limit || !task.Pause(s.ctx, gatherWait) {
		return fetches
	}
	//nolint:staticcheck // With a nil context, franz-go returns what it has buffered and does not wait.
	return append(fetches, s.client.PollRecords(nil, limit-count)...)
}

// holdRetries keeps back the polled records of the retry topic, and returns the others together with the retries that
// have become due. A partition is not fetched while any of its records are kept, which bounds their number.
func (s *memberSession) holdRetries(polled []*kgo.Record, limit int) (ready []*kgo.Record) {
	topic := s.service.retryTopic()
	if topic == "" {
		return polled
	}
	var waiting, free []int32
	s.locked(func() {
		for _, record := range polled {
			if record.Topic == topic {
				s.held[record.Partition] = append(s.held[record.Partition], record)
			} else {
				ready = append(ready, record)
			}
		}
		for partition, held := range s.held {
			due := 0
			for due < min(len(held), limit) && !s.service.Due(held[due]).After(time.Now()) {
				due++
			}
			ready, s.held[partition] = append(ready, held[:due]...), held[due:]
			if due < len(held) {
				waiting = append(waiting, partition)
			} else {
				free = append(free, partition)
				delete(s.held, partition)
			}
		}
	})
	s.client.PauseFetchPartitions(map[string][]int32{topic: waiting})
	s.client.ResumeFetchPartitions(map[string][]int32{topic: free})
	return ready
}

// output returns the service's output for a record, as a list of at most one.
func (s *memberSession) output(record *kgo.Record) []*kgo.Record {
	if s.service != nil {
		if output := s.service.Handle(record); output != nil {
			return []*kgo.Record{output}
		}
	}
	return nil
}

// write sends outputs until each has been acknowledged, and then lets the processed records be committed. It reports
// false if the member ends first. Only the outputs that failed are sent again, so a missing topic repeats nothing.
func (s *memberSession) write(outputs []*kgo.Record) bool {
	for len(outputs) > 0 {
		var results kgo.ProduceResults
		answered, answer := context.WithCancel(context.Background())
		task.Go(func() {
			defer answer()
			results = s.client.ProduceSync(s.ctx, outputs...)
		})
		if !s.await(answered.Done()) {
			return false
		}
		if outputs = s.failedOf(results); len(outputs) > 0 && !s.awaitResending() {
			return false
		}
	}
	s.locked(func() {
		maps.Copy(s.uncommitted, s.unwritten)
		clear(s.unwritten)
	})
	return true
}

// failedOf reports the failures among results, and returns their records, ready to be sent again.
func (s *memberSession) failedOf(results kgo.ProduceResults) (again []*kgo.Record) {
	missing := map[string]bool{}
	for _, result := range results {
		if result.Err == nil {
			continue
		}
		r := result.Record
		again = append(again, &kgo.Record{Topic: r.Topic, Key: r.Key, Value: r.Value, Headers: r.Headers})
		trouble := fmt.Errorf("writing to %s failed: %w", r.Topic, kafka.TopicProblem(r.Topic, result.Err))
		s.locked(func() { s.Trouble = trouble })
		if errors.Is(result.Err, kerr.UnknownTopicOrPartition) || errors.Is(result.Err, kerr.UnknownTopicID) {
			missing[r.Topic] = true
		}
	}
	// A topic that is created again has a new id, which the client must look up.
	s.client.PurgeTopicsFromProducing(slices.Collect(maps.Keys(missing))...)
	return again
}

func (s *memberSession) awaitResending() bool {
	ctx, cancel := context.WithTimeout(s.ctx, resendWait)
	defer cancel()
	return !s.ending() && s.await(ctx.Done())
}

// await reports false if the member ends before done is closed. In a long wait the member stays in its group and lets
// it rebalance, as an application does that pauses its partitions and goes on polling.
func (s *memberSession) await(done <-chan struct{}) bool {
	tick := time.NewTicker(pollWait)
	defer tick.Stop()
	for began := time.Now(); !s.crashed() && (!s.ending() || time.Since(began) < partingWait); {
		select {
		case <-done:
			return s.ctx.Err() == nil
		case <-s.ctx.Done():
			return false
		case <-s.wake:
		case <-tick.C:
			s.client.AllowRebalance()
			s.locked(func() { s.LastPoll = time.Now() })
		}
	}
	return false
}
