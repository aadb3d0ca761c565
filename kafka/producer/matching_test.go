package producer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
)

// sendUnderFaults sends numbered records to three partitions, arming one of the faults whenever the last has been injected.
func (r *rig) sendUnderFaults(count int, faults []string, shape func(*producer.Message)) []producer.Receipt {
	r.t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	receipts := make([]producer.Receipt, count)
	for i := range count {
		if i%50 == 0 && r.Status().Fault.Idle() {
			r.arm(fmt.Sprintf("%s,after=%d", faults[random.IntN(len(faults))], 3+random.IntN(10)))
			r.Snapshot()
		}
		m := r.messageTo(random.Int32N(3), padded(strconv.Itoa(i), 6+random.IntN(40)))
		m.Key = []byte(strconv.Itoa(i))
		shape(m)
		must(r.t, r.Send(r.t.Context(), m, func(receipt producer.Receipt) { receipts[i] = receipt }))
	}
	r.flush()
	return receipts
}

type place struct {
	partition int32
	offset    int64
}

// placesByNumber lists where each of a sendUnderFaults's records is stored.
func (r *rig) placesByNumber() map[int][]place {
	places := map[int][]place{}
	for _, record := range r.broker.Log(r.topic) {
		number, err := strconv.Atoi(string(record.Key))
		must(r.t, err)
		places[number] = append(places[number], place{record.Partition, record.Offset})
	}
	return places
}

var stormSettings = []string{"batch.size=2048", "buffer.memory=32768", "retry.backoff.ms=5", "retry.backoff.max.ms=10", "linger.ms=1"}

func TestRecordsAreMatchedToTheirBatchesThroughManyResends(t *testing.T) {
	each(t, map[string][]string{
		"idempotent": nil, "not idempotent": {noIdempotence}, "compressed": {"compression.type=snappy"},
	}, func(t *testing.T, pairs []string) {
		r := newRig(t, 3, slices.Concat(stormSettings, pairs)...)
		// With one timestamp for all, only their order tells the batches apart.
		moment := time.Now()
		receipts := r.sendUnderFaults(20_000, []string{"lose-ack", "drop-request", "error=NOT_ENOUGH_REPLICAS"}, func(m *producer.Message) { m.Time = moment })
		stored := map[place]kmsg.RecordBatch{}
		for partition := range int32(3) {
			for _, b := range r.storedBatches(partition) {
				stored[place{partition, b.FirstOffset}] = b
			}
		}
		places, idempotent := r.placesByNumber(), r.Settings().Producer().Idempotent
		for i, receipt := range receipts {
			must(t, receipt.Err)
			traced := receipt.Trace.Batch
			if traced == nil || !slices.Contains(places[i], place{receipt.Partition, receipt.Offset}) || idempotent && len(places[i]) != 1 {
				t.Fatalf("record %d is at %v, and its receipt is %+v", i, places[i], receipt)
			}
			want, last := stored[place{receipt.Partition, traced.Offset}], traced.Last()
			if traced.Records != int(want.NumRecords) || traced.StoredBytes != storedSize(want) || last.Sequence != want.FirstSequence || last.Offset != traced.Offset {
				t.Fatalf("record %d was matched to %d records in %d bytes at %d, sent so: %+v", i, traced.Records, traced.StoredBytes, traced.Offset, traced.Attempts)
			}
			for _, base := range traced.Copies() {
				if !slices.Contains(places[i], place{receipt.Partition, base + int64(receipt.Trace.Index)}) {
					t.Fatalf("record %d is at %v, and its batch is said to be at %v", i, places[i], traced.Copies())
				}
			}
			if len(places[i]) > len(traced.Copies())+traced.Unsettled() {
				t.Fatalf("record %d is at %v, more than its attempts explain: %+v", i, places[i], traced.Attempts)
			}
		}
		if metrics := r.Snapshot().Metrics; metrics.Records != 20_000 || metrics.Retries < 10 {
			t.Errorf("totals: %+v", metrics.Totals)
		}
	})
}

func TestNoRecordIsCalledFailedAndFoundInTheLog(t *testing.T) {
	each(t, map[string][]string{"idempotent": {"retries=1"}, "not idempotent": {"retries=0"}}, func(t *testing.T, pairs []string) {
		// A slow codec widens the gap between the encoding of a request and its writing.
		r := newRig(t, 3, slices.Concat(stormSettings, pairs, []string{"compression.type=gzip", "batch.size=512", "buffer.memory=8192"})...)
		// One timestamp and batches of one or two records make failed records look like those sent after them.
		moment := time.Now()
		receipts := r.sendUnderFaults(6000, []string{"lose-ack", "error=MESSAGE_TOO_LARGE", "error=INVALID_RECORD"}, func(m *producer.Message) {
			m.Time, m.Value = moment, []byte(padded(string(m.Value), 200))
		})
		places := r.placesByNumber()
		var tally producer.Tally
		for i, receipt := range receipts {
			tally.Add(receipt)
			if receipt.Outcome == event.Failed && len(places[i]) > 0 ||
				receipt.Outcome == event.Stored && (receipt.Attempts == 0 || !slices.Equal(places[i], []place{{receipt.Partition, receipt.Offset}})) {
				t.Fatalf("record %d is at %v, and is called %s at %d after %d attempts", i, places[i], receipt.Outcome, receipt.Offset, receipt.Attempts)
			}
		}
		if tally.Stored == 0 || tally.Failed == 0 {
			t.Errorf("tally: %+v", tally)
		}
		for at, lane := range r.Snapshot().Partitions {
			equal(t, "what is left of "+at.String(), lane.Waiting.Records+lane.InFlight+lane.Retrying+lane.Requests, 0)
		}
	})
}

func TestOnlyTheLatestBatchesAndRequestsAreKept(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "acks=1", "batch.size=512", "linger.ms=0")
	r.storeAll(numbered(2100, 300)...)
	snapshot := r.Snapshot()
	equal(t, "batches kept", len(snapshot.Batches), 2000)
	equal(t, "the first one's number", snapshot.Batches[0].Number, 101)
	equal(t, "requests kept", len(snapshot.Requests), 2000)
}
