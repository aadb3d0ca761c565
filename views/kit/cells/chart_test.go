package cells_test

import (
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views/kit/cells"
)

func TestAChartIsTrueToTimeAndLeavesGapsEmpty(t *testing.T) {
	var samples []ledger.Sample
	for _, sample := range [][2]int64{{0, 8}, {10, 8}, {40, 0}, {50, 0}, {55, 1}, {60, 4}} {
		samples = append(samples, ledger.Sample{At: event.TimeOf(time.Unix(sample[0], 0)), Value: float64(sample[1])})
	}
	var rows []string
	for _, line := range cells.Chart("lag", samples, 23, 3)[:2] {
		rows = append(rows, line.String())
	}
	kafkatest.Equal(t, "rows", rows, []string{
		"      8 ┤███          ",
		"      0 ┤███······▁▁▂█",
	})
}
