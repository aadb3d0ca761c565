package company

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/fleet"
	"batchscope/kafka/members"
	"batchscope/kafka/task"
)

// reader is one of the company's consumer groups. Its members are named after it, as in dispatch-1.
type reader struct {
	group, topic string
	members      int
	// work is how long a member takes to process a record.
	work time.Duration
	// settings are name=value pairs.
	settings []string
	// fetchBytes, if not 0, limits what a member fetches from one partition at a time.
	fetchBytes int32
	// quits makes the members leave once they have read from each partition of the topic.
	quits bool
	// partitions, if not 0, is the number of partitions in which the group starts with a committed offset.
	partitions int32
	// service, if not nil, gives the members records to write.
	service *members.Service
}

func newReaders(first *opening) []reader {
	// The groups that are not on the first screen send fewer heartbeats, which saves processor time.
	const calm = "heartbeat.interval.ms=1000"
	// A service takes many records in one poll, so that it keeps up with a flood.
	quick := []string{"commit=after", "max.poll.records=500", calm}
	return []reader{
		{group: "dispatch", topic: CourierGPS, members: 2, settings: []string{"auto.commit.interval.ms=400"}},
		{
			group: billingGroup, topic: orders, members: 1, settings: quick, partitions: orderPartitions,
			service: billing{first}.service(),
		},
		{
			group: shippingGroup, topic: payments, members: 1, settings: quick, partitions: paymentPartitions,
			service: shipping{first}.service(),
		},
		{
			// The shop writes about six records a second.
			group: "loyalty", topic: orders, members: 1, work: 250 * time.Millisecond,
			settings: []string{"commit=after", calm},
			// A slow member that fetched much would stay on one partition for minutes.
			fetchBytes: 1 << 10, partitions: orderPartitions,
		},
		{group: "audit", topic: payments, members: 1, quits: true},
	}
}

var readerSettings = []string{
	"partition.assignment.strategy=cooperative-sticky", "auto.offset.reset=earliest", "isolation.level=read_committed",
}

// start returns once the members have joined and the group has a commit, or once they have left if the reader quits.
func (r reader) start(ctx context.Context, connection *kafka.Cluster, clients *fleet.Fleet) error {
	name := func(n int) (name, clientID string) {
		name = fmt.Sprint(r.group, "-", n)
		return name, name
	}
	options := members.Options{Name: name, PartitionFetchBytes: r.fetchBytes, AcceptsRange: true, Service: r.service}
	group, err := clients.AddGroup(r.group, r.topic, options, slices.Concat(readerSettings, r.settings)...)
	if err != nil {
		return err
	}
	if r.partitions > 0 {
		// Without these commits the group still works, and its lag has a trend later.
		_ = connection.Alter(ctx, r.commitStartingPoints)
	}
	for range r.members {
		if _, err := group.Add(r.work); err != nil {
			return err
		}
	}
	if !r.quits {
		return await(ctx, group, isAtWork)
	}
	if err := await(ctx, group, hasReadEveryPartition); err != nil {
		return err
	}
	group.RemoveAll(ctx)
	return ctx.Err()
}

func isAtWork(group members.Snapshot) bool {
	joining := slices.ContainsFunc(group.Members, func(m members.Member) bool { return m.State == members.Joining })
	committed := slices.ContainsFunc(group.Members, func(m members.Member) bool { return m.Commits > 0 })
	return committed && !joining || group.Running() == 0
}

func hasReadEveryPartition(group members.Snapshot) bool {
	read := 0
	for _, place := range group.Places {
		if place.Position >= 0 {
			read++
		}
	}
	return read >= paymentPartitions || group.Running() == 0
}

const awaitStep = 25 * time.Millisecond

func await(ctx context.Context, group *members.Group, done func(members.Snapshot) bool) error {
	for !done(group.Snapshot()) {
		if !task.Pause(ctx, awaitStep) {
			return ctx.Err()
		}
	}
	return nil
}

// commitStartingPoints commits offset 0 in each partition that has no committed offset.
// A slow member takes long to reach every partition, and a group's lag has no trend while its commits are incomplete.
func (r reader) commitStartingPoints(ctx context.Context, admin *kadm.Client) error {
	// A group that does not exist yet has no commits.
	committed, err := admin.FetchOffsets(ctx, r.group)
	if err != nil && !groups.IsUnknown(err) {
		return err
	}
	var missing kadm.Offsets
	for partition := range r.partitions {
		if offset, found := committed.Lookup(r.topic, partition); !found || offset.At < 0 {
			missing.AddOffset(r.topic, partition, 0, -1)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return admin.CommitAllOffsets(ctx, r.group, missing)
}
