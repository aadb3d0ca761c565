package rival

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
)

var errLeader = errors.New("the added member became the group's leader, so it left at once. " +
	"The group had no other member, or its leader did not join again in time")

// classicVisitor joins with JoinGroup and SyncGroup.
type classicVisitor struct {
	client     *kgo.Client
	like       *kmsg.JoinGroupRequest
	id         string
	generation int32
}

func (v *classicVisitor) seat() seat {
	return seat{api: kmsg.JoinGroup, group: v.like.Group, member: v.id}
}

func (v *classicVisitor) stay(ctx context.Context) error {
	if v.like.ProtocolType != "consumer" {
		return fmt.Errorf("its protocol type is %q, so its members are not consumers", v.like.ProtocolType)
	}
	protocols := newcomerProtocols(v.like.Protocols)
	for ctx.Err() == nil {
		if err := v.round(ctx, protocols); !errors.Is(err, kerr.RebalanceInProgress) {
			return err
		}
	}
	return ctx.Err()
}

// round takes part in one round of a rebalance. It returns kerr.RebalanceInProgress if another one has begun.
func (v *classicVisitor) round(ctx context.Context, protocols []kmsg.JoinGroupRequestProtocol) error {
	joined, err := v.join(ctx, protocols)
	if err != nil {
		return err
	}
	if joined.LeaderID == v.id {
		return errLeader
	}
	v.generation = joined.Generation
	// No assignor gives a member a partition that another one still owns.
	if assigned, err := v.sync(ctx, joined); assigned || err != nil {
		return err
	}
	groups, err := kadm.NewClient(v.client).DescribeGroups(ctx, v.like.Group)
	if err != nil {
		return err
	}
	group := groups[v.like.Group]
	switch {
	case group.Err != nil:
		return group.Err
	case group.State != "Stable" || slices.ContainsFunc(group.Members, mustRevoke):
		return v.awaitRound(ctx)
	case !isCooperative(group.Protocol):
		// The members gave up all of their partitions before they joined.
		return nil
	}
	// What was described may belong to a round that is already over.
	if err := v.heartbeat(ctx); err != nil {
		return err
	}
	return ErrNothingMoved
}

// join returns when all the members of the group have joined.
func (v *classicVisitor) join(
	ctx context.Context, protocols []kmsg.JoinGroupRequestProtocol,
) (*kmsg.JoinGroupResponse, error) {
	request := kmsg.NewPtrJoinGroupRequest()
	request.Group, request.ProtocolType, request.Protocols = v.like.Group, v.like.ProtocolType, protocols
	request.SessionTimeoutMillis = v.like.SessionTimeoutMillis
	request.RebalanceTimeoutMillis = max(v.like.RebalanceTimeoutMillis, v.like.SessionTimeoutMillis)
	request.MemberID, request.Reason = v.id, new("batchscope forces a rebalance")
	waiting := ctx
	if v.id == "" {
		var cancel context.CancelFunc
		waiting, cancel = withGrace(ctx)
		defer cancel()
	}
	reply, err := request.RequestWith(waiting, v.client)
	if err != nil {
		return nil, err
	}
	if reply.MemberID != "" {
		v.id = reply.MemberID
	}
	if reply.ErrorCode == kerr.MemberIDRequired.Code && request.MemberID != v.id {
		return v.join(ctx, protocols)
	}
	return reply, kerr.ErrorForCode(reply.ErrorCode)
}

// sync reports whether the leader has assigned a partition to this member.
func (v *classicVisitor) sync(ctx context.Context, joined *kmsg.JoinGroupResponse) (assigned bool, err error) {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	request := kmsg.NewPtrSyncGroupRequest()
	request.Group, request.MemberID, request.Generation = v.like.Group, v.id, v.generation
	request.ProtocolType, request.Protocol = &v.like.ProtocolType, joined.Protocol
	reply, err := request.RequestWith(ctx, v.client)
	if err != nil {
		return false, err
	}
	var assignment kmsg.ConsumerMemberAssignment
	// Some leaders send no bytes at all to a member that gets nothing.
	_ = assignment.ReadFrom(reply.MemberAssignment)
	hasPartitions := func(topic kmsg.ConsumerMemberAssignmentTopic) bool { return len(topic.Partitions) > 0 }
	return slices.ContainsFunc(assignment.Topics, hasPartitions), kerr.ErrorForCode(reply.ErrorCode)
}

// awaitRound sends heartbeats until one is refused, as it is when the next round has begun.
func (v *classicVisitor) awaitRound(ctx context.Context) error {
	for {
		if err := v.heartbeat(ctx); err != nil {
			return err
		}
		if !task.Pause(ctx, askEvery) {
			return ctx.Err()
		}
	}
}

func (v *classicVisitor) heartbeat(ctx context.Context) error {
	request := kmsg.NewPtrHeartbeatRequest()
	request.Group, request.MemberID, request.Generation = v.like.Group, v.id, v.generation
	reply, err := request.RequestWith(ctx, v.client)
	if err != nil {
		return err
	}
	if reply.ErrorCode == kerr.IllegalGeneration.Code {
		return kerr.RebalanceInProgress
	}
	return kerr.ErrorForCode(reply.ErrorCode)
}

// isCooperative reports whether an assignor lets its members keep their partitions while they join.
func isCooperative(assignor string) bool {
	return strings.Contains(assignor, "cooperative") || assignor == streamsAssignor
}

// mustRevoke reports whether a member owns a partition that it was not assigned. It will give that up, and join again.
func mustRevoke(member kadm.DescribedGroupMember) bool {
	subscription, subscribes := member.Join.AsConsumer()
	assignment, assigned := member.Assigned.AsConsumer()
	if !subscribes || !assigned {
		return false
	}
	var kept kadm.TopicsSet
	for _, topic := range assignment.Topics {
		kept.Add(topic.Topic, topic.Partitions...)
	}
	for _, topic := range subscription.OwnedPartitions {
		for _, partition := range topic.Partitions {
			if !kept.Lookup(topic.Topic, partition) {
				return true
			}
		}
	}
	return false
}
