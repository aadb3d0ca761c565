package rival

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/wire"
)

// mostNoted limits each of a roster's lists. The oldest entry makes room, and the next heartbeat of a member that is
// still in its group notes it again.
const mostNoted = 1024

// Roster knows the group members and the transactional ids of one process. Its zero value is ready, and it is safe on
// any goroutine.
type Roster struct {
	mu          sync.Mutex
	seats       []seat
	applicants  []*applicant
	transactors []transactor
}

// applicant is a request to join that has not been answered.
type applicant struct {
	// seat has no member id if the reply is to give one.
	seat
	clientID string
	instance *string
}

type transactor struct {
	id            string
	timeoutMillis int32
}

// Watch is a filter for each connection of the process. It changes nothing.
func (r *Roster) Watch(call *wire.Call) {
	switch call.API {
	case kmsg.JoinGroup, kmsg.Heartbeat, kmsg.ConsumerGroupHeartbeat, kmsg.StreamsGroupHeartbeat, kmsg.InitProducerID:
	default:
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch request := call.Request().(type) {
	case *kmsg.JoinGroupRequest:
		r.watchMember(call, seat{call.API, request.Group, request.MemberID}, request.InstanceID, request.MemberID == "")
	case *kmsg.HeartbeatRequest:
		r.watchMember(call, seat{kmsg.JoinGroup, request.Group, request.MemberID}, request.InstanceID, false)
	case *kmsg.ConsumerGroupHeartbeatRequest:
		joins := request.MemberEpoch == joiningEpoch
		r.watchMember(call, seat{call.API, request.Group, request.MemberID}, request.InstanceID, joins)
	case *kmsg.StreamsGroupHeartbeatRequest:
		joins := request.MemberEpoch == joiningEpoch
		r.watchMember(call, seat{call.API, request.Group, request.MemberID}, request.InstanceID, joins)
	case *kmsg.InitProducerIDRequest:
		if id := request.TransactionalID; id != nil && *id != "" {
			r.transactors = note(r.transactors, transactor{*id, request.TransactionTimeoutMillis})
		}
	}
}

func (r *Roster) watchMember(call *wire.Call, s seat, instance *string, joins bool) {
	r.noteSeat(s)
	if !joins {
		return
	}
	waiting := &applicant{s, call.ClientID, instance}
	r.applicants = note(r.applicants, waiting)
	call.OnReply(func(reply *wire.Reply) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.applicants = slices.DeleteFunc(r.applicants, func(a *applicant) bool { return a == waiting })
		switch body := reply.Body.(type) {
		case *kmsg.JoinGroupResponse:
			s.member = body.MemberID
		case *kmsg.ConsumerGroupHeartbeatResponse:
			if body.MemberID != nil {
				s.member = *body.MemberID
			}
		}
		r.noteSeat(s)
	})
}

func (r *Roster) noteSeat(s seat) {
	if s.member != "" {
		r.seats = note(r.seats, s)
	}
}

func note[T comparable](list []T, entry T) []T {
	if slices.Contains(list, entry) {
		return list
	}
	return append(list[max(0, len(list)+1-mostNoted):], entry)
}

// Evict leaves every group on behalf of the process, so that its partitions are free before its sessions time out.
// It is no error if a member has left already.
func (r *Roster) Evict(ctx context.Context, cluster *kafka.Cluster) error {
	client, err := connect(cluster)
	if err != nil {
		return err
	}
	defer client.Close()
	seats, applicants := r.takeMembers(ctx)
	var failures []error
	leave := func(s seat) {
		if err := s.leave(ctx, client); err != nil {
			failures = append(failures, fmt.Errorf("cannot remove a member from group %q: %w", s.group, err))
		}
	}
	for _, s := range seats {
		leave(s)
	}
	for _, a := range applicants {
		found, err := a.find(ctx, client, applicants)
		if err != nil {
			failures = append(failures, fmt.Errorf("cannot find the member that was joining group %q: %w", a.group, err))
		}
		for _, s := range found {
			leave(s)
		}
	}
	return errors.Join(failures...)
}

// takeMembers returns the known members, and the requests to join that have not learned their member id. It first
// gives those a moment to be answered, since a leave must not overtake its join.
func (r *Roster) takeMembers(ctx context.Context) ([]seat, []*applicant) {
	const answeredWithin = 300 * time.Millisecond
	moment, cancel := context.WithTimeout(ctx, answeredWithin)
	defer cancel()
	for r.isJoining() && task.Pause(moment, answeredWithin/10) {
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	nameless := slices.DeleteFunc(r.applicants, func(a *applicant) bool { return a.member != "" })
	r.applicants = nil
	return slices.Clone(r.seats), nameless
}

func (r *Roster) isJoining() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.applicants) > 0
}

// find looks for the applicant among the members of its group. A coordinator admits a static member, and one that uses
// a JoinGroup version below 4, before it tells them their member id.
func (a *applicant) find(ctx context.Context, client *kgo.Client, all []*applicant) ([]seat, error) {
	if a.api != kmsg.JoinGroup {
		return nil, errors.New("its first heartbeat was not answered")
	}
	groups, err := kadm.NewClient(client).DescribeGroups(ctx, a.group)
	if err != nil {
		return nil, err
	}
	if err := groups[a.group].Err; err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, err
	}
	var found []seat
	for _, member := range groups[a.group].Members {
		if a.resembles(member.ClientID, member.InstanceID) {
			found = append(found, seat{a.api, a.group, member.MemberID})
		}
	}
	alike := slices.DeleteFunc(slices.Clone(all), func(other *applicant) bool {
		return other.group != a.group || !a.resembles(other.clientID, other.instance)
	})
	if len(found) > len(alike) {
		return nil, fmt.Errorf("%d members have its client id %q", len(found), a.clientID)
	}
	return found, nil
}

func (a *applicant) resembles(clientID string, instance *string) bool {
	if a.instance != nil || instance != nil {
		return a.instance != nil && instance != nil && *a.instance == *instance
	}
	return a.clientID == clientID
}

// Fence starts a new epoch for each transactional id of the process. That aborts its open transactions before they
// time out, and Fence returns once they have been aborted.
func (r *Roster) Fence(ctx context.Context, cluster *kafka.Cluster) error {
	client, err := connect(cluster)
	if err != nil {
		return err
	}
	defer client.Close()
	r.mu.Lock()
	transactors := slices.Clone(r.transactors)
	r.mu.Unlock()
	var failures []error
	for _, t := range transactors {
		if err := t.fence(ctx, client); err != nil {
			failures = append(failures, fmt.Errorf("cannot fence the transactional id %q: %w", t.id, err))
		}
	}
	return errors.Join(failures...)
}

func (t transactor) fence(ctx context.Context, client *kgo.Client) (err error) {
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID, request.TransactionTimeoutMillis = &t.id, t.timeoutMillis
	kafka.AwaitCoordinator(ctx, func() bool {
		var reply *kmsg.InitProducerIDResponse
		if reply, err = request.RequestWith(ctx, client); err == nil {
			err = kerr.ErrorForCode(reply.ErrorCode)
		}
		return errors.Is(err, kerr.ConcurrentTransactions) || kafka.IsCoordinatorPending(err)
	})
	return err
}
