package resend_test

import (
	"fmt"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Each test plays what a real client was seen to do.

func TestAnAckJustBeforeTheConnectionBrokeMayGoUnused(t *testing.T) {
	t.Parallel()
	for _, family := range []event.Family{event.KafkaPython, event.Sarama, ""} {
		r := newRun(family)
		r.store(r.send("a", "b"), "")
		r.disconnect()
		r.store(r.send("a", "b", "c"), "")
		kafkatest.Equal(t, "the duplicates of "+string(family), r.verdict().Duplicated.Least, 2)
	}
}

func TestRetriesThatOvertakeEachOtherAreReordered(t *testing.T) {
	t.Parallel()
	r := newRun(event.KafkaPython)
	first, second := r.send("a", "b"), r.send("c")
	r.refuse(first, "NOT_ENOUGH_REPLICAS")
	r.refuse(second, "NOT_ENOUGH_REPLICAS")
	r.store(r.send("c"), "")
	r.store(r.send("a", "b"), "")
	kafkatest.Equal(t, "reordered and unstored", []int64{r.verdict().Reordered.Least, r.verdict().Lost.Most}, []int64{2, 0})
}

func TestAPartOfACallThatWasSentAfterTheFailureMayComeAgain(t *testing.T) {
	t.Parallel()
	r := newRun("")
	r.refuse(r.send("a"), "NOT_ENOUGH_REPLICAS")
	r.now = r.now.Add(80 * time.Millisecond)
	r.store(r.send("b"), "")
	r.store(r.send("a", "b"), "")
	kafkatest.Equal(t, "duplicates", r.verdict().Duplicated.Least, 1)
}

func TestAnAckedPartIsKeptWhileAnotherPartMayTimeOut(t *testing.T) {
	t.Parallel()
	r := newRun("")
	slow := r.send("a")
	r.store(r.send("b"), "")
	for range 30 {
		r.now = r.now.Add(time.Second)
		r.Expire(r.now)
	}
	r.store(r.send("a", "b"), "")
	r.store(slow, "")
	kafkatest.Equal(t, "duplicates", r.verdict().Duplicated.Least, 2)
}

func TestASecondRunOfTheProgramIsNoRetry(t *testing.T) {
	t.Parallel()
	r := newRun("")
	r.store(r.send("a"), "")
	r.refuse(r.send("b"), "NOT_ENOUGH_REPLICAS")
	r.store(r.send("b"), "")
	r.Closed(r.tick(), client, event.Disconnect{Connection: r.connection, ByClient: true})
	r.connection++
	r.store(r.send("a"), "")
	r.store(r.send("b"), "")
	kafkatest.Equal(t, "resent, duplicates and doubt", fmt.Sprint(r.resent, r.verdict().Duplicated.Least, r.verdict().Indistinct), "1 0 false")
}

func TestOtherRecordsUnderUsedSequenceNumbersAreAckedAndNotStored(t *testing.T) {
	t.Parallel()
	r := newRun("")
	r.producerID = 7
	r.store(r.send("a"), "closed")
	again := r.send("b")
	r.end(again, event.Reply{Partitions: []event.PartitionReply{{TopicPartition: place, Offset: 0}}})
	kafkatest.Equal(t, "duplicated and lost", []int64{r.verdict().Duplicated.Least, r.verdict().Lost.Least}, []int64{0, 1})
	kafkatest.Equal(t, "what the client was told", r.verdict().Lost.Incidents[0].First.Setback, ledger.Setback{Answered: true})
}

func TestRecordsThatTheApplicationSendsAnewAreNotLost(t *testing.T) {
	t.Parallel()
	r := newRun(event.Java)
	r.refuse(r.send("a", "b"), "INVALID_RECORD")
	r.made = r.made.Add(time.Second)
	r.store(r.send("a"), "")
	r.now = r.now.Add(time.Minute)
	lost := r.verdict().Lost
	kafkatest.Equal(t, "retried, and lost at least and at most", []int64{int64(r.resent), lost.Least, lost.Most}, []int64{0, 1, 1})
}
