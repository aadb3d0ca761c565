// Package groups describes consumer groups: their members, and how far behind they are.
package groups

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"batchscope/kafka"
)

// Group is a consumer group at one moment.
type Group struct {
	Name  string
	State string
	// Protocol is its type: Classic, Consumer, Share, Streams, or the name of a newer one.
	Protocol    string
	Assignor    string
	Coordinator int32
	Members     []Member
	// Partitions holds every partition of each topic that the group reads or has committed on, in order.
	Partitions []Lag
	// Topology is nil unless it is a Streams group.
	Topology *Topology
	// OnlyListed means that it was outside the focus, so its members and partitions were not asked for.
	OnlyListed bool
	// Err says why members or commits are missing.
	Err error

	// uncounted says why the records could not be read for a Scope's Limit.
	uncounted error
}

// Member is one consumer of a group.
type Member struct {
	ID       string
	ClientID string
	Host     string
	Assigned []kafka.TopicPartition
	// Subscribed may be empty while the group rebalances.
	Subscribed []string
	// Tasks are those of a Streams group's member, the active ones first.
	Tasks []Task
}

// Lag is a group's place in a partition.
type Lag struct {
	kafka.TopicPartition
	kafka.Bounds
	// Committed is -1 if the group has no commit here. For a share group it is the start offset.
	Committed int64
	// ShareLag is a share group's lag as its coordinator gives it, which leaves out the records that are done. It is nil for any other, and before Kafka 4.2.
	ShareLag *int64
	// Markers counts the transaction markers that end the log and lie after the commit.
	Markers int64
	// Skipped counts other offsets after the commit that were found to hold nothing to process: aborted records,
	// the markers among them, and records that compaction has removed.
	Skipped int64
	// NoStartOffset means that the log has records and a share group has stored no start offset in it yet.
	// The group may have begun before or after them, so nothing is known of what it has yet to read.
	NoStartOffset bool
	// Member is nil if nobody has the partition. In a share group Others may have it too.
	Member *Member
	Others []*Member
	// OldestUnread is the time of the next record to read. It is zero unless it was asked for and found.
	OldestUnread time.Time
	// HeldBy is the open transaction that begins at the next record, which a read_committed consumer cannot pass.
	HeldBy *kafka.OpenTransaction
}

// Known reports whether Lag has both of its figures.
func (l Lag) Known() bool { return l.Err == nil && l.Committed >= 0 }

// Lag is the end less the commit, as Kafka's own tool gives it. It is negative for a commit past the end.
func (l Lag) Lag() int64 {
	if l.ShareLag != nil {
		return *l.ShareLag
	}
	return l.End - l.Committed
}

// Readers names the partition's member, and counts any others. It is "" if there is none.
func (l Lag) Readers() string {
	switch {
	case l.Member == nil:
		return ""
	case len(l.Others) > 0:
		return fmt.Sprintf("%s +%d", l.Member.ClientID, len(l.Others))
	}
	return l.Member.ClientID
}

// Next is the first offset still in the log that the group has yet to read.
func (l Lag) Next() int64 { return min(max(l.Committed, l.Start), l.End) }

// UnreadKnown reports whether Unread has a figure.
func (l Lag) UnreadKnown() bool { return l.Err == nil && !l.NoStartOffset }

// Unread counts the offsets still in the log that the group has yet to read, less those that are known to hold
// no record. It is 0 unless UnreadKnown.
func (l Lag) Unread() int64 {
	if !l.UnreadKnown() {
		return 0
	}
	unread := l.End - l.Next() - l.Markers - l.Skipped
	return min(unread, *cmp.Or(l.ShareLag, &unread))
}

// Deleted counts the offsets that left the log before the group committed past them.
func (l Lag) Deleted() int64 {
	if !l.Known() {
		return 0
	}
	return max(0, l.Start-l.Committed)
}

// Complete reports whether the group's place is known in all its partitions. If not, Lag and Unread may be too low.
func (g Group) Complete() bool {
	return g.Err == nil && !slices.ContainsFunc(g.Partitions, func(l Lag) bool { return !l.UnreadKnown() })
}

// ReadErr is the first failure to read the group or one of its partitions.
func (g Group) ReadErr() error {
	if at := slices.IndexFunc(g.Partitions, func(l Lag) bool { return l.Err != nil }); g.Err == nil && at >= 0 {
		return fmt.Errorf("%s: %w", g.Partitions[at].TopicPartition, g.Partitions[at].Err)
	}
	return g.Err
}

// Lag sums the partitions' lag where it is known and not negative.
func (g Group) Lag() (total int64) {
	for _, l := range g.Partitions {
		if l.Known() {
			total += max(0, l.Lag())
		}
	}
	return total
}

// Unread sums the partitions' unread offsets.
func (g Group) Unread() (total int64) {
	for _, l := range g.Partitions {
		total += l.Unread()
	}
	return total
}

// Topics lists the topics of Partitions.
func (g Group) Topics() []string {
	var topics []string
	for _, l := range g.Partitions {
		topics = append(topics, l.Topic)
	}
	return slices.Compact(topics)
}

// In finds the group's place in a partition.
func (g Group) In(tp kafka.TopicPartition) (Lag, bool) {
	at, found := slices.BinarySearchFunc(g.Partitions, tp, func(l Lag, tp kafka.TopicPartition) int { return l.Compare(tp) })
	if !found {
		return Lag{}, false
	}
	return g.Partitions[at], true
}

// Place names one of the group's partitions, with its topic only if the group has several.
func (g Group) Place(l Lag) string {
	if g.Partitions[0].Topic != g.Partitions[len(g.Partitions)-1].Topic {
		return l.String()
	}
	return fmt.Sprintf("p%d", l.Partition)
}
