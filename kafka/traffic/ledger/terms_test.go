package ledger_test

import (
	"runtime"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/ledger"
)

// failover is a producer with acks=1 on one partition.
type failover struct{ *eventtest.Run }

func newFailover() failover {
	run := eventtest.NewRun(1)
	run.Acks = "1"
	return failover{run}
}

// store has a broker acknowledge a batch of two records at an offset.
func (f failover) store(broker int32, offset int64) {
	request := f.Send(f.Batch(0, "a", "b"))
	request.Broker = broker
	f.Ack(request, offset)
}

func (f failover) poll(id string, leader, epoch int32, highWatermark int64, ends ...event.EpochEnd) {
	f.Add(event.Event{Logs: &event.LogsPoll{Asked: f.Now, Partitions: []event.LogPoll{{
		TopicPartition: f.At(0), TopicID: id, Leader: leader, Epoch: epoch, HighWatermark: highWatermark, EpochEnds: ends,
	}}}})
}

func TestWhatAChangeOfLeaderLoses(t *testing.T) {
	t.Parallel()
	// Broker 1 has acknowledged offsets 0 to 5 when each of these begins.
	for name, c := range map[string]struct {
		then        func(failover)
		least, most int64
	}{
		"nothing happens":                 {func(failover) {}, 0, 0},
		"the next leader goes on":         {func(f failover) { f.store(2, 6) }, 0, 0},
		"the next leader reuses offsets":  {func(f failover) { f.store(2, 2) }, 4, 4},
		"the next leader has nothing":     {func(f failover) { f.store(2, 0) }, 6, 6},
		"others have written after it":    {func(f failover) { f.store(2, 40) }, 0, 6},
		"the followers were known to":     {func(f failover) { f.poll("a", 1, 0, 4); f.store(2, 40) }, 0, 2},
		"there is no leader":              {func(f failover) { f.poll("a", 1, 0, 2); f.poll("a", -1, 1, -1) }, 0, 4},
		"the leader does not answer":      {func(f failover) { f.poll("a", 1, 0, -1) }, 0, 6},
		"the leader answers again":        {func(f failover) { f.poll("a", 1, 0, -1); f.poll("a", 1, 0, 0) }, 0, 0},
		"nothing more is sent":            {func(f failover) { f.poll("a", 1, 0, 0); f.poll("a", 2, 1, 2) }, 4, 4},
		"a stale broker names the old":    {func(f failover) { f.poll("a", 2, 1, 6); f.poll("a", 1, 0, -1) }, 0, 0},
		"the topic is created again":      {func(f failover) { f.poll("a", 1, 0, 0); f.poll("b", 2, 0, 0); f.store(2, 0) }, 0, 0},
		"it is created again unseen":      {func(f failover) { f.store(1, 0) }, 0, 0},
		"the election is unclean":         {func(f failover) { f.poll("a", 1, 0, 6); f.store(2, 2) }, 4, 4},
		"the leader restarts with less":   {func(f failover) { f.store(1, 2) }, 4, 4},
		"an unclean leader has nothing":   {func(f failover) { f.poll("a", 1, 0, 6); f.poll("a", 2, 1, -1); f.store(2, 0) }, 6, 6},
		"a new topic has another leader":  {func(f failover) { f.poll("", 1, 0, 6); f.poll("", 2, 1, 6); f.store(2, 0) }, 0, 0},
		"a new topic's id is seen late":   {func(f failover) { f.poll("a", 1, 0, 6); f.store(2, 2); f.poll("b", 2, 0, 4) }, 0, 0},
		"the old leader still takes some": {func(f failover) { f.store(2, 4); f.store(2, 6); f.store(1, 6) }, 4, 4},
		"the first leader comes back":     {func(f failover) { f.store(2, 6); f.store(1, 8) }, 0, 0},
		"the leader had them for long":    {func(f failover) { f.Wait(time.Minute); f.store(1, 6); f.store(2, 40) }, 0, 2},
		"the next leader says where the epoch ends": {func(f failover) {
			f.poll("a", 1, 0, 0)
			f.store(2, 40)
			f.poll("a", 2, 1, 42, event.EpochEnd{Epoch: 0, Offset: 4})
		}, 2, 2},
	} {
		f := newFailover()
		for _, offset := range []int64{0, 2, 4} {
			f.store(1, offset)
		}
		c.then(f)
		lost := only(f.Run).Verdict.Lost
		kafkatest.Equal(t, "lost when "+name, []int64{lost.Least, lost.Most}, []int64{c.least, c.most})
	}
}

func TestATruncatedFirstCopyIsNoDuplicate(t *testing.T) {
	t.Parallel()
	f := newFailover()
	b := f.Batch(0, "a", "b")
	f.LoseAck(f.Send(b), 0)
	retry := f.Send(b)
	retry.Broker = 2
	f.Ack(retry, 0)
	c := only(f.Run)
	kafkatest.Equal(t, "duplicated and lost", []int64{c.Verdict.Duplicated.Most, c.Verdict.Lost.Most}, []int64{0, 0})
	kafkatest.Equal(t, "the counts", c.Written[f.At(0)], ledger.Written{Sent: 2, Stored: 4, Truncated: 2, Acknowledged: 2})
}

func TestAnIdempotentRetryAtItsOldOffsetIsNoTruncation(t *testing.T) {
	t.Parallel()
	f := newFailover()
	f.Acks = "all"
	first, second := f.Batch(0, "a"), f.Batch(0, "b")
	first.ProducerID, first.Sequence, second.ProducerID, second.Sequence = 7, 0, 7, 1
	f.LoseAck(f.Send(first), 0)
	f.Ack(f.Send(second), 1)
	retry := f.Send(first)
	retry.Broker = 2
	f.Ack(retry, 0)
	wantNothingWrong(t, f.Run)
}

func wantNothingWrong(t *testing.T, run *eventtest.Run) {
	t.Helper()
	v := only(run).Verdict
	kafkatest.Equal(t, "duplicated, reordered and lost", []int64{v.Duplicated.Most, v.Reordered.Most, v.Lost.Most}, []int64{0, 0, 0})
}

func numbered(b event.Batch, producer int64, sequence int32) event.Batch {
	b.ProducerID, b.Sequence = producer, sequence
	return b
}

func TestARetryIsNoTruncationWhenAnotherProducerSharesTheClientID(t *testing.T) {
	t.Parallel()
	run := eventtest.NewRun(1)
	b := numbered(run.Batch(0, "a"), 7, 0)
	run.Ack(run.Send(numbered(run.Batch(0, "first"), 8, 0)), 0)
	run.LoseAck(run.Send(b), 1)
	run.Ack(run.Send(numbered(run.Batch(0, "b"), 8, 1)), 2)
	retry := run.Send(b)
	retry.Broker = 2
	run.Ack(retry, 1)
	wantNothingWrong(t, run)
}

func TestAnOldLeadersLateFirstAckCutsNothing(t *testing.T) {
	t.Parallel()
	f := newFailover()
	f.Acks = "all"
	slow := f.Send(f.Batch(0, "a", "b"))
	f.store(2, 2)
	f.Ack(slow, 0)
	wantNothingWrong(t, f.Run)
}

func TestARetryIsAwaitedWhileOtherPartitionsAreBusy(t *testing.T) {
	t.Parallel()
	run := eventtest.NewRun(2)
	b := numbered(run.Batch(0, "a"), 7, 0)
	run.Reply(run.Send(b), -1, event.Reply{Lost: "no answer in time"})
	for i := range int32(17_000) {
		run.Ack(run.Send(numbered(run.Batch(1, "b"), 7, i)), int64(i))
	}
	run.Ack(run.Send(b), 0)
	wantNothingWrong(t, run)
}

func TestACopyInAnAbortedTransactionIsNoDuplicate(t *testing.T) {
	t.Parallel()
	run := eventtest.NewRun(1)
	b := numbered(run.Batch(0, "a"), 7, 0)
	b.Transactional = true
	run.LoseAck(run.Send(b), 0)
	b.Epoch++
	run.Ack(run.Send(b), 2)
	wantNothingWrong(t, run)
}

func TestEndlessRetriesAreCountedAndNotAllKept(t *testing.T) {
	t.Parallel()
	const retries = 1000
	run := eventtest.NewRun(1)
	b := run.Batch(0, "a")
	for i := range int64(retries + 1) {
		run.LoseAck(run.Send(b), i)
	}
	c := only(run)
	kafkatest.Equal(t, "retries, and duplicates at most", []int64{int64(c.Batches[0].Retries()), c.Verdict.Duplicated.Most}, []int64{retries, retries})
	kafkatest.Equal(t, "few attempts are kept", len(c.Batches[0].Attempts) < retries/4, true)
}

func TestALossIsCountedFarBeyondTheRecordsThatAreKept(t *testing.T) {
	t.Parallel()
	const batches = 40_000
	f := newFailover()
	for i := range int64(batches) {
		f.store(1, 2*i)
	}
	f.store(2, 10)
	lost := only(f.Run).Verdict.Lost
	kafkatest.Equal(t, "lost", []int64{lost.Least, lost.Most}, []int64{2*batches - 10, 2*batches - 10})
}

func TestAPollOfTheLogSettlesATryThatHadNoAnswer(t *testing.T) {
	t.Parallel()
	run := eventtest.NewRun(1)
	b := run.Batch(0, "a", "b")
	run.Reply(run.Send(b), -1, event.Reply{Lost: "no answer in time"})
	run.Ack(run.Send(b), 2)
	before := only(run).Verdict.Duplicated
	run.Stored(event.StoredBatch{LastOffset: 1, Records: 2, Bytes: b.Bytes, ProducerID: -1, Keys: b.Keys})
	after := only(run).Verdict.Duplicated
	kafkatest.Equal(t, "duplicates before and after", []int64{before.Least, before.Most, after.Least, after.Most}, []int64{0, 2, 2, 2})
}

// It measures the heap, so no other test may run beside it.
func TestTheMemoryDoesNotGrowWithTheBatchesOfEachPartition(t *testing.T) {
	const partitions = 400
	heapAfter := func(rounds int) int64 {
		state, run := &ledger.State{}, eventtest.NewRun(partitions)
		run.Acks = "0"
		for i := range rounds * partitions {
			run.Reply(run.Send(run.Batch(int32(i%partitions), "a")), -1, event.Reply{})
			for i := range run.Events {
				state.Apply(&run.Events[i])
			}
			run.Events = nil
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		runtime.KeepAlive(state)
		return int64(memory.HeapAlloc)
	}
	if short, long := heapAfter(40), heapAfter(160); long > short+3<<20 {
		t.Errorf("the heap has grown from %d to %d bytes", short, long)
	}
}
