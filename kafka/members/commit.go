package members

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/config/settings"
)

func (s *memberSession) commitProcessed() {
	var records []*kgo.Record
	s.locked(func() { records = slices.Collect(maps.Values(s.uncommitted)) })
	if len(records) > 0 {
		s.commit(records)
	}
	s.committedAt = time.Now()
}

// commit is never cut short by a crash, so that the counts always know how far the group has gone.
func (s *memberSession) commit(records []*kgo.Record) bool {
	err := errors.New("the member is no longer in the group, because it exceeded " + settings.PollInterval)
	if !s.overdue {
		ctx, cancel := context.WithTimeout(s.ctx, answerTimeout)
		defer cancel()
		err = s.client.CommitRecords(ctx, records...)
	}
	s.noteCommit(records, err)
	return err == nil
}

func (s *memberSession) noteCommit(records []*kgo.Record, err error) {
	s.locked(func() {
		s.Trouble = nil
		if err != nil {
			s.Trouble = fmt.Errorf("the commit failed: %w", s.explain(err))
			return
		}
		s.Commits++
		for _, record := range records {
			if record.Topic == s.topic {
				s.owner.tracking.account(record.Partition).passed = record.Offset + 1
			}
			if s.uncommitted[partitionOf(record)] == record {
				delete(s.uncommitted, partitionOf(record))
			}
		}
		s.Uncommitted = len(s.uncommitted)+len(s.unwritten) > 0
	})
}

// putBack makes the next poll hand over the same records.
func (s *memberSession) putBack(records []*kgo.Record) {
	first := map[int32]kgo.EpochOffset{}
	s.locked(func() {
		for _, record := range slices.Backward(records) {
			if record.Topic == s.topic {
				first[record.Partition] = kgo.EpochOffset{Epoch: -1, Offset: record.Offset}
			} else {
				s.held[record.Partition] = slices.Insert(s.held[record.Partition], 0, record)
			}
		}
	})
	s.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{s.topic: first})
}
