package groups

import (
	"context"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

// holds finds the open transactions at which groups stand. It remembers those of the last look.
type holds struct {
	peeks        peeks
	transactions map[spot]kafka.OpenTransaction
}

func (h *holds) find(ctx context.Context, from peeker, groups []Group) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	// upToStable has each candidate as if its log ended at the last stable offset. Markers may lie between that and the commit.
	upToStable := map[*Lag]*Lag{}
	var behind []*Lag
	for _, g := range groups {
		for i, l := range g.Partitions {
			if l.Known() && l.Stable < l.End && l.Next() <= l.Stable {
				l.End, l.Markers, l.Skipped, l.ShareLag = l.Stable, 0, 0, nil
				upToStable[&g.Partitions[i]] = &l
				if l.Unread() > 0 {
					behind = append(behind, &l)
				}
			}
		}
	}
	h.peeks.skipEmptyTails(ctx, from, h.peeks.countMarkers(ctx, from, behind))
	held := map[spot][]*Lag{}
	for l, cut := range upToStable {
		if at := (spot{l.TopicPartition, l.Stable}); cut.Unread() == 0 {
			held[at] = append(held[at], l)
		}
	}
	spots, known := slices.Collect(maps.Keys(held)), h.transactions
	h.transactions = map[spot]kafka.OpenTransaction{}
	for i, open := range task.Map(spots, func(at spot) kafka.OpenTransaction {
		if open, seen := known[at]; seen {
			return open
		}
		return transactionAt(ctx, from.cluster, at)
	}) {
		if open.ID != "" {
			h.transactions[spots[i]] = open
		}
		for _, l := range held[spots[i]] {
			l.HeldBy = &open
		}
	}
}

// transactionAt has a ProducerID of -1 if the leader would not name the producer.
func transactionAt(ctx context.Context, cluster *kafka.Cluster, at spot) kafka.OpenTransaction {
	open, _ := cluster.OpenTransactions(ctx, at.TopicPartition)
	if len(open) == 0 || open[0].FirstOffset > at.offset {
		return kafka.OpenTransaction{ProducerID: -1, FirstOffset: at.offset}
	}
	return cluster.Identify(ctx, open[0])
}
