package wire

import (
	"context"
	"io"
	"net"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
)

// watched passes the bytes of a client's connection to a stream.
type watched struct {
	net.Conn
	stream *Stream
}

// WatchDials wraps dial, so that the connections of a client of our own become events. It injects no fault.
func (d *Decoder) WatchDials(dial DialFunc, emit func(event.Event)) DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &watched{conn, d.NewStream("", address, emit)}, nil
	}
}

func (w *watched) Read(into []byte) (int, error) {
	defer task.Guard()
	n, err := w.Conn.Read(into)
	w.stream.FromBroker(into[:n])
	if err != nil {
		w.stream.Close(err)
	}
	return n, err
}

// Write tells the stream first, since the other end may answer before the write returns.
func (w *watched) Write(data []byte) (int, error) {
	defer task.Guard()
	w.stream.FromClient(data)
	n, err := w.Conn.Write(data)
	if err != nil {
		w.stream.Close(err)
	}
	return n, err
}

func (w *watched) Close() error {
	w.stream.Close(io.EOF)
	return w.Conn.Close()
}
