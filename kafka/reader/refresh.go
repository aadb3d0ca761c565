package reader

import (
	"context"
	"errors"
	"fmt"

	"batchscope/kafka"
)

type refreshResult struct {
	// TopicOffsets holds the topics that could be described, and err says why the others could not.
	kafka.TopicOffsets
	err           error
	newPartitions map[kafka.TopicPartition]int64
	deletedTopics []string
	checks        []epochCheck
}

func (s *scanner) listOffsets(ctx context.Context) refreshResult {
	var result refreshResult
	result.TopicOffsets, result.err = s.query.listOffsets(ctx, s.cluster)
	if s.following != nil {
		result.newPartitions = s.following.newPartitions(ctx, result.TopicOffsets)
		result.deletedTopics = s.following.deletedTopics(ctx, result.TopicOffsets)
	}
	result.checks = s.readState.epochs.check(ctx, s.cluster, result.Topics)
	return result
}

// applyRefresh returns an empty chunk for each stretch of offsets that was deleted unread.
func (s *scanner) applyRefresh(result refreshResult) (gaps []chunk) {
	for _, topic := range result.deletedTopics {
		s.dropTopic(topic)
	}
	for tp, from := range result.newPartitions {
		s.cursors[tp], s.following.placed[tp] = &cursor{span: span{from, forever}}, true
		if _, original := s.following.first.Bounds[tp]; original {
			s.report(Notice{TopicPartition: tp, Kind: Readable})
		}
	}
	for _, cut := range s.readState.epochs.apply(result.checks) {
		s.truncate(cut)
	}
	s.relocate(result.Topics)
	for tp, c := range s.cursors {
		bounds, known := result.Bounds[tp]
		if !known {
			bounds.Err = result.err
		}
		resting := c.failure != nil && c.failure.resting
		switch {
		// A fetch from a frozen broker takes far longer to fail than a refresh of the offsets does.
		case known && errors.Is(bounds.Err, context.DeadlineExceeded), resting && !known && bounds.Err != nil:
			s.fail(tp, bounds.Err)
		case resting:
			c.failure.resting = false
			if known && bounds.Err == nil && c.failure.outOfRange {
				gaps = append(gaps, s.returnToLog(tp, c, bounds)...)
			}
		}
	}
	if s.refreshed != nil {
		s.refreshed(result.TopicOffsets, result.err)
	}
	return gaps
}

// dropTopic stops following a topic that was deleted.
func (s *scanner) dropTopic(topic string) {
	for tp, c := range s.cursors {
		if tp.Topic != topic {
			continue
		}
		if end := s.query.visibleEnd(s.following.first.Bounds[tp]); c.from < end {
			s.report(Notice{tp, Missed, fmt.Errorf("offsets %d to %d were deleted before they were read", c.from, end-1)})
		}
		delete(s.cursors, tp)
	}
	s.report(s.following.forgetTopic(topic))
}

// relocate points the cursors at their partitions' leaders.
func (s *scanner) relocate(topics []kafka.Topic) {
	byName := map[string]kafka.Topic{}
	for _, topic := range topics {
		byName[topic.Name] = topic
	}
	for tp, c := range s.cursors {
		topic, known := byName[tp.Topic]
		if known && c.topicID != topic.ID && c.topicID != [16]byte{} {
			s.report(remade(tp, c.from))
			s.recovered(tp, c)
			c.from = 0
			if s.following == nil || tp.Partition >= topic.Count() {
				s.abandon(tp)
			}
		}
		if tp.Partition >= topic.Count() {
			continue
		}
		p := topic.Partitions[tp.Partition]
		stale := s.readState.epochs.meet(tp, topic.ID, p.Epoch)
		if !stale || !c.located {
			c.leader, c.topicID, c.located = p.Leader, topic.ID, true
		}
	}
}

// truncate moves a follower back to where the logs part. A read with an end stops there, since what follows is newer than the read.
func (s *scanner) truncate(cut truncation) {
	s.report(cut.notice())
	if s.cutBack != nil {
		s.cutBack(cut.TopicPartition, cut.at)
	}
	c := s.cursors[cut.TopicPartition]
	if c == nil {
		return
	}
	if s.following != nil {
		c.from = min(c.from, cut.at)
		return
	}
	c.until = min(c.until, cut.at)
	if c.from >= c.until {
		s.recovered(cut.TopicPartition, c)
		delete(s.cursors, cut.TopicPartition)
	}
}

func remade(tp kafka.TopicPartition, reached int64) Notice {
	err := fmt.Errorf("the topic was deleted and recreated; the old one was read up to offset %d", reached)
	return Notice{tp, Missed, err}
}

// abandon lets a partition be placed afresh if it ever comes back.
func (s *scanner) abandon(tp kafka.TopicPartition) {
	delete(s.cursors, tp)
	if s.following != nil {
		s.following.forget(tp)
	}
}

// returnToLog moves a cursor that the log has left behind, or has shrunk away from.
func (s *scanner) returnToLog(tp kafka.TopicPartition, c *cursor, bounds kafka.Bounds) (gaps []chunk) {
	switch {
	case c.from < bounds.Start:
		gap := span{c.from, min(bounds.Start, c.until)}
		s.report(Notice{tp, Missed, fmt.Errorf("offsets %d to %d were deleted before they were read", gap.from, gap.until-1)})
		c.from, gaps = bounds.Start, []chunk{{TopicPartition: tp, span: gap}}
	case c.from > bounds.End:
		s.report(Notice{tp, Missed, fmt.Errorf("the log was truncated from offset %d to %d", c.from, bounds.End)})
		s.readState.epochs.cutBack(tp)
		c.from = bounds.End
		if c.until != forever {
			c.until = bounds.End
		}
		if s.cutBack != nil {
			s.cutBack(tp, bounds.End)
		}
	}
	if c.from >= c.until {
		s.recovered(tp, c)
		delete(s.cursors, tp)
	}
	return gaps
}
