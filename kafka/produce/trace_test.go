package produce_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/produce"
	"batchscope/kafka/serde"
)

func TestATraceFollowsARecordFromTheSerializersToItsOffset(t *testing.T) {
	t.Parallel()
	r := newRig(t, 12, "linger.ms=50")
	source, err := produce.NewSource(produce.Draft{
		Topic: r.topic, Headers: []batch.Header{{Key: "a"}},
		Key:   produce.Field{Text: []byte("foobar"), Format: serde.String},
		Value: produce.Field{Text: []byte("7"), Format: serde.Int32},
	}, 1)
	must(t, err)
	m, err := source.Next()
	must(t, err)
	m.Traced = true
	receipt := r.SendOne(t.Context(), m)
	must(t, receipt.Err)

	trace, stored := receipt.Trace, r.log(1)[0]
	attempt := trace.Batch.Attempts[0]
	times := []time.Time{trace.Began, trace.Handed, trace.Placed, attempt.Sent, attempt.Ended, trace.Ended}
	if trace.Began.IsZero() || !slices.IsSortedFunc(times, time.Time.Compare) || attempt.Sent.Sub(trace.Handed) < 50*time.Millisecond {
		t.Errorf("the stages' times: %v", times)
	}
	equal(t, "latency", receipt.Latency, trace.Ended.Sub(trace.Handed))
	equal(t, "the stored partition", stored.Partition, 6)
	equal(t, "choice", trace.Choice, produce.Foresee(r.Settings().Producer(), m.Key, nil, 12))
	equal(t, "arithmetic", trace.Choice.Arithmetic, "murmur2 0xd0e47bbe & 0x7fffffff = 1357151166, % 12 = 6")
	equal(t, "place", receipt.TopicPartition, kafka.TopicPartition{Topic: r.topic, Partition: 6})
	equal(t, "value", string(trace.Value.Head), string(stored.Value))
	equal(t, "the value's format", trace.Serialized.Value, serde.Int32)
	equal(t, "headers", trace.HeaderCount, 1)
	equal(t, "broker", attempt.Broker, r.leader(6))
	equal(t, "reason", trace.Batch.Reason, produce.Lingered)
	equal(t, "the batch's own trace", trace.Batch.Trace().Ended, trace.Ended)
}

func TestATracedBatchIsTheOneInTheLogInEveryCodec(t *testing.T) {
	codecs := map[string]batch.Codec{}
	for _, codec := range batch.Codecs {
		codecs[codec.String()] = codec
	}
	each(t, codecs, func(t *testing.T, codec batch.Codec) {
		r := newRig(t, 1, noLingerEnds, "compression.type="+codec.String())
		receipts := slices.Concat(r.storeAll(numbered(7, 90)...), r.storeAll(numbered(100, 90)...))
		stored := r.storedBatches(0)
		equal(t, "batches", r.Snapshot().Metrics.Batches, int64(len(stored)))
		for i, receipt := range receipts {
			traced, want := receipt.Trace.Batch, holding(stored, receipt.Offset)
			raw, err := kgo.DefaultDecompressor().Decompress(want.Records, kgo.CompressionCodecType(want.Attributes&7))
			must(t, err)
			equal(t, "codec", traced.Codec, batch.Codec(want.Attributes&7))
			equal(t, "stored size", traced.StoredBytes, storedSize(want))
			equal(t, "raw size", traced.RawBytes, batch.HeaderSize+len(raw))
			equal(t, "records", traced.Records, int(want.NumRecords))
			equal(t, "producer id", traced.ProducerID, want.ProducerID)
			equal(t, "epoch", traced.Attempts[0].Epoch, want.ProducerEpoch)
			equal(t, "sequence", traced.Attempts[0].Sequence, want.FirstSequence)
			equal(t, "base offset", traced.Offset, want.FirstOffset)
			equal(t, "place in the batch", traced.Offset+int64(receipt.Trace.Index), int64(i))
			equal(t, "offset", receipt.Offset, int64(i))
		}
		// A batch of one record, which a sender that is still at work may take, need not shrink.
		fullest := slices.MaxFunc(stored, func(a, b kmsg.RecordBatch) int { return int(a.NumRecords - b.NumRecords) })
		equal(t, "the stored codec", batch.Codec(fullest.Attributes&7), codec)
		snapshot := r.Snapshot()
		equal(t, "identity", snapshot.Identity, produce.Identity{Granted: true, ID: stored[0].ProducerID, Epoch: stored[0].ProducerEpoch})
		equal(t, "compression shows in the ratio", snapshot.Metrics.Ratio > 1, codec != batch.None)
	})
}

func TestABatchThatWouldNotShrinkIsSentUncompressed(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "compression.type=gzip")
	equal(t, "codec", r.store("A").Trace.Batch.Codec, batch.None)
	equal(t, "attributes", r.storedBatches(0)[0].Attributes, 0)
}

func TestTheFirstTraceShowsTheSetupAndLaterOnesDoNot(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	trace := r.store("A").Trace
	var lines []string
	for _, request := range trace.Setup {
		lines = append(lines, request.API+": "+request.Answer)
	}
	setup := strings.Join(lines, "\n")
	equal(t, "the first step", trace.Setup[0].API, produce.Connect)
	for _, want := range []string{
		fmt.Sprintf("Metadata: brokers: 3 · %s leaders: p0→b%d", r.topic, r.leader(0)),
		fmt.Sprintf("InitProducerID: granted producer id %d, epoch 0", r.log(1)[0].ProducerID),
	} {
		if !strings.Contains(setup, want) {
			t.Errorf("the setup lacks %q:\n%s", want, setup)
		}
	}
	second := r.store("B").Trace
	if slices.ContainsFunc(second.Setup, func(request produce.Request) bool { return request.API == "InitProducerID" }) {
		t.Errorf("the second setup: %+v", second.Setup)
	}
	logged := r.Snapshot().Requests[second.Batch.Attempts[0].Request-1]
	equal(t, "the wire log's entry", logged.API+": "+logged.Answer, "Produce: p0 at 1")
	equal(t, "its end", logged.Ended, second.Ended)
}

func TestABatchLeavesBecauseItIsFullOrFlushed(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, noLingerEnds, "batch.size=1000")
	// The first round is cut by the cautious measure that the client uses until a broker has answered.
	for _, size := range []int{10, 100} {
		receipts := r.storeUndisturbed(numbered(1200/size, size)...)
		equal(t, "the first batch's reason", receipts[0].Trace.Batch.Reason, produce.Full)
		if last := receipts[len(receipts)-1].Trace.Batch; last.Reason == produce.Full || last.Reason == produce.Lingered {
			t.Errorf("the last batch's reason is %d", last.Reason)
		}
	}
	equal(t, "a lone batch's reason", r.storeUndisturbed("A")[0].Trace.Batch.Reason, produce.Flushed)
}

func TestABatchLeavesBecauseASendIsBlocked(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, noLingerEnds, "buffer.memory=1000")
	promises := r.postAll(numbered(3, 400)...)
	equal(t, "reason", promises[0].is(produce.Stored).Trace.Batch.Reason, produce.Squeezed)
	r.allStored(promises[1:])
	r.wantLog(numbered(3, 400)...)
}

func TestABatchRidesAlongWithAnotherPartitionsFullOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, 4, noLingerEnds, "batch.size=512")
	var full, rider int32
	for ledBy := map[int32]int32{}; ; rider++ {
		var shared bool
		if full, shared = ledBy[r.leader(rider)]; shared {
			break
		}
		ledBy[r.leader(rider)] = rider
	}
	riding := r.post(r.messageTo(rider, "rider"))
	for _, value := range numbered(2, 300) {
		r.post(r.messageTo(full, value))
	}
	rode := riding.is(produce.Stored).Trace.Batch
	equal(t, "reason", rode.Reason, produce.RodeAlong)
	equal(t, "batches in the request", len(rode.Attempts[0].Manifest), 2)
}

func TestABatchLeavesBecauseTheSenderWasAlreadyAtWork(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, noLingerEnds, noIdempotence, "max.in.flight=1")
	r.arm("delay=1s")
	// A flush that is given up at once wakes the sender, which then waits for its turn.
	flushBriefly := func() {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		says(t, r.Flush(ctx), "canceled")
	}
	r.post(r.message("A"))
	r.awaitLane(func(l produce.Lane) bool { return l.Waiting == 1 })
	flushBriefly()
	r.awaitInFlight(1)
	second := r.post(r.message("B"))
	flushBriefly()
	equal(t, "reason", second.is(produce.Stored).Trace.Batch.Reason, produce.SenderAwake)
}

func TestASnapshotShowsWhatWaitsAndDoesNotChangeAfterwards(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, noLingerEnds)
	promises := r.postAll(numbered(100, 10)...)
	r.awaitLane(func(l produce.Lane) bool { return l.Waiting == 100 })
	before, at := r.Snapshot(), kafka.TopicPartition{Topic: r.topic}
	left := r.allStored(promises)[0].Trace.Batch
	after := r.Snapshot()

	equal(t, "buffered before", [2]int64{before.Buffered, before.BufferedBytes}, [2]int64{100, 1000})
	equal(t, "bytes that waited", batch.HeaderSize+before.Lanes[at].WaitingBytes, left.RawBytes)
	equal(t, "batches before", len(before.Batches), 0)
	equal(t, "buffered after", [2]int64{after.Buffered, after.BufferedBytes}, [2]int64{})
	equal(t, "the lane after", after.Lanes[at], produce.Lane{Last: left})
	equal(t, "totals", after.Metrics.Totals, produce.Totals{Records: 100, Batches: 1, Requests: 1, WireBytes: int64(left.Attempts[0].RequestBytes)})
	equal(t, "fill", after.Metrics.Fill, float64(left.RawBytes)/16384)
	if recent := after.Metrics.Recent; !recent.Sampled || recent.P50 <= 0 || recent.P99 < recent.P50 {
		t.Errorf("latencies: %+v", recent)
	}
	r.await("a second in the history", func(s produce.Snapshot) bool { return slices.Contains(s.Metrics.History, 100) })
}
