package layout

import (
	"math"
	"slices"
)

// assignLayers gives each node a column, so that every route leads to the right.
func (p *part) assignLayers() {
	sorted := p.breakCycles()
	for _, v := range sorted {
		for _, r := range v.leaving(right) {
			r.ends[right].layer = max(r.ends[right].layer, v.layer+1)
		}
	}
	ahead := map[*vertex]int{}
	for _, v := range slices.Backward(sorted) {
		for _, r := range v.leaving(right) {
			ahead[v] = max(ahead[v], ahead[r.ends[right]]+1)
			r.weight = 2 * (v.layer + 1 + ahead[r.ends[right]])
			if r.hasTwin() {
				r.weight++
			}
		}
	}
	count := 0
	for _, v := range slices.Backward(sorted) {
		v.approachTargets()
		count = max(count, v.layer+1)
	}
	p.layers = make([][]*vertex, count)
	p.gaps = make([]gap, count-1)
}

// approachTargets moves a node as far right as it can go, unless that makes its wires longer in all.
func (v *vertex) approachTargets() {
	onward := v.leaving(right)
	if len(onward) == 0 || len(onward) < len(v.leaving(left)) {
		return
	}
	v.layer = math.MaxInt
	for _, r := range onward {
		v.layer = min(v.layer, r.ends[right].layer-1)
	}
}

// breakCycles reverses the routes that lead back to a node on the way from a source. It returns the nodes in an order
// in which every route then leads to a later one.
func (p *part) breakCycles() []*vertex {
	var finished []*vertex
	seen, onPath := map[*vertex]bool{}, map[*vertex]bool{}
	var visit func(v *vertex)
	visit = func(v *vertex) {
		if seen[v] {
			return
		}
		seen[v], onPath[v] = true, true
		for _, r := range v.leaving(right) {
			r.reversed = onPath[r.ends[right]]
			visit(r.ends[right])
		}
		onPath[v] = false
		finished = append(finished, v)
	}
	for _, v := range p.nodes {
		if len(v.leaving(left)) == 0 {
			visit(v)
		}
	}
	for _, v := range p.nodes {
		visit(v)
	}
	for _, r := range p.routes {
		if r.reversed {
			slices.Reverse(r.ends[:])
		}
	}
	slices.Reverse(finished)
	return finished
}
