package proxy

import (
	"bufio"
	"encoding/binary"
	"net"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/traffic/wire"
)

// A connection that sends nothing is closed after this time, which is a broker's default connections.max.idle.ms.
const firstRequestWithin = 10 * time.Minute

var (
	errTLS = unseenClient{&kafka.Problem{
		What: "a client began with TLS, and the proxy speaks plaintext",
		Try:  "Set its security.protocol to PLAINTEXT: the proxy takes the cluster's TLS settings and login from -F",
	}}
	errNotKafka = unseenClient{&kafka.Problem{What: "a connection was closed, since its bytes are not Kafka's protocol"}}

	errOtherUser = unseenClient{&kafka.Problem{
		What: "a connection was refused, since the proxy would act with your login or client certificate, " +
			"and the connection does not come from one of your processes",
		Try: "Run the application as your own user, or pass --allow-other-users to lend your login to every user of this machine",
	}}
	errUnknownUser = &kafka.Problem{
		What: "a connection was refused, since the proxy would act with your login or client certificate, " +
			"and the connection's process had closed it or could not be found",
		Try: "If the application needs such connections, pass --allow-other-users",
	}
)

// checkOwner must be called at once, since the owner of a connection can be found only while it is open.
func (l *link) checkOwner() error {
	if !l.proxy.cluster.HasIdentity() || l.proxy.options.AllowOtherUsers {
		return nil
	}
	ours, known := belongsToUs(l.client.RemoteAddr().(*net.TCPAddr), l.client.LocalAddr().(*net.TCPAddr))
	switch {
	case !known:
		return errUnknownUser
	case !ours:
		return errOtherUser
	}
	return nil
}

// greet reads a connection's first request, which names the client.
func (l *link) greet(in *bufio.Reader) (*wire.Frame, error) {
	if err := l.client.SetReadDeadline(time.Now().Add(firstRequestWithin)); err != nil {
		return nil, err
	}
	hurried := make(chan struct{})
	cancel := onStage(l.proxy.stopping, func() {
		_ = l.client.SetReadDeadline(time.Now().Add(quietAtStop))
		close(hurried)
	})
	first, err := l.readFirst(in)
	if !cancel() {
		<-hurried
	}
	if err != nil {
		return nil, err
	}
	h, _ := wire.ReadHeader(first.Bytes)
	l.name.ID = h.ClientID
	return first, l.client.SetReadDeadline(time.Time{})
}

// readFirst looks at the bytes as they come, so that what is not Kafka's protocol is refused without waiting for more.
func (l *link) readFirst(in *bufio.Reader) (*wire.Frame, error) {
	const tlsHandshake, tlsMajor = 0x16, 0x03
	start, err := in.Peek(wire.SizeField)
	switch {
	case err != nil:
		return nil, err
	case start[0] == tlsHandshake && start[1] == tlsMajor:
		return nil, errTLS
	// Text, such as HTTP, begins with a printable byte.
	case start[0] >= ' ' || binary.BigEndian.Uint32(start) < wire.RequestStart-wire.SizeField:
		return nil, errNotKafka
	}
	return l.readRequest(in)
}

func (l *link) readRequest(in *bufio.Reader) (*wire.Frame, error) {
	size, err := in.Peek(wire.SizeField)
	if err != nil {
		return nil, err
	}
	if claimed := binary.BigEndian.Uint32(size); claimed <= wire.LargestFrame && !l.bareLogin {
		start, err := in.Peek(min(wire.RequestStart, wire.SizeField+int(claimed)))
		if err != nil {
			return nil, err
		}
		if !wire.BeginsRequest(start) {
			return nil, errNotKafka
		}
	}
	return readFrame(in)
}
