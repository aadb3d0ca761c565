package journey

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"batchscope/kafka"
)

// oldestFirst orders hops by timestamp. Among those of one time, retries follow ordinary records, and dead letters
// come last.
func oldestFirst(a, b Hop) int {
	if a.Timestamp != b.Timestamp {
		return cmp.Compare(a.Timestamp, b.Timestamp)
	}
	return cmp.Or(cmp.Compare(a.Role(), b.Role()), a.Compare(b.TopicPartition), cmp.Compare(a.Offset, b.Offset))
}

// position is where a record lies.
type position struct {
	kafka.TopicPartition
	offset int64
}

func (h *Hop) position() position { return position{h.TopicPartition, h.Offset} }

// origins are the records that a hop's headers name as its earlier forms: the one that failed, if it is a dead
// letter or a retry, and the one that was read, if it has been resent.
func (h *Hop) origins() []position {
	const resentPrefix = "batchscope.origin."
	// The headers of an earlier resend come first, and are replaced here.
	resent := map[string]string{}
	for _, header := range h.Headers {
		if name, found := strings.CutPrefix(header.Key, resentPrefix); found {
			resent[name] = string(header.Value)
		}
	}
	origins := appendPosition(nil, resent["topic"], resent["partition"], resent["offset"])
	if h.Letter != nil {
		origins = appendPosition(origins, h.Letter.Topic, h.Letter.Partition, h.Letter.Offset)
	}
	return origins
}

// appendPosition leaves out a position that is not given in full.
func appendPosition(positions []position, topic, partition, offset string) []position {
	id, partitionErr := strconv.ParseInt(partition, 10, 32)
	at, offsetErr := strconv.ParseInt(offset, 10, 64)
	if partitionErr != nil || offsetErr != nil {
		return positions
	}
	return append(positions, position{kafka.TopicPartition{Topic: topic, Partition: int32(id)}, at})
}

// order is what is known of the order in which some hops were written. Producers choose the timestamps, so offsets
// and the headers that name another record count for more.
type order struct {
	hops []Hop
	// causes lists, for each hop, those that are certain to have been written before it.
	causes [][]int
	// followed marks the hops that are among the causes of another.
	followed []bool
	// times has each hop's timestamp, raised to that of its latest cause.
	times []int64
}

func newOrder(hops []Hop) *order {
	o := &order{
		hops:     hops,
		causes:   make([][]int, len(hops)),
		followed: make([]bool, len(hops)),
		times:    make([]int64, len(hops)),
	}
	indexes := map[position]int{}
	for i := range hops {
		indexes[hops[i].position()] = i
	}
	sorted := slices.SortedFunc(maps.Keys(indexes), func(a, b position) int {
		return cmp.Or(a.Compare(b.TopicPartition), cmp.Compare(a.offset, b.offset))
	})
	for n, at := range sorted {
		i := indexes[at]
		if n > 0 && sorted[n-1].TopicPartition == at.TopicPartition {
			o.link(indexes[sorted[n-1]], i)
		}
		for _, origin := range hops[i].origins() {
			if cause, found := indexes[origin]; found {
				o.link(cause, i)
			}
		}
	}
	visited := make([]bool, len(hops))
	for i := range hops {
		o.raise(i, visited)
	}
	return o
}

func (o *order) link(cause, effect int) {
	if cause != effect {
		o.causes[effect], o.followed[cause] = append(o.causes[effect], cause), true
	}
}

// raise works out a hop's time. Headers can name anything, so the causes may run in a circle.
func (o *order) raise(i int, visited []bool) int64 {
	if !visited[i] {
		visited[i], o.times[i] = true, o.hops[i].Timestamp
		for _, cause := range o.causes[i] {
			o.times[i] = max(o.times[i], o.raise(cause, visited))
		}
	}
	return o.times[i]
}

// last lists the hops after which none is known to have been written. There is at least one.
func (o *order) last() (indexes []int) {
	latest := slices.Max(o.times)
	for i, time := range o.times {
		if time == latest && !o.followed[i] {
			indexes = append(indexes, i)
		}
	}
	if len(indexes) == 0 {
		return []int{len(o.hops) - 1}
	}
	return indexes
}
