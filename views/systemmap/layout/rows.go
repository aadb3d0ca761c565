package layout

import (
	"math"
	"slices"
)

// assignRows stacks the vertices of each layer, and then spends the room that is left: first on straight wires, then on
// blank rows between nodes, and last on shortening the wires that still bend.
func (p *part) assignRows(room Room) {
	s := &solver{limit: math.MaxInt}
	for _, layer := range p.layers {
		for i, v := range layer {
			if i > 0 {
				s.keepBelow(&layer[i-1].bottom, &v.top, 0)
			}
			v.constrain(s)
		}
	}
	s.limit = room.Height
	if least := p.lowestRow(); least > room.Height {
		// The part has to be scrolled in any case.
		s.limit = least * 3 / 2
	}

	var links []*link
	for _, g := range p.gaps {
		links = append(links, g.links...)
	}
	slices.SortStableFunc(links, heaviestFirst)
	for _, l := range links {
		s.tie(&l.ends[left].row, &l.ends[right].row, 0)
	}
	for _, layer := range p.layers {
		for i, v := range layer[1:] {
			if above := layer[i]; above.index != lane && v.index != lane && (room.Airy || above.Slim) {
				s.keepBelow(&above.bottom, &v.top, 1)
			}
		}
	}
	shorten(s, links)
	p.height = p.lowestRow()
}

// constrain keeps a vertex's pins in order within its body. The first pin of each side meets the body's first row.
func (v *vertex) constrain(s *solver) {
	// A node grows by at most this many rows so that its wires can run straight.
	const mostGrowth = 5
	height := v.Above + max(v.Body, len(v.pins[left]), len(v.pins[right])) + v.Below
	s.keepBelow(&v.top, &v.bottom, height)
	for _, pins := range v.pins {
		for i, pin := range pins {
			if i == 0 || v.Slim {
				s.tie(&v.top, &pin.row, v.Above+i)
				continue
			}
			s.keepBelow(&pins[i-1].row, &pin.row, 1)
			s.keepBelow(&pin.row, &v.bottom, 1+v.Below)
		}
	}
	s.keepBelow(&v.bottom, &v.top, -height-mostGrowth)
}

// shorten lowers the upper end of each bent link, for as long as that makes the wires shorter in all.
func shorten(s *solver, links []*link) {
	length := func() (rows int) {
		for _, l := range links {
			a, b := l.ends[left].row.value, l.ends[right].row.value
			rows += max(a-b, b-a)
		}
		return rows
	}
	shortest := length()
	for _, l := range slices.Backward(links) {
		upper, lower := &l.ends[left].row, &l.ends[right].row
		if upper.value > lower.value {
			upper, lower = lower, upper
		}
		for upper.value < lower.value && s.sink(upper, upper.value+1, lower) {
			now := length()
			if now >= shortest {
				s.undo()
				break
			}
			shortest = now
		}
	}
}

func (p *part) lowestRow() (lowest int) {
	for _, layer := range p.layers {
		for _, v := range layer {
			lowest = max(lowest, v.bottom.value)
		}
	}
	return lowest
}
