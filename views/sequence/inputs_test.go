package sequence

import (
	"slices"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/ledger"
)

func TestTheReadersOfAnInputAreShownOnAnotherTopic(t *testing.T) {
	run := eventtest.NewRun(1)
	consumer := run.StartConsumer(7, "kgo", "billing")
	consumer.Take(0, 0)
	consumer.Read(0, 0, 2)
	consumer.CommitAt(0, 2)
	snapshot := ledger.Fold(run.Events...).Snapshot(run.Now)
	showsCommit := func(inputs ...string) bool {
		rows, _ := rowsOf(snapshot, "outputs", false, inputs...)
		return slices.ContainsFunc(rows, func(r row) bool { return r.request.API == "OffsetCommit" })
	}
	kafkatest.Equal(t, "without the input", showsCommit(), false)
	kafkatest.Equal(t, "with the input", showsCommit(run.Topic), true)
}
