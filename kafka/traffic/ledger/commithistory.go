package ledger

import (
	"cmp"
	"math"
)

// commitHistory is what tells a stale commit from one that follows a seek.
type commitHistory struct {
	// assignee is the member that was last given the partition, and committer the one that last committed in it.
	assignee, committer string
	// earlier is the member that committed before that one, and earlierOffset its last commit.
	earlier       string
	earlierOffset int64
	// lowestAsked is the lowest offset that the group has asked for since its commit last moved on.
	lowestAsked int64
	// dip is a commit by which the partition's owner went back. It may be about to read from there.
	dip BackwardCommits
}

func (s *State) followCommit(c *client, request *Request, commit Read) {
	t := s.progress.track(commit.Group, commit.TopicPartition)
	g := s.progress.group(commit.Group)
	member := ""
	if request.Member != nil {
		member = request.Member.ID
	}
	isTool := c.Usage.Fetched.Last == nil && request.Transaction == nil && member == ""
	if isTool {
		s.progress.restart(t, commit.Next)
		return
	}
	if member != "" {
		t.checkOrder(member, commit.Next, &c.Usage.Consumption.Backwards)
	}
	v := &t.visit
	v.committed = true
	// A commit in a transaction is made by another client than the reader.
	use := &cmp.Or(s.living(v.reader), c).Usage.Consumption
	use.Committed = true
	if commit.Next < t.committed && t.history.lowestAsked <= commit.Next {
		t.since = v.number + 1
	}
	if commit.Next > max(t.committed, v.start) {
		g.advanced, t.history.lowestAsked = commit.At, math.MaxInt64
		caughtUp := v.first >= 0 && commit.Next >= v.end
		if caughtUp {
			g.short = shortEvidence{}
		}
		use.advanced, use.CaughtUp = true, use.CaughtUp || caughtUp
	}
	if commit.Next != t.committed {
		t.committed, t.moved = commit.Next, commit.At
	}
}

// checkOrder is given a member's commit before the track takes it.
func (t *track) checkOrder(member string, offset int64, count *BackwardCommits) {
	h := &t.history
	back := BackwardCommits{Count: 1, First: t.at(offset), From: t.committed}
	switch {
	case offset >= t.committed:
		if h.dip.Count > 0 && offset >= h.dip.From && member == h.committer && h.lowestAsked >= h.dip.From {
			// It has gone forward again without reading anything twice, so its commits were out of order.
			count.add(h.dip)
		}
		if offset >= h.dip.From || member != h.committer {
			h.dip = BackwardCommits{}
		}
	case h.lowestAsked <= offset && (member == h.assignee || h.assignee == ""):
		// It has gone back to read again.
	case h.assignee != "" && member != h.assignee && member != h.committer,
		member == h.earlier && offset == h.earlierOffset:
		back.Lost = true
		count.add(back)
	case h.dip.Count == 0:
		h.dip = back
	}
	if member != h.committer {
		h.earlier, h.earlierOffset, h.committer = h.committer, t.committed, member
	}
}

func (b *BackwardCommits) add(next BackwardCommits) {
	if b.Count == 0 {
		*b = next
	} else {
		b.Count++
	}
}
