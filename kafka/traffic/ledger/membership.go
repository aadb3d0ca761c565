package ledger

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Membership is what a client has done in its groups.
type Membership struct {
	// Joined is its latest request to join, or nil. Assignor is the one that the group chose.
	Joined   *event.Member
	Assignor string
	// JoinedBy is the API of that request, which tells the group protocol.
	JoinedBy string
	// Groups lists those in which it has acted, in order. InGroup means that it has joined one and not left it.
	Groups  []string
	InGroup bool
	// Commits counts those that moved an offset, and Single those that moved one by a single record,
	// soon after the commit before, while later records had already been fetched.
	Commits, Single int64
	// Rejoins counts the times that it was out of its group and joined again without a restart. Latest has the last of them.
	Rejoins int64
	Latest  []Rejoin

	lastCommit, lastCommitEnded event.Time
	evicted                     *Rejoin
	// unanswered means that its latest heartbeat has had no reply.
	unanswered bool
}

// Rejoin is a member's coming back.
type Rejoin struct {
	At     event.Time
	Group  string
	Broker int32
	// Evicted is the error code by which it learnt that it was out. It is "" if it left by itself, for Reason if it gave one.
	Evicted, Reason string
	// TimedOut means that it gave up its member id because a heartbeat went unanswered, as librdkafka does.
	TimedOut bool
}

func (c *client) countMemberRequest(request *Request) {
	m, member := &c.Usage.Membership, request.Member
	m.Groups = withName(m.Groups, member.Group)
	switch {
	case request.API == "Heartbeat":
		m.unanswered = true
	case member.Leaves:
		m.unanswered, m.InGroup = false, false
		c.changeConnection(request.Connection, func(conn *connection) { conn.out = &Rejoin{Group: member.Group, Reason: member.Reason} })
	case member.Joins:
		m.Joined, m.JoinedBy, m.InGroup = member, request.API, true
		if m.unanswered && member.ID == "" {
			m.evicted = &Rejoin{Group: member.Group, TimedOut: true}
		}
		m.unanswered = false
		// After leaving, a new process would come on a new connection.
		if out := cmp.Or(c.connections[request.Connection].out, m.evicted); out != nil && out.Group == member.Group {
			const kept = 5
			back := *out
			back.At, back.Broker = request.Sent, request.Broker
			m.Rejoins, m.Latest, m.evicted = m.Rejoins+1, keepLast(slices.Clip(m.Latest), kept, back), nil
			c.changeConnection(request.Connection, func(conn *connection) { conn.out = nil })
		}
	}
}

var evictions = []string{"UNKNOWN_MEMBER_ID", "FENCED_MEMBER_EPOCH"}

func (c *client) countMemberReply(request *Request) {
	m, reply := &c.Usage.Membership, request.Reply
	m.unanswered = m.unanswered && request.API != "Heartbeat"
	isOut := slices.Contains(evictions, reply.Error) && !request.Member.Leaves && !request.Member.Joins
	if isOut && !c.Usage.Injected.removed(request.Member) {
		m.evicted = &Rejoin{Group: request.Member.Group, Evicted: reply.Error}
	}
	if reply.Member != nil && len(reply.Member.Assignors) > 0 {
		m.Assignor = reply.Member.Assignors[0]
	}
	if request.API == event.APICommit && reply.Error == "" {
		c.countCommit(request)
	}
}

func (c *client) countCommit(request *Request) {
	m, moved, behind := &c.Usage.Membership, int64(0), false
	for _, commit := range request.Offsets {
		at := c.position(commit.TopicPartition)
		if at.Committed >= 0 && at.Group == request.Member.Group && commit.Offset > at.Committed {
			moved, behind = moved+commit.Offset-at.Committed, behind || at.Fetched > commit.Offset
		}
	}
	countIf(&m.Commits, moved > 0)
	// A commit that shares its connection with a Fetch can wait for a second, and the next one then follows at once.
	const atOnce = 100 * time.Millisecond
	soon := request.Sent.Sub(m.lastCommit) < time.Second || request.Sent.Sub(m.lastCommitEnded) < atOnce
	countIf(&m.Single, moved == 1 && behind && soon)
	m.lastCommit, m.lastCommitEnded = request.Sent, request.Ended
}

// Transaction is one that has records and no end yet.
type Transaction struct {
	// First is its first batch. Timeout is 0 if the producer's start was not seen.
	First   Try
	Records int64
	Timeout time.Duration
}

func (c *client) countTransaction(request *Request) {
	u, reply := &c.Usage, request.Reply
	// Both a commit and a new producer's start end what was open. So does a broker that has timed the transaction out.
	ends := reply.Bytes > 0 && (reply.Error == "" || reply.Error == "PRODUCER_FENCED" || reply.Error == "INVALID_PRODUCER_EPOCH")
	if t := request.Transaction; t != nil && ends && request.API != event.APITxnCommit {
		delete(u.Transactions, t.ID)
		if u.Ended == nil || len(u.Ended) == mostKept {
			u.Ended = map[string]event.Time{}
		}
		u.Ended[t.ID] = request.Ended
		c.transactionTimeout = cmp.Or(t.Timeout, c.transactionTimeout)
	}
	for _, b := range request.Batches() {
		answer, answered := reply.For(b.TopicPartition)
		if !b.Transactional || !answered || answer.Error != "" || reply.Lost != "" || len(u.Transactions) == mostKept {
			continue
		}
		id := request.Produce.TransactionalID
		open, known := u.Transactions[id]
		if !known {
			first := Try{TopicPartition: b.TopicPartition, Broker: request.Broker, Sent: request.Sent, Offset: answer.Offset}
			first.Answered = true
			open = Transaction{First: first, Timeout: c.transactionTimeout}
		}
		if u.Transactions == nil {
			u.Transactions = map[string]Transaction{}
		}
		open.Records += int64(b.Records)
		u.Transactions[id] = open
	}
}
