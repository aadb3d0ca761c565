package event

import "fmt"

// GroupListing is a poll of some consumer groups.
type GroupListing struct {
	// Topic, if set, means that these are all the groups that read it.
	Topic string `json:"topic,omitempty"`
	// Incomplete means that groups may be missing, as when a coordinator is down.
	Incomplete bool          `json:"incomplete,omitempty"`
	Groups     []GroupUpdate `json:"groups,omitempty"`
	// Gone names the groups of earlier polls that no longer exist.
	Gone []string `json:"gone,omitempty"`
}

// GroupUpdate is one group. A part that is nil is the same as in the group's previous poll.
type GroupUpdate struct {
	Name string `json:"name"`
	// Absent is set in a new group's first poll. It is the last time at which the group was found not to exist.
	Absent      Time              `json:"absent_us,omitempty"`
	Description *GroupDescription `json:"description,omitempty"`
	// Places has every partition of each topic that the group reads or has committed on, in order.
	Places []Place `json:"places,omitzero"`
}

// ShareGroup is the Protocol of a share group, whose members share partitions.
const ShareGroup = "share"

// GroupDescription is a group as its coordinator describes it.
type GroupDescription struct {
	State    string `json:"state,omitempty"`
	Protocol string `json:"protocol,omitempty"`
	Assignor string `json:"assignor,omitempty"`
	// Coordinator is -1 if it is not known.
	Coordinator int32         `json:"coordinator"`
	Members     []GroupMember `json:"members,omitempty"`
	// Problem says why members or commits are missing.
	Problem string `json:"problem,omitempty"`
}

// GroupMember is one consumer of a group.
type GroupMember struct {
	ID         string           `json:"id"`
	ClientID   string           `json:"client_id"`
	Host       string           `json:"host,omitempty"`
	Subscribed []string         `json:"subscribed,omitempty"`
	Assigned   []TopicPartition `json:"assigned,omitempty"`
}

// Place is a group's commit in a partition, with the extent of the log.
type Place struct {
	TopicPartition
	// Committed is -1 if the group has no commit here. For a share group it is the start offset.
	Committed int64 `json:"committed"`
	Start     int64 `json:"start,omitempty"`
	End       int64 `json:"end,omitempty"`
	// Unread counts the offsets still in the log that the group has yet to read, less Markers and Skipped.
	Unread int64 `json:"unread,omitempty"`
	// Markers counts the transaction markers that end the log, and Skipped other offsets that have no record to read.
	Markers int64 `json:"markers,omitempty"`
	Skipped int64 `json:"skipped,omitempty"`
	// ShareLag is a share group's lag as its coordinator gives it.
	ShareLag *int64 `json:"share_lag,omitempty"`
	// NoStartOffset means that the log has records and a share group has stored no start offset in it yet.
	NoStartOffset bool `json:"no_start_offset,omitempty"`
	// HeldBy is the open transaction that begins at the next record.
	HeldBy *OpenTransaction `json:"held_by,omitempty"`
	// Problem says why the offsets are not known.
	Problem string `json:"problem,omitempty"`
}

// Known reports whether Lag has both of its figures.
func (p *Place) Known() bool { return p.Problem == "" && p.Committed >= 0 }

// Lag is the end less the commit. It is negative for a commit past the end.
func (p *Place) Lag() int64 {
	if p.ShareLag != nil {
		return *p.ShareLag
	}
	return p.End - p.Committed
}

// OpenTransaction is a transaction that has records in a partition and no end yet.
type OpenTransaction struct {
	// ID is "", and ProducerID is -1, if the brokers did not give it.
	ID          string `json:"id,omitempty"`
	ProducerID  int64  `json:"producer_id"`
	FirstOffset int64  `json:"first_offset"`
}

// Name is what to call the transaction in a sentence.
func (t OpenTransaction) Name() string {
	switch {
	case t.ID != "":
		return fmt.Sprintf("transaction %q", t.ID)
	case t.ProducerID >= 0:
		return fmt.Sprintf("a transaction of producer %d", t.ProducerID)
	}
	return "a transaction"
}

func (l *GroupListing) items() (count int) {
	for _, group := range l.Groups {
		count += 1 + len(group.Places)
		if group.Description != nil {
			for _, member := range group.Description.Members {
				count += 2 + len(member.Assigned)/4
			}
		}
	}
	return count
}
