package infer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/kafkatest"
)

// written is a topic that has a record for each order, a delay after the order was placed.
type written struct {
	name  string
	delay int64
	// producer is 0 for one that is not idempotent.
	producer int64
	readers  string
	// paid adds the id of a payment. padding is how many bytes come before the ids in a record that has no key.
	paid    bool
	padding int
	// origin makes the records dead letters. foreign gives them the ids of other orders.
	origin  string
	foreign bool
}

func sampleOf(topics []written) *sample {
	random := rand.New(rand.NewPCG(1, 2))
	s := &sample{takenAt: worldEnd, knowsReaders: true}
	for _, w := range topics {
		t := newTopic(w.name)
		t.covered = []period{always}
		for name := range strings.FieldsSeq(w.readers) {
			t.readers = append(t.readers, consumer{name: name})
		}
		for n := range int64(30) {
			r := &record{at: worldStart + 500*n + w.delay, offset: n, producer: w.producer - 1}
			r.at += random.Int64N(3) * min(w.delay, 1)
			t.add(r, w.contents(n))
		}
		s.topics = append(s.topics, t)
	}
	return s
}

func (w written) contents(n int64) (contents ids.Record) {
	id, payment := fmt.Sprintf("%x", hashOf(fmt.Sprint(n, w.foreign))), ""
	if w.paid {
		payment = fmt.Sprintf(`,"payment_id":"pay-%x"`, hashOf(id))
	}
	if w.padding == 0 {
		contents.Key = []byte(id)
	}
	if w.origin != "" {
		contents.Headers = []batch.Header{{Key: "original-topic", Value: []byte(w.origin)}}
	}
	contents.Value = fmt.Appendf(nil, `{"scan":"%s","order_id":%q%s}`, strings.Repeat("x", w.padding), id, payment)
	return contents
}

func TestASecondWriteIsNoHop(t *testing.T) {
	t.Parallel()
	orders := written{name: "orders", readers: "billing"}
	payments := written{name: "payments", delay: 20, readers: "shipping", paid: true}
	for name, c := range map[string]struct {
		topics []written
		arrows string
	}{
		"quick hops without producer ids": {
			[]written{
				orders, {name: "payments", delay: 3, readers: "shipping"},
				{name: "shipments", delay: 6, readers: "mailer"}, {name: "emails", delay: 9},
			},
			"orders → payments, payments → shipments, shipments → emails",
		},
		"billing writes receipts after payments": {
			[]written{
				orders, payments, {name: "receipts", delay: 26, paid: true}, {name: "shipments", delay: 45, paid: true},
			},
			"orders → payments",
		},
		"the same, and shipping is too slow for a second write": {
			[]written{
				orders, payments, {name: "receipts", delay: 26, paid: true},
				{name: "shipments", delay: 300, paid: true},
			},
			"orders → payments, payments → shipments",
		},
		"two outputs of one producer": {
			[]written{orders, {name: "payments", delay: 20, producer: 7}, {name: "receipts", delay: 26, producer: 7}},
			"orders → payments, orders → receipts",
		},
		"the shop writes an audit log after orders": {
			[]written{orders, {name: "audit-log", delay: 4}, {name: "payments", delay: 300}}, "orders → payments",
		},
		"two producers in one millisecond": {
			[]written{{name: "orders", producer: 7, readers: "billing"}, {name: "audit-log", producer: 8}}, "",
		},
		"no groups": {[]written{{name: "orders"}, {name: "audit-log", delay: 4}}, ""},
	} {
		links, _ := analyse(t.Context(), sampleOf(c.topics))
		kafkatest.Equal(t, name, strings.Join(arrowsOf(links), ", "), c.arrows)
	}
}

func TestNoArrowSkipsATopicWithLargeValues(t *testing.T) {
	t.Parallel()
	for padding, want := range map[int][]string{
		70_000: {"orders → scans", "scans → payments"}, mostBytes: nil,
	} {
		links, _ := analyse(t.Context(), sampleOf([]written{
			{name: "orders", readers: "scanner"}, {name: "scans", delay: 20, readers: "billing", padding: padding},
			{name: "payments", delay: 40},
		}))
		kafkatest.Equal(t, fmt.Sprint(padding, " bytes"), arrowsOf(links), want)
	}
}

func TestAMirroredDeadLetterDoesNotComeFromTheLocalTopic(t *testing.T) {
	t.Parallel()
	orders := written{name: "orders", readers: "billing"}
	letters := func(name string, foreign bool) written {
		return written{name: name, delay: 20, origin: "orders", foreign: foreign}
	}
	for want, topics := range map[string][]written{
		"":                            {orders, letters("dc1.orders.dlq", true)},
		"dc1.orders → dc1.orders.dlq": {orders, {name: "dc1.orders", foreign: true}, letters("dc1.orders.dlq", true)},
		"orders → billing.dlq":        {orders, letters("billing.dlq", false)},
		"orders → orders.dlq":         {orders, letters("orders.dlq", true)},
	} {
		links, _ := analyse(t.Context(), sampleOf(topics))
		kafkatest.Equal(t, "the arrows", strings.Join(arrowsOf(links), ", "), want)
	}
}
