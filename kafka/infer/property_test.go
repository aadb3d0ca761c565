package infer

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"batchscope/kafka/traffic/event"
)

var (
	seeds     = flag.Int("seeds", 20, "how many pipelines to generate")
	firstSeed = flag.Int("first-seed", 1, "the seed of the first pipeline")
)

func arrowsOf(links []event.TopicLink) (arrows []string) {
	for _, link := range links {
		arrows = append(arrows, link.From+" → "+link.To)
	}
	return arrows
}

func TestGeneratedPipelinesGetNoFalseArrow(t *testing.T) {
	t.Parallel()
	var all, found, undecided, exact int
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		w := newWorld(uint64(seed))
		w.generate()
		links, open := analyse(t.Context(), w.sample(pick(w, 150, 600)))
		for _, arrow := range arrowsOf(links) {
			if !w.arrows[arrow] {
				t.Errorf("seed %d: %s is false, with %s ids in\n%s", seed, arrow, w.idForm, strings.Join(w.story, "\n"))
			}
		}
		if *seeds == 1 {
			t.Logf("%s\ntrue: %v\nfound: %v\nundecided: %v", strings.Join(w.story, "\n"), w.arrows, links, open)
		}
		right := count(arrowsOf(links), func(arrow string) bool { return w.arrows[arrow] })
		all, found = all+len(w.arrows), found+right
		exact += oneIf(right == len(links) && right == len(w.arrows))
		undecided += count(open, func(l event.TopicLink) bool {
			return w.arrows[l.From+" → "+l.To] || w.arrows[l.To+" → "+l.From]
		})
	}
	t.Logf("%d of %d true arrows were found (%.1f%%) and %d were undecided; %d of %d pipelines were exact",
		found, all, 100*float64(found)/float64(all), undecided, exact, *seeds)
	if *seeds > 1 && 100*found < 60*all {
		t.Errorf("only %d of %d true arrows were found", found, all)
	}
}

// generate makes a pipeline of two to six services, among topics that have nothing to do with it.
func (w *world) generate() {
	newOrigin := func() origin {
		how := origin{linger: pick[int64](w, 0, 5, 5, 20), regular: w.chance(0.3), idempotent: w.chance(0.5)}
		how.burst = pick(w, 1, 1, 1, 10)
		how.gap = int64(how.burst) * pick[int64](w, 50, 100, 200, 700)
		return how
	}
	w.skewed = w.chance(0.25)
	open := []*stream{w.produce("orders", "order", newOrigin())}
	var second *stream
	if w.chance(0.25) {
		second = w.produce("bookings", "booking", newOrigin())
	}
	for _, thing := range things[2 : 4+w.IntN(5)] {
		inputs := []*stream{pick(w, open[len(open)-1], pick(w, open...))}
		if second != nil && w.chance(0.4) {
			inputs, second = append(inputs, second), nil
		}
		how := w.newService(thing, len(inputs[0].readers) == 0)
		// A clock that is far out can be told only by the ids. Without them, it cannot be told at all.
		if w.skewed {
			how.carries, how.addsID = "all", true
		}
		how.keepsTimestamps = how.keepsTimestamps && len(inputs) == 1
		open = append(open, w.serve(thing+"s", how, inputs...))
	}
	for _, s := range w.streams {
		if w.chance(0.3) {
			s.readers = append(s.readers, "archive-of-"+s.name)
		}
	}
	w.addStrangers()
}

func (w *world) newService(thing string, isOnlyReader bool) service {
	how := service{
		least: pick[int64](w, 3, 10, 40, 300), jitter: pick[int64](w, 1, 5, 40, 200), serial: w.chance(0.5),
		keeps: pick(w, 1, 1, 1, 0.6, 0.1), copies: pick(w, 1, 1, 1, 1, 3), carries: pick(w, "all", "parent", "first"),
		addsID: w.chance(0.7), keysByOwnID: w.chance(0.5), carriesTotal: w.chance(0.5), idempotent: w.chance(0.5),
		failures: pick(w, "", "", "", "dead", "retry", "cycle"), headers: w.chance(0.6),
	}
	if how.failures == "cycle" && !isOnlyReader {
		how.failures = "retry"
	}
	switch {
	case w.chance(0.1):
		how.keepsTimestamps, how.idempotent, how.failures = true, true, ""
	case w.skewed && w.chance(0.4):
		how.skew = pick[int64](w, -2000, -60, -15, 15, 60, 2000)
	case w.chance(0.3):
		how.skew = pick[int64](w, -1, 1)
	}
	if w.chance(0.1) {
		how.twin = thing + "-history"
	}
	return how
}

// addStrangers adds topics whose ids match those of the pipeline, or each other's, although nothing flows between them.
func (w *world) addStrangers() {
	add := func(name string, gap, delay int64, fields func(n int) (key string, fields map[string]string)) {
		s, producer := w.stream(name), w.newProducer(w.chance(0.5))
		s.readers = []string{name + "-reader"}
		for n := 1; n <= 300; n++ {
			m := message{producer: producer, stamp: worldStart + int64(n)*gap + delay + w.Int64N(3)}
			m.visible = m.stamp + 1
			m.key, m.fields = fields(n)
			s.write(m)
		}
	}
	customer := func(n int) string { return fmt.Sprintf(`"customer-%d"`, n) }
	strangers := []func(){
		func() {
			add("customers", pick[int64](w, 0, 30), -10_000, func(n int) (string, map[string]string) {
				return customer(n), map[string]string{"customer_id": customer(n), "city": `"Oslo"`}
			})
		},
		func() {
			add("page-views", 60, 0, func(int) (string, map[string]string) {
				who := customer(1 + w.IntN(300))
				return who, map[string]string{"customer_id": who, "store_id": `"store-central"`}
			})
		},
		func() {
			prefix := pick(w, "", "msg-", "sensor-", "device-")
			for i, name := range []string{"ticks", "readings"} {
				add(name, 100, int64(20*i), func(n int) (string, map[string]string) {
					return fmt.Sprint(prefix, n), map[string]string{"id": fmt.Sprint(n), name: fmt.Sprint(w.IntN(5000))}
				})
			}
		},
		func() {
			for i, name := range []string{"tickets-eu", "tickets-us"} {
				add(name, 100, int64(30*i), func(n int) (string, map[string]string) {
					id := fmt.Sprint(n)
					return id, map[string]string{"ticket_id": id, "fare": fmt.Sprint(w.IntN(90_000))}
				})
			}
		},
	}
	w.Shuffle(len(strangers), func(i, j int) { strangers[i], strangers[j] = strangers[j], strangers[i] })
	for _, add := range strangers[:2] {
		add()
	}
}
