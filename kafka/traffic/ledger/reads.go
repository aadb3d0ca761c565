package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// Read is a consumer's fetch or commit in one partition.
type Read struct {
	event.TopicPartition
	Client event.Client
	// Group is "" for a fetch that is not known to be for a group.
	Group string
	// Commit is false for a fetch.
	Commit bool
	// A fetch gave the offsets from From up to Next. A commit has only Next.
	From, Next int64
	// Sent and At are the times of the request and its reply. A commit in a transaction has those of its EndTxn.
	Sent, At event.Time
}

// Position is how far a client has come in a partition. Each offset is -1 until it is known.
type Position struct {
	// Fetched is the offset after the last batch that it was given.
	Fetched int64
	// Committed is its last commit, and Group the group that the commit was for.
	Committed int64
	Group     string

	asked int64
}

// offeredCommit is a commit in a transaction. It counts only once the transaction is committed.
type offeredCommit struct {
	transaction, group string
	event.Offset
}

func (s *State) addReads(reads []Read) {
	const mostReads = 4000
	s.tapped.takeCommits(reads)
	s.reads = append(s.reads, reads...)
	s.reads = s.reads[max(0, len(s.reads)-mostReads):]
}

func (c *client) position(tp event.TopicPartition) Position {
	if at, known := c.Positions[tp]; known {
		return at
	}
	return Position{Fetched: -1, Committed: -1, asked: -1}
}

// takeReads lists the fetches and commits that a reply has completed.
func (c *client) takeReads(request *Request) []Read {
	reply := request.Reply
	switch {
	case request.API == event.APIFetch || request.API == event.APIShareFetch:
		return c.fetched(request)
	case request.API == event.APICommit && request.Member != nil:
		return c.committed(request, acceptedCommits(request))
	case request.API == event.APITxnCommit && request.Member != nil:
		for _, commit := range acceptedCommits(request) {
			c.offered = keepLast(c.offered, mostKept, commit)
		}
	case request.Transaction != nil && reply.Error == "":
		// An abort and a new producer with the same transactional id both discard the commits.
		commits := c.takeOffered(request.Transaction.ID)
		if request.Commit {
			return c.committed(request, commits)
		}
	case request.Member != nil && reply.Member != nil:
		for _, tp := range reply.Member.Assigned {
			c.assigned[tp] = request.Member.Group
		}
	}
	return nil
}

// IsUnheardCommit reports whether the broker has stored a commit whose reply never reached the client.
func (r *Request) IsUnheardCommit() bool {
	commits := r.API == event.APICommit || r.API == event.APIEndTxn && r.Commit
	return commits && r.Reply != nil && r.Reply.Lost != "" && r.Reply.Bytes > 0 && len(r.Reply.AllFailures()) == 0
}

func acceptedCommits(request *Request) []offeredCommit {
	transaction, failures := "", request.Reply.AllFailures()
	if request.Transaction != nil {
		transaction = request.Transaction.ID
	}
	var accepted []offeredCommit
	for _, offset := range request.Offsets {
		refused := slices.ContainsFunc(failures, func(f event.Failure) bool {
			return f.Partition < 0 || f.TopicPartition == offset.TopicPartition
		})
		if !refused {
			accepted = append(accepted, offeredCommit{transaction, request.Member.Group, offset})
		}
	}
	return accepted
}

// takeOffered removes a transaction's commits. Older recordings do not name the transaction of a commit.
func (c *client) takeOffered(transaction string) (commits []offeredCommit) {
	c.offered = slices.DeleteFunc(c.offered, func(commit offeredCommit) bool {
		ends := commit.transaction == transaction || commit.transaction == ""
		if ends {
			commits = append(commits, commit)
		}
		return ends
	})
	return commits
}

func (c *client) committed(request *Request, commits []offeredCommit) []Read {
	var reads []Read
	for _, commit := range commits {
		at := c.position(commit.TopicPartition)
		at.Committed, at.Group = commit.Offset.Offset, commit.group
		c.Positions[commit.TopicPartition] = at
		reads = append(reads, Read{
			TopicPartition: commit.TopicPartition, Client: c.Client.Client, Group: commit.group, Commit: true,
			Next: at.Committed, Sent: request.Sent, At: request.Ended,
		})
	}
	return reads
}

func (c *client) fetched(request *Request) []Read {
	var reads []Read
	var records int64
	for _, p := range request.Reply.Partitions {
		c.Reads = withName(c.Reads, p.Topic)
		if p.Error != "" {
			continue
		}
		// A reply begins with the whole batch that holds the offset that was asked for.
		at := c.position(p.TopicPartition)
		given := max(0, int64(p.Records)-max(0, at.asked-p.Offset))
		records += given
		c.flows.fetch(request.Ended, p.Topic, given)
		at.Fetched = p.Next
		c.Positions[p.TopicPartition] = at
		if p.Next > p.Offset && request.API == event.APIFetch {
			reads = append(reads, Read{
				TopicPartition: p.TopicPartition, Client: c.Client.Client, Group: c.groupReading(p.TopicPartition),
				From: p.Offset, Next: p.Next, Sent: request.Sent, At: request.Ended,
			})
		}
	}
	if records > 0 {
		c.Usage.Fetched.Records += records
		c.Usage.Fetched.Replies++
		c.Usage.second(request.Ended).Fetched += records
	}
	return reads
}

// groupReading is the group for which the client reads a partition. A Fetch request does not name it.
func (c *client) groupReading(tp event.TopicPartition) string {
	if group, assigned := c.assigned[tp]; assigned {
		return group
	}
	if groups := c.Usage.Membership.Groups; len(groups) == 1 {
		return groups[0]
	}
	return c.position(tp).Group
}
