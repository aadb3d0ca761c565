// Package resend finds the records that a client sends again, even if it puts them into other batches, and says which were stored twice.
//
// Records are compared only while a retry is possible: after a try that failed, or whose ack the client may not have used.
// So a healthy client costs next to nothing.
package resend

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/event"
)

const (
	// A client can have given up on an ack only if that took so long.
	slowAck = 100 * time.Millisecond
	// A request that was acked is held for so long, if its client may yet send it again.
	heldAfterAck = time.Second
	// Requests sent this close together may be parts of one call, which KafkaJS repeats as a whole.
	sameCall = 50 * time.Millisecond
	// The frames that are held take at most so much.
	mostHeldBytes = 32 << 20
	mostClients   = 1024
)

// Matcher follows the Produce requests of any number of clients. It serves one goroutine. The zero Matcher is ready.
type Matcher struct {
	clients map[event.Client]*client
	pending map[event.RequestID]*exchange
	// acked and offers are oldest first.
	acked  []*exchange
	offers []offer
	// heldBytes counts the frames that are held, and offered the records in offers.
	heldBytes, offered int
}

type client struct {
	family event.Family
	// pending has its requests that await a reply, oldest first.
	pending []*exchange
	// expected has the records that may come again, by their fingerprints.
	expected map[uint64]*alike
	// waiting counts those of them that have not come yet, and matched is when the last one did.
	waiting int
	matched event.Time
	// untracked counts the stored records that were let go for want of room, and that no reply has told of yet.
	untracked int
	// seen counts the fingerprints of its first records, to learn which records it sends over and over.
	seen    map[uint64]int
	sampled int
	// serial numbers its records in the order in which they were first sent.
	serial int64
	// newest has, for each partition, the last-sent record that is stored.
	newest   map[kafka.TopicPartition]*sending
	lastSeen event.Time
}

// exchange is a Produce request.
type exchange struct {
	client      *client
	request     *event.Request
	sent, ended event.Time
	sendings    []*sending
	// suspect means that another request failed meanwhile, after which some clients ignore this one's ack.
	suspect bool
	// release gives the frame back. It is nil once that is done.
	release func()
}

// Sent fills in the request's Resent. batches point into a frame, which the matcher gives back by calling release.
func (m *Matcher) Sent(at event.Time, name event.Client, family event.Family, request *event.Request, batches []batch.Batch, release func()) {
	m.Expire(at)
	c := m.client(name)
	c.family, c.lastSeen = cmp.Or(family, c.family), at
	for _, earlier := range c.pending {
		// KafkaJS gives up on a request without closing its connection.
		if c.family == "" && at.Sub(earlier.sent) >= slowAck {
			m.offerAll(earlier, at, false)
		}
	}
	x := &exchange{client: c, request: request, sent: at, release: release}
	request.Produce.Matched, m.heldBytes = true, m.heldBytes+request.Bytes
	for i := range batches {
		s := &sending{exchange: x, described: &request.Produce.Batches[i], batch: batches[i], serial: c.serial, offset: -1}
		c.serial, x.sendings = c.serial+int64(s.described.Records), append(x.sendings, s)
		c.match(s, at)
	}
	c.pending, m.pending[request.RequestID] = append(c.pending, x), x
	for m.heldBytes > mostHeldBytes && len(m.acked) > 0 {
		m.dropOldestAcked()
	}
	if m.heldBytes > mostHeldBytes {
		for _, s := range x.sendings {
			s.fingerprints()
		}
		m.letGo(x)
	}
}

func (m *Matcher) client(name event.Client) *client {
	if c := m.clients[name]; c != nil {
		return c
	}
	if m.clients == nil {
		m.clients, m.pending = map[event.Client]*client{}, map[event.RequestID]*exchange{}
	}
	if len(m.clients) == mostClients {
		var quietest event.Client
		for other, c := range m.clients {
			if m.clients[quietest] == nil || c.lastSeen < m.clients[quietest].lastSeen {
				quietest = other
			}
		}
		delete(m.clients, quietest)
	}
	m.clients[name] = &client{expected: map[uint64]*alike{}, seen: map[uint64]int{}, newest: map[kafka.TopicPartition]*sending{}}
	return m.clients[name]
}

// Ended fills in the reply's Incidents. It passes over a reply to any other request than Produce.
func (m *Matcher) Ended(at event.Time, reply *event.Reply) {
	x := m.pending[reply.RequestID]
	if x == nil {
		return
	}
	c := x.client
	delete(m.pending, reply.RequestID)
	x.ended, c.pending = at, slices.DeleteFunc(c.pending, func(other *exchange) bool { return other == x })
	failed := false
	for _, s := range x.sendings {
		s.end(reply)
		if s.failure != "" && !x.request.NoReply() {
			failed = true
			m.offer(s, at, true)
		}
	}
	if failed {
		m.suspectOthers(x, at)
	}
	if x.suspect {
		m.offerAll(x, at, false)
	}
	if !failed && !x.request.NoReply() && (c.family == "" || at.Sub(x.sent) >= slowAck) {
		m.acked = append(m.acked, x)
	} else {
		m.letGo(x)
	}
}

// suspectOthers allows for clients that resend what was acked: franz-go all that followed a failure, and KafkaJS parts of the same call.
func (m *Matcher) suspectOthers(failed *exchange, at event.Time) {
	c := failed.client
	if c.family != "" && c.family != event.FranzGo {
		return
	}
	for _, x := range c.pending {
		x.suspect = true
	}
	if c.family == "" {
		failed.suspect = true
		for _, x := range m.acked {
			if x.client == c && x.sent.Sub(failed.sent).Abs() <= sameCall {
				m.offerAll(x, at, false)
			}
		}
	}
}

// Closed is told that a client's connection has ended. The replies that are due on it may come after the retries.
func (m *Matcher) Closed(at event.Time, name event.Client, connection int64) {
	c := m.clients[name]
	if c == nil {
		return
	}
	for _, x := range c.pending {
		if x.request.Connection == connection && !x.request.NoReply() {
			m.offerAll(x, at, true)
		}
	}
	// An ack may have crossed the closing. Without timestamps, a second run of the program would look the same.
	for _, x := range m.acked {
		if x.request.Connection == connection && c.family.KeepsTimestamps() {
			m.offerAll(x, at, false)
		}
	}
}

// Expire lets go of what no retry can come for any more.
func (m *Matcher) Expire(now event.Time) {
	for len(m.acked) > 0 && now.Sub(m.acked[0].ended) > heldAfterAck {
		m.dropOldestAcked()
	}
	m.expireOffers(now)
}

func (m *Matcher) dropOldestAcked() {
	m.letGo(m.acked[0])
	m.acked[0], m.acked = nil, m.acked[1:]
}

func (m *Matcher) letGo(x *exchange) {
	if x.release == nil {
		return
	}
	for _, s := range x.sendings {
		s.batch.Bytes = nil
	}
	x.release()
	x.release, m.heldBytes = nil, m.heldBytes-x.request.Bytes
}
