package transactions

import (
	"cmp"
	"context"
	"fmt"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
)

// WithGroups is List, with the groups that each transaction holds back.
// A group's isolation level is not known, so one that has read past a transaction's start is taken not to wait for any.
func WithGroups(ctx context.Context, cluster *kafka.Cluster) (Listing, error) {
	listing, err := List(ctx, cluster)
	if err != nil || len(listing.Transactions) == 0 {
		return listing, err
	}
	all, err := groups.NewObserver(cluster, groups.Scope{}).Observe(ctx)
	listing.GroupsErr = cmp.Or(err, all.Incomplete)
	for _, g := range all.Groups {
		if g.Err != nil {
			listing.GroupsErr = cmp.Or(listing.GroupsErr, fmt.Errorf("group %s: %w", g.Name, g.Err))
		}
		for i := range listing.Transactions {
			listing.Transactions[i].note(g)
		}
	}
	return listing, nil
}

func (t *Transaction) note(g groups.Group) {
	ahead := false
	for _, p := range t.Partitions {
		l, reads := g.In(p.TopicPartition)
		if !reads || p.FirstOffset < 0 || l.Err != nil || l.Next() > p.FirstOffset {
			continue
		}
		if l.HeldBy != nil && l.HeldBy.FirstOffset == p.FirstOffset || l.Next() == p.FirstOffset && (l.Known() || l.Member != nil) {
			t.Holds = append(t.Holds, g.Name)
			return
		}
		ahead = true
	}
	if ahead {
		t.WillHold = append(t.WillHold, g.Name)
	}
}
