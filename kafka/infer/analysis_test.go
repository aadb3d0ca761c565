package infer

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"batchscope/kafka/format/ids"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
)

var (
	steady = origin{gap: 150, linger: 5}
	// terse passes on nothing but the id of the order.
	terse = service{least: 10, jitter: 5, carries: "first"}
)

func (s service) with(change func(*service)) service {
	change(&s)
	return s
}

func (s *stream) alsoReadBy(name string) *stream {
	s.readers = append(s.readers, name)
	return s
}

func TestThesePipelinesGetExactlyTheirArrows(t *testing.T) {
	t.Parallel()
	slow := terse.with(func(s *service) { s.least = 300 })
	for name, build := range map[string]func(w *world, orders *stream){
		"a chain whose topics have one reader each": func(w *world, orders *stream) {
			w.serve("emails", terse, w.serve("shipments", terse, w.serve("payments", terse, orders)))
		},
		"a chain whose ids change": func(w *world, orders *stream) {
			how := service{least: 10, carries: "parent", addsID: true, keysByOwnID: true}
			w.serve("emails", how, w.serve("shipments", how, w.serve("payments", how, orders.alsoReadBy("audit"))))
		},
		"a chain that only its delays show": func(w *world, orders *stream) {
			payments := w.serve("payments", terse.with(func(s *service) { s.jitter = 80 }), orders.alsoReadBy("audit"))
			w.serve("shipments", terse, payments)
		},
		"a chain that only its dead letters show": func(w *world, orders *stream) {
			failing := terse.with(func(s *service) { s.failures = "dead" })
			w.serve("shipments", terse, w.serve("payments", failing, orders.alsoReadBy("audit")))
		},
		"a later sibling of a topic that nobody reads": func(w *world, orders *stream) {
			w.serve("payments", terse, orders)
			w.serve("emails", slow, orders)
		},
		"a later sibling with a value that only the orders have": func(w *world, orders *stream) {
			w.serve("payments", terse, orders).alsoReadBy("audit")
			w.serve("emails", slow.with(func(s *service) { s.carriesTotal = true }), orders)
		},
		"a later sibling of a filter": func(w *world, orders *stream) {
			w.serve("payments", terse.with(func(s *service) { s.keeps = 0.8 }), orders).alsoReadBy("audit")
			w.serve("emails", slow, orders)
		},
		"a later sibling that does not follow the delays": func(w *world, orders *stream) {
			w.serve("payments", terse.with(func(s *service) { s.jitter = 80 }), orders).alsoReadBy("audit")
			w.serve("emails", slow, orders)
		},
		"a later sibling that also has the orders which failed": func(w *world, orders *stream) {
			w.serve("payments", terse.with(func(s *service) { s.failures = "dead" }), orders).alsoReadBy("audit")
			w.serve("emails", slow.with(func(s *service) { s.least, s.jitter = 1500, 200 }), orders)
		},
		"siblings that race": func(w *world, orders *stream) {
			racing := terse.with(func(s *service) { s.jitter = 30 })
			w.serve("payments", racing, orders).alsoReadBy("audit")
			w.serve("emails", racing, orders).alsoReadBy("archive")
		},
		"a fan-out and a merge": func(w *world, orders *stream) {
			bookings := w.produce("bookings", "booking", steady)
			w.serve("parcels", terse.with(func(s *service) { s.copies, s.addsID = 3, true }), orders, bookings)
		},
		"one producer that writes two topics": func(w *world, orders *stream) {
			w.serve("payments", terse.with(func(s *service) { s.twin = "ledger" }), orders).alsoReadBy("audit")
		},
		"retries whose headers name the orders": func(w *world, orders *stream) {
			retrying := terse.with(func(s *service) { s.failures, s.headers = "retry", true })
			w.serve("shipments", terse, w.serve("payments", retrying, orders))
		},
		"retries that go back to the orders": func(w *world, orders *stream) {
			w.serve("payments", terse.with(func(s *service) { s.failures = "cycle" }), orders)
		},
		"a program that keeps the timestamps and adds an id": func(w *world, orders *stream) {
			how := service{carries: "first", keeps: 0.8, keepsTimestamps: true, idempotent: true, addsID: true}
			w.serve("payments", how, orders)
		},
		"a consumer that falls far behind": func(w *world, orders *stream) {
			w.serve("shipments", slow.with(func(s *service) { s.serial = true }), w.serve("payments", terse, orders))
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed, form := range []string{"uuid", "prefixed", "number"} {
				w := newWorld(uint64(seed))
				w.idForm = form
				build(w, w.produce("orders", "order", steady))
				links, undecided := analyse(t.Context(), w.sample(600))
				if want := slices.Sorted(maps.Keys(w.arrows)); !slices.Equal(arrowsOf(links), want) {
					t.Errorf("with %s ids, got %q and the undecided %v, want %q",
						form, arrowsOf(links), undecided, want)
				}
			}
		})
	}
}

func TestWhatCannotBeToldIsUndecided(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		build            func(w *world, orders *stream)
		links, undecided []string
	}{
		"a sibling or a chain": {
			func(w *world, orders *stream) {
				w.serve("payments", service{least: 10, carries: "first"}, orders).alsoReadBy("audit")
				w.serve("emails", service{least: 30, carries: "first"}, orders)
			},
			[]string{"orders → payments"}, []string{"orders → emails: rival", "payments → emails: rival"},
		},
		"a clock that is behind": {
			func(w *world, orders *stream) {
				behind := terse.with(func(s *service) { s.skew, s.addsID = -2000, true })
				w.serve("payments", behind, orders).alsoReadBy("audit")
			},
			nil, []string{"orders → payments: order"},
		},
		"equal timestamps": {
			func(w *world, orders *stream) {
				copying := terse.with(func(s *service) { s.keepsTimestamps, s.idempotent = true, true })
				w.serve("payments", copying, orders).alsoReadBy("audit")
			},
			nil, []string{"orders → payments: order"},
		},
	} {
		w := newWorld(1)
		c.build(w, w.produce("orders", "order", steady))
		links, undecided := analyse(t.Context(), w.sample(600))
		var open []string
		for _, link := range undecided {
			open = append(open, fmt.Sprint(link.From, " → ", link.To, ": ", link.Why))
		}
		kafkatest.Equal(t, name, arrowsOf(links), c.links)
		kafkatest.Equal(t, name, open, c.undecided)
	}
}

// inStep makes two topics whose nth records are written 30 ms apart. A # in a key or a value stands for n.
func inStep(first, second ids.Record) *sample {
	s := &sample{}
	for i, pattern := range []ids.Record{first, second} {
		t := newTopic(pattern.Topic)
		t.covered = []period{always}
		for n := range 50 {
			fill := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("#"), fmt.Append(nil, 1000+n)) }
			r := &record{at: int64(worldStart + 1000*n + 30*i), offset: int64(n), producer: -1}
			t.add(r, ids.Record{Key: fill(pattern.Key), Value: fill(pattern.Value)})
		}
		s.topics = append(s.topics, t)
	}
	return s
}

func TestCountersJoinTopicsOnlyIfTheyCountTheSameThing(t *testing.T) {
	t.Parallel()
	in := func(topic, key, value string) ids.Record {
		return ids.Record{Topic: topic, Key: []byte(key), Value: []byte(value)}
	}
	for _, c := range []struct {
		first, second ids.Record
		by            string
	}{
		{in("orders", "", `{"id":#}`), in("payments", "", `{"order_id":#}`), "value:order_id"},
		{in("a", "order-#", ""), in("b", "", `{"orderId":"#"}`), "value:orderId"},
		{in("a", "order-#", ""), in("b", "", "paid order-# in full"), "value"},
		{in("a", "#", `{"sum":1.#}`), in("b", "#", `{"amount":1.#000}`), "key"},
		{in("a", "#", `{"id":#}`), in("b", "#", `{"id":#}`), ""},
		{in("a", "key-#", "value-#"), in("b", "key-#", "value-#"), ""},
		{in("a", "#", `{"at":170000#}`), in("b", "#", `{"at":170000#}`), ""},
		{in("orders", "order-#", ""), in("errands", "errand-#", `{"order":"errand-#"}`), ""},
		{in("logins", "customer-#", ""), in("orders", "", `{"customer_id":"customer-#"}`), ""},
		{in("a", "store-central", ""), in("b", "store-central", ""), ""},
	} {
		links, _ := analyse(t.Context(), inStep(c.first, c.second))
		var want []event.TopicLink
		if c.by != "" {
			want = append(want, event.TopicLink{
				From: c.first.Topic, To: c.second.Topic, By: c.by, Matched: 50, Of: 50, DelayMillis: 30,
			})
		}
		kafkatest.Equal(t, fmt.Sprintf("%s and %s", c.first, c.second), links, want)
	}
}

func TestAReaderThatHasStoppedExplainsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(1)
	w.serve("shipments", terse, w.serve("payments", terse, w.produce("orders", "order", steady).alsoReadBy("audit")))
	s := w.sample(600)
	s.takenAt += 60_000
	s.topics[0].readers[0].commits = map[int32]int64{0: 0, 1: 0, 2: 0}
	links, _ := analyse(t.Context(), s)
	kafkatest.Equal(t, "the links", arrowsOf(links), []string{"orders → payments", "payments → shipments"})
}

func TestHostileRecordsStayWithinTheLimits(t *testing.T) {
	t.Parallel()
	hostile := newTopic("hostile")
	for n, value := range []string{
		strings.Repeat("[", 30_000) + strings.Repeat("]", 30_000), strings.Repeat("word-1234 ", 6000),
		"\xff\x00", "-", "a-",
		`{"":{"":""},"id":"` + strings.Repeat("9", 5000) + `"}`, `{"a":"{\"a\":"}`,
	} {
		hostile.add(&record{offset: int64(n)}, ids.Record{Key: []byte(value), Value: []byte(value)})
	}
	for n := range 1000 {
		hostile.add(&record{}, ids.Record{Value: fmt.Appendf(nil, `{"field%d_id":"a%d"}`, n, n)})
	}
	links, _ := analyse(t.Context(), &sample{topics: []*topic{hostile}})
	largest := slices.Max(measure(hostile.records, func(r *record) int64 { return int64(len(r.values)) }))
	if len(links) > 0 || len(hostile.columns) > mostColumns || largest > 2*mostValues {
		t.Errorf("got %v, from %d columns and up to %d values in a record", links, len(hostile.columns), largest)
	}
}
