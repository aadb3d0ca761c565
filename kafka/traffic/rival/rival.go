// Package rival acts on the group of another program. Join forces a real rebalance by joining as one more member,
// Unseat removes a member just before its commit, and a Roster leaves the groups and ends the transactions of a process
// that has died.
//
// They learn what they need from the program's requests, and they speak the classic protocol, the consumer protocol
// of KIP-848, and the streams protocol of KIP-1071.
package rival

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

const (
	// askEvery is the pause between two heartbeats, and between two tries of a request.
	askEvery = 100 * time.Millisecond
	// answerGrace is how long a request may still wait for its reply after the caller's context has ended.
	answerGrace = 2 * time.Second
	leaveWithin = 10 * time.Second
)

// ErrNothingMoved says that the group took the new member in, and that no other member had to give up a partition.
var ErrNothingMoved = errors.New("the assignor left every partition with its owner, " +
	"as it does when no member has more than one")

// Member is what the join request of one member says. It never changes, and it does not point into the request's frame.
type Member struct {
	group   string
	request kmsg.Request
}

// MemberOf reads a JoinGroup request, or the heartbeat with which a member joins under KIP-848 or KIP-1071.
// It reports false for any other request.
func MemberOf(call *wire.Call) (Member, bool) {
	if call.API != kmsg.JoinGroup && call.API != kmsg.ConsumerGroupHeartbeat && call.API != kmsg.StreamsGroupHeartbeat {
		return Member{}, false
	}
	header := call.Header
	header.Body = bytes.Clone(header.Body)
	switch request := header.Request().(type) {
	case *kmsg.JoinGroupRequest:
		return Member{request.Group, request}, true
	case *kmsg.ConsumerGroupHeartbeatRequest:
		if request.MemberEpoch == joiningEpoch {
			return Member{request.Group, request}, true
		}
	case *kmsg.StreamsGroupHeartbeatRequest:
		if request.MemberEpoch == joiningEpoch {
			return Member{request.Group, request}, true
		}
	}
	return Member{}, false
}

// Group is the name of the member's group.
func (m Member) Group() string { return m.group }

// Join joins a group with the subscription of one of its members, stays until the others have given up partitions, and
// leaves. It never fetches or commits, and it also leaves when ctx ends. An error says why no rebalance took place, or
// that the group could not be left.
func Join(ctx context.Context, cluster *kafka.Cluster, like Member) error {
	if err := visit(ctx, cluster, like); err != nil {
		return fmt.Errorf("cannot force a rebalance of group %q: %w", like.group, err)
	}
	return nil
}

// visitor is the added member, in one of the protocols.
type visitor interface {
	// stay joins, and returns when the other members have given up partitions.
	stay(ctx context.Context) error
	// seat is its place in the group so far. That has no member id if it has not joined.
	seat() seat
}

func visit(ctx context.Context, cluster *kafka.Cluster, like Member) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	client, err := connect(cluster)
	if err != nil {
		return err
	}
	defer client.Close()
	var v visitor
	switch request := like.request.(type) {
	case *kmsg.JoinGroupRequest:
		v = &classicVisitor{client: client, like: request}
	case *kmsg.ConsumerGroupHeartbeatRequest:
		v = &consumerVisitor{client: client, cluster: cluster, like: request, id: newMemberID()}
	case *kmsg.StreamsGroupHeartbeatRequest:
		v = &streamsVisitor{client: client, cluster: cluster, like: request, id: newMemberID()}
	default:
		return errors.New("no member has been seen to join it")
	}
	err = v.stay(ctx)
	if v.seat().member == "" {
		return err
	}
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveWithin)
	defer cancel()
	if left := v.seat().leave(leaving, client); left != nil {
		return errors.Join(err, fmt.Errorf("the added member stays until its session times out: %w", left))
	}
	return err
}

func connect(cluster *kafka.Cluster) (*kgo.Client, error) {
	return cluster.NewWriter(kgo.ClientID(event.RivalID), kgo.RetryTimeout(leaveWithin),
		kgo.RetryBackoffFn(func(int) time.Duration { return askEvery }))
}

// withGrace returns a context that ends a little after ctx. It is for a request that must not be overtaken by the
// leave that follows it, or whose reply names the member that is to leave.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(answerGrace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
