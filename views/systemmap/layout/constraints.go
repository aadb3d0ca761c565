package layout

// row is an unknown in a system of constraints, each of which keeps one row some way below another.
type row struct {
	value  int
	pushes []push
}

// push keeps a row at least so far below the one that has the push.
type push struct {
	row *row
	by  int
}

// solver keeps every row as high as its constraints allow, and refuses changes that take a row past the limit.
type solver struct {
	limit int
	// moved has the earlier values of the rows that the present attempt has changed.
	moved []earlier
}

type earlier struct {
	row   *row
	value int
}

// keepBelow adds the constraint lower >= upper + by. If that cannot hold, it changes nothing and reports false.
func (s *solver) keepBelow(upper, lower *row, by int) bool {
	if !s.sink(lower, upper.value+by, upper) {
		return false
	}
	upper.pushes = append(upper.pushes, push{lower, by})
	return true
}

// tie adds the constraint b == a + by, as keepBelow does.
func (s *solver) tie(a, b *row, by int) {
	if b.value > a.value+by {
		a, b, by = b, a, -by
	}
	if s.keepBelow(a, b, by) {
		b.pushes = append(b.pushes, push{a, -by})
	}
}

// sink moves a row down to a value, with all that it pushes. It undoes that and reports false if the fixed row would
// move, or if any would pass the limit.
func (s *solver) sink(start *row, value int, fixed *row) bool {
	s.moved = s.moved[:0]
	set := func(r *row, value int) bool {
		if value <= r.value {
			return true
		}
		s.moved = append(s.moved, earlier{r, r.value})
		r.value = value
		return r != fixed && value <= s.limit
	}
	possible := set(start, value)
	for i := 0; possible && i < len(s.moved); i++ {
		r := s.moved[i].row
		for _, p := range r.pushes {
			possible = possible && set(p.row, r.value+p.by)
		}
	}
	if !possible {
		s.undo()
	}
	return possible
}

// undo takes back the last sink.
func (s *solver) undo() {
	for i := len(s.moved) - 1; i >= 0; i-- {
		s.moved[i].row.value = s.moved[i].value
	}
}
