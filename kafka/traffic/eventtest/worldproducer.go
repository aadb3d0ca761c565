package eventtest

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// worldProducer has no idempotence, and makes new batches of the records that it retries. It uses one connection for
// each partition.
type worldProducer struct {
	*World
	client event.Client
	acks   string
	lanes  []lane
}

type lane struct {
	// connection is nil while there is none.
	connection *Connection
	// retries has the records that wait to be sent again, and inFlight the requests that await a reply.
	retries  []*worldRecord
	inFlight []flight
}

type flight struct {
	request *event.Request
	records []*worldRecord
}

func (p *worldProducer) start(program string) {
	p.client, p.lanes = p.process(program), make([]lane, len(p.logs))
}

// finish waits for the replies that are due, and then leaves without the retries.
func (p *worldProducer) finish() {
	last := p.Connect(p.client)
	for partition := range p.lanes {
		for len(p.lanes[partition].inFlight) > 0 {
			p.answer(int32(partition))
		}
		p.disconnect(int32(partition), true)
	}
	last.Close()
}

func (p *worldProducer) disconnect(partition int32, byClient bool) {
	if l := &p.lanes[partition]; l.connection != nil {
		l.connection.end(byClient)
		l.connection = nil
	}
}

func (p *worldProducer) send(partition int32) {
	l, broker := &p.lanes[partition], p.logs[partition].leader
	if l.connection == nil {
		l.connection = new(p.Connect(p.client))
		l.connection.Exchange(event.Request{API: "Metadata"}, event.Reply{Metadata: p.metadata()})
	}
	p.correlation++
	id := event.RequestID{Connection: l.connection.id, Correlation: p.correlation}
	b := event.Batch{TopicPartition: p.At(partition), Records: 1 + p.random.IntN(4), ProducerID: -1, Sequence: -1}
	b.Bytes = batchHeaderBytes + recordBytes*b.Records
	var records []*worldRecord
	for index := range b.Records {
		r := &worldRecord{client: p.client, partition: partition, serial: len(p.sent) + 1}
		if len(l.retries) == 0 {
			p.sent = append(p.sent, r)
		} else {
			r, l.retries = l.retries[0], l.retries[1:]
			b.Resent = withResent(b.Resent, event.Resent{Index: index, Records: 1, Request: r.last, Partition: partition, From: r.index})
		}
		r.last, r.index = id, index
		records = append(records, r)
	}
	request := &event.Request{
		RequestID: id, Peer: event.Peer{Broker: broker}, API: event.APIProduce, Bytes: b.Bytes,
		Produce: &event.Produce{Acks: p.acks, Batches: []event.Batch{b}, Matched: true},
	}
	dropped := p.acks == "0" && p.random.IntN(10) == 0
	if dropped {
		request.Fault, request.Withheld = event.Fault{Kind: event.DropRequest}, true
	}
	p.Add(event.Event{Client: p.client, Request: request})
	if p.acks != "0" {
		l.inFlight = append(l.inFlight, flight{request, records})
		return
	}
	if !dropped {
		p.store(partition, records)
	}
	p.Add(event.Event{Client: p.client, Reply: &event.Reply{RequestID: id}})
}

func withResent(runs []event.Resent, next event.Resent) []event.Resent {
	if len(runs) > 0 {
		if last := &runs[len(runs)-1]; last.Request == next.Request && last.From+last.Records == next.From {
			last.Records++
			return runs
		}
	}
	return append(runs, next)
}

func (p *worldProducer) store(partition int32, records []*worldRecord) (base int64) {
	log := p.logs[partition]
	base = log.end()
	log.records = append(log.records, records...)
	log.batchEnds = append(log.batchEnds, log.end())
	if p.acks == "all" {
		log.highWatermark = log.end()
	}
	return base
}

// end takes the oldest request off its connection, and adds the reply that replyTo gives for it.
func (p *worldProducer) end(partition int32, replyTo func(flight) event.Reply) {
	l := &p.lanes[partition]
	if len(l.inFlight) == 0 {
		return
	}
	f := l.inFlight[0]
	l.inFlight = l.inFlight[1:]
	reply := replyTo(f)
	reply.RequestID = f.request.RequestID
	p.Add(event.Event{Client: p.client, Reply: &reply})
	if reply.Lost == "" && reply.Error == "" {
		return
	}
	// Java puts each failed batch at the front of its queue. Other clients keep the order, or give up.
	switch p.random.IntN(5) {
	case 0:
	case 1, 2:
		l.retries = slices.Concat(f.records, l.retries)
	default:
		l.retries = append(l.retries, f.records...)
	}
}

func (p *worldProducer) acknowledgement(partition int32, f flight) event.Reply {
	answer := event.PartitionReply{TopicPartition: p.At(partition), Offset: p.store(partition, f.records)}
	return event.Reply{Bytes: 1, Partitions: []event.PartitionReply{answer}}
}

func (p *worldProducer) answer(partition int32) {
	p.end(partition, func(f flight) event.Reply { return p.acknowledgement(partition, f) })
}

func (p *worldProducer) refuse(partition int32) {
	const code = "NOT_ENOUGH_REPLICAS"
	p.end(partition, func(flight) event.Reply {
		return event.Reply{Bytes: 1, Error: code, Partitions: []event.PartitionReply{{TopicPartition: p.At(partition), Offset: -1, Error: code}}}
	})
}

const connectionBroke = "the connection was closed"

// breakConnection loses the acknowledgements of all that is in flight. The proxy still sees them.
func (p *worldProducer) breakConnection(partition int32) {
	p.disconnect(partition, false)
	for len(p.lanes[partition].inFlight) > 0 {
		p.end(partition, func(f flight) event.Reply {
			reply := p.acknowledgement(partition, f)
			reply.Lost = connectionBroke
			return reply
		})
	}
}

// loseLeader ends the connection to a broker that crashes. It may have stored the first of the requests in flight.
func (p *worldProducer) loseLeader(partition int32) {
	if !p.options.Silent {
		p.breakConnection(partition)
		return
	}
	p.disconnect(partition, false)
	for stored := p.random.IntN(3); len(p.lanes[partition].inFlight) > 0; stored-- {
		p.end(partition, func(f flight) event.Reply {
			if stored > 0 {
				p.store(partition, f.records)
			}
			return event.Reply{Lost: connectionBroke}
		})
	}
}
