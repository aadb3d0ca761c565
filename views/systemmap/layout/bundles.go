package layout

import "slices"

// bundle gathers the routes into stars, whose routes share a node and may therefore share their lines. Each star has
// its own pin on every node that it meets, so two stars never run together.
func (p *part) bundle() {
	done := map[*route]bool{}
	for _, slim := range []bool{true, false} {
		for _, hub := range p.nodes {
			if hub.Slim != slim {
				continue
			}
			for _, s := range []side{right, left} {
				for _, spokes := range hub.stars(s, done) {
					p.connect(hub, s, spokes, done)
				}
			}
		}
	}
	for _, r := range p.routes {
		if !done[r] {
			p.connect(r.ends[left], right, []*route{r}, done)
		}
	}
}

// stars returns the sets of two or more routes that may leave a node together on one side.
func (v *vertex) stars(s side, done map[*route]bool) (stars [][]*route) {
	for _, r := range v.leaving(s) {
		// The two wires between a pair of nodes are easier to read side by side.
		if done[r] || !v.Slim && r.hasTwin() {
			continue
		}
		at := slices.IndexFunc(stars, func(star []*route) bool {
			return star[0].reversed == r.reversed && star[0].apart == r.apart
		})
		if at < 0 {
			stars = append(stars, []*route{r})
		} else {
			stars[at] = append(stars[at], r)
		}
	}
	return slices.DeleteFunc(stars, func(star []*route) bool { return len(star) < 2 })
}

func (r *route) hasTwin() bool {
	return slices.ContainsFunc(r.ends[left].routes, func(other *route) bool { return other != r && other.ends == r.ends })
}

// connect makes the nets and lanes of the routes that leave a hub on one side.
func (p *part) connect(hub *vertex, outward side, routes []*route, done map[*route]bool) {
	bundle, reversed := routes[0].index, routes[0].reversed
	step := 1
	if outward == left {
		step = -1
	}
	for near, onward := hub, routes; len(onward) > 0; {
		layer := near.layer + step
		g := &p.gaps[min(near.layer, layer)]
		n := &net{bundle: bundle, reversed: reversed}
		g.nets = append(g.nets, n)
		stem := n.attach(near, outward.opposite())
		branch := func(to *vertex, through ...*route) {
			l := &link{}
			l.ends[outward.opposite()], l.ends[outward] = stem, n.attach(to, outward)
			g.links = append(g.links, l)
			for _, r := range through {
				l.weight = max(l.weight, r.weight)
				r.links = append(r.links, l)
			}
		}
		var passing []*route
		for _, r := range onward {
			if far := r.ends[outward]; far.layer == layer {
				branch(far, r)
			} else {
				passing = append(passing, r)
			}
		}
		if len(passing) > 0 {
			near = &vertex{Node: Node{Body: 1, Slim: true}, index: lane, layer: layer}
			branch(near, passing...)
		}
		onward = passing
	}
	for _, r := range routes {
		r.bundle = bundle
		done[r] = true
		if outward == left {
			slices.Reverse(r.links)
		}
	}
}

// attach gives the net a pin on a vertex that lies on one of its sides.
func (n *net) attach(v *vertex, s side) *pin {
	added := &pin{vertex: v, net: n}
	n.pins[s] = append(n.pins[s], added)
	v.pins[s.opposite()] = append(v.pins[s.opposite()], added)
	return added
}
