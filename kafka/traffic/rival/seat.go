package rival

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
)

// seat is the place of one member in a group.
type seat struct {
	// api is the request with which the member joins, and so stands for its protocol.
	api           kmsg.Key
	group, member string
}

// leave takes the member out of its group. It is no error if the member has left already.
//
// A static member is also named by its member id alone. It then leaves for good, and a successor that has taken over
// its instance id is not touched.
func (s seat) leave(ctx context.Context, client *kgo.Client) (err error) {
	kafka.AwaitCoordinator(ctx, func() bool {
		err = s.askToLeave(ctx, client)
		return kafka.IsCoordinatorPending(err)
	})
	if errors.Is(err, kerr.UnknownMemberID) || errors.Is(err, kerr.GroupIDNotFound) {
		return nil
	}
	return err
}

func (s seat) askToLeave(ctx context.Context, client *kgo.Client) error {
	switch s.api {
	case kmsg.ConsumerGroupHeartbeat:
		request := kmsg.NewPtrConsumerGroupHeartbeatRequest()
		request.Group, request.MemberID, request.MemberEpoch = s.group, s.member, leavingEpoch
		reply, err := request.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		return refusal(reply.ErrorCode, reply.ErrorMessage)
	case kmsg.StreamsGroupHeartbeat:
		request := kmsg.NewPtrStreamsGroupHeartbeatRequest()
		request.Group, request.MemberID, request.MemberEpoch = s.group, s.member, leavingEpoch
		_, err := askStreamsCoordinator(ctx, client, request)
		return err
	}
	request := kmsg.NewPtrLeaveGroupRequest()
	request.Group, request.MemberID = s.group, s.member
	request.Members = []kmsg.LeaveGroupRequestMember{{MemberID: s.member, Reason: new("removed by batchscope")}}
	reply, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	if reply.ErrorCode == 0 && len(reply.Members) > 0 {
		return kerr.ErrorForCode(reply.Members[0].ErrorCode)
	}
	return kerr.ErrorForCode(reply.ErrorCode)
}
