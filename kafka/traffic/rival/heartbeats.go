package rival

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

// Under KIP-848 and KIP-1071, a member joins and leaves with a heartbeat that has one of these epochs.
const joiningEpoch, leavingEpoch = 0, -1

func newMemberID() string {
	id := uuid.New()
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// reconcile sends heartbeats until the coordinator assigns the member a partition, which it does only once the owner
// has given that up. passedOver reports whether the group's target assignment has nothing for the member.
func reconcile(
	ctx context.Context, heartbeat func(context.Context) (assigned bool, err error), passedOver func() bool,
) error {
	beating, cancel := withGrace(ctx)
	defer cancel()
	for {
		assigned, err := heartbeat(beating)
		switch {
		case assigned:
			return nil
		case err != nil && !kafka.IsCoordinatorPending(err):
			return err
		case passedOver():
			return ErrNothingMoved
		case !task.Pause(ctx, askEvery):
			return ctx.Err()
		}
	}
}

// consumerVisitor joins under KIP-848.
type consumerVisitor struct {
	client  *kgo.Client
	cluster *kafka.Cluster
	like    *kmsg.ConsumerGroupHeartbeatRequest
	id      string
	epoch   int32
}

func (v *consumerVisitor) seat() seat {
	return seat{api: kmsg.ConsumerGroupHeartbeat, group: v.like.Group, member: v.id}
}

func (v *consumerVisitor) stay(ctx context.Context) error {
	return reconcile(ctx, v.heartbeat, func() bool {
		group := v.cluster.ConsumerGroups(ctx, v.like.Group)[v.like.Group]
		hasPartitions := func(topic kmsg.AssignmentTopicPartition) bool { return len(topic.Partitions) > 0 }
		for _, member := range group.Members {
			if member.MemberID == v.id && group.AssignmentEpoch == group.Epoch {
				return !slices.ContainsFunc(member.TargetAssignment.TopicPartitions, hasPartitions)
			}
		}
		return false
	})
}

func (v *consumerVisitor) heartbeat(ctx context.Context) (assigned bool, err error) {
	request := kmsg.NewPtrConsumerGroupHeartbeatRequest()
	if v.epoch == joiningEpoch {
		*request = *v.like
		request.InstanceID, request.Topics = nil, []kmsg.ConsumerGroupHeartbeatRequestTopic{}
		if regex := request.SubscribedTopicRegex; regex != nil && *regex == "" {
			request.SubscribedTopicRegex = nil
		}
	}
	request.Group, request.MemberID, request.MemberEpoch = v.like.Group, v.id, v.epoch
	reply, err := request.RequestWith(ctx, v.client)
	if err != nil {
		return false, err
	}
	if reply.ErrorCode != 0 {
		return false, refusal(reply.ErrorCode, reply.ErrorMessage)
	}
	v.epoch = reply.MemberEpoch
	hasPartitions := func(topic kmsg.ConsumerGroupHeartbeatResponseAssignmentTopic) bool {
		return len(topic.Partitions) > 0
	}
	return reply.Assignment != nil && slices.ContainsFunc(reply.Assignment.Topics, hasPartitions), nil
}

// streamsVisitor joins under KIP-1071.
type streamsVisitor struct {
	client  *kgo.Client
	cluster *kafka.Cluster
	like    *kmsg.StreamsGroupHeartbeatRequest
	id      string
	epoch   int32
}

func (v *streamsVisitor) seat() seat {
	return seat{api: kmsg.StreamsGroupHeartbeat, group: v.like.Group, member: v.id}
}

func (v *streamsVisitor) stay(ctx context.Context) error {
	return reconcile(ctx, v.heartbeat, func() bool {
		group := v.cluster.StreamsGroups(ctx, v.like.Group)[v.like.Group]
		for _, member := range group.Members {
			if member.MemberID == v.id && group.AssignmentEpoch == group.Epoch {
				return len(member.TargetAssignment.ActiveTasks) == 0
			}
		}
		return false
	})
}

func (v *streamsVisitor) heartbeat(ctx context.Context) (assigned bool, err error) {
	request := kmsg.NewPtrStreamsGroupHeartbeatRequest()
	request.Group, request.MemberID, request.MemberEpoch = v.like.Group, v.id, v.epoch
	if v.epoch == joiningEpoch {
		request.Topology, request.RebalanceTimeoutMillis = v.like.Topology, v.like.RebalanceTimeoutMillis
		request.RackID, request.ClientTags, request.ProcessID = v.like.RackID, v.like.ClientTags, new(uuid.NewString())
		none := []kmsg.TaskIDs{}
		request.ActiveTasks, request.StandbyTasks, request.WarmupTasks = none, none, none
	}
	reply, err := askStreamsCoordinator(ctx, v.client, request)
	if err != nil {
		return false, err
	}
	v.epoch = reply.MemberEpoch
	return len(reply.ActiveTasks) > 0, nil
}

// askStreamsCoordinator finds the coordinator itself, since franz-go does not know where this request goes.
func askStreamsCoordinator(
	ctx context.Context, client *kgo.Client, request *kmsg.StreamsGroupHeartbeatRequest,
) (*kmsg.StreamsGroupHeartbeatResponse, error) {
	coordinator := kadm.NewClient(client).FindGroupCoordinators(ctx, request.Group)[request.Group]
	if coordinator.Err != nil {
		return nil, coordinator.Err
	}
	reply, err := request.RequestWith(ctx, client.Broker(int(coordinator.NodeID)))
	if err != nil {
		return nil, err
	}
	return reply, refusal(reply.ErrorCode, reply.ErrorMessage)
}

// refusal is the error for a code, with the broker's own words if it gave any. It is nil for no error.
func refusal(code int16, message *string) error {
	err := kerr.ErrorForCode(code)
	if err == nil || message == nil {
		return err
	}
	return fmt.Errorf("%w (%q)", err, *message)
}
