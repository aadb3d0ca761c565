package journey

import (
	"context"
	"slices"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/reader"
)

// finder turns matching records into hops, and keeps the oldest of them.
type finder struct {
	query Query

	mu       sync.Mutex
	searches map[string]topicSearch

	// hops are in the order of oldestFirst, and topics has every topic that has had one.
	hops   []Hop
	bytes  int
	topics []string
	// latest is where the last hop was found in each partition.
	latest map[kafka.TopicPartition]mark
	// omitted counts the records that were not kept, and cutoff is the oldest timestamp among them.
	omitted, cutoff int64
}

type mark struct {
	offset   int64
	restarts int
}

// topicSearch is how one topic's records are read.
type topicSearch struct {
	decoder decode.Decoder
	filter  *filter.Filter
}

func newFinder(query Query) *finder {
	return &finder{query: query, searches: map[string]topicSearch{}, latest: map[kafka.TopicPartition]mark{}}
}

func (f *finder) searchOf(topic string) topicSearch {
	f.mu.Lock()
	defer f.mu.Unlock()
	search, known := f.searches[topic]
	if !known {
		if f.query.Decoder != nil {
			search.decoder = f.query.Decoder(topic)
		}
		search.decoder.NonBlocking = false
		// A word by itself is always a valid filter.
		search.filter, _ = filter.New(search.decoder.Search(filter.Spec{Word: f.query.ID}, topic))
		f.searches[topic] = search
	}
	return search
}

// filter may be called on any goroutine.
func (f *finder) filter(topic string) *filter.Filter { return f.searchOf(topic).filter }

// describe finds all that a record says by itself.
func (f *finder) describe(ctx context.Context, row reader.Row) Hop {
	search := f.searchOf(row.Topic)
	hop := Hop{Row: row, DecodedKey: search.decoder.KeyOf(decode.Of(&row.Record)).JSON}
	places := search.filter.NewMatcher(ctx).Locate(&filter.Record{
		Topic: row.Topic, Key: row.Key, Value: row.Value, Headers: row.Headers,
	})
	if places.Key {
		hop.FoundIn = append(hop.FoundIn, "key")
	}
	if places.Value {
		hop.FoundIn = append(hop.FoundIn, "value")
	}
	for _, name := range places.Headers {
		hop.FoundIn = append(hop.FoundIn, headerPlace+name)
	}
	if letter, is := deadletter.ReadIn(row.Topic, row.Headers); is {
		hop.Letter = &letter
	}
	return hop
}

// hasRoomFor is false for a record that is no older than one that has been left out.
func (f *finder) hasRoomFor(row reader.Row) bool { return f.omitted == 0 || row.Timestamp < f.cutoff }

func (f *finder) omit(row reader.Row) {
	if f.hasRoomFor(row) {
		f.cutoff = row.Timestamp
	}
	f.omitted++
}

// add reports whether the hop is the first in its topic.
func (f *finder) add(hop Hop) (newTopic bool) {
	at, readBefore := slices.BinarySearchFunc(f.hops, hop, oldestFirst)
	// After a log has been truncated, some of its offsets are read a second time.
	if readBefore {
		return false
	}
	before, seen := f.latest[hop.TopicPartition]
	hop.Restarts = before.restarts
	if seen && hop.Offset <= before.offset {
		hop.Restarts++
	}
	f.latest[hop.TopicPartition] = mark{hop.Offset, hop.Restarts}
	f.hops = slices.Insert(f.hops, at, hop)
	f.bytes += hop.memory()
	for len(f.hops) > MostHops || f.bytes > MostHopBytes && len(f.hops) > 1 {
		last := len(f.hops) - 1
		f.omit(f.hops[last].Row)
		f.bytes -= f.hops[last].memory()
		f.hops = slices.Delete(f.hops, last, last+1)
	}
	if slices.Contains(f.topics, hop.Topic) {
		return false
	}
	f.topics = append(f.topics, hop.Topic)
	return true
}

func (h *Hop) memory() int { return h.Memory() + len(h.DecodedKey) }

// arrange copies the hops, and adds what depends on the others or on the moment.
func arrange(kept []Hop) []Hop {
	hops := slices.Clone(kept)
	for i := range hops {
		hop := &hops[i]
		hop.After = time.Duration(hop.Timestamp-hops[0].Timestamp) * time.Millisecond
		hop.Outcome = hop.Batch.Outcome()
	}
	dropCopiedLetters(hops)
	return hops
}

// dropCopiedLetters leaves a failure to the topics that are named for retries or dead letters, or else to the first
// topic that has it. Kafka Streams and many services copy the headers of their input, also when a retry has succeeded.
func dropCopiedLetters(hops []Hop) {
	homes := map[deadletter.Letter]string{}
	var others []*Hop
	for i := range hops {
		switch hop := &hops[i]; {
		case hop.Letter == nil:
		case deadletter.RoleByName(hop.Topic) == deadletter.Ordinary:
			others = append(others, hop)
		default:
			homes[failureOf(hop)] = hop.Topic
		}
	}
	for _, hop := range others {
		if home, seen := homes[failureOf(hop)]; !seen {
			homes[failureOf(hop)] = hop.Topic
		} else if home != hop.Topic {
			hop.Letter = nil
		}
	}
}

// failureOf is a hop's letter without the retry count, which a resend often drops or resets.
func failureOf(hop *Hop) deadletter.Letter {
	letter := *hop.Letter
	letter.Retries = deadletter.Count{}
	return letter
}
