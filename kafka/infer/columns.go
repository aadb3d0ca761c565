package infer

import (
	"slices"
	"strings"

	"batchscope/kafka/format/ids"
)

// column is the values that a topic's records have in one place.
type column struct {
	topic *topic
	place
	// size counts the values, and the other three those of each kind.
	size, asID, asShared, counters int
	// prefix is that of most values, if there is such a one. votes is its lead over the others.
	prefix string
	votes  int

	// things are what the values are ids of, by the name of the place and by the prefix.
	things []string
	// isTraded means that such things are known to travel: they are orders or the like, or a topic is named after them.
	isTraded bool
	// records lists the indexes of those that hold each value, in order of time.
	records map[uint64][]int32
	// identifies means that each value stands for one event, and not for a customer or a status.
	identifies bool
}

func (c *column) note(f form, isID, isShared bool) {
	c.size++
	c.asID += oneIf(isID)
	c.asShared += oneIf(isShared)
	c.counters += oneIf(f.isCounter)
	switch {
	case f.prefix == c.prefix:
		c.votes++
	case c.votes > 0:
		c.votes--
	default:
		c.prefix, c.votes = strings.Clone(f.prefix), 1
	}
}

func (c *column) isID() bool      { return 2*c.asID > c.size }
func (c *column) isCounter() bool { return 2*c.counters > c.size }

// isShared reports whether the ids are those of customers, devices and the like, however few of them repeat.
func (c *column) isShared() bool {
	return 2*c.asShared > c.size || slices.ContainsFunc(c.things, ids.IsShared)
}

// isOwn reports whether the topic is named after the thing that the column has the ids of.
func (c *column) isOwn() bool { return c.isAboutTopic(c.topic) }

func (c *column) isAboutTopic(t *topic) bool {
	return slices.ContainsFunc(c.things, func(thing string) bool { return ids.IsAbout(t.name, thing) })
}

func (t *topic) fillColumns() {
	for _, c := range t.columns {
		c.records, c.things = map[uint64][]int32{}, c.namedThings()
	}
	for i, r := range t.records {
		for _, v := range r.values {
			c := t.columns[v.column]
			if held := c.records[v.hash]; len(held) == 0 || held[len(held)-1] != int32(i) {
				c.records[v.hash] = append(held, int32(i))
			}
		}
	}
	// A key that repeats a field, such as customer_id, is the id of the same thing.
	if index, keyed := t.byPlace[place{name: "key"}]; keyed && len(t.columns[index].things) == 0 {
		key := t.columns[index]
		for _, c := range t.columns {
			if c != key && c.isID() && 10*key.agreement(c) >= 9*len(key.records) {
				key.things = append(key.things, c.things...)
			}
		}
	}
}

// agreement counts the values that first occur in the same record in both columns of a topic.
func (c *column) agreement(other *column) (same int) {
	for hash, held := range c.records {
		same += oneIf(len(other.records[hash]) > 0 && other.records[hash][0] == held[0])
	}
	return same
}

// vagueThings say nothing about what is counted, so that two unrelated programs may both use them.
var vagueThings = strings.Fields("id key k v n seq sequence counter index idx num number value val message msg m " +
	"event evt record rec row entry data payload test request req")

func (c *column) namedThings() (things []string) {
	_, path, _ := strings.Cut(c.name, ":")
	steps := strings.Split(path, ".")
	thing, isID := ids.Thing(steps[len(steps)-1])
	switch {
	case c.inText:
		thing = ""
	case !isID:
		thing = strings.ToLower(steps[len(steps)-1])
	case thing == "" && len(steps) > 1:
		thing = strings.TrimSuffix(strings.ToLower(steps[len(steps)-2]), "s")
	}
	return slices.DeleteFunc([]string{thing, c.prefix}, func(thing string) bool {
		return thing == "" || slices.Contains(vagueThings, thing)
	})
}

// judge decides whether a column identifies events. The id of an event may be repeated, as by the lines of an order,
// but only for a short time or after a failure. The id of a customer keeps coming back.
func (c *column) judge(hasFailed func(hash uint64) bool) {
	const mostRepeats = 20
	occurrences, lasting := 0, 0
	for hash, held := range c.records {
		occurrences += len(held)
		lasts := int(held[len(held)-1]-held[0]) > max(len(c.topic.records)/4, len(held))
		lasting += oneIf(lasts && !hasFailed(hash))
	}
	distinct := len(c.records)
	varies := distinct >= 3 || distinct == occurrences || c.topic.holdsFailures()
	// An order also comes back, but only with its few changes of status.
	const mostChanges = 6
	changes := !c.isShared() && slices.ContainsFunc(c.things, ids.IsCommon) && occurrences <= mostChanges*distinct
	passes := 10*lasting <= distinct || changes || c.topic.holdsFailures()
	c.identifies = varies && occurrences <= mostRepeats*distinct && passes
}

// isRare reports whether few of the topic's records have the value, so that another record does not have it by chance.
func (t *topic) isRare(v value) bool {
	// A record that fails is often tried several times.
	const tries = 3
	return len(t.columns[v.column].records[v.hash]) <= max(1, tries*oneIf(t.holdsFailures()), len(t.records)/10)
}
