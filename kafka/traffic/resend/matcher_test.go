package resend_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/batch/batchtest"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/resend"
)

// run plays a client and a broker for a matcher, and keeps the true log.
type run struct {
	resend.Matcher
	family                 event.Family
	now                    event.Time
	connection, producerID int64
	requests               int32
	held                   int
	log                    []string
	// made is the timestamp of the records of a client that keeps it in a retry.
	made time.Time
	// state is the ledger of the events that the matcher has filled in.
	state  ledger.State
	resent int
}

type pending struct {
	request *event.Request
	values  []string
}

var (
	client = event.Client{ID: "app"}
	place  = kafka.TopicPartition{Topic: "t"}
)

func newRun(family event.Family) *run {
	return &run{family: family, producerID: -1, made: time.Unix(1e9, 0), now: event.TimeOf(time.Unix(1e9, 0))}
}

func (r *run) tick() event.Time {
	r.now = r.now.Add(time.Millisecond)
	return r.now
}

func (r *run) send(values ...string) pending {
	var records []kmsg.Record
	for _, value := range values {
		records = append(records, kmsg.Record{Value: []byte(value)})
	}
	made := r.made
	if !r.family.KeepsTimestamps() {
		made = r.now.Local()
	}
	b, _, _ := batch.Next(batchtest.Encode(made, records...))
	r.requests++
	r.held++
	request := &event.Request{RequestID: event.RequestID{Connection: r.connection, Correlation: r.requests}, Bytes: len(b.Bytes), Produce: &event.Produce{
		Acks: "all", Batches: []event.Batch{{TopicPartition: place, Records: len(values), ProducerID: r.producerID}},
	}}
	r.Sent(r.tick(), client, r.family, request, []batch.Batch{b}, func() {
		r.held--
		clear(b.Bytes)
	})
	r.resent += request.Batches()[0].ResentRecords()
	r.state.Apply(&event.Event{At: r.now, Client: client, Request: request})
	return pending{request, values}
}

func (r *run) end(p pending, reply event.Reply) {
	reply.RequestID = p.request.RequestID
	r.Ended(r.tick(), &reply)
	r.state.Apply(&event.Event{At: r.now, Client: client, Reply: &reply})
}

func (r *run) verdict() ledger.Verdict { return r.state.Snapshot(r.now).Client(client).Verdict }

func (r *run) store(p pending, lost string) {
	r.end(p, event.Reply{Lost: lost, Partitions: []event.PartitionReply{{TopicPartition: place, Offset: int64(len(r.log))}}})
	r.log = append(r.log, p.values...)
}

func (r *run) refuse(p pending, code string) {
	r.end(p, event.Reply{Partitions: []event.PartitionReply{{TopicPartition: place, Offset: -1, Error: code}}})
}

func (r *run) disconnect() {
	r.Closed(r.tick(), client, event.Disconnect{Connection: r.connection})
	r.connection++
}

// play sends distinct records in batches of any size, and retries in new batches until all are acked.
func (r *run) play(random *rand.Rand, records int) {
	var queue []string
	for n := range records {
		queue = append(queue, fmt.Sprint(n))
	}
	var inFlight, orphans []pending
	for len(queue)+len(inFlight)+len(orphans) > 0 {
		switch draw := random.IntN(20); {
		case draw < 8 && len(queue) > 0:
			size := 1 + random.IntN(min(9, len(queue)))
			inFlight, queue = append(inFlight, r.send(queue[:size]...)), queue[size:]
		case draw < 11 && len(orphans) > 0:
			r.store(orphans[0], "closed")
			orphans = orphans[1:]
		case len(inFlight) == 0:
		case draw == 11:
			r.refuse(inFlight[0], "NOT_ENOUGH_REPLICAS")
			queue, inFlight = slices.Concat(inFlight[0].values, queue), inFlight[1:]
		case draw == 12:
			// The broker may store these before their retries, or after.
			r.disconnect()
			for _, p := range slices.Backward(inFlight) {
				queue = slices.Concat(p.values, queue)
			}
			orphans, inFlight = append(orphans, inFlight...), nil
		default:
			r.store(inFlight[0], "")
			inFlight = inFlight[1:]
		}
	}
}

func TestEveryDuplicateIsFoundHoweverTheBatchesAreRebuilt(t *testing.T) {
	t.Parallel()
	const records = 120
	for seed := range uint64(150) {
		r := newRun([]event.Family{event.Librdkafka, event.Sarama, ""}[seed%3])
		r.play(rand.New(rand.NewPCG(seed, 1)), records)
		v := r.verdict()
		for _, incident := range v.Duplicated.Incidents {
			first, retry, count := incident.First.Offset, incident.Retry.Offset, int64(incident.Records)
			kafkatest.Equal(t, fmt.Sprint("the copies, with seed ", seed), r.log[retry:retry+count], r.log[first:first+count])
		}
		r.Expire(r.now.Add(time.Hour))
		kafkatest.Equal(t, fmt.Sprint("duplicates, doubts and frames held, with seed ", seed),
			fmt.Sprint(v.Duplicated.Least, v.Duplicated.Possible()+v.Lost.Most, v.Indistinct, r.held),
			fmt.Sprint(len(r.log)-records, 0, false, 0))
	}
}

func TestRecordsThatLookTheSameAreNotCalledDuplicates(t *testing.T) {
	t.Parallel()
	sound := newRun("")
	for range 5 {
		sound.store(sound.send("ping"), "")
	}
	slow := sound.send("ping")
	sound.now = sound.now.Add(time.Second)
	later := sound.send("ping")
	sound.store(slow, "")
	sound.store(later, "")
	kafkatest.Equal(t, "with no failure, the records taken for retries", sound.resent, 0)

	failing := sound.send("ping")
	sound.disconnect()
	sound.store(failing, "closed")
	sound.store(sound.send("ping"), "")
	kafkatest.Equal(t, "after a failure, the incidents and the doubts", fmt.Sprint(sound.verdict().Duplicated.Least, sound.verdict().Duplicated.Most), "0 1")

	first := newRun(event.Sarama)
	first.store(first.send("ping"), "closed")
	first.store(first.send("ping"), "")
	first.store(first.send("ping"), "")
	kafkatest.Equal(t, "a match is taken back when more of the same follow", first.verdict().Indistinct, true)
}

func TestATryWithNoKnownOutcomeLeavesItsRetryUnsettled(t *testing.T) {
	t.Parallel()
	r := newRun(event.Java)
	r.refuse(r.send("a", "b"), "REQUEST_TIMED_OUT")
	r.store(r.send("a", "b", "c"), "")
	kafkatest.Equal(t, "resent, unsettled and incidents", fmt.Sprint(r.resent, r.verdict().Duplicated.Most, r.verdict().Duplicated.Least), "2 2 0")
}

func TestARetryOnTheSameConnectionIsFoundForAClientThatNamesNoSoftware(t *testing.T) {
	t.Parallel()
	r := newRun("")
	abandoned := r.send("a")
	r.now = r.now.Add(time.Second)
	retry := r.send("a")
	r.store(abandoned, "")
	r.store(retry, "")
	duplicate := r.verdict().Duplicated.Incidents[0]
	kafkatest.Equal(t, "the duplicate's offsets", []int64{duplicate.First.Offset, duplicate.Retry.Offset}, []int64{0, 1})
}
