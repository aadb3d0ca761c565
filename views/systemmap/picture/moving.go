package picture

import (
	"cmp"
	"slices"
)

// Step is a direction on the screen.
type Step struct{ x, y int }

// The steps.
var (
	Left  = Step{x: -1}
	Right = Step{x: 1}
	Up    = Step{y: -1}
	Down  = Step{y: 1}
)

// Next returns the item that a step leads to, or the same item if there is none that way.
// Left and right go to the next column, along a wire if there is one. Up and down stay in the column while they can.
func (p *Picture) Next(from Item, step Step) Item {
	start := p.find(from)
	if start < 0 {
		return p.First
	}
	best, bestCost := start, []int(nil)
	for i := range p.items {
		if cost := p.cost(start, i, step); cost != nil && (bestCost == nil || slices.Compare(cost, bestCost) < 0) {
			best, bestCost = i, cost
		}
	}
	return p.items[best].Item
}

// cost ranks the items that lie in the direction of a step, and is nil for the others.
func (p *Picture) cost(from, to int, step Step) []int {
	a, b := p.items[from].box, p.items[to].box
	columns := max(b.X-a.Right(), a.X-b.Right())
	rows := max(b.Y-a.Bottom(), a.Y-b.Bottom())
	offset := max(p.nameRow(to)-p.nameRow(from), p.nameRow(from)-p.nameRow(to))
	switch {
	case step.y != 0 && (rows < 0 || cmp.Compare(b.Y, a.Y) != step.y):
		return nil
	case step.y != 0 && a.Part == b.Part && a.X == b.X:
		return []int{0, rows}
	case step.y != 0:
		// A cell is about half as wide as it is high, and a step aside counts double.
		return []int{1, rows + max(0, columns+1), max(b.X-a.X, a.X-b.X)}
	case columns < 0 || cmp.Compare(b.X, a.X) != step.x:
		return nil
	case a.Part != b.Part:
		return []int{1, max(0, rows+1), columns, offset}
	case p.joins(from, to):
		return []int{0, max(b.X-a.X, a.X-b.X), 0, offset}
	default:
		return []int{0, max(b.X-a.X, a.X-b.X), 1, offset}
	}
}

// nameRow is the row in which an item's first wires meet it.
func (p *Picture) nameRow(index int) int {
	it := p.items[index]
	if it.isService() {
		return it.box.Y + 1
	}
	return it.box.Y
}

func (p *Picture) joins(a, b int) bool {
	return slices.ContainsFunc(p.wires, func(w wire) bool {
		return w.From == a && w.To == b || w.From == b && w.To == a
	})
}

// Page repeats a step up or down until it has gone so many rows.
func (p *Picture) Page(from Item, step Step, rows int) Item {
	to := p.Next(from, step)
	for at := from; p.Has(from) && to != at && (p.nameRow(p.find(to))-p.nameRow(p.find(from)))*step.y < rows; {
		at, to = to, p.Next(to, step)
	}
	return to
}

// End returns the first item of the first part, or the last item of the picture. It is zero if the picture is empty.
func (p *Picture) End(last bool) Item {
	if p.Empty() {
		return Item{}
	}
	if last {
		return slices.MaxFunc(p.items, func(a, b item) int {
			return cmp.Or(cmp.Compare(a.box.Y, b.box.Y), cmp.Compare(a.box.X, b.box.X))
		}).Item
	}
	return slices.MinFunc(p.items, func(a, b item) int {
		return cmp.Or(cmp.Compare(a.box.Part, b.box.Part), cmp.Compare(a.box.X, b.box.X), cmp.Compare(a.box.Y, b.box.Y))
	}).Item
}
