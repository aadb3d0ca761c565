package demo

import (
	"bufio"
	"encoding/binary"
	"errors"
	"net"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// listen keeps from kfake what is not a Kafka request: it would
// reserve a gigabyte for a browser's "GET ", and panic on an unknown API key.
func listen(network, address string) (net.Listener, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	return checkingListener{listener}, nil
}

type checkingListener struct{ net.Listener }

func (l checkingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &checkedConn{Conn: conn, in: bufio.NewReader(conn)}, nil
}

type checkedConn struct {
	net.Conn
	in *bufio.Reader
	// left is what remains of the frame that was last checked.
	left int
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
		c.left = sizeField + int(size)
	}
	n, err := c.in.Read(into[:min(len(into), c.left)])
	c.left -= n
	return n, err
}
