package stats

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"batchscope/kafka"
)

func TestARateNeedsTwoSamplesOfOneUnbrokenLog(t *testing.T) {
	tp := kafka.TopicPartition{Topic: "t"}
	var rates Rates
	for _, step := range []struct {
		what   string
		at     time.Time
		bounds kafka.Bounds
		want   Rate
	}{
		{"the first sample", atSecond(0), kafka.Bounds{End: 100}, Rate{}},
		{"the second", atSecond(2), kafka.Bounds{End: 120}, Rate{true, 10, []float64{10}}},
		{"one nearly at once", atSecond(2).Add(time.Millisecond), kafka.Bounds{End: 130}, Rate{true, 10, []float64{10}}},
		{"a burst", atSecond(4), kafka.Bounds{End: 180}, Rate{true, 20, []float64{10, 30}}},
		{"a topic made anew", atSecond(5), kafka.Bounds{End: 3}, Rate{}},
		{"quiet", atSecond(6), kafka.Bounds{End: 3}, Rate{true, 0, []float64{0}}},
		{"after a long gap", atSecond(60), kafka.Bounds{End: 900}, Rate{}},
		{"a broker down", atSecond(61), kafka.Bounds{Err: errors.New("down")}, Rate{}},
		{"and back", atSecond(62), kafka.Bounds{End: 950}, Rate{}},
	} {
		rates.Observe(step.at, map[kafka.TopicPartition]kafka.Bounds{tp: step.bounds})
		if got := rates.Partition(tp); !reflect.DeepEqual(got, step.want) {
			t.Errorf("%s: got %+v, want %+v", step.what, got, step.want)
		}
	}
}

func TestATopicsRateSumsItsPartitionsFromTheNewestSampleBack(t *testing.T) {
	topic := kafka.Topic{Name: "t", Partitions: []kafka.Partition{{ID: 0}, {ID: 1}, {ID: 2}}}
	var rates Rates
	for second := range int64(100) {
		bounds := map[kafka.TopicPartition]kafka.Bounds{topic.At(1): {End: 10 * second}}
		if second >= 98 {
			bounds[topic.At(0)] = kafka.Bounds{End: second}
		}
		rates.Observe(atSecond(second), bounds)
	}
	got := rates.Topic(topic)
	if got.PerSecond != 11 || len(got.History) != keptSamples || !reflect.DeepEqual(got.History[keptSamples-2:], []float64{10, 11}) {
		t.Errorf("got %+v", got)
	}
}
