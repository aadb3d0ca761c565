package infer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/ids"
)

// world plays services that consume and produce, and keeps the true arrows between their topics.
type world struct {
	*rand.Rand
	streams   []*stream
	arrows    map[string]bool
	producers int64
	// idForm is "uuid", "prefixed" as in order-17, or "number".
	idForm string
	story  []string
	// skewed means that some clocks may be wrong by more than a hop takes.
	skewed bool
}

// stream is a topic with all of its messages.
type stream struct {
	name, thing string
	messages    []message
	readers     []string
	lastID      int
}

type message struct {
	// visible is when consumers can read it, and stamp its timestamp by a true clock.
	visible, stamp int64
	// skew is by how much the clock that gave it its timestamp is wrong.
	skew      int64
	partition int32
	producer  int64
	key       string
	fields    map[string]string
	headers   map[string]string
}

const (
	worldStart = 1_700_000_000_000
	worldEnd   = worldStart + 20_000
)

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 30)), arrows: map[string]bool{}}
	w.idForm = pick(w, "uuid", "prefixed", "number")
	return w
}

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *world) chance(p float64) bool { return w.Float64() < p }

func (w *world) stream(name string) *stream {
	s := &stream{name: name, thing: strings.TrimSuffix(name, "s")}
	w.streams = append(w.streams, s)
	return s
}

func (w *world) arrow(from, to *stream) { w.arrows[from.name+" → "+to.name] = true }

func (w *world) newProducer(idempotent bool) int64 {
	if w.producers++; idempotent {
		return w.producers
	}
	return -1
}

// newID gives JSON.
func (w *world) newID(s *stream) string {
	s.lastID++
	switch w.idForm {
	case "uuid":
		return fmt.Sprintf(`"%08x-%04x-%012x"`, w.Uint32(), w.Uint32()>>16, w.Uint64()>>16)
	case "prefixed":
		return fmt.Sprintf(`"%s-%d"`, s.thing, s.lastID)
	}
	return fmt.Sprint(s.lastID)
}

func (s *stream) write(m message) {
	m.partition = int32(hashOf(m.key) % 3)
	if m.visible <= worldEnd {
		s.messages = append(s.messages, m)
	}
}

func (s *stream) inOrder() []message {
	return slices.SortedStableFunc(slices.Values(s.messages), func(a, b message) int {
		return cmp.Compare(a.visible, b.visible)
	})
}

// origin is a producer that reads no topic.
type origin struct {
	// gap is the mean time between bursts.
	gap, linger int64
	burst       int
	regular     bool
	idempotent  bool
}

func (w *world) produce(name, thing string, how origin) *stream {
	s, producer := w.stream(name), w.newProducer(how.idempotent)
	s.thing = thing
	w.story = append(w.story, fmt.Sprintf("%s: %+v", name, how))
	var flush int64
	for at := int64(worldStart); at < worldEnd; {
		for range max(how.burst, 1) {
			if at >= flush {
				flush = at + how.linger
			}
			id, customer := w.newID(s), fmt.Sprintf(`"customer-%d"`, 1+w.IntN(300))
			s.write(message{visible: flush + 1, stamp: at, producer: producer, key: id, fields: map[string]string{
				thing + "_id": id, "customer_id": customer, "store_id": `"store-central"`,
				"total": fmt.Sprintf("%d.%02d", w.IntN(900), w.IntN(100)), "created_at": fmt.Sprint(at),
			}})
		}
		if how.regular {
			at += how.gap
		} else {
			at += 1 + int64(w.ExpFloat64()*float64(how.gap))
		}
	}
	return s
}

// service reads some topics, and writes one.
type service struct {
	// A record takes from least to least+jitter. With serial, it first waits for the one before it.
	least, jitter int64
	serial        bool
	// keeps is the share of the records that pass its filter, and copies how many it writes for each.
	keeps  float64
	copies int
	// carries is "all" ids, the "parent" topic's own, or the "first" of the pipeline.
	carries                           string
	addsID, keysByOwnID, carriesTotal bool
	idempotent, keepsTimestamps       bool
	skew                              int64
	// twin, if set, names a second topic that gets each record at the same moment.
	twin string
	// failures is "", "dead" for dead letters alone, "retry" for a retry topic too, or "cycle" for retries that are
	// written to the input again. With headers, these name the original topic.
	failures string
	headers  bool
}

// running is a service at work.
type running struct {
	*world
	service
	out, second *stream
	producer    int64
	free        int64
}

func (w *world) serve(name string, how service, inputs ...*stream) *stream {
	r := &running{world: w, service: how, out: w.stream(name), producer: w.newProducer(how.idempotent)}
	if how.twin != "" {
		r.second = w.stream(how.twin)
	}
	for _, in := range inputs {
		w.story = append(w.story, fmt.Sprintf("%s from %s: %+v", name, in.name, how))
		in.readers, r.free = append(in.readers, name+"-service"), 0
		var retry, dead *stream
		if how.failures != "" && in == inputs[0] {
			dead = w.stream(in.name + "." + name + ".dlq")
			if how.failures != "dead" {
				retry = w.stream(in.name + "." + name + ".retry")
				retry.readers = []string{name + "-service"}
			}
		}
		for _, m := range in.inOrder() {
			if dead != nil && w.chance(0.08) {
				r.fail(m, in, retry, dead)
			} else {
				r.handle(m, in, in, r.finish(m.visible))
			}
		}
	}
	return r.out
}

func (r *running) finish(visible int64) int64 {
	if r.serial {
		visible = max(visible, r.free)
	}
	r.free = visible + r.least + r.Int64N(r.jitter+1)
	return r.free
}

// handle writes the output of a message, which was first in one topic and has now been read from another.
func (r *running) handle(m message, in, via *stream, at int64) {
	if r.keeps > 0 && !r.chance(r.keeps) {
		return
	}
	for range max(r.copies, 1) {
		out := message{visible: at + 1, stamp: at, skew: r.skew, producer: r.producer}
		out.fields = map[string]string{"status": `"done"`}
		if r.keepsTimestamps {
			out.stamp, out.skew = m.stamp, m.skew
		}
		carried := carriedID(m, in, r.carries)
		out.key, out.fields[carried] = m.fields[carried], m.fields[carried]
		for name, text := range m.fields {
			if r.carries == "all" && strings.HasSuffix(name, "_id") || r.carriesTotal && name == "total" {
				out.fields[name] = text
			}
		}
		if r.addsID {
			out.fields[r.out.thing+"_id"] = r.newID(r.out)
			if r.keysByOwnID {
				out.key = out.fields[r.out.thing+"_id"]
			}
		}
		r.out.write(out)
		r.arrow(via, r.out)
		if r.second != nil {
			if !r.keepsTimestamps {
				out.stamp += int64(oneIf(r.chance(0.2)))
			}
			r.second.write(out)
			r.arrow(via, r.second)
		}
	}
}

// carriedID names the field by which a service's output refers to its input.
func carriedID(m message, in *stream, carries string) string {
	if own := in.thing + "_id"; carries == "parent" && m.fields[own] != "" {
		return own
	}
	names := keep(slices.Sorted(maps.Keys(m.fields)), func(name string) bool {
		return strings.HasSuffix(name, "_id") && name != "customer_id" && name != "store_id"
	})
	return best(names, func(name string) int { return -slices.Index(things, strings.TrimSuffix(name, "_id")) })[0]
}

// things are in the order in which a generated pipeline uses them.
var things = strings.Fields("order booking payment invoice shipment email parcel refund label voucher")

func (r *running) fail(m message, in, retry, dead *stream) {
	const backoff = 400
	at, via := r.finish(m.visible), in
	copyTo := func(to *stream) {
		failed := message{visible: at + 1, stamp: at, skew: r.skew, producer: r.producer, key: m.key, fields: m.fields}
		if r.headers {
			failed.headers = map[string]string{"original-topic": in.name, "error": "timed out"}
		}
		to.write(failed)
		if via != to {
			r.arrow(via, to)
		}
		via = to
	}
	for try := 0; retry != nil && try < 2; try++ {
		copyTo(retry)
		at += backoff + r.Int64N(20)
		if r.failures == "cycle" {
			copyTo(in)
			at += r.least
		}
		if r.chance(0.4) {
			r.handle(m, in, via, at)
			return
		}
	}
	copyTo(dead)
}

// sample takes the newest records of each topic.
func (w *world) sample(newest int) *sample {
	s := &sample{takenAt: worldEnd}
	for _, one := range w.streams {
		t := newTopic(one.name)
		for _, name := range one.readers {
			t.readers = append(t.readers, consumer{name: name})
		}
		messages := one.inOrder()
		first := max(0, len(messages)-newest)
		t.covered = []period{always}
		if first > 0 {
			stamps := measure(messages[:first], func(m message) int64 { return m.stamp + m.skew })
			t.covered[0].from = slices.Max(stamps) + 1
		}
		for i, m := range messages[first:] {
			r := &record{at: m.stamp + m.skew, partition: m.partition, offset: int64(first + i), producer: m.producer}
			t.add(r, m.contents())
		}
		s.topics = append(s.topics, t)
	}
	return s
}

func (m message) contents() ids.Record {
	fields := map[string]json.RawMessage{}
	for name, text := range m.fields {
		fields[name] = json.RawMessage(text)
	}
	value, _ := json.Marshal(fields)
	contents := ids.Record{Key: []byte(strings.Trim(m.key, `"`)), Value: value}
	for _, name := range slices.Sorted(maps.Keys(m.headers)) {
		contents.Headers = append(contents.Headers, batch.Header{Key: name, Value: []byte(m.headers[name])})
	}
	return contents
}
