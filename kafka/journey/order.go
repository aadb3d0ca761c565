package journey

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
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
	// The headers of an earlier resend come first, and are replaced here.
	resent := map[string]string{}
	for _, header := range h.Headers {
		if name, found := strings.CutPrefix(header.Key, deadletter.OriginPrefix); found {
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
	indexes, sorted := map[position][]int{}, make([]int, len(hops))
	for i := range hops {
		at := hops[i].position()
		indexes[at], sorted[i] = append(indexes[at], i), i
	}
	slices.SortStableFunc(sorted, func(i, j int) int {
		a, b := &hops[i], &hops[j]
		return cmp.Or(a.Compare(b.TopicPartition), cmp.Compare(a.Restarts, b.Restarts), cmp.Compare(a.Offset, b.Offset))
	})
	for n, i := range sorted {
		if n > 0 && hops[sorted[n-1]].TopicPartition == hops[i].TopicPartition {
			o.link(sorted[n-1], i)
		}
		for _, origin := range hops[i].origins() {
			if candidates := indexes[origin]; len(candidates) > 0 {
				o.link(o.meant(candidates, hops[i].Timestamp), i)
			}
		}
	}
	visited := make([]bool, len(hops))
	for i := range hops {
		o.raise(i, visited)
	}
	return o
}

// meant chooses the hop that a header written at some time names. There are several at one position if the topic has
// been created again.
func (o *order) meant(candidates []int, timestamp int64) int {
	for _, i := range slices.Backward(candidates) {
		if o.hops[i].Timestamp <= timestamp {
			return i
		}
	}
	return candidates[0]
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
