package topics

import (
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/ledger"
)

func TestAWritersRateComesFromItsSequencesWithinOneEpoch(t *testing.T) {
	var writers writerRates
	writers.observe(time.Unix(0, 0), map[int32][]kafka.ActiveProducer{0: {{ID: 1, Sequence: 9}, {ID: 2, Sequence: 3}}})
	writers.observe(time.Unix(2, 0), map[int32][]kafka.ActiveProducer{0: {{ID: 1, Sequence: 15}, {ID: 2, Epoch: 1, Sequence: 50}}, 1: {{ID: 1, Sequence: 1}}})
	list := writers.list()
	kafkatest.Equal(t, "rates", []ledger.Rate{list[0].Rate, list[1].Rate}, []ledger.Rate{{Known: true, PerSecond: 4}, {}})
}
