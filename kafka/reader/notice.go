package reader

import (
	"fmt"
	"maps"
	"slices"

	"batchscope/kafka"
)

// NoticeKind is what befell a partition's reading.
type NoticeKind int

// The kinds of Notice.
const (
	// Unreadable means that the partition cannot be read for now.
	Unreadable NoticeKind = iota
	// Readable means that it is being read again, from where it stopped.
	Readable
	// Missed means that some offsets were passed over, and will not be read.
	Missed
	// Moved means that the read begins elsewhere than was asked, since the log has no such offset.
	Moved
	// Throttled means that the partition's leader holds the read back for a quota. Its Err is a kafka.Throttle, or nil once that is over.
	Throttled
	// Deleted means that a topic which only the pattern chose no longer exists. The notice names no partition.
	Deleted
)

// Notice tells of something that keeps a read from covering all that was asked.
type Notice struct {
	kafka.TopicPartition
	Kind NoticeKind
	Err  error
}

func (n Notice) String() string {
	switch n.Kind {
	case Unreadable:
		return fmt.Sprintf("%s cannot be read: %v", n.TopicPartition, n.Err)
	case Readable:
		return fmt.Sprintf("%s can be read again", n.TopicPartition)
	case Deleted:
		return "the topic " + n.Topic + " was deleted"
	default:
		return fmt.Sprintf("%s: %v", n.TopicPartition, n.Err)
	}
}

// Coverage is what a read has left out.
type Coverage struct {
	// Unreadable holds the partitions that are not being read, with the reasons.
	Unreadable map[kafka.TopicPartition]error
	// Misses counts the times that offsets were passed over, and LastMiss is the latest.
	Misses   int
	LastMiss Notice
	// Moved is the latest notice of that kind, or nil. It leaves the coverage whole.
	Moved *Notice
	// Throttle is set while a broker slows the read. It too leaves the coverage whole.
	Throttle error
	// Deletions counts the notices of the kind Deleted, and LastDeletion is the latest. They too leave it whole.
	Deletions    int
	LastDeletion Notice
}

// Whole reports whether nothing was left out.
func (c Coverage) Whole() bool { return len(c.Unreadable) == 0 && c.Misses == 0 }

// Unread lists the unreadable partitions in order.
func (c Coverage) Unread() []kafka.TopicPartition {
	return slices.SortedFunc(maps.Keys(c.Unreadable), kafka.TopicPartition.Compare)
}

// FirstUnreadable is the reason for the lowest unreadable partition, or nil.
func (c Coverage) FirstUnreadable() error {
	if len(c.Unreadable) == 0 {
		return nil
	}
	return c.Unreadable[c.Unread()[0]]
}

// with leaves c as it was, so that a snapshot may share its map.
func (c Coverage) with(notice Notice) Coverage {
	if notice.Kind == Throttled {
		c.Throttle = notice.Err
		return c
	}
	if notice.Kind == Moved {
		c.Moved = &notice
		return c
	}
	if notice.Kind == Missed {
		c.Misses, c.LastMiss = c.Misses+1, notice
		return c
	}
	unreadable := map[kafka.TopicPartition]error{}
	maps.Copy(unreadable, c.Unreadable)
	switch notice.Kind {
	case Unreadable:
		unreadable[notice.TopicPartition] = notice.Err
	case Deleted:
		c.Deletions, c.LastDeletion = c.Deletions+1, notice
		maps.DeleteFunc(unreadable, func(tp kafka.TopicPartition, _ error) bool { return tp.Topic == notice.Topic })
	default:
		delete(unreadable, notice.TopicPartition)
	}
	c.Unreadable = unreadable
	return c
}
