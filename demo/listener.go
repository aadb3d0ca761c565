package demo

import (
	"bufio"
	"encoding/binary"
	"errors"
	"net"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// listener keeps from kfake what is not a Kafka request: it would
// reserve a gigabyte for a browser's "GET ", and panic on an unknown API key.
type listener struct {
	net.Listener
	advertised string
	stagehand  *Stagehand
}

// listen takes only the port from kfake's address.
func (o Options) listen(stagehand *Stagehand) func(network, address string) (net.Listener, error) {
	return func(network, address string) (net.Listener, error) {
		_, port, _ := net.SplitHostPort(address)
		inner, err := net.Listen(network, net.JoinHostPort(o.host(), port))
		if err != nil {
			return nil, err
		}
		return listener{inner, o.advertised(), stagehand}, nil
	}
}

// Addr is what kfake advertises.
func (l listener) Addr() net.Addr {
	_, port, _ := net.SplitHostPort(l.Listener.Addr().String())
	return hostPort(net.JoinHostPort(l.advertised, port))
}

type hostPort string

func (hostPort) Network() string  { return "tcp" }
func (a hostPort) String() string { return string(a) }

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &checkedConn{Conn: conn, in: bufio.NewReader(conn), stagehand: l.stagehand}, nil
}

type checkedConn struct {
	net.Conn
	in *bufio.Reader
	// left is what remains of the frame that was last checked.
	left      int
	stagehand *Stagehand
	// metadata holds the version of each Metadata request that came during a staged scene, by its correlation id.
	metadata sync.Map
}

var errNotKafka = errors.New("not a Kafka request")

func (c *checkedConn) Read(into []byte) (int, error) {
	// The largest is Apache Kafka's default limit; the smallest is a bare header.
	const sizeField, smallest, largest = 4, 10, 100 << 20
	if c.left == 0 {
		head, err := c.in.Peek(sizeField + 2)
		if err != nil {
			return 0, err
		}
		size, key := binary.BigEndian.Uint32(head), int16(binary.BigEndian.Uint16(head[sizeField:]))
		if size < smallest || size > largest || kmsg.RequestForKey(key) == nil {
			return 0, errNotKafka
		}
		if c.left = sizeField + int(size); key == kmsg.Metadata.Int16() && c.stagehand.active.Load() > 0 {
			// A failure comes again with the read below.
			head, _ = c.in.Peek(sizeField + smallest)
			r := kbin.Reader{Src: head[sizeField+2:]}
			version := r.Int16()
			c.metadata.Store(r.Int32(), version)
		}
	}
	n, err := c.in.Read(into[:min(len(into), c.left)])
	c.left -= n
	return n, err
}

// Write is given one whole reply at a time.
func (c *checkedConn) Write(frame []byte) (int, error) {
	r := kbin.Reader{Src: frame}
	r.Int32()
	version, staged := c.metadata.LoadAndDelete(r.Int32())
	if !staged {
		return c.Conn.Write(frame)
	}
	reply, edited := kmsg.MetadataResponse{Version: version.(int16)}, frame
	if reply.IsFlexible() {
		kmsg.SkipTags(&r)
	}
	if reply.ReadFrom(r.Src) == nil && c.stagehand.editMetadata(&reply) {
		edited = reply.AppendTo(slices.Clone(frame[:len(frame)-len(r.Src)]))
		binary.BigEndian.PutUint32(edited, uint32(len(edited)-4))
	}
	_, err := c.Conn.Write(edited)
	return len(frame), err
}
