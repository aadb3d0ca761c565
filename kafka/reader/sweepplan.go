package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
)

// listPatience is how long a partition that cannot even be asked for its offsets is waited for.
const listPatience = 1500 * time.Millisecond

// place is a sweep's position in one partition.
type place struct {
	topicID [16]byte
	// next is the first offset that has not been read, and end is where the log last ended. Both need begun.
	next, end int64
	begun     bool
	// original means that the partition was in the first listing. Any other is read from its start.
	original bool
}

// list looks at the topics and their leaders. It does so less often the more partitions there are: every 30 s for
// 15,000.
func (s *Sweeper) list(ctx context.Context) error {
	const restPerPartition = 2 * time.Millisecond
	topics, err := s.describe(ctx)
	if err != nil {
		return err
	}
	first := s.places == nil
	if first {
		s.places = map[kafka.TopicPartition]*place{}
	}
	s.topics, s.partitions = topics, 0
	names := make([]string, len(topics))
	for i, topic := range topics {
		names[i] = topic.Name
		s.partitions += len(topic.Partitions)
		s.meet(topic, first)
	}
	s.relistAt = time.Now().Add(time.Duration(s.partitions) * restPerPartition)
	s.change(func() { s.progress.Topics = names })
	s.forgetDeleted()
	for _, cut := range s.readState.epochs.apply(s.readState.epochs.check(ctx, s.cluster, topics)) {
		s.notice(cut.notice())
		s.places[cut.TopicPartition].next = min(s.places[cut.TopicPartition].next, cut.at)
	}
	return nil
}

func (s *Sweeper) describe(ctx context.Context) ([]kafka.Topic, error) {
	if len(s.Topics) == 0 {
		metadata, err := s.cluster.AllMetadata(ctx)
		return slices.DeleteFunc(metadata.Topics, func(topic kafka.Topic) bool { return topic.Internal }), err
	}
	metadata, err := s.cluster.Metadata(ctx, slices.Compact(slices.Sorted(slices.Values(s.Topics)))...)
	for i, topic := range metadata.Topics {
		if s.places == nil && kafka.IsUnknownTopic(topic.Err) {
			if metadata.Topics[i], err = s.cluster.Topic(ctx, topic.Name); err != nil {
				return nil, err
			}
		}
	}
	return metadata.Topics, err
}

// meet gives a place to each of a topic's partitions that has none.
func (s *Sweeper) meet(topic kafka.Topic, first bool) {
	const wholeTopic = -1
	if topic.Err != nil {
		s.fail(topic.At(wholeTopic), topic.Err, listPatience)
		// Its partitions were there all along, even if they are only seen later.
		if first {
			s.places[topic.At(wholeTopic)] = &place{original: true}
		}
		return
	}
	s.clearFailure(topic.At(wholeTopic))
	for _, p := range topic.Partitions {
		tp := topic.At(p.ID)
		known := s.places[tp]
		if known == nil {
			s.places[tp] = &place{topicID: topic.ID, original: first || s.places[topic.At(wholeTopic)] != nil}
		} else if known.topicID != topic.ID {
			s.notice(remade(tp, known.next))
			s.places[tp] = &place{topicID: topic.ID}
			s.clearFailure(tp)
		}
	}
}

// forgetDeleted ends the failures of partitions that no longer exist. Their places stay, since a broker that has not
// heard of a new topic yet leaves it out too.
func (s *Sweeper) forgetDeleted() {
	listed := kafka.Metadata{Topics: s.topics}
	for tp := range s.failures {
		if topic, exists := listed.Find(tp.Topic); exists && (tp.Partition < topic.Count() || topic.Err != nil) {
			continue
		}
		if at := s.places[tp]; at != nil && at.next < at.end {
			s.notice(Notice{tp, Missed, fmt.Errorf("the topic was deleted before offset %d was read", at.next)})
		}
		s.clearFailure(tp)
	}
}

// plan asks where the logs end, and returns the offsets that have not been read.
func (s *Sweeper) plan(ctx context.Context) spans {
	var steady, unsure []kafka.Topic
	for _, topic := range s.topics {
		switch {
		case topic.Err != nil:
		case slices.ContainsFunc(topic.Partitions, func(p kafka.Partition) bool { return s.isUnsure(topic.At(p.ID)) }):
			unsure = append(unsure, topic)
		default:
			steady = append(steady, topic)
		}
	}
	todo := spans{}
	for tp, end := range s.cluster.Ends(ctx, steady...) {
		s.extend(todo, tp, kafka.Bounds{End: end.Offset, Err: end.Err})
	}
	bounds := s.cluster.Bounds(ctx, unsure...)
	starts := s.startsByTime(ctx, unsure, bounds)
	trimmed := map[string]bool{}
	for tp, log := range bounds {
		log.Err = cmp.Or(log.Err, starts[tp].Err)
		if at := s.places[tp]; !at.begun && log.Err == nil && s.begin(at, log, starts[tp].Offset) {
			trimmed[tp.Topic] = true
		}
		s.extend(todo, tp, log)
	}
	s.noteTrimmed(ctx, trimmed)
	return todo
}

// isUnsure reports whether the start of a partition's log is needed, as well as its end.
func (s *Sweeper) isUnsure(tp kafka.TopicPartition) bool {
	return !s.isResting(tp) && (!s.places[tp].begun || s.failures[tp] != nil)
}

func (s *Sweeper) isResting(tp kafka.TopicPartition) bool {
	return s.failures[tp] != nil && time.Now().Before(s.failures[tp].retryAt)
}

// extend adds what a log holds beyond the sweep's place in it.
func (s *Sweeper) extend(todo spans, tp kafka.TopicPartition, log kafka.Bounds) {
	at := s.places[tp]
	switch {
	case s.isResting(tp):
		return
	case log.Err != nil:
		s.fail(tp, log.Err, listPatience)
		return
	case !at.begun:
		return
	case at.next < log.Start:
		err := fmt.Errorf("offsets %d to %d were deleted before they were read", at.next, log.Start-1)
		s.notice(Notice{tp, Missed, err})
		at.next = log.Start
	case at.next > log.End:
		s.notice(Notice{tp, Missed, fmt.Errorf("the log was truncated from offset %d to %d", at.next, log.End)})
		s.readState.epochs.cutBack(tp)
		at.next = log.End
	}
	at.end = log.End
	if at.next < at.end {
		todo[tp] = span{at.next, at.end}
	} else {
		s.clearFailure(tp)
	}
}

// fail notes a failure. One that cannot pass by itself, such as a denial, is tried again only now and then.
func (s *Sweeper) fail(tp kafka.TopicPartition, err error, patience time.Duration) {
	const restAfterRefusal = 30 * time.Second
	s.change(func() {
		now := time.Now()
		failure := cmp.Or(s.failures[tp], &setback{since: now, patientUntil: now.Add(patience)})
		failure.err = err
		if !kafka.IsRetriable(err) && !errors.Is(err, kerr.OffsetOutOfRange) {
			failure.patientUntil, failure.retryAt = now, now.Add(restAfterRefusal)
		}
		s.failures[tp] = failure
	})
}

func (s *Sweeper) clearFailure(tp kafka.TopicPartition) {
	if s.failures[tp] != nil {
		s.change(func() { delete(s.failures, tp) })
	}
}

func inPartition(tp kafka.TopicPartition, err error) error {
	if tp.Partition < 0 {
		return err
	}
	return fmt.Errorf("partition %d: %w", tp.Partition, err)
}
