package producer_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"

	"github.com/twmb/franz-go/pkg/kerr"
)

func TestALostAckLeavesTwoCopiesWithoutIdempotenceAndOneWithIt(t *testing.T) {
	type expected struct {
		idempotence string
		log         []string
		copies      []int64
	}
	each(t, map[string]expected{
		"without": {noIdempotence, []string{"A", "A"}, []int64{0, 1}},
		"with":    {"enable.idempotence=true", []string{"A"}, []int64{0}},
	}, func(t *testing.T, want expected) {
		r := newRig(t, 1, want.idempotence)
		r.arm("lose-ack")
		receipt := r.store("A")
		r.wantLog(want.log...)
		equal(t, "copies", fmt.Sprint(receipt.Trace.Batch.Copies()), fmt.Sprint(want.copies))
		equal(t, "offset", receipt.Offset, slices.Max(want.copies))
		equal(t, "attempts", receipt.Attempts, 2)
		equal(t, "unsettled attempts", receipt.Trace.Batch.Unsettled(), 0)
		equal(t, "retries", r.Snapshot().Metrics.Retries, 1)
		equal(t, "the fault is spent", r.Status().Fault.Idle(), true)
	})
}

func TestALostAckWithNoRetriesIsUnknownThoughTheRecordIsStored(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "retries=0")
	r.arm("lose-ack")
	receipt := r.post(r.message("A")).is(event.Unknown)
	equal(t, "offset", receipt.Offset, -1)
	says(t, receipt.Err, "retries=0")
	r.wantLog("A")
}

func TestADroppedRequestIsLostUnnoticedUnderAcksZero(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "acks=0")
	r.arm("drop-request")
	for _, value := range []string{"lost", "kept"} {
		receipt := r.post(r.message(value)).is(event.Unacknowledged)
		equal(t, "offset", receipt.Offset, -1)
		equal(t, "the batch's offset", receipt.Trace.Batch.Offset, -1)
		equal(t, "withheld", receipt.Trace.Batch.Attempts[0].Withheld, value == "lost")
	}
	r.wantLog("kept")
}

func TestAFaultThatKeepsTheRequestFromTheBrokerIsRetriedIntoOneCopy(t *testing.T) {
	each(t, map[string]bool{"drop-request": false, "error=NOT_ENOUGH_REPLICAS": true, "error=NOT_LEADER_OR_FOLLOWER": true},
		func(t *testing.T, answered bool) {
			r := newRig(t, 1, noIdempotence)
			r.arm(caseName(t))
			attempts := r.store("A").Trace.Batch.Attempts
			r.wantLog("A")
			if len(attempts) != 2 || attempts[0].Error == "" || attempts[0].Answered != answered || attempts[1].Error != "" {
				t.Errorf("attempts: %+v", attempts)
			}
		})
}

func TestAnErrorThatFollowsTheAppendIsRetriedIntoTwoCopiesWithoutIdempotence(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"REQUEST_TIMED_OUT", "NOT_ENOUGH_REPLICAS_AFTER_APPEND"} {
		r := newRig(t, 1, noIdempotence)
		r.arm("error=" + code)
		r.store("A")
		r.wantLog("A", "A")
	}
}

func TestAnErrorThatIsNotRetriedFailsTheRecordAndNotTheProducer(t *testing.T) {
	each(t, map[string]error{"MESSAGE_TOO_LARGE": kerr.MessageTooLarge, "CORRUPT_MESSAGE": kerr.CorruptMessage}, func(t *testing.T, code error) {
		r := newRig(t, 1)
		r.arm("error=" + caseName(t))
		receipt := r.post(r.message("A")).is(event.Failed)
		if !errors.Is(receipt.Err, code) || receipt.Attempts != 1 {
			t.Errorf("receipt: %+v", receipt)
		}
		r.store("B")
		r.wantLog("B")
		equal(t, "errors", r.Snapshot().Metrics.Errors, 1)
	})
}

func TestABatchThatTheBrokerItselfRefusesIsFailed(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.topic = r.broker.Topic(1, "max.message.bytes=1000")
	says(t, r.post(r.message(padded("A", 2000))).is(event.Failed).Err, "max.message.bytes")
	r.store("B")
	r.wantLog("B")
}

func TestADelayHoldsBackTheReplyOrUnderAcksZeroTheRequest(t *testing.T) {
	each(t, map[string]event.Outcome{"acks=all": event.Stored, "acks=0": event.Unacknowledged}, func(t *testing.T, outcome event.Outcome) {
		r := newRig(t, 1, caseName(t))
		r.arm("delay=150ms")
		if receipt := r.post(r.message("A")).is(outcome); receipt.Latency < 150*time.Millisecond || receipt.Attempts != 1 {
			t.Errorf("receipt: %+v", receipt)
		}
		r.wantLog("A")
	})
}

func TestAFaultLetsTheGivenNumberOfRequestsPass(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, noIdempotence)
	r.arm("lose-ack,after=2")
	for _, value := range []string{"A", "B", "C", "D"} {
		r.store(value)
	}
	r.wantLog("A", "B", "C", "C", "D")
}

func TestRequestsInFlightReorderOnlyWithoutIdempotence(t *testing.T) {
	type expected struct {
		pairs []string
		order string
	}
	each(t, map[string]expected{
		"five":             {[]string{noIdempotence}, "WBCABC"},
		"two":              {[]string{noIdempotence, "max.in.flight=2"}, "WBABC"},
		"one":              {[]string{noIdempotence, "max.in.flight=1"}, "WABC"},
		"five, idempotent": {nil, "WABC"},
	}, func(t *testing.T, want expected) {
		r := newRig(t, 1, append(want.pairs, "linger.ms=0", "batch.size=512")...)
		// Two of these do not fit in a batch.
		const size = 300
		r.arm("error=NOT_ENOUGH_REPLICAS,delay=1s,after=1")
		r.store(padded("W", size))
		receipts := r.storeAll(padded("A", size), padded("B", size), padded("C", size))
		order, offsets := "", map[byte][]int64{}
		for _, record := range r.log(len(want.order)) {
			order += string(record.Value[:1])
			offsets[record.Value[0]] = append(offsets[record.Value[0]], record.Offset)
		}
		equal(t, "order", order, want.order)
		for i, receipt := range receipts {
			equal(t, "copies", fmt.Sprint(receipt.Trace.Batch.Copies()), fmt.Sprint(offsets["ABC"[i]]))
		}
	})
}

func TestIdempotenceKeepsFiveRequestsInFlightWhateverIsSet(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "max.in.flight=1", "linger.ms=0", "batch.size=512")
	r.store("W")
	r.arm(silence)
	r.postAll(numbered(8, 300)...)
	r.awaitPartition(func(l ledger.Partition) bool { return l.Requests == 5 && l.InFlight == 5 && l.Waiting.Records == 3 })
	equal(t, "records in the log", len(r.log(6)), 6)
}

func TestARequestThatTimesOutIsTriedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "request.timeout.ms=500")
	r.arm(silence)
	first := r.store("A").Trace.Batch.Attempts[0]
	if first.Error != kafka.Cause(os.ErrDeadlineExceeded) || first.Ended.Sub(first.Sent) < 450*time.Millisecond {
		t.Errorf("the first attempt: %+v", first)
	}
	r.wantLog("A")
}

func TestADeliveryTimeoutAfterTheRequestLeftIsUnknown(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "request.timeout.ms=1500", "delivery.timeout.ms=1500", "linger.ms=0", "retry.backoff.ms=1000")
	r.arm(silence)
	receipt := r.post(r.message("A")).is(event.Unknown)
	says(t, receipt.Err, "delivery.timeout.ms=1500")
	if receipt.Latency < 1500*time.Millisecond {
		t.Errorf("it was given up after %s", receipt.Latency)
	}
	r.wantLog("A")
	must(t, r.Configure(t.Context(), "request.timeout.ms=", "delivery.timeout.ms="))
	r.store("B")
	r.wantLog("A", "B")
}

func TestRecordsThatWaitBehindAFailedBatchFailWithoutLeaving(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "retries=0", "linger.ms=0", "batch.size=512")
	r.arm("error=NOT_ENOUGH_REPLICAS,delay=1s")
	// The partition's first batch has no answer yet, so the second does not overlap it.
	promises := r.postAll(numbered(2, 300)...)
	equal(t, "the first record's attempts", promises[0].is(event.Failed).Attempts, 1)
	equal(t, "the second record's batch", promises[1].is(event.Failed).Trace.Batch, nil)
	r.store("C")
	r.wantLog("C")
}

func TestARetryAfterABrokenConnectionWaitsForTheBackoff(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "retry.backoff.ms=400")
	r.arm("drop-request")
	attempts := r.store("A").Trace.Batch.Attempts
	if pause := attempts[1].Sent.Sub(attempts[0].Ended); pause < 320*time.Millisecond {
		t.Errorf("the retry came after %s", pause)
	}
}

func TestTheLongestBackoffCapsTheFirstToo(t *testing.T) {
	each(t, map[string]int{"drop-request": 2, "error=NOT_ENOUGH_REPLICAS": 2}, func(t *testing.T, attempts int) {
		r := newRig(t, 1, "retry.backoff.ms=300000", "retry.backoff.max.ms=20")
		r.arm(caseName(t))
		equal(t, "attempts", r.store("A").Attempts, attempts)
	})
}
