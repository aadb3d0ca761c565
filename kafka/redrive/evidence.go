package redrive

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/reader"
)

// Copy is a record in the target which shows that an item has been resent.
type Copy struct {
	Place
	Timestamp int64
	// Named means that its origin headers name the item, which is proof. Otherwise it has the item's key and value and
	// was written later, which an application may also have done for reasons of its own.
	Named bool
	// Uncommitted means that its transaction is still open.
	Uncommitted bool
}

// detector looks for copies of some items among the records of their target.
type detector struct {
	items   []Item
	byPlace map[Place]int
	seed    maphash.Seed
	// byContent lists the items that may have a given key and value and have no copy yet, oldest first.
	byContent map[uint64][]int
	// copies has the evidence by the place of each item's source.
	copies map[Place]Copy
}

func newDetector(items []Item, copies map[Place]Copy) *detector {
	d := &detector{
		items: slices.Clone(items), byPlace: map[Place]int{}, seed: maphash.MakeSeed(),
		byContent: map[uint64][]int{}, copies: copies,
	}
	slices.SortStableFunc(d.items, func(a, b Item) int { return cmp.Compare(a.Source.Timestamp, b.Source.Timestamp) })
	for i, item := range d.items {
		d.byPlace[PlaceOf(item.Source)] = i
		stored, changed := d.hash(item.Source.Key, item.Source.Value), d.hash(item.Source.Key, item.Value)
		d.byContent[stored] = append(d.byContent[stored], i)
		if changed != stored {
			d.byContent[changed] = append(d.byContent[changed], i)
		}
	}
	return d
}

func (d *detector) hash(key, value []byte) uint64 {
	return 31*maphash.Bytes(d.seed, key) + maphash.Bytes(d.seed, value)
}

// look takes one record of the target, which must not be an aborted one.
func (d *detector) look(record *kafka.Record, outcome reader.Outcome) {
	found := Copy{Place: PlaceOf(record), Timestamp: record.Timestamp, Uncommitted: outcome == reader.Open}
	for _, origin := range origins(record.Headers) {
		// The key tells it from a copy out of an earlier topic of the same name.
		if i, named := d.byPlace[origin]; named && same(record.Key, d.items[i].Source.Key) && !d.copies[origin].Named {
			proof := found
			proof.Named = true
			d.copies[origin] = proof
		}
	}
	hash := d.hash(record.Key, record.Value)
	candidates := d.byContent[hash]
	var unmatched []int
	for len(candidates) > 0 && d.items[candidates[0]].Source.Timestamp < record.Timestamp {
		item := d.items[candidates[0]]
		if _, known := d.copies[PlaceOf(item.Source)]; !known && repeats(record, item) {
			d.copies[PlaceOf(item.Source)] = found
		} else if !known {
			unmatched = append(unmatched, candidates[0])
		}
		candidates = candidates[1:]
	}
	if len(unmatched) > 0 {
		candidates = append(unmatched, candidates...)
	}
	if _, listed := d.byContent[hash]; listed {
		d.byContent[hash] = candidates
	}
}

// repeats reports whether a record with a later timestamp has an item's key and value, and is not known to be older.
func repeats(record *kafka.Record, item Item) bool {
	source := item.Source
	if !same(record.Key, source.Key) || !same(record.Value, source.Value) && !same(record.Value, item.Value) {
		return false
	}
	// Offsets tell the order where clocks disagree. The record that failed is in the target too, and is no evidence.
	precedes := func(place Place) bool {
		return record.TopicPartition == place.TopicPartition && record.Offset <= place.Offset
	}
	letter, _ := deadletter.ReadIn(source.Topic, source.Headers)
	original, known := parsePlace(letter.Topic, letter.Partition, letter.Offset)
	return !precedes(PlaceOf(source)) && (!known || !precedes(original))
}

// same tells null from empty.
func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
