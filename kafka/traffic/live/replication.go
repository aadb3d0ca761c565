package live

import (
	"context"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// A record that was sent with acks=1 can be acknowledged and then lost with its leader, and no reply need show that.
// So while the ledger has such records, their leaders are asked how far the log is replicated, and a new leader is
// asked where its predecessor's epoch ends. Clients with acks=all cause no request.

// WatchReplication polls until ctx ends. It does nothing if that is already being done.
func (s *Source) WatchReplication(ctx context.Context) {
	const every, afterFailures = time.Second, time.Minute
	if !s.watchingReplication.CompareAndSwap(false, true) {
		return
	}
	task.Go(func() {
		defer s.watchingReplication.Store(false)
		// Without a login of its own, the proxy may not be allowed to ask at all.
		for rest := every; task.Pause(ctx, rest); {
			if _, err := s.pollLogs(ctx); err != nil {
				rest = min(2*rest, afterFailures)
			} else {
				rest = every
			}
		}
	})
}

// AwaitReplication polls at the end of a run, until each acknowledged record is known to be safe or lost.
// It waits briefly for followers, and longer for an election.
func (s *Source) AwaitReplication() {
	const every, forFollowers, forElection = 100 * time.Millisecond, 2 * time.Second, 20 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), forElection)
	defer cancel()
	for began := time.Now(); ; {
		poll, err := s.pollLogs(ctx)
		if err != nil || !slices.ContainsFunc(s.unreplicated(), func(u ledger.Unreplicated) bool { return u.Acknowledged }) {
			return
		}
		leaderless := slices.ContainsFunc(poll.Partitions, func(log event.LogPoll) bool { return log.HighWatermark < 0 })
		if !leaderless && time.Since(began) > forFollowers || !task.Pause(ctx, every) {
			return
		}
	}
}

func (s *Source) unreplicated() (wanted []ledger.Unreplicated) {
	s.Journal.Read(func(state *ledger.State) { wanted = state.Unreplicated() })
	return wanted
}

func (s *Source) pollLogs(ctx context.Context) (*event.LogsPoll, error) {
	poll, wanted := &event.LogsPoll{Asked: event.Now()}, s.unreplicated()
	if len(wanted) == 0 {
		return poll, nil
	}
	since, names := map[event.TopicPartition]int32{}, []string{}
	for _, u := range wanted {
		since[u.TopicPartition], names = u.Epoch, append(names, u.Topic)
	}
	metadata, err := s.cluster.Metadata(ctx, slices.Compact(names)...)
	if err != nil {
		return poll, err
	}
	for i := range metadata.Topics {
		topic := &metadata.Topics[i]
		topic.Partitions = slices.DeleteFunc(topic.Partitions, func(p kafka.Partition) bool {
			_, isWanted := since[topic.At(p.ID)]
			return !isWanted
		})
	}
	bounds := s.cluster.Bounds(ctx, metadata.Topics...)
	for _, topic := range metadata.Topics {
		for _, p := range topic.Partitions {
			log := event.LogPoll{TopicPartition: topic.At(p.ID), TopicID: topic.IDText(), Leader: p.Leader, Epoch: p.Epoch, HighWatermark: -1}
			if b := bounds[log.TopicPartition]; b.Err == nil {
				log.HighWatermark = b.End
			}
			poll.Partitions = append(poll.Partitions, log)
		}
	}
	if len(poll.Partitions) == 0 {
		return poll, kafka.ErrUnknownTopic
	}
	s.addEpochEnds(ctx, poll.Partitions, since)
	if ctx.Err() != nil {
		return poll, ctx.Err()
	}
	s.Journal.Append(event.Event{At: event.Now(), Logs: poll})
	return poll, nil
}

// addEpochEnds asks for the end of each epoch from the one in which a partition's records were stored.
// A request can name a partition only once, so each epoch takes one.
func (s *Source) addEpochEnds(ctx context.Context, logs []event.LogPoll, since map[event.TopicPartition]int32) {
	const mostEpochs = 8
	for back := int32(1); back <= mostEpochs; back++ {
		var questions []kafka.EpochQuestion
		for _, log := range logs {
			first := since[log.TopicPartition]
			if first < 0 {
				first = max(0, log.Epoch-1)
			}
			if log.HighWatermark >= 0 && log.Epoch-back >= first {
				questions = append(questions, kafka.EpochQuestion{
					TopicPartition: log.TopicPartition, Leader: log.Leader, LeaderEpoch: log.Epoch, Epoch: log.Epoch - back,
				})
			}
		}
		ends := s.cluster.EpochEnds(ctx, questions)
		for i := range logs {
			log := &logs[i]
			if end := ends[log.TopicPartition]; end.Err != nil {
				log.HighWatermark = -1
			} else if end.Known {
				log.EpochEnds = append(log.EpochEnds, event.EpochEnd{Epoch: log.Epoch - back, Offset: end.Offset})
			}
		}
	}
}
