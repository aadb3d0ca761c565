package layout

import "slices"

// run is a vertical line in a gap, with the horizontal lines that leave it to either side.
type run struct {
	net  *net
	rows [2][]int
	// first and last are its top and bottom rows.
	first, last int
	// x counts from the gap's first run, until assignColumns makes it a column of the part.
	x int
}

func newRun(n *net, lefts, rights []int) *run {
	all := slices.Concat(lefts, rights)
	return &run{net: n, rows: [2][]int{lefts, rights}, first: slices.Min(all), last: slices.Max(all)}
}

// precedes reports whether r has to lie left of other. It does if one row leaves r to the left and other to the right,
// since the two lines would otherwise overlap.
func (r *run) precedes(other *run) bool {
	if r.net == other.net {
		return r != other && r == r.net.runs[0]
	}
	return slices.ContainsFunc(r.rows[left], func(row int) bool { return slices.Contains(other.rows[right], row) })
}

// crossings counts those that the two runs have if r lies left of other.
func (r *run) crossings(other *run) int {
	return other.spans(r.rows[right]) + r.spans(other.rows[left])
}

func (r *run) spans(rows []int) (count int) {
	for _, row := range rows {
		if r.first <= row && row <= r.last {
			count++
		}
	}
	return count
}

// placeRuns gives each net that bends its runs, and returns how many columns they take.
func (g *gap) placeRuns() (columns int) {
	taken := map[int]bool{}
	for _, n := range g.nets {
		var rows [2][]int
		for s, pins := range n.pins {
			for _, pin := range pins {
				rows[s] = append(rows[s], pin.row.value)
				taken[pin.row.value] = true
			}
		}
		if r := newRun(n, rows[left], rows[right]); r.first < r.last {
			n.runs = []*run{r}
		}
	}
	sorted, blocked := g.sortRuns()
	for blocked != nil {
		blocked.divide(taken)
		sorted, blocked = g.sortRuns()
	}
	for i, r := range sorted {
		for _, before := range sorted[:i] {
			switch {
			case before.precedes(r) || before.crossings(r) > 0:
				// Without a cell between them, a corner would seem to join the line beside it.
				r.x = max(r.x, before.x+2)
			case before.first <= r.last && r.first <= before.last:
				r.x = max(r.x, before.x+1)
			}
		}
		columns = max(columns, r.x+1)
	}
	return columns
}

// sortRuns orders the runs from the left, with few crossings. If some have to precede each other in a circle, it
// returns one of those instead.
func (g *gap) sortRuns() (sorted []*run, blocked *run) {
	var waiting []*run
	for _, n := range g.nets {
		waiting = append(waiting, n.runs...)
	}
	// A run's regret is how many more crossings it has before all that wait than after them.
	regret, blockers := map[*run]int{}, map[*run]int{}
	count := func(r, other *run, sign int) {
		regret[r] += sign * (r.crossings(other) - other.crossings(r))
		if other.precedes(r) {
			blockers[r] += sign
		}
	}
	for _, r := range waiting {
		for _, other := range waiting {
			count(r, other, 1)
		}
	}
	for len(waiting) > 0 {
		best := -1
		for i, r := range waiting {
			if blockers[r] == 0 && (best < 0 || regret[r] < regret[waiting[best]]) {
				best = i
			}
		}
		if best < 0 {
			return nil, inCircle(waiting)
		}
		next := waiting[best]
		sorted = append(sorted, next)
		waiting = slices.Delete(waiting, best, best+1)
		for _, r := range waiting {
			count(r, next, -1)
		}
	}
	return sorted, nil
}

// inCircle walks back through runs that all wait for another, until it meets one again.
func inCircle(waiting []*run) *run {
	seen := map[*run]bool{}
	r := waiting[0]
	for !seen[r] {
		seen[r] = true
		r = waiting[slices.IndexFunc(waiting, func(other *run) bool { return other.precedes(r) })]
	}
	return r
}

// divide replaces a run by two, which are joined in a row that nothing else uses. No run has to precede the first or
// follow the second, so neither can be in a circle.
func (r *run) divide(taken map[int]bool) {
	middle := (r.first + r.last) / 2
	bridge := middle
	for distance := 1; taken[bridge]; distance++ {
		bridge = middle + distance
		if taken[bridge] && distance <= middle {
			bridge = middle - distance
		}
	}
	taken[bridge] = true
	r.net.runs = []*run{newRun(r.net, r.rows[left], []int{bridge}), newRun(r.net, []int{bridge}, r.rows[right])}
}
