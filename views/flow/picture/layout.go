package picture

import (
	"cmp"
	"maps"
	"slices"
)

// A lane has at most so many rows: the batches, their offsets, and the groups.
const mostRows = 5

// layout is which lanes are drawn, and how much room each has.
type layout struct {
	boxes []box
	rows  int
	// joined means that two brokers' boxes share the border between them.
	joined bool
}

// box is a broker, with the partitions that it leads and those whose copy on it is drawn.
type box struct {
	broker         int32
	leads, follows []*lane
}

func boxesOf(lanes []*lane, withFollowers bool) []box {
	byBroker := map[int32]box{}
	for _, l := range slices.SortedFunc(slices.Values(lanes), func(a, b *lane) int { return cmp.Compare(a.partition, b.partition) }) {
		b := byBroker[l.poll.Leader]
		b.broker, b.leads = l.poll.Leader, append(b.leads, l)
		byBroker[b.broker] = b
		for _, follower := range l.followers() {
			if b := byBroker[follower]; withFollowers {
				b.broker, b.follows = follower, append(b.follows, l)
				byBroker[follower] = b
			}
		}
	}
	return slices.SortedFunc(maps.Values(byBroker), func(a, b box) int { return cmp.Compare(a.broker, b.broker) })
}

func (l layout) height() int {
	height := 2 * len(l.boxes)
	if l.joined {
		height = len(l.boxes) + 1
	}
	for _, b := range l.boxes {
		height += l.rows*len(b.leads) + len(b.follows)
	}
	return height
}

// arrange gives way by degrees: fewer rows for a lane, then shared borders, then no followers, then fewer lanes.
// lanes are in order of importance.
func arrange(lanes []*lane, height int) layout {
	rows := 3
	for _, l := range lanes {
		rows = max(rows, min(mostRows, 2+len(l.readers)))
	}
	for count := len(lanes); ; count-- {
		for _, withFollowers := range []bool{true, false} {
			boxes := boxesOf(lanes[:count], withFollowers)
			for rows := rows; rows > 0; rows-- {
				for _, joined := range []bool{false, true} {
					if l := (layout{boxes, rows, joined}); l.height() <= height {
						return l
					}
				}
			}
		}
		if count <= 1 {
			return layout{boxesOf(lanes[:count], false), 1, true}
		}
	}
}
