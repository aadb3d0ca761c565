package ledger_test

import (
	"reflect"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/ledger"
)

func only(events *eventtest.Run) *ledger.Client {
	return ledger.Fold(events.Events...).Snapshot(events.Now).Client(events.Client)
}

func TestAResentBatchOfAnyClientIsMatchedByItsBytes(t *testing.T) {
	run := eventtest.NewRun(1)
	b := run.Batch(0, "a", "b")
	run.LoseAck(run.Send(b), 10)
	run.Ack(run.Send(b), 12)
	client := only(run)
	kafkatest.Equal(t, "batches", len(client.Batches), 1)
	kafkatest.Equal(t, "copies", client.Batches[0].Copies(), []int64{10, 12})
	kafkatest.Equal(t, "totals", []int64{client.Metrics.Records, client.Metrics.Retries}, []int64{2, 1})
	kafkatest.Equal(t, "settings", client.Settings, event.Settings{Acks: "all", Compression: "none"})
}

func TestEqualBatchesWithNoErrorBetweenAreTwo(t *testing.T) {
	run := eventtest.NewRun(1)
	b := run.Batch(0, "a")
	run.Ack(run.Send(b), 0)
	run.Ack(run.Send(b), 1)
	kafkatest.Equal(t, "batches", len(only(run).Batches), 2)
}

func TestASequenceTellsARetryFromAnEqualBatch(t *testing.T) {
	run := eventtest.NewRun(1)
	b := run.Batch(0, "a")
	b.ProducerID, b.Sequence = 7, 0
	run.LoseAck(run.Send(b), 0)
	run.Ack(run.Send(b), 0)
	b.Sequence = 1
	run.Ack(run.Send(b), 1)
	batches := only(run).Batches
	kafkatest.Equal(t, "copies", [][]int64{batches[0].Copies(), batches[1].Copies()}, [][]int64{{0}, {1}})
}

func TestARefusedBatchIsRetryingAndOneInFlightIsCounted(t *testing.T) {
	run := eventtest.NewRun(1)
	run.Refuse(run.Send(run.Batch(0, "a", "b")), "NOT_ENOUGH_REPLICAS")
	run.Send(run.Batch(0, "c"))
	client := only(run)
	p := client.Partitions[run.At(0)]
	kafkatest.Equal(t, "retrying, in flight", []int{p.Retrying, p.InFlight}, []int{2, 1})
	kafkatest.Equal(t, "attempts that may have stored it", client.Batches[0].Unsettled(), 0)
}

func TestAMarkerEndsItsProducersOpenBatches(t *testing.T) {
	run := eventtest.NewRun(1)
	run.Stored(event.StoredBatch{ProducerID: 1, Transaction: event.Open}, event.StoredBatch{BaseOffset: 1, LastOffset: 1, ProducerID: 2, Transaction: event.Open})
	state := ledger.Fold(run.Events...)
	before := state.Snapshot(run.Now)
	run.Stored(event.StoredBatch{BaseOffset: 2, LastOffset: 2, ProducerID: 1, Control: true, Transaction: event.Aborted})
	state.Apply(&run.Events[len(run.Events)-1])
	outcomes := func(s ledger.Snapshot) [2]event.TransactionOutcome {
		log := s.Topic(run.Topic).Log.Batches
		return [2]event.TransactionOutcome{log[0].Transaction, log[1].Transaction}
	}
	kafkatest.Equal(t, "after", outcomes(state.Snapshot(run.Now)), [2]event.TransactionOutcome{event.Aborted, event.Open})
	kafkatest.Equal(t, "the earlier snapshot", outcomes(before), [2]event.TransactionOutcome{event.Open, event.Open})
}

func TestACloneGoesOnAsTheStateWould(t *testing.T) {
	for seed := range uint64(20) {
		run := eventtest.Random(seed, 300)
		half := len(run.Events) / 2
		state := ledger.Fold(run.Events[:half]...)
		clone, before := state.Clone(), state.Snapshot(run.Now)
		for i := half; i < len(run.Events); i++ {
			clone.Apply(&run.Events[i])
		}
		kafkatest.Equal(t, "the clone", reflect.DeepEqual(clone.Snapshot(run.Now), ledger.Fold(run.Events...).Snapshot(run.Now)), true)
		kafkatest.Equal(t, "the original", reflect.DeepEqual(state.Snapshot(run.Now), before), true)
	}
}
