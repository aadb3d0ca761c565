package ledger

import (
	"reflect"
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
)

func TestARateNeedsTwoPollsOfOneUnbrokenLog(t *testing.T) {
	second := eventtest.Second
	var s State
	for _, step := range []struct {
		what string
		at   event.Time
		end  int64
		want Rate
	}{
		{"the first poll", second(0), 100, Rate{}},
		{"the second", second(2), 120, Rate{true, 10, []float64{10}}},
		{"one nearly at once", second(2).Add(time.Millisecond), 130, Rate{true, 10, []float64{10}}},
		{"a burst", second(4), 180, Rate{true, 20, []float64{10, 30}}},
		{"a topic made anew", second(5), 3, Rate{}},
		{"quiet", second(6), 3, Rate{true, 0, []float64{0}}},
		{"after a long gap", second(60), 900, Rate{}},
		{"a broker down", second(61), -1, Rate{}},
		{"and back", second(62), 950, Rate{}},
	} {
		s.Apply(new(eventtest.Ends(step.at, step.end)))
		if got := s.Cluster().PartitionRate(event.TopicPartition{Topic: "t"}); !reflect.DeepEqual(got, step.want) {
			t.Errorf("%s: got %+v, want %+v", step.what, got, step.want)
		}
	}
}

func TestATopicsRateSumsItsPartitionsFromTheNewestPollBack(t *testing.T) {
	var s State
	for second := range int64(100) {
		ends := []int64{-1, 10 * second, -1}
		if second >= 98 {
			ends[0] = second
		}
		s.Apply(new(eventtest.Ends(eventtest.Second(second), ends...)))
	}
	got := s.Cluster().TopicRate("t")
	if got.PerSecond != 11 || len(got.History) != keptRates || !reflect.DeepEqual(got.History[keptRates-2:], []float64{10, 11}) {
		t.Errorf("got %+v", got)
	}
}

func TestEveryKindOfPollAddsToOneSeriesOfRates(t *testing.T) {
	second := eventtest.Second
	followed := &event.TopicPoll{Topic: "t", Partitions: []event.PartitionPoll{{End: 50}}}
	s := Fold(
		eventtest.Ends(second(0), 0),
		eventtest.Ends(second(3), 30),
		eventtest.Ends(second(6)),
		event.Event{At: second(9), Ends: &event.EndsPoll{Again: true}},
		event.Event{At: second(10), Topic: followed},
	)
	want := []Sample{{second(3), 10}, {second(6), 0}, {second(9), 0}, {second(10), 20}}
	if got := s.Cluster().RateSeries("t"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
