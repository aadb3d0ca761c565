package redrive

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"
	"time"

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
	now     time.Time
	byPlace map[Place]int
	seed    maphash.Seed
	// byContent lists the items that may have a given content and have no copy yet, oldest first.
	byContent map[content][]int
	// copies has the evidence by the place of each item's source.
	copies map[Place]Copy
	// guesses has the records behind the copies that are not Named.
	guesses map[Place]sighting
}

// content is what a record has in common with a copy of it that was sent without new origin headers.
type content struct {
	hash uint64
	// origin is the last one that the headers name, if they name any.
	origin Place
}

// sighting is a record of the target.
type sighting struct {
	Copy
	content
	key, value []byte
}

func newDetector(items []Item, now time.Time, copies map[Place]Copy) *detector {
	d := &detector{
		items: slices.Clone(items), now: now, byPlace: map[Place]int{}, seed: maphash.MakeSeed(),
		byContent: map[content][]int{}, copies: copies, guesses: map[Place]sighting{},
	}
	slices.SortStableFunc(d.items, func(a, b Item) int { return cmp.Compare(a.notBefore(now), b.notBefore(now)) })
	for i, item := range d.items {
		d.byPlace[PlaceOf(item.Source)] = i
		for _, value := range [][]byte{item.Source.Value, item.Value} {
			// A record that has been resent and has failed again passes its own origin headers on.
			for _, named := range [][]Place{nil, origins(item.Source.Headers)} {
				c := d.contentOf(item.Source.Key, value, named)
				if listed := d.byContent[c]; len(listed) == 0 || listed[len(listed)-1] != i {
					d.byContent[c] = append(listed, i)
				}
			}
		}
	}
	return d
}

// notBefore is the time after which any copy was written. A timestamp in the future says nothing about that.
func (i Item) notBefore(now time.Time) int64 {
	if i.Source.Timestamp > now.UnixMilli() {
		return 0
	}
	return i.Source.Timestamp
}

func (d *detector) contentOf(key, value []byte, named []Place) content {
	c := content{hash: 31*maphash.Bytes(d.seed, key) + maphash.Bytes(d.seed, value)}
	if len(named) > 0 {
		c.origin = named[len(named)-1]
	}
	return c
}

// look takes one record of the target, which must not be an aborted one.
func (d *detector) look(record *kafka.Record, outcome reader.Outcome) {
	found := Copy{Place: PlaceOf(record), Timestamp: record.Timestamp, Uncommitted: outcome == reader.Open}
	named := origins(record.Headers)
	for _, origin := range named {
		// The key tells it from a copy out of an earlier topic of the same name.
		if i, listed := d.byPlace[origin]; listed && same(record.Key, d.items[i].Source.Key) && !d.copies[origin].Named {
			proof := found
			proof.Named = true
			d.copies[origin] = proof
			// The record that was taken for this item's copy may be that of its twin.
			if guess, guessed := d.guesses[origin]; guessed {
				delete(d.guesses, origin)
				d.attribute(guess)
			}
		}
	}
	d.attribute(sighting{found, d.contentOf(record.Key, record.Value, named), record.Key, record.Value})
}

// attribute takes a record for the copy of the oldest item that it repeats, and of no other.
func (d *detector) attribute(seen sighting) {
	hasCopy := func(i int) bool {
		_, known := d.copies[PlaceOf(d.items[i].Source)]
		return known
	}
	candidates := d.byContent[seen.content]
	for len(candidates) > 0 && hasCopy(candidates[0]) {
		candidates = candidates[1:]
		d.byContent[seen.content] = candidates
	}
	for _, i := range candidates {
		item := d.items[i]
		if item.notBefore(d.now) >= seen.Timestamp {
			return
		}
		if !hasCopy(i) && seen.repeats(item) {
			seen.key, seen.value = bytes.Clone(seen.key), bytes.Clone(seen.value)
			d.copies[PlaceOf(item.Source)], d.guesses[PlaceOf(item.Source)] = seen.Copy, seen
			return
		}
	}
}

// repeats reports whether the record has an item's key and value, and is not known to be older.
func (s sighting) repeats(item Item) bool {
	source := item.Source
	if !same(s.key, source.Key) || !same(s.value, source.Value) && !same(s.value, item.Value) {
		return false
	}
	// Offsets tell the order where clocks disagree. The record that failed is in the target too, and is no evidence.
	precedes := func(place Place) bool { return s.TopicPartition == place.TopicPartition && s.Offset <= place.Offset }
	letter, _ := deadletter.ReadIn(source.Topic, source.Headers)
	original, known := parsePlace(letter.Topic, letter.Partition, letter.Offset)
	return s.Timestamp != source.Timestamp && !precedes(PlaceOf(source)) && (!known || !precedes(original))
}

// same tells null from empty.
func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
