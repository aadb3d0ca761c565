package cluster

import (
	"net"
	"sync"

	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/wire"
)

// tap turns the brokers' connections into events, whoever the client is.
type tap struct {
	journal *journal.Journal
	decoder wire.Decoder
	// untapped has the addresses of connections that have been dialed and have yet to send a request.
	untapped sync.Map
}

// LeaveUntapped is for kafka.Config.Dialed. batchscope's own clients tell of their work themselves, and its polls are nobody's traffic.
func (b *Brokers) LeaveUntapped(local net.Addr) {
	if b.tap.journal != nil {
		b.tap.untapped.Store(local.String(), true)
	}
}

// open gives nil for a connection that is not to be watched. Call it once the client has written.
func (t *tap) open(client net.Addr, broker string) *wire.Stream {
	if _, ours := t.untapped.LoadAndDelete(client.String()); ours || t.journal == nil {
		return nil
	}
	host, _, _ := net.SplitHostPort(client.String())
	return t.decoder.NewStream(host, broker, t.journal.Append)
}
