package layout

import "cmp"

// findPlace moves a part to the highest place that is within the width, and below or beside all that is taken.
func findPlace(taken []Box, part Box, width int) Box {
	const columnsApart, rowsApart = 4, 1
	at := func(x int) Box {
		moved := part
		moved.X = x
		for _, other := range taken {
			if other.X < moved.Right()+columnsApart && moved.X < other.Right()+columnsApart {
				moved.Y = max(moved.Y, other.Bottom()+rowsApart)
			}
		}
		return moved
	}
	best := at(0)
	for _, other := range taken {
		beside := at(other.Right() + columnsApart)
		if beside.Right() <= width && cmp.Or(cmp.Compare(beside.Y, best.Y), cmp.Compare(beside.X, best.X)) < 0 {
			best = beside
		}
	}
	return best
}

// outline covers a placed part with a box for each column and each gap, from the top down to its lowest cell.
func (p *part) outline(bounds Box) (boxes []Box) {
	for i, layer := range p.layers {
		column := Box{X: bounds.X + p.columns[i].x, Y: bounds.Y, Width: p.columns[i].width}
		column.Height = layer[len(layer)-1].bottom.value
		boxes = append(boxes, column)
		if i == len(p.gaps) {
			break
		}
		between := Box{X: column.Right(), Y: bounds.Y, Width: bounds.X + p.columns[i+1].x - column.Right()}
		for _, n := range p.gaps[i].nets {
			between.Height = max(between.Height, n.pins[left][0].row.value+1)
			for _, r := range n.runs {
				between.Height = max(between.Height, r.last+1)
			}
		}
		boxes = append(boxes, between)
	}
	return boxes
}
