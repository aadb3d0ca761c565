package members

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
)

const (
	pollWait      = 250 * time.Millisecond
	answerTimeout = 10 * time.Second
)

// memberSession is a member's time in the group on one client. It polls as a Java application does: a rebalance happens only inside a poll.
type memberSession struct {
	*member
	config       settings.Consumer
	group, topic string
	// service may be nil.
	service *Service
	// ctx ends with a crash, which cuts off the client before it can say anything.
	ctx    context.Context
	sever  context.CancelFunc
	client *kgo.Client
	// session is set under commit=transaction.
	session     *kgo.GroupTransactSession
	committedAt time.Time
	overdue     bool

	// The Group's lock guards the rest, which the client's callbacks change too.

	// reached is the offset after the last that was processed, and uncommitted that record while no commit covers it.
	reached     map[int32]int64
	uncommitted map[kafka.TopicPartition]*kgo.Record
	// unwritten is the last record that was processed, while its output or an earlier one has no acknowledgement.
	unwritten map[kafka.TopicPartition]*kgo.Record
	// held has the records of the retry topic that are not due yet, by partition.
	held map[int32][]*kgo.Record
	// revoked means that partitions were taken since the last transaction ended.
	revoked bool
	// refused is why the broker did not take a share group member's last answer.
	refused error
}

// newSession needs the Group's lock.
func newSession(m *member, config settings.Consumer) *memberSession {
	return &memberSession{
		member: m, config: config, group: m.owner.group, topic: m.owner.topic, service: m.owner.options.Service,
		reached: map[int32]int64{}, held: map[int32][]*kgo.Record{},
		uncommitted: map[kafka.TopicPartition]*kgo.Record{}, unwritten: map[kafka.TopicPartition]*kgo.Record{},
	}
}

func partitionOf(record *kgo.Record) kafka.TopicPartition {
	return kafka.TopicPartition{Topic: record.Topic, Partition: record.Partition}
}

func (s *memberSession) run() error {
	s.ctx, s.sever = context.WithCancel(s.owner.severed)
	defer s.sever()
	if s.config.Share {
		return s.runShared()
	}
	if err := s.connect(); err != nil {
		return err
	}
	s.committedAt = time.Now()
	for s.spend(false) && !s.overdue && !s.ending() {
		if s.config.Commit == settings.CommitAuto && time.Since(s.committedAt) >= s.config.CommitInterval {
			s.commitProcessed()
		}
		if !s.handle(s.poll()) {
			break
		}
	}
	if s.crashed() {
		s.sever()
	} else {
		s.commitProcessed()
	}
	s.leave()
	return nil
}

func (s *memberSession) crashed() (crashed bool) {
	s.locked(func() { crashed = s.fate == Crashed })
	return crashed
}

func (s *memberSession) ending() (ending bool) {
	s.locked(func() { ending = s.fate != "" || s.owner.config != s.config })
	return ending
}

func (s *memberSession) leave() {
	if s.overdue {
		return
	}
	s.locked(func() {
		clear(s.uncommitted)
		s.owner.tracking.disturb()
		s.owner.tracking.releaseAll(s.Name)
	})
	s.client.CloseAllowingRebalance()
}

func (s *memberSession) poll() []*kgo.Record {
	ctx, cancel := context.WithTimeout(s.ctx, pollWait)
	defer cancel()
	s.client.AllowRebalance()
	limit := s.pollLimit()
	fetches := s.gather(s.client.PollRecords(ctx, limit), limit)
	records := s.holdRetries(fetches.Records(), limit)
	s.locked(func() {
		s.Polls, s.LastPoll, s.Holding = s.Polls+1, time.Now(), len(records)
		for _, failure := range fetches.Errors() {
			if !errors.Is(failure.Err, ctx.Err()) {
				s.Trouble = s.explain(failure.Err)
			}
		}
	})
	return records
}

// handle reports false if the session must end, because records that it has polled can no longer be committed.
func (s *memberSession) handle(records []*kgo.Record) bool {
	switch {
	case s.session != nil:
		s.transact(records)
	case len(records) == 0:
	case s.config.Commit != settings.CommitBefore:
		if !s.process(records) {
			return false
		}
		if s.config.Commit == settings.CommitAfter {
			s.commitProcessed()
		}
	case s.commit(records):
		return s.process(records)
	default:
		s.putBack(records)
	}
	return true
}

// process reports false if the member crashed with some of the records in hand, or could not write their output.
func (s *memberSession) process(records []*kgo.Record) bool {
	var outputs []*kgo.Record
	for i, record := range records {
		survived := s.spend(true)
		s.locked(func() {
			if !survived {
				for _, lost := range records[i:] {
					if lost.Topic == s.topic {
						s.owner.tracking.drop(lost.Partition, lost.Offset)
					}
				}
				return
			}
			s.advance(record)
			s.count(record)
			if s.config.Commit != settings.CommitBefore {
				s.unwritten[partitionOf(record)], s.Uncommitted = record, true
			}
		})
		// A service that is out of its group has no client to write with.
		if !survived || s.overdue && s.service != nil {
			return false
		}
		outputs = append(outputs, s.output(record)...)
	}
	return s.write(outputs)
}

// advance and count need the Group's lock.
func (s *memberSession) advance(record *kgo.Record) {
	s.Holding--
	if record.Topic != s.topic {
		return
	}
	if a := s.owner.tracking.account(record.Partition); a.Owner == s.Name {
		a.Position = record.Offset + 1
	}
}

func (s *memberSession) count(record *kgo.Record) {
	s.Processed++
	if record.Topic != s.topic {
		return
	}
	from, following := s.reached[record.Partition]
	if !following || from > record.Offset {
		from = record.Offset
	}
	s.reached[record.Partition] = record.Offset + 1
	s.owner.tracking.process(record.Partition, from, record.Offset)
}

// spend waits out a pause and, if working, the time that a record takes. It reports false on a crash.
// A member that is to leave hurries. One that outstays max.poll.interval.ms leaves the group, as Java's heartbeat thread would.
func (s *memberSession) spend(working bool) bool {
	for began := time.Now(); ; {
		var now Member
		s.locked(func() { now = s.Member })
		left := time.Duration(0)
		switch {
		case s.crashed():
			return false
		case s.ending():
			return true
		case now.Paused:
			left = time.Hour
		case working:
			left = now.Work - time.Since(began)
		}
		if allowed := s.config.PollInterval - time.Since(now.LastPoll); !s.overdue && allowed <= 0 {
			s.overrun()
		} else if !s.overdue {
			left = min(left, allowed)
		}
		if left <= 0 {
			return true
		}
		select {
		case <-s.wake:
		case <-time.After(left):
		}
	}
}

func (s *memberSession) overrun() {
	if s.session != nil {
		s.endTransaction(kgo.TryAbort)
	}
	s.locked(func() {
		s.State, s.Overruns = Overdue, s.Overruns+1
		s.Trouble = fmt.Errorf("the member left the group, because it did not poll within %s=%d",
			settings.PollInterval, s.config.PollInterval.Milliseconds())
	})
	s.leave()
	s.overdue = true
}
