package stats_test

import (
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/state/stats"
)

func TestAWritersRateComesFromItsSequencesWithinOneEpoch(t *testing.T) {
	var writers stats.Writers
	writers.Observe(time.Unix(0, 0), map[int32][]kafka.ActiveProducer{0: {{ID: 1, Sequence: 9}, {ID: 2, Sequence: 3}}})
	writers.Observe(time.Unix(2, 0), map[int32][]kafka.ActiveProducer{0: {{ID: 1, Sequence: 15}, {ID: 2, Epoch: 1, Sequence: 50}}, 1: {{ID: 1, Sequence: 1}}})
	list := writers.List()
	kafkatest.Equal(t, "rates", []stats.Rate{list[0].Rate, list[1].Rate}, []stats.Rate{{Known: true, PerSecond: 4}, {}})
}
