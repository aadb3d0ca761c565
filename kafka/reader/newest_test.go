package reader_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
)

func TestLastIsNewestByTimeBehindBackdatedRecords(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(2)
	for partition, times := range [][]int64{{10, 90, 80, 20, 21, 22, 23, 24}, {30, 85}} {
		for _, at := range times {
			b.Write(topic, &kgo.Record{Partition: int32(partition), Value: fmt.Append(nil, at), Timestamp: time.UnixMilli(at)})
		}
	}
	kafkatest.Equal(t, "the last 3", values(readWhole(t, b, rowRead{Query: fromStart(topic), Last: 3})), []string{"80", "85", "90"})
}
