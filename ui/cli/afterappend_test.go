package cli_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
)

func TestAnInjectedErrorThatFollowsAnAppendLeavesTheRecordInTheLog(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	for idempotence, want := range map[string][]string{"true": {"a"}, "false": {"a", "a"}} {
		topic := b.Topic(1)
		on(t, b).run("produce", topic, "--value", "a", "--fault", "error=NOT_ENOUGH_REPLICAS_AFTER_APPEND",
			"-X", "enable.idempotence="+idempotence).exits(0)
		kafkatest.Equal(t, "the log with idempotence "+idempotence, kafkatest.ValuesOf(b.Log(topic)), want)
	}
}
