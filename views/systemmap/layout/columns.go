package layout

import (
	"cmp"
	"slices"
)

// assignColumns gives the layers and the runs between them their places from the left.
func (p *part) assignColumns(room Room) {
	p.columns = make([]column, len(p.layers))
	least := 0
	for i, layer := range p.layers {
		for _, v := range layer {
			p.columns[i].width = max(p.columns[i].width, v.Width)
		}
		least += p.columns[i].width
	}
	widths := make([]int, len(p.gaps))
	for i := range p.gaps {
		g := &p.gaps[i]
		runs := g.placeRuns()
		widths[i] = g.margin(left) + runs + g.margin(right)
		least += widths[i]
	}
	stretch := max(0, min(room.Stretch, (room.Width-least)/max(1, len(p.gaps))))
	for i, g := range p.gaps {
		start := p.columns[i].x + p.columns[i].width
		p.columns[i+1].x = start + widths[i] + stretch
		for _, n := range g.nets {
			for _, r := range n.runs {
				r.x += start + g.margin(left) + stretch/2
				p.height = max(p.height, r.last+1)
			}
		}
	}
	p.width = least + stretch*len(p.gaps)
}

// margin is the number of cells between the runs and one side of the gap: one for the line, and one for an arrowhead.
func (g *gap) margin(s side) int {
	if slices.ContainsFunc(g.nets, func(n *net) bool { return n.reversed == (s == left) }) {
		return 2
	}
	return 1
}

// trace lists the cells of a route, from its source to its target.
func (p *part) trace(r *route) []Point {
	start := p.columns[r.ends[left].layer]
	at := Point{start.x + start.width, r.links[0].ends[left].row.value}
	cells := []Point{at}
	walkTo := func(x, y int) {
		for at != (Point{x, y}) {
			at.X += cmp.Compare(x, at.X)
			at.Y += cmp.Compare(y, at.Y)
			cells = append(cells, at)
		}
	}
	for _, l := range r.links {
		runs := l.net().runs
		for i, run := range runs {
			walkTo(run.x, at.Y)
			if i < len(runs)-1 {
				walkTo(run.x, run.rows[right][0])
			} else {
				walkTo(run.x, l.ends[right].row.value)
			}
		}
	}
	walkTo(p.columns[r.ends[right].layer].x-1, at.Y)
	if r.reversed {
		slices.Reverse(cells)
	}
	return cells
}
