package cluster

import (
	"bytes"
	"net"
	"sync"

	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/owner"
	"batchscope/kafka/traffic/resend"
	"batchscope/kafka/traffic/wire"
)

// tap turns the brokers' connections into events, whoever the client is.
type tap struct {
	journal *journal.Journal
	decoder wire.Decoder
	// untapped has the addresses of connections that have been dialed and have yet to send a request.
	untapped sync.Map

	mu      sync.Mutex
	matcher resend.Matcher
}

// LeaveUntapped is for kafka.Config.Dialed. batchscope's own clients tell of their work themselves, and its polls are nobody's traffic.
func (b *Brokers) LeaveUntapped(local net.Addr) {
	if b.tap.journal != nil {
		b.tap.untapped.Store(local.String(), true)
	}
}

// open gives nil for a connection that is not to be watched. Call it once the client has written.
func (t *tap) open(conn net.Conn, broker string) *wire.Stream {
	client := conn.RemoteAddr().String()
	if _, ours := t.untapped.LoadAndDelete(client); ours || t.journal == nil {
		return nil
	}
	host, _, _ := net.SplitHostPort(client)
	watched := &tappedConn{tap: t}
	from := wire.Accepted{Host: host, Process: owner.Of(conn).Process, Produced: watched.produced}
	return t.decoder.NewAcceptedStream(from, broker, watched.emit)
}

// tappedConn shows the events of one connection to the matcher, which finds the retries in them.
type tappedConn struct {
	*tap
	family event.Family
}

func (c *tappedConn) produced(e event.Event, batches []batch.Batch) {
	// The matcher keeps the batches until no retry can come.
	for i := range batches {
		batches[i].Bytes = bytes.Clone(batches[i].Bytes)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.matcher.Sent(e.At, e.Client, c.family, e.Request, batches, func() {})
}

func (c *tappedConn) emit(e event.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case e.Request != nil && e.Request.Software != "":
		c.family = event.FamilyOf(e.Request.Software)
	case e.Reply != nil:
		c.matcher.Ended(e.At, e.Reply)
	case e.Disconnect != nil:
		c.matcher.Closed(e.At, e.Client, *e.Disconnect)
	}
	c.journal.Append(e)
}
