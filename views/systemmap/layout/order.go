package layout

import (
	"cmp"
	"slices"
)

// order sorts each layer and each vertex's pins so that few wires cross.
func (p *part) order() {
	p.orderByDescent()
	p.sift()
	if fewest := p.allCrossings(); fewest > 0 {
		best := p.copyOfLayers()
		keepIfBetter := func() {
			if count := p.allCrossings(); count < fewest {
				fewest, best = count, p.copyOfLayers()
			}
		}
		const sweeps = 4
		for range sweeps {
			p.sweep(left)
			keepIfBetter()
			p.sweep(right)
			keepIfBetter()
		}
		p.layers = best
		for layer := range p.layers {
			p.renumber(layer)
		}
		p.sift()
	}
	for i := range p.gaps {
		p.sortPins(i)
	}
}

// orderByDescent follows the heaviest links first, which puts the longest path at the top.
func (p *part) orderByDescent() {
	var links []*link
	for _, g := range p.gaps {
		links = append(links, g.links...)
	}
	slices.SortStableFunc(links, heaviestFirst)
	onward := map[*vertex][]*vertex{}
	var starts []*vertex
	for _, l := range links {
		from := l.ends[left].vertex
		onward[from] = append(onward[from], l.ends[right].vertex)
		if len(from.pins[left]) == 0 {
			starts = append(starts, from)
		}
	}
	placed := map[*vertex]bool{}
	var visit func(v *vertex)
	visit = func(v *vertex) {
		if placed[v] {
			return
		}
		placed[v] = true
		v.place = len(p.layers[v.layer])
		p.layers[v.layer] = append(p.layers[v.layer], v)
		for _, next := range onward[v] {
			visit(next)
		}
	}
	for _, v := range append(starts, p.nodes...) {
		visit(v)
	}
}

func heaviestFirst(a, b *link) int { return cmp.Compare(b.weight, a.weight) }

// sift tries each vertex at every place in its layer, and leaves it where the fewest wires cross.
func (p *part) sift() {
	// The effort counts comparisons of two links, so that a tangled graph still takes only milliseconds.
	effort := 2_000_000
	around := func(layer int) (count int) {
		for i := max(0, layer-1); i < min(layer+1, len(p.gaps)); i++ {
			count += p.crossings(i)
			effort -= 200 + len(p.gaps[i].links)*len(p.gaps[i].links)
		}
		return count
	}
	for improved := true; improved; {
		improved = false
		for layer := range p.layers {
			fewest := around(layer)
			// The lowest go first, so that the vertices of the longest path move only if the others cannot help.
			for _, v := range slices.Backward(slices.Clone(p.layers[layer])) {
				best := v.place
				for place := 0; place < len(p.layers[layer]) && fewest > 0 && effort > 0; place++ {
					p.move(v, place)
					if count := around(layer); count < fewest {
						fewest, best, improved = count, place, true
					}
				}
				p.move(v, best)
			}
		}
	}
}

func (p *part) move(v *vertex, place int) {
	others := slices.Delete(p.layers[v.layer], v.place, v.place+1)
	p.layers[v.layer] = slices.Insert(others, place, v)
	p.renumber(v.layer)
}

func (p *part) renumber(layer int) {
	for place, v := range p.layers[layer] {
		v.place = place
	}
}

// sweep sorts each layer by the mean place of its vertices' neighbours on one side, starting from that side.
func (p *part) sweep(s side) {
	for i := range p.layers {
		layer := i
		if s == right {
			layer = len(p.layers) - 1 - i
		}
		wanted := map[*vertex]float64{}
		for _, v := range p.layers[layer] {
			wanted[v] = float64(v.place)
			if len(v.pins[s]) > 0 {
				wanted[v] = meanPlace(s, v.pins[s]...)
			}
		}
		slices.SortStableFunc(p.layers[layer], func(a, b *vertex) int { return cmp.Compare(wanted[a], wanted[b]) })
		p.renumber(layer)
	}
}

// meanPlace is that of the vertices to which the pins on one side of a vertex lead.
func meanPlace(s side, pins ...*pin) float64 {
	sum, count := 0, 0
	for _, near := range pins {
		for _, far := range near.net.pins[s] {
			sum += far.vertex.place
			count++
		}
	}
	return float64(sum) / float64(count)
}

// sortPins puts the pins on both sides of a gap in the order of the vertices that they lead to.
func (p *part) sortPins(gap int) {
	for s, layer := range [...]int{left: gap + 1, right: gap} {
		for _, v := range p.layers[layer] {
			slices.SortFunc(v.pins[s], func(a, b *pin) int {
				byPlace := cmp.Compare(meanPlace(side(s), a), meanPlace(side(s), b))
				return cmp.Or(byPlace, cmp.Compare(a.net.rank(), b.net.rank()))
			})
			for place, sorted := range v.pins[s] {
				sorted.place = place
			}
		}
	}
}

// rank orders nets that join the same vertices. A wire that leads back lies below the one that leads on.
func (n *net) rank() int {
	if n.reversed {
		return n.bundle
	}
	return -1 - n.bundle
}

func (p *part) crossings(gap int) (count int) {
	p.sortPins(gap)
	above := func(a, b *pin) bool {
		return a.vertex.place < b.vertex.place || a.vertex == b.vertex && a.place < b.place
	}
	links := p.gaps[gap].links
	for i, a := range links {
		for _, b := range links[:i] {
			if a.net() != b.net() && above(a.ends[left], b.ends[left]) != above(a.ends[right], b.ends[right]) {
				count++
			}
		}
	}
	return count
}

func (p *part) allCrossings() (count int) {
	for i := range p.gaps {
		count += p.crossings(i)
	}
	return count
}

func (p *part) copyOfLayers() [][]*vertex {
	layers := make([][]*vertex, len(p.layers))
	for i, layer := range p.layers {
		layers[i] = slices.Clone(layer)
	}
	return layers
}
