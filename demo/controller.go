package demo

import (
	"encoding/binary"
	"io"
	"net"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/conform"
)

// controllerAPIs are those that only kfake's controller serves. Any broker of Apache Kafka forwards them, and clients
// such as kafka-go send them to whichever broker they are connected to.
var controllerAPIs = []kmsg.Key{kmsg.CreateTopics, kmsg.DeleteTopics, kmsg.CreatePartitions}

// controller is the advertised address of kfake's controller, which is its last broker.
func (b *Brokers) controller() string { return b.Addresses[len(b.Addresses)-1] }

// forwardToController returns an edit that replaces a broker's NOT_CONTROLLER with the controller's reply.
func (b *Brokers) forwardToController(request []byte) replyEdit {
	request = slices.Clone(request)
	return func(notController []byte) ([]byte, conform.Outcome) {
		reply, err := b.askController(request)
		if err != nil {
			return notController, conform.Send
		}
		return reply, conform.Send
	}
}

// askController exchanges one whole frame for another.
func (b *Brokers) askController(request []byte) ([]byte, error) {
	_, port, _ := net.SplitHostPort(b.controller())
	conn, err := net.Dial("tcp", net.JoinHostPort(b.host, port))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	b.LeaveUntapped(conn.LocalAddr())
	if _, err := conn.Write(request); err != nil {
		return nil, err
	}
	reply := make([]byte, sizeField)
	if _, err := io.ReadFull(conn, reply); err != nil {
		return nil, err
	}
	reply = append(reply, make([]byte, binary.BigEndian.Uint32(reply))...)
	_, err = io.ReadFull(conn, reply[sizeField:])
	return reply, err
}
