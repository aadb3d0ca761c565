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

// The broker's uniform assignor is asked for by the name of the client's sticky one.
var balancers = map[string]func() kgo.GroupBalancer{
	"range": kgo.RangeBalancer, "roundrobin": kgo.RoundRobinBalancer, "sticky": kgo.StickyBalancer,
	"cooperative-sticky": kgo.CooperativeStickyBalancer, "uniform": kgo.StickyBalancer,
}

func (s *memberSession) connect() (err error) {
	config := s.config
	start := map[string]kgo.Offset{"earliest": kgo.NewOffset().AtStart(), "latest": kgo.NewOffset().AtEnd(), "none": kgo.NewOffset().AtCommitted()}[config.OffsetReset]
	offered := []kgo.GroupBalancer{balancers[config.Assignor]()}
	if s.owner.options.AcceptsRange && !config.ServerSide && config.Assignor != "range" {
		offered = append(offered, kgo.RangeBalancer())
	}
	options := []kgo.Opt{
		kgo.WithContext(s.ctx), kgo.Dialer(s.owner.dial), kgo.ClientID(s.ClientID), kgo.ConsumerGroup(s.group), kgo.ConsumeTopics(s.topic),
		kgo.Balancers(offered...), kgo.ConsumeStartOffset(start), kgo.ConsumeResetOffset(start),
		kgo.SessionTimeout(config.SessionTimeout), kgo.HeartbeatInterval(config.Heartbeat), kgo.RebalanceTimeout(config.PollInterval),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(), kgo.FetchMaxWait(500 * time.Millisecond), kgo.FetchMaxBytes(4 << 20),
		// Added partitions are noticed while someone is still watching.
		kgo.MetadataMinAge(time.Second), kgo.MetadataMaxAge(5 * time.Second),
		kgo.OnPartitionsAssigned(s.assigned), kgo.OnPartitionsRevoked(s.revoking), kgo.OnPartitionsLost(s.lost),
	}
	if limit := s.owner.options.PartitionFetchBytes; limit > 0 {
		options = append(options, kgo.FetchMaxPartitionBytes(limit))
	}
	if retries := s.service.retryTopic(); retries != "" {
		options = append(options, kgo.ConsumeTopics(s.topic, retries))
	}
	if config.ServerSide {
		options = append(options, kgo.ServerSideBalancer())
	}
	if !config.Uncommitted {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	if config.Commit != settings.CommitInTransaction {
		s.client, err = s.owner.cluster.NewWriter(options...)
		return err
	}
	s.session, err = s.owner.cluster.NewTransactSession(append(options, kgo.TransactionalID(s.transactionalID), kgo.TransactionTimeout(config.TransactionTimeout))...)
	if err == nil {
		s.client = s.session.Client()
	}
	return err
}

func (s *memberSession) assigned(_ context.Context, client *kgo.Client, partitions map[string][]int32) {
	defer task.Guard()
	id, _ := client.GroupMetadata()
	s.locked(func() {
		if !slices.Contains(s.ids, id) {
			s.ids = append(s.ids, id)
		}
		if s.State == Joining && s.Overruns == 0 {
			s.Trouble = nil
		}
		s.State = Joined
		s.owner.tracking.take(s.Name, partitions[s.topic])
	})
}

// revoking commits what has been processed, so that an orderly rebalance repeats nothing.
func (s *memberSession) revoking(ctx context.Context, client *kgo.Client, partitions map[string][]int32) {
	defer task.Guard()
	var records []*kgo.Record
	s.locked(func() { records = slices.Collect(maps.Values(s.uncommitted)) })
	if len(records) > 0 && len(partitions) > 0 {
		s.noteCommit(records, client.CommitRecords(ctx, records...))
	}
	s.lost(ctx, client, partitions)
}

func (s *memberSession) lost(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	defer task.Guard()
	s.locked(func() {
		s.revoked = true
		s.owner.tracking.release(s.Name, partitions[s.topic])
		for topic, numbers := range partitions {
			for _, number := range numbers {
				partition := kafka.TopicPartition{Topic: topic, Partition: number}
				delete(s.uncommitted, partition)
				delete(s.unwritten, partition)
				if topic == s.topic {
					delete(s.reached, number)
				} else {
					// The empty entry makes the next poll resume the partition, which may be assigned again.
					s.held[number] = nil
				}
			}
		}
	})
}

func (s *memberSession) explain(err error) error {
	for code, words := range map[*kerr.Error]string{
		kerr.InconsistentGroupProtocol: "the group's other members do not support the assignor " + s.config.Assignor,
		kerr.InvalidSessionTimeout: settings.SessionTimeout +
			" must be between the broker's group.min.session.timeout.ms and group.max.session.timeout.ms",
		kerr.GroupAuthorizationFailed: fmt.Sprintf("access to group %q is denied", s.group),
	} {
		if errors.Is(err, code) {
			return &kafka.Problem{What: words, Cause: err}
		}
	}
	return kafka.TopicProblem(s.topic, err)
}
