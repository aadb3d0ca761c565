package picture

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// A rebalance, a throttle and the followers' ends stay in the picture for so long.
const shownFor = 10 * time.Second

// lane is one partition as it stood after some step.
type lane struct {
	partition int32
	poll      event.PartitionPoll
	waiting   ledger.Wait
	// kept has the last step of each batch that the producer may yet send again, oldest batch first.
	kept []*Step
	// crossed is the last step between the producer and the broker.
	crossed *Step
	log     []*entry
	readers []reader
	// ends is the latest poll of its replicas, if there is a recent one.
	ends *event.ReplicasPoll
	// records were sent in the last second.
	records int
}

// reader is a group's place in a partition. An offset that is not known is -1.
type reader struct {
	group, member string
	// former had the partition until a recent rebalance.
	former             string
	committed, fetched int64
	// These are a share group's, as in its poll.
	shared bool
	done   int64
}

// scene is the lanes after some step.
type scene struct {
	poll     *event.TopicPoll
	settings event.Settings
	lanes    map[int32]*lane
}

// sceneAt folds the steps up to a place, for some partitions. now is not before that place.
func (t *Timeline) sceneAt(cursor place, now event.Time, partitions []int32) scene {
	topicPoll, groupsPoll := polledAt(t.topic.Polls, now), polledAt(t.topic.Groups, now)
	s := scene{poll: topicPoll.Poll, settings: t.client.Settings, lanes: map[int32]*lane{}}
	groups := cmp.Or(groupsPoll.Poll, &event.GroupsPoll{}).Groups
	for _, p := range partitions {
		l := &lane{partition: p, poll: event.PartitionPoll{Leader: -1}, log: t.logAt(p, cursor)}
		if int(p) < len(s.poll.Partitions) {
			l.poll = s.poll.Partitions[p]
		}
		for _, g := range groups {
			if position := g.In(p); position.Committed >= 0 || position.Member != "" {
				l.readers = append(l.readers, reader{group: g.Name, member: position.Member, committed: position.Committed, fetched: -1, shared: g.Shared, done: position.Done})
			}
		}
		s.lanes[p] = l
	}
	shown := t.upTo(cursor)
	for i := range shown {
		step := &t.steps[i]
		// Another poll may have shown a change before the topic's own polls do.
		if step.kind == reassign && step.at > topicPoll.At {
			s.moveLeader(step.leaders)
		}
		if step.kind == rebalance && step.at > groupsPoll.At {
			s.moveMembers(step.group)
		}
		if step.kind == rebalance && now.Sub(step.at) < shownFor {
			s.noteRebalance(step.group)
		}
		if l := s.lanes[step.partition]; l != nil {
			l.apply(step, now)
		}
		if shown < len(t.steps) {
			s.settings = step.settings(s.settings)
		}
	}
	for _, polled := range t.topic.Replicas {
		if l := s.lanes[polled.Poll.Partition]; l != nil && polled.At <= now && now.Sub(polled.At) < shownFor {
			l.ends = polled.Poll
		}
	}
	return s
}

// settings are those that the producer had at the step, or else the ones given.
func (s *Step) settings(otherwise event.Settings) event.Settings {
	switch {
	case s.kind == gather && s.wait.Settings != nil:
		return *s.wait.Settings
	case s.kind == send && s.Batch.Settings != nil:
		return *s.Batch.Settings
	}
	return otherwise
}

// logAt is a partition's batches as far as they were known at a place.
func (t *Timeline) logAt(partition int32, cursor place) (log []*entry) {
	// No lane is wide enough for more.
	const most = 64
	all := t.logs[partition]
	// What follows a batch that had yet to be stored was not there either.
	if at := slices.IndexFunc(all, func(e *entry) bool { return e.batch != nil && e.known.compare(cursor) > 0 }); at >= 0 {
		for _, e := range all[at:] {
			if e.batch != nil && e.known.compare(cursor) <= 0 {
				log = append(log, e)
			}
		}
		all = all[:at]
		slices.Reverse(log)
	}
	for _, e := range slices.Backward(all) {
		if len(log) < most && (e.known.at == 0 || e.known.compare(cursor) <= 0) {
			log = append(log, e)
		}
	}
	slices.Reverse(log)
	return log
}

func (s *scene) moveLeader(change *leaderChange) {
	if l := s.lanes[change.Partition]; l != nil {
		l.poll.Leader = change.After.Leader
		l.poll.Replicas = change.After.Replicas
		l.poll.ISR = change.After.ISR
	}
}

func (s *scene) moveMembers(change *groupChange) {
	for _, move := range change.Moves {
		if l := s.lanes[move.Partition]; l != nil {
			l.reader(change.name).member = move.To
		}
	}
}

func (s *scene) noteRebalance(change *groupChange) {
	for _, move := range change.Moves {
		if l := s.lanes[move.Partition]; l != nil && move.From != "" {
			l.reader(change.name).former = move.From
		}
	}
}

func (l *lane) reader(group string) *reader {
	at := slices.IndexFunc(l.readers, func(r reader) bool { return r.group == group })
	if at < 0 {
		at, l.readers = len(l.readers), append(l.readers, reader{group: group, committed: -1, fetched: -1})
	}
	return &l.readers[at]
}

func (l *lane) apply(s *Step, now event.Time) {
	switch {
	case s.kind == gather:
		l.waiting = *s.wait
	case s.kind == fetch:
		r := l.reader(s.read.group)
		r.fetched = s.read.next
		if r.member == "" && r.former == "" && now.Sub(s.at) < time.Second {
			r.member = s.read.member
		}
	case s.kind == commit && s.read.took > 0:
		// A poll is made every second or so. One that is surely later knows of commits that no tap saw.
		if r := l.reader(s.read.group); now.Sub(s.at) < 4*time.Second {
			r.committed = s.read.next
		}
	case s.crosses():
		l.cross(s, now)
	}
}

func (l *lane) cross(s *Step, now event.Time) {
	b := s.Batch
	l.crossed = s
	if s.kind == send && s.attempt == 0 {
		l.waiting = ledger.Wait{Waiting: b.Remaining, Serial: b.Serial + int64(b.Records)}
		if now.Sub(s.at) < time.Second {
			l.records += b.Records
		}
	}
	// A client that does not report on itself never says that it has given a batch up.
	abandoned := !b.Reported() && s.try() == b.Last() && s.kind >= refuse && (now.Sub(s.at) > shownFor || b.Rebuilt != 0 && now >= b.Rebuilt)
	over := s.kind == fail || b.Acks == "0" || s.kind == ack && s.try() == b.Last() || abandoned
	at := slices.IndexFunc(l.kept, func(k *Step) bool { return k.Batch == b })
	switch {
	case over && at >= 0:
		l.kept = slices.Delete(l.kept, at, at+1)
	case over:
	case at >= 0:
		l.kept[at] = s
	case s.kind == send:
		l.kept = append(l.kept, s)
	}
}

// end is the offset after the last batch that is known of.
func (l *lane) end() int64 {
	if len(l.log) == 0 {
		return l.poll.End
	}
	return l.log[len(l.log)-1].last + 1
}

// followers are drawn while one may be behind.
func (l *lane) followers() (brokers []int32) {
	if l.ends == nil && len(l.poll.ISR) == len(l.poll.Replicas) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.poll.Replicas), func(broker int32) bool { return broker == l.poll.Leader })
}

// replicaEnd is where a broker's copy ended when it was asked, or -1 if it gave no answer.
func (l *lane) replicaEnd(broker int32) int64 {
	if l.ends != nil {
		for _, end := range l.ends.Ends {
			if end.Broker == broker {
				return end.End
			}
		}
	}
	return -1
}

// unreplicated counts the records that the leader has past the high watermark, as polls show them.
func (l *lane) unreplicated() int64 {
	return max(0, l.replicaEnd(l.poll.Leader)-max(l.poll.End, l.end()))
}

// awaited lists the followers in the ISR that do not have all that the leader has.
func (l *lane) awaited() []int32 {
	return slices.DeleteFunc(l.followers(), func(broker int32) bool {
		return !slices.Contains(l.poll.ISR, broker) || l.replicaEnd(broker) >= l.replicaEnd(l.poll.Leader)
	})
}
