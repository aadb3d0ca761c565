package produce

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/wire"
)

const keptBatches = 2000

// tracker joins what the client's hooks say of records to what the tap sees of batches.
type tracker struct {
	cluster *kafka.Cluster
	tap     *wire.Tap
	// flushing and blocked count the callers that make batches leave early.
	flushing, blocked atomic.Int32

	mu      sync.Mutex
	lanes   map[kafka.TopicPartition]*lane
	history []*flight
	// aloft holds the attempts that each unanswered request makes.
	aloft   map[int64][]try
	batches int64
	log     wireLog
	meter   meter
	// trouble is the latest failure to reach a broker or to have a batch stored, until one is stored.
	trouble error
}

// try is one of a flight's attempts.
type try struct {
	*flight
	attempt int
}

func newTracker(cluster *kafka.Cluster) *tracker {
	t := &tracker{cluster: cluster, lanes: map[kafka.TopicPartition]*lane{}, aloft: map[int64][]try{}}
	t.tap = wire.NewTap(t)
	return t
}

func (t *tracker) lane(tp kafka.TopicPartition) *lane {
	l := t.lanes[tp]
	if l == nil {
		l = &lane{origin: time.Now()}
		t.lanes[tp] = l
	}
	return l
}

// OnProduceRecordPartitioned runs under the client's lock for the partition, so it sees records in batch order.
func (t *tracker) OnProduceRecordPartitioned(record *kgo.Record, _ int32) {
	e := entryOf(record)
	t.mu.Lock()
	defer t.mu.Unlock()
	e.lane = e.session.laneOf(record)
	if e.traced || len(e.lane.waiting) == 0 {
		e.placed = time.Since(e.handed)
	}
	e.lane.add(e)
}

// laneOf keeps the latest topic's lanes by number, which spares most records a map. The caller holds the tracker's lock.
func (s *session) laneOf(record *kgo.Record) *lane {
	if record.Topic != s.lanesTopic {
		s.lanesTopic, s.lanes = record.Topic, nil
	}
	for len(s.lanes) <= int(record.Partition) {
		s.lanes = append(s.lanes, nil)
	}
	if s.lanes[record.Partition] == nil {
		s.lanes[record.Partition] = s.tracker.lane(kafka.TopicPartition{Topic: record.Topic, Partition: record.Partition})
	}
	return s.lanes[record.Partition]
}

// Dialed implements wire.Observer.
func (t *tracker) Dialed(address string, began time.Time, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	broker := t.log.dialed(address, began, err)
	if err != nil && !errors.Is(err, context.Canceled) && broker >= 0 {
		t.trouble = t.cluster.BrokerProblem(broker, err)
	}
}

// Sent implements wire.Observer.
func (t *tracker) Sent(exchange *wire.Exchange) {
	manifest := make([]Parcel, len(exchange.Batches))
	prints := make([]fingerprint, len(exchange.Batches))
	for i := range exchange.Batches {
		carried := &exchange.Batches[i]
		manifest[i] = Parcel{kafka.TopicPartition{Topic: carried.Topic, Partition: carried.Partition}, int(carried.Count)}
		prints[i] = fingerprintOf(&carried.Batch)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	request := t.log.sent(exchange, manifest)
	if len(manifest) == 0 {
		return
	}
	t.meter.Requests++
	t.meter.WireBytes += int64(exchange.RequestBytes)
	tries := make([]try, 0, len(manifest))
	for i, parcel := range manifest {
		carried, l := &exchange.Batches[i], t.lane(parcel.TopicPartition)
		f := l.resent(carried, prints[i])
		if f != nil {
			t.meter.Retries++
			f.acked = false
		} else {
			f = t.launch(l, carried, prints[i], exchange)
		}
		// The client can give a batch up between encoding and writing it. Its receipts have said that it never left.
		carried.Recalled, l.givenUp = f == nil && l.givenUp, false
		if f == nil {
			if !carried.Recalled {
				l.unmatched = exchange.Sent
			}
			continue
		}
		f.ProducerID = carried.ProducerID
		f.Attempts = append(f.Attempts, Attempt{
			Request: request.Number, RequestBytes: exchange.RequestBytes, Broker: request.Broker, Manifest: manifest,
			Epoch: carried.ProducerEpoch, Sequence: carried.BaseSequence,
			Fault: exchange.Fault, Withheld: exchange.Withheld, Sent: exchange.Sent, Offset: -1,
		})
		tries, l.last = append(tries, try{f, len(f.Attempts) - 1}), f
	}
	t.aloft[exchange.ID] = tries
}

// launch makes a flight of a batch that leaves for the first time.
func (t *tracker) launch(l *lane, carried *wire.Carried, print fingerprint, exchange *wire.Exchange) *flight {
	slots, rawBytes := l.take(carried)
	if slots == nil {
		return nil
	}
	t.batches++
	first := slots[0].entry
	config := &first.session.config
	f := &flight{lane: l, slots: slots, print: print, Batch: Batch{
		TopicPartition: first.at(), Number: t.batches, Records: len(slots),
		RawBytes: rawBytes, StoredBytes: len(carried.Bytes), Codec: carried.Codec(), Transactional: carried.Transactional(),
		Linger: config.Linger, Limit: batchLimit(config), Acks: config.Acks, First: first.path(), Offset: -1,
	}}
	f.Reason = t.reason(l, f, exchange)
	l.flights = append(l.flights, f)
	t.history = append(t.history[max(0, len(t.history)+1-keptBatches):], f)
	return f
}

func (t *tracker) reason(l *lane, f *flight, exchange *wire.Exchange) Reason {
	// The linger timer starts just before the record is seen to be placed.
	const timerLead = 200 * time.Microsecond
	switch {
	case l.overflowed(f):
		return Full
	case exchange.Sent.Sub(f.First.Placed)+timerLead >= f.Linger:
		return Lingered
	case t.blocked.Load() > 0:
		return Squeezed
	case t.flushing.Load() > 0:
		return Flushed
	case len(exchange.Batches) > 1:
		return RodeAlong
	default:
		return SenderAwake
	}
}

// Ended implements wire.Observer.
func (t *tracker) Ended(exchange *wire.Exchange) {
	answers := map[kafka.TopicPartition]*kmsg.ProduceResponseTopicPartition{}
	if reply, ok := exchange.Reply.(*kmsg.ProduceResponse); ok {
		for _, topic := range reply.Topics {
			name := t.tap.TopicName(topic.Topic, topic.TopicID)
			for i, p := range topic.Partitions {
				answers[kafka.TopicPartition{Topic: name, Partition: p.Partition}] = &topic.Partitions[i]
			}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log.ended(exchange)
	tries := t.aloft[exchange.ID]
	delete(t.aloft, exchange.ID)
	for _, f := range tries {
		if f.settled != nil {
			continue
		}
		attempt := &f.Attempts[f.attempt]
		attempt.Ended, attempt.Err = exchange.Ended, exchange.Err
		if answer := answers[f.TopicPartition]; answer != nil {
			if answer.ErrorCode == 0 {
				attempt.Offset = answer.BaseOffset
			}
			if exchange.Err == nil {
				attempt.Answered, attempt.Err = true, kerr.ErrorForCode(answer.ErrorCode)
			}
		}
		if t.trouble = attempt.Err; attempt.Err == nil {
			f.lane.acknowledge(f.flight, exchange.Ended)
		}
	}
}
