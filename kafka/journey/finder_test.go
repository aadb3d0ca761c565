package journey

import (
	"slices"
	"testing"

	"batchscope/kafka/format/deadletter"
)

func hopAt(topic string, offset, timestamp int64) (hop Hop) {
	hop.Topic, hop.Offset, hop.Timestamp = topic, offset, timestamp
	return hop
}

func TestOnlyTheTopicOfAFailureKeepsItsLetter(t *testing.T) {
	failed := func(topic string, retries int) Hop {
		count := deadletter.Count{Header: "retry-count", Number: retries}
		hop := hopAt(topic, 0, 0)
		hop.Letter = &deadletter.Letter{Topic: "orders", Message: "no stock", Retries: count}
		return hop
	}
	for home, hops := range map[string][]Hop{
		"orders.dlq":   {failed("orders.dlq", 2), failed("payments", 0)},
		"orders.retry": {failed("invoices", 1), failed("orders.retry", 1)},
		"rejects":      {failed("rejects", 2), failed("payments", 0)},
	} {
		dropCopiedLetters(hops)
		for _, hop := range hops {
			if (hop.Letter != nil) != (hop.Topic == home) {
				t.Errorf("beside %s, the letter of %s is %v", home, hop.Topic, hop.Letter)
			}
		}
	}
}

func TestARecordOfARecreatedTopicIsTheLast(t *testing.T) {
	f := newFinder(Query{})
	for i, offset := range []int64{0, 7, 0} {
		f.add(hopAt("orders", offset, int64(i)))
	}
	if last := newOrder(f.hops).last(); !slices.Equal(last, []int{2}) {
		t.Errorf("the last hops are %v", last)
	}
}
