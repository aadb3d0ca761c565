package rival

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/starts"
)

// ErrNoProgress says that a commit would have moved no offset forward.
var ErrNoProgress = errors.New("the commit covered no new records")

// Commit is a commit that has not reached the broker yet.
type Commit struct {
	MemberID   string
	Generation int32
	Offsets    []event.Offset
	// Starts has the offset at which the group began to read each partition for which it had no committed offset.
	Starts map[event.TopicPartition]int64
}

// Unseat removes a member from its group just before its commit. The broker then refuses that commit, and whoever gets
// the partitions next reads the records again. It returns ErrNoProgress, and changes nothing, if there are none.
//
// If a partition still has no committed offset, its start is committed first. Otherwise a member with
// auto.offset.reset=latest would skip to the end.
func Unseat(ctx context.Context, cluster *kafka.Cluster, member Member, commit Commit) error {
	client, err := connect(cluster)
	if err != nil {
		return err
	}
	defer client.Close()
	stored, err := kadm.NewClient(client).FetchOffsets(kadm.RequireStable(ctx), member.group)
	if err == nil {
		err = stored.Error()
	}
	if err != nil {
		return fmt.Errorf("cannot read the offsets of group %q: %w", member.group, err)
	}
	advances := func(o event.Offset) bool {
		from, known := commit.Starts[o.TopicPartition]
		if offset, exists := committed(stored, o.TopicPartition); exists {
			from, known = offset, true
		}
		return known && o.Offset > from
	}
	if !slices.ContainsFunc(commit.Offsets, advances) {
		return ErrNoProgress
	}
	committer := event.Member{Group: member.group, ID: commit.MemberID, Generation: commit.Generation}
	if err := starts.Commit(ctx, cluster, committer, commit.Starts); err != nil {
		return err
	}
	if err := (seat{kmsg.Key(member.request.Key()), member.group, commit.MemberID}).leave(ctx, client); err != nil {
		return fmt.Errorf("cannot remove the member from group %q: %w", member.group, err)
	}
	return nil
}

func committed(stored kadm.OffsetResponses, tp event.TopicPartition) (offset int64, exists bool) {
	found, exists := stored.Lookup(tp.Topic, tp.Partition)
	return found.At, exists && found.At >= 0
}
