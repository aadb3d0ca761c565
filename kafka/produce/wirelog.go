package produce

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/wire"
)

const keptRequests = 2000

// Request is an entry in the wire log: a request and its reply, or the opening of a connection.
type Request struct {
	Number  int64
	API     string
	Version int16
	// Broker is -1 for a bootstrap address, until metadata has said whose it is.
	Broker  int32
	Address string
	// Ended is zero while the reply is awaited.
	Sent, Ended              time.Time
	RequestBytes, ReplyBytes int
	Manifest                 []Parcel
	NoReply                  bool
	Fault                    wire.Fault
	// Answer is what the reply said, in a line.
	Answer string
	// Err is the reply's error code, or why there was no reply.
	Err error
}

// Connect stands in Request.API for the opening of a connection.
const Connect = "connect"

// wireLog keeps the latest requests. An entry is replaced, never changed, so snapshots can share entries.
type wireLog struct {
	requests []*Request
	count    int64
	awaited  map[int64]int64
	brokers  map[string]int32
	identity Identity
}

// Identity is the producer id that a broker granted.
type Identity struct {
	Granted bool
	ID      int64
	Epoch   int16
}

func (w *wireLog) add(request *Request) *Request {
	w.count++
	request.Number, request.Broker = w.count, -1
	if id, known := w.brokers[request.Address]; known {
		request.Broker = id
	}
	w.requests = append(w.requests[max(0, len(w.requests)+1-keptRequests):], request)
	return request
}

func (w *wireLog) dialed(address string, began time.Time, err error) (broker int32) {
	return w.add(&Request{API: Connect, Address: address, Sent: began, Ended: time.Now(), Err: err}).Broker
}

func (w *wireLog) sent(exchange *wire.Exchange, manifest []Parcel) *Request {
	request := w.add(&Request{
		API: exchange.API.Name(), Version: exchange.Version, Address: exchange.Address, Sent: exchange.Sent,
		RequestBytes: exchange.RequestBytes, Manifest: manifest, NoReply: exchange.NoReply, Fault: exchange.Fault,
	})
	if w.awaited == nil {
		w.awaited = map[int64]int64{}
	}
	w.awaited[exchange.ID] = request.Number
	if len(exchange.Batches) > 0 && exchange.Batches[0].ProducerID >= 0 {
		w.identity = Identity{true, exchange.Batches[0].ProducerID, exchange.Batches[0].ProducerEpoch}
	}
	return request
}

func (w *wireLog) ended(exchange *wire.Exchange) {
	answer, err := w.read(exchange)
	if exchange.Err != nil {
		err = exchange.Err
	}
	at := len(w.requests) - 1 - int(w.count-w.awaited[exchange.ID])
	delete(w.awaited, exchange.ID)
	if at >= 0 {
		request := *w.requests[at]
		request.Ended, request.ReplyBytes, request.Answer, request.Err = exchange.Ended, exchange.ReplyBytes, answer, err
		w.requests[at] = &request
	}
}

// read words a reply, and learns from it the brokers' ids and our own.
func (w *wireLog) read(exchange *wire.Exchange) (answer string, err error) {
	switch reply := exchange.Reply.(type) {
	case *kmsg.MetadataResponse:
		return w.readMetadata(kafka.ReadMetadata(reply)), nil
	case *kmsg.ProduceResponse:
		return readProduce(reply)
	case *kmsg.InitProducerIDResponse:
		if reply.ErrorCode != 0 {
			return "", kerr.ErrorForCode(reply.ErrorCode)
		}
		w.identity = Identity{true, reply.ProducerID, reply.ProducerEpoch}
		return fmt.Sprintf("granted producer id %d, epoch %d", reply.ProducerID, reply.ProducerEpoch), nil
	case *kmsg.FindCoordinatorResponse:
		node, code := reply.NodeID, reply.ErrorCode
		if len(reply.Coordinators) > 0 {
			node, code = reply.Coordinators[0].NodeID, reply.Coordinators[0].ErrorCode
		}
		if code != 0 {
			return "", kerr.ErrorForCode(code)
		}
		return fmt.Sprintf("the transaction coordinator is b%d", node), nil
	case *kmsg.EndTxnResponse:
		answer = "abort"
		if request, ok := exchange.Request.(*kmsg.EndTxnRequest); ok && request.Commit {
			answer = "commit"
		}
		return answer, kerr.ErrorForCode(reply.ErrorCode)
	}
	return "", nil
}

func (w *wireLog) readMetadata(metadata kafka.Metadata) string {
	const leadersShown = 32
	if w.brokers == nil {
		w.brokers = map[string]int32{}
	}
	for _, broker := range metadata.Brokers {
		w.brokers[broker.Address] = broker.ID
	}
	var answer strings.Builder
	fmt.Fprintf(&answer, "brokers: %d", len(metadata.Brokers))
	for _, topic := range metadata.Topics {
		fmt.Fprintf(&answer, " · %s leaders:", topic.Name)
		for _, p := range topic.Partitions[:min(leadersShown, len(topic.Partitions))] {
			if p.Leader < 0 {
				fmt.Fprintf(&answer, " p%d→none", p.ID)
			} else {
				fmt.Fprintf(&answer, " p%d→b%d", p.ID, p.Leader)
			}
		}
		if more := len(topic.Partitions) - leadersShown; more > 0 {
			fmt.Fprintf(&answer, " and %d more", more)
		}
	}
	return answer.String()
}

func readProduce(reply *kmsg.ProduceResponse) (answer string, err error) {
	var offsets []string
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			if p.ErrorCode != 0 {
				err = kerr.ErrorForCode(p.ErrorCode)
			} else {
				offsets = append(offsets, fmt.Sprintf("p%d at %d", p.Partition, p.BaseOffset))
			}
		}
	}
	return strings.Join(offsets, ", "), err
}

// setupSince lists the requests from a number on that were not Produce requests.
func (w *wireLog) setupSince(number int64) []Request {
	var setup []Request
	for _, request := range slices.Backward(w.requests) {
		if request.Number < number {
			break
		}
		if len(request.Manifest) == 0 {
			setup = append(setup, *request)
		}
	}
	slices.Reverse(setup)
	return setup
}
