package ledger

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Connections is how a client uses its connections.
type Connections struct {
	// Proxied means that they go through the proxy, and Followed that their ends are seen.
	Proxied, Followed bool
	Opened, Open      int64
	// Left is when the client itself closed its last one. It is zero while any is open.
	Left event.Time
	// Stopped is when the proxy stopped, or zero. Interrupted means that the client was connected at that time.
	Stopped     event.Time
	Interrupted bool
	// Returned means that it has connected again after it had left, with nothing to show whether it was restarted.
	Returned bool
	// Unconfirmed counts those that ended with acks=0 requests in doubt. FirstUnconfirmed is the first one.
	Unconfirmed      int64
	FirstUnconfirmed event.Unconfirmed
	// Brief counts those that the client closed after at most BriefRequests Produce requests, none of which failed.
	// Renewed counts those of them that were not its first such to that broker.
	Brief, Renewed int64
	// ProducerIDs counts those that it was granted outside transactions.
	ProducerIDs int64
}

func (c *Connections) stop(at event.Time) { c.Stopped, c.Interrupted = at, c.Open > 0 }

// HaveEnded reports whether the client has closed its last connection, or had none left when the proxy stopped.
func (c *Connections) HaveEnded() bool {
	return c.Followed && c.Open == 0 && (c.Left != 0 || c.Stopped != 0 && !c.Interrupted)
}

// BriefRequests is the most that a connection or a producer sends in a life that counts as brief.
const BriefRequests = 3

// MetadataUse is how often a client asks for metadata.
type MetadataUse struct {
	Requests int64
	// Unprompted counts those that followed no failure, came on a connection that had asked before, and learnt of no new topic.
	Unprompted  int64
	First, Last event.Time
	// Unknown counts the replies that denied a topic, for as long as none has shown it.
	Unknown map[string]int64
}

func (use *MetadataUse) countUnknown(topic event.Leaders) {
	if !topic.Unknown {
		delete(use.Unknown, topic.Topic)
		return
	}
	if use.Unknown == nil {
		use.Unknown = map[string]int64{}
	}
	if use.Unknown[topic.Topic] > 0 || len(use.Unknown) < mostKept {
		use.Unknown[topic.Topic]++
	}
}

// connection is what one of a client's connections has carried.
type connection struct {
	broker      int32
	produces    int
	failed      bool
	askedBefore bool
	// out says why its member has left its group, until it joins again.
	out        *Rejoin
	subscriber *subscriber
	// member is the last member id that it carried, and producer the last producer id if numbered is set.
	member   string
	producer int64
	numbered bool
}

// A client whose Disconnect events are not seen keeps at most this many connections.
const mostConnections = 4096

func (c *client) changeConnection(id int64, change func(*connection)) {
	if len(c.connections) == mostConnections {
		clear(c.connections)
	}
	conn := c.connections[id]
	change(&conn)
	c.connections[id] = conn
}

func (c *client) connected(at event.Time, connect *event.Connect) {
	if !connect.Proxied && !connect.Tapped || connect.Error != "" {
		return
	}
	use := &c.Usage.Connections
	if use.Left != 0 {
		c.absence = &absence{left: use.Left, back: at, opened: use.Opened, returnedBefore: use.Returned}
		use.Returned = c.PID == 0
	}
	use.Proxied, use.Followed, use.Left = connect.Proxied, true, 0
	use.Opened++
	use.Open++
}

func (c *client) unconfirmed(at event.Time, end *event.Unconfirmed) {
	use := &c.Usage.Connections
	if use.Unconfirmed == 0 {
		use.FirstUnconfirmed = *end
	}
	use.Unconfirmed++
	c.account.connectionClosed(end.Broker, at)
}

func (c *client) disconnected(at event.Time, end *event.Disconnect) {
	use, conn := &c.Usage.Connections, c.connections[end.Connection]
	delete(c.connections, end.Connection)
	use.Open = max(0, use.Open-1)
	if !end.ByClient {
		c.lastFailure = at
		return
	}
	if use.Open == 0 {
		use.Left = at
	}
	unanswered := false
	for id, flight := range c.inFlight {
		unanswered = unanswered || id.Connection == end.Connection && flight.request.Produce != nil
	}
	if conn.produces > 0 && conn.produces <= BriefRequests && !conn.failed && !unanswered {
		use.Brief++
		countIf(&use.Renewed, c.briefTo[conn.broker])
		c.briefTo[conn.broker] = true
	}
}

func (c *client) countUse(request *Request) {
	c.noteIdentities(request)
	if request.Produce != nil {
		c.changeConnection(request.Connection, func(conn *connection) { conn.broker, conn.produces = request.Broker, conn.produces+1 })
	}
}

func (c *client) countOutcome(request *Request) {
	reply := request.Reply
	if request.Error() != "" {
		c.lastFailure = request.Ended
		if _, open := c.connections[request.Connection]; open && request.Produce != nil {
			c.changeConnection(request.Connection, func(conn *connection) { conn.failed = true })
		}
	}
	if request.Produce != nil {
		c.Usage.Pace.ended(request)
		c.Usage.Faulted = c.Usage.Faulted || request.Fault.Kind != ""
	}
	countIf(&c.Usage.Connections.ProducerIDs, reply.Producer != nil && request.Transaction == nil)
	if request.API == "CreateTopics" || request.API == "DeleteTopics" {
		// It manages topics, and so has reason to ask whether one is there.
		c.managesTopics, c.Usage.Metadata.Unknown = true, nil
	}
	if reply.Metadata != nil && reply.Lost == "" {
		c.countMetadata(request)
	}
}

func (c *client) countMetadata(request *Request) {
	const promptedFor = 2 * time.Second
	use, prompted := &c.Usage.Metadata, false
	use.Requests++
	for _, topic := range request.Reply.Metadata.Topics {
		if !c.managesTopics {
			use.countUnknown(topic)
		}
		if len(topic.Leaders) == 0 || slices.Contains(topic.Leaders, -1) {
			c.lastFailure = request.Ended
		} else if !c.knownTopics[topic.Topic] && len(c.knownTopics) < mostKept {
			c.knownTopics[topic.Topic], prompted = true, true
		}
	}
	c.changeConnection(request.Connection, func(conn *connection) { prompted, conn.askedBefore = prompted || !conn.askedBefore, true })
	if !prompted && request.Ended.Sub(c.lastFailure) > promptedFor {
		use.Unprompted, use.First, use.Last = use.Unprompted+1, cmp.Or(use.First, request.Sent), request.Sent
	}
}
