package rival_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/proxy"
	"batchscope/kafka/traffic/rival"
	"batchscope/kafka/traffic/wire"
)

// rig watches one program through a proxy. Its topic and its group have the same name.
type rig struct {
	*kafkatest.Broker
	t       *testing.T
	name    string
	cluster *kafka.Cluster
	proxy   *proxy.Proxy
	roster  rival.Roster
	// member is the program's latest request to join.
	member atomic.Pointer[rival.Member]
	// fetches counts its Fetch requests, and lookups the OffsetFetch requests that it sends for new partitions.
	fetches, lookups atomic.Int64
	// dead keeps all of its requests from the brokers.
	dead atomic.Bool
}

func newRig(t *testing.T, b *kafkatest.Broker, partitions int32) *rig {
	r := &rig{Broker: b, t: t, name: b.Topic(partitions), cluster: b.Cluster()}
	var err error
	r.proxy, err = proxy.Start(r.cluster, proxy.Options{
		Emit: func(event.Event) {}, NewFilter: func(event.Client) wire.Filter { return r.watch },
	})
	kafkatest.Must(t, err)
	t.Cleanup(func() { r.proxy.Close(0) })
	return r
}

func (r *rig) watch(call *wire.Call) {
	if r.dead.Load() {
		call.Withhold()
		call.Closes = "the program is dead"
		return
	}
	r.roster.Watch(call)
	if member, joins := rival.MemberOf(call); joins {
		r.member.Store(&member)
	}
	switch call.API {
	case kmsg.Fetch:
		r.fetches.Add(1)
	case kmsg.OffsetFetch:
		r.lookups.Add(1)
	}
}

// client makes a franz-go client behind the proxy.
func (r *rig) client(options ...kgo.Opt) *kgo.Client {
	return r.Client(append(options, kgo.SeedBrokers(r.proxy.Address()), kgo.WithContext(r.t.Context()))...)
}

// kill cuts the clients of the proxy off, so that they cannot leave.
func (r *rig) kill() { r.dead.Store(true) }

func (r *rig) await(what string, reached func() bool) {
	r.t.Helper()
	kafkatest.Eventually(r.t, func() error {
		if !reached() {
			return errors.New("it never happened that " + what)
		}
		return nil
	})
}

func (r *rig) join() error {
	ctx, cancel := context.WithTimeout(r.t.Context(), kafkatest.Patience)
	defer cancel()
	return rival.Join(ctx, r.cluster, *r.member.Load())
}

// members lists the client ids in the group, whichever protocol it has.
func (r *rig) members() (ids []string) {
	ctx := r.t.Context()
	if group := r.cluster.ConsumerGroups(ctx, r.name)[r.name]; group.Err == nil {
		for _, member := range group.Members {
			ids = append(ids, member.ClientID)
		}
		return ids
	}
	if group := r.cluster.StreamsGroups(ctx, r.name)[r.name]; group.Err == nil {
		for _, member := range group.Members {
			ids = append(ids, member.ClientID)
		}
		return ids
	}
	groups, err := r.Admin.DescribeGroups(ctx, r.name)
	kafkatest.Must(r.t, err)
	for _, member := range groups[r.name].Members {
		ids = append(ids, member.ClientID)
	}
	return ids
}

func (r *rig) awaitMembers(count int) {
	r.t.Helper()
	r.await(fmt.Sprintf("the group had %d members", count), func() bool { return len(r.members()) == count })
}
