package producer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
)

func TestRecordsOfEverySizeAroundBatchSizeAreSentInOrder(t *testing.T) {
	each(t, map[string][]string{
		"idempotent": nil, "acks=1": {"acks=1"}, "in a transaction": {transactional()}, "held by max.request.size": {"max.request.size=1100", "batch.size=1024"},
	}, func(t *testing.T, pairs []string) {
		r := newRig(t, 1, append([]string{"batch.size=1024"}, pairs...)...)
		var values []string
		// A value of 954 bytes makes a batch of exactly 1024.
		for size := 935; size <= 965; size++ {
			values = append(values, padded(fmt.Sprint(size), size), "small")
		}
		r.storeAll(values...)
		r.wantLog(values...)
		for _, stored := range r.storedBatches(0) {
			if storedSize(stored) > 1024 && stored.NumRecords > 1 && !strings.Contains(caseName(t), "transaction") {
				t.Errorf("%d records share a batch of %d bytes", stored.NumRecords, storedSize(stored))
			}
		}
	})
}

func TestWithoutAcksLargeRecordsKeepTheirPlaceAndNoBatchOutgrowsItsSize(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "acks=0", "batch.size=1024")
	var values []string
	for i := range 120 {
		values = append(values, padded(fmt.Sprint(i), []int{10, 400, 700, 10, 3000}[i%5]))
	}
	r.postAll(values...)
	r.flush()
	r.wantLog(values...)
	for _, stored := range r.storedBatches(0) {
		if storedSize(stored) > 1024 && stored.NumRecords > 1 {
			t.Errorf("%d records share a batch of %d bytes", stored.NumRecords, storedSize(stored))
		}
	}
}

func TestARecordAroundBatchSizeIsSentAsAProducersFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "batch.size=1024", "linger.ms=0")
	for size := 946; size <= 956; size++ {
		must(t, r.Configure(t.Context()))
		equal(t, "batch size", r.store(padded("", size)).Trace.Batch.StoredBytes, size+70)
	}
}

func TestALargerRecordGoesAloneAtOnceUnderASecondProducerID(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, noLingerEnds)
	values := []string{"before", padded("large", 512<<10), padded("large too", 20_000), "after"}
	leftBecause(t, r.storeAll(values...)[1].Trace.Batch, event.Full)
	r.wantLog(values...)
	stored := r.storedBatches(0)
	if len(stored) != 4 || stored[0].ProducerID == stored[1].ProducerID || stored[0].ProducerID != stored[3].ProducerID {
		t.Errorf("%d batches, or the wrong producer ids", len(stored))
	}
}

func TestALargeRecordInATransactionDoesNotSwellAWaitingBatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, noLingerEnds, transactional())
	r.topic = r.broker.Topic(1, "max.message.bytes=20100")
	values := []string{padded("small", 500), padded("large", 20_000)}
	r.storeAll(values...)
	r.commit()
	wantValues(t, r.broker.CommittedLog(r.topic), values...)
}

func TestBatchSizeBoundsEachBatch(t *testing.T) {
	type bound struct {
		pairs       []string
		least, most int
	}
	// A record takes up to 20 bytes.
	each(t, map[string]bound{
		"plain":                             {[]string{"batch.size=4096"}, 4096 - 24, 4096},
		"before compression":                {[]string{"batch.size=4096", "compression.type=zstd"}, 4096 - 24, 4096},
		"by max.request.size":               {[]string{"max.request.size=4096"}, 4096 - 24, 4096},
		"within a record, in a transaction": {[]string{"batch.size=4096", transactional()}, 4096, 4096 + 20},
		"within a record, below 512":        {[]string{"batch.size=400"}, 400, 400 + 20},
		"at one record, when zero":          {[]string{"batch.size=0"}, 78, 78},
	}, func(t *testing.T, want bound) {
		r := newRig(t, 1, append(want.pairs, noLingerEnds)...)
		r.storeAll(padded("warm", 10))
		receipts := r.storeUndisturbed(numbered(want.most/5, 10)...)
		first := receipts[0].Trace.Batch
		if first.RawBytes < want.least || first.RawBytes > want.most || first.Reason != event.Full {
			t.Errorf("the batch has %d bytes, and left for reason %s", first.RawBytes, first.Reason)
		}
		equal(t, "the stored batch's records", int(holding(r.storedBatches(0), first.Offset).NumRecords), first.Records)
	})
}

func TestARecordIsRefusedJustPastTheSettingThatLimitsIt(t *testing.T) {
	each(t, map[string]int{"max.request.size=2000": 1930, "buffer.memory=2000": 1930, "max.request.size=100": 32}, func(t *testing.T, largest int) {
		r := newRig(t, 1, caseName(t))
		says(t, r.refusal(r.message(padded("", largest+1))), caseName(t))
		r.store(padded("", largest))
		r.wantLog(padded("", largest))
	})
}

func TestMaxRequestSizeSplitsARequestOfSeveralBatches(t *testing.T) {
	t.Parallel()
	r := newRig(t, 12, noLingerEnds, "max.request.size=5000", "partitioner=round-robin")
	for _, receipt := range r.storeAll(numbered(12, 2000)...) {
		if attempt := receipt.Trace.Batch.Attempts[0]; attempt.Bytes > 5000+1024 {
			t.Errorf("a request has %d bytes", attempt.Bytes)
		}
	}
}

func TestASendFailsWhenTheBufferStaysFullForMaxBlock(t *testing.T) {
	each(t, map[string]bool{"max.block.ms=0": true, "max.block.ms=100": true}, func(t *testing.T, _ bool) {
		r := newRig(t, 1, "buffer.memory=1000", caseName(t))
		r.arm(silence)
		held := r.post(r.message(padded("A", 600)))
		err := r.refusal(r.message(padded("B", 600)))
		says(t, err, caseName(t))
		equal(t, "it is ErrBufferFull", errors.Is(err, producer.ErrBufferFull), true)
		r.wantLog(padded("A", 600))
		r.Close()
		held.is(event.Unknown)
	})
}

func TestAtMostAHundredThousandRecordsWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "max.block.ms=0")
	r.arm(silence)
	m := &producer.Message{Topic: r.topic}
	for range 100_000 {
		must(t, r.Send(t.Context(), m, func(producer.Receipt) {}))
	}
	says(t, r.refusal(m), "stayed full")
}

func TestSendsThatGiveUpOnAFullBufferHarmNoOtherRecord(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "buffer.memory=1000", "max.block.ms=1", "linger.ms=0")
	var promises []promise
	var taken []string
	for i := 0; len(taken) < 300; i++ {
		p, value := promise{t, make(chan producer.Receipt, 1)}, padded(fmt.Sprint(i), 400)
		if r.Status().Fault.Idle() {
			r.arm("delay=700us")
		}
		if err := r.Send(t.Context(), r.message(value), func(receipt producer.Receipt) { p.receipts <- receipt }); !errors.Is(err, producer.ErrBufferFull) {
			must(t, err)
			promises, taken = append(promises, p), append(taken, value)
		}
	}
	r.allStored(promises)
	r.wantLog(taken...)
}

func TestABlockedSendEndsWithItsContextAndLeavesTheTransactionSound(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, noLingerEnds, "buffer.memory=1000", transactional())
	r.arm(silence)
	r.post(r.message(padded("A", 600)))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error)
	go func() { result <- r.Send(ctx, r.message(padded("B", 600)), func(producer.Receipt) {}) }()
	r.awaitInFlight()
	cancel()
	equal(t, "the error", <-result, context.Canceled)
	equal(t, "state", r.Status().Transaction.State, event.InTransaction)
}
