package infer

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/demo/cluster"
	"batchscope/demo/company"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
)

// shop writes the records of numbered orders, which come 100 ms apart and ended a minute ago.
type shop struct {
	*kafkatest.Broker
	series string
	start  time.Time
}

const shopOrders = 1000

func newShop(t *testing.T) shop {
	return shop{kafkatest.New(t), rand.Text(), time.Now().Add(-time.Minute - shopOrders*100*time.Millisecond)}
}

// records has those of the orders from one number up to another, on two partitions.
func (s shop) records(from, until, step int, delay time.Duration) (records []*kgo.Record) {
	for n := from; n < until; n += step {
		records = append(records, &kgo.Record{
			Partition: int32(n % 2), Value: fmt.Appendf(nil, `{"order_id":"%s%dx"}`, s.series, n),
			Timestamp: s.start.Add(time.Duration(n)*100*time.Millisecond + delay),
		})
	}
	return records
}

// topic writes with a producer of its own.
func (s shop) topic(t *testing.T, records []*kgo.Record) string {
	topic := s.Topic(2)
	client := s.Client(kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	kafkatest.Must(t, client.ProduceSync(t.Context(), records...).FirstErr())
	return topic
}

func (s shop) links(t *testing.T, request Request, change func(*limits)) event.TopicLinks {
	small := usualLimits
	small.newest = 60
	change(&small)
	links, err := linksWithin(t.Context(), s.Cluster(), request, small)
	kafkatest.Must(t, err)
	return links
}

func TestTheSampleFollowsAConsumerThatLagsAndARareOutput(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	orders := s.topic(t, s.records(0, shopOrders, 1, 0))
	// The newest of these were written just now, for orders that are far from the newest.
	payments := s.topic(t, s.records(0, 300, 1, 70*time.Second))
	alerts := s.topic(t, s.records(400, 800, 100, 20*time.Millisecond))
	billing := kafkatest.Name("billing")
	s.Commit(billing, orders, map[int32]int64{0: 150, 1: 150})

	links := s.links(t, Request{
		Topics: []string{orders, payments, alerts, s.Topic(1)}, Groups: map[string][]string{orders: {billing}},
		Readers: map[string][]string{orders: {"billing-service", "fraud"}},
	}, func(*limits) {})

	want := []string{orders + " → " + payments, orders + " → " + alerts}
	kafkatest.Equal(t, "the links", arrowsOf(links.Links), slices.Sorted(slices.Values(want)))
	if links.Topics != 4 || links.Records > 600 || links.Unsampled > 0 || len(links.Problems) > 0 {
		t.Errorf("the sample is %+v", links)
	}
}

func TestOnlyAReaderThatHasReadTheRecordsExplainsAnArrow(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start = time.Now().Add(-2 * time.Second)
	orders, audit := s.topic(t, s.records(0, 20, 1, 0)), s.topic(t, s.records(0, 20, 1, 4*time.Millisecond))
	group := kafkatest.Name("old")
	s.Commit(group, orders, map[int32]int64{0: 0, 1: 0})
	readers := map[string][]string{orders: {group}}
	for name, c := range map[string]struct {
		Request
		arrows int
	}{
		"unknown groups":   {Request{}, 1},
		"no groups":        {Request{AllGroupsKnown: true}, 0},
		"a running reader": {Request{Readers: readers}, 1},
		"a stopped reader": {Request{Readers: readers, Stopped: map[string]bool{group: true}}, 0},
	} {
		c.Topics = []string{orders, audit}
		links := s.links(t, c.Request, func(*limits) {})
		kafkatest.Equal(t, name, []int{len(links.Links), len(links.Undecided)}, []int{c.arrows, 1 - c.arrows})
	}
}

func TestAbortedRecordsAreNotSampled(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	orders, payments := s.topic(t, s.records(0, 20, 1, 0)), s.Topic(2)
	s.Begin(payments, s.records(0, 20, 1, time.Second)...).Abort()

	links := s.links(t, Request{Topics: []string{orders, payments}}, func(*limits) {})
	kafkatest.Equal(t, "the result", links, event.TopicLinks{Topics: 2, Records: 20})
}

func TestTheSampleSaysWhatItLeftOut(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	orders, payments := s.topic(t, s.records(0, 40, 1, 0)), s.topic(t, s.records(0, 40, 1, time.Second))
	binary := s.topic(t, kafkatest.Values(0, "\xff\x00"))
	var heard [2]int
	request := Request{
		Topics:   []string{"no-such-topic", binary, orders, payments},
		Progress: func(sampled, of int) { heard = [2]int{sampled, of} },
	}

	links := s.links(t, request, func(l *limits) { l.topics = 2 })
	kafkatest.Equal(t, "the progress", heard, [2]int{2, 2})
	kafkatest.Equal(t, "the topics left out", links.Unsampled, 1)
	if said := strings.Join(links.Problems, "\n"); !strings.Contains(said, "no-such-topic: ") ||
		!strings.Contains(said, binary+": some values are binary") {
		t.Errorf("the problems are %q", said)
	}

	request.Topics = []string{s.topic(t, kafkatest.Values(0, strings.Repeat("a", mostBytes+1)))}
	kafkatest.Equal(t, "the problems", s.links(t, request, func(*limits) {}).Problems,
		[]string{request.Topics[0] + ": only the first 256 KB of some records were searched for ids"})

	request.Topics = []string{orders, payments}
	links = s.links(t, request, func(l *limits) { l.records = 30 })
	if links.Records != 30 || len(links.Problems) != 1 || !strings.Contains(links.Problems[0], "reached its limit") {
		t.Errorf("with a limit on records, the sample is %+v", links)
	}
	if links = s.links(t, request, func(l *limits) { l.topicBytes = 200 }); links.Records > 40 {
		t.Errorf("with a limit on bytes, the sample is %+v", links)
	}

	ctx, cancel := context.WithCancel(t.Context())
	request.Progress = func(int, int) { cancel() }
	_, err := Links(ctx, s.Cluster(), request)
	kafkatest.Equal(t, "the error", err, context.Canceled)
}

func TestTheEmbeddedCompanyGetsItsTrueArrows(t *testing.T) {
	t.Parallel()
	started, err := company.Start(cluster.Options{})
	kafkatest.Must(t, err)
	t.Cleanup(started.Close)
	kafkatest.Must(t, started.AwaitTraffic(t.Context()))
	connection := kafkatest.At(t, started.Addresses).Cluster()
	request := Request{
		Topics: strings.Fields("orders orders.retry orders.dlq payments shipments " +
			"customers deliveries scooters courier-gps"),
		Readers: map[string][]string{
			"orders": {"billing", "loyalty"}, "orders.retry": {"billing"}, "payments": {"shipping", "audit"},
			"courier-gps": {"dispatch"},
		},
	}
	want := []string{
		"orders → orders.dlq", "orders → orders.retry", "orders → payments",
		"orders.retry → orders.dlq", "orders.retry → payments", "payments → shipments",
	}

	kafkatest.Eventually(t, func() error {
		links, err := Links(t.Context(), connection, request)
		kafkatest.Must(t, err)
		got := arrowsOf(links.Links)
		if slices.ContainsFunc(got, func(arrow string) bool { return !slices.Contains(want, arrow) }) {
			t.Fatalf("one of %q is false", got)
		}
		// An arrow needs a few records, and orders are retried only now and then.
		if len(got) < len(want) {
			return fmt.Errorf("got only %q, and the undecided %v", got, links.Undecided)
		}
		return nil
	})
}
