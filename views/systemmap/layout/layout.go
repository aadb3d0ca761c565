// Package layout places the nodes of a directed graph in columns from left to right, on a grid of character cells, and
// routes a wire for each edge. The same graph in the same room always gets the same plan.
//
// Wires touch only if they belong to one bundle, and all the wires of a bundle have the same source or the same target.
// So a reader who follows the lines in any direction cannot find an edge that the graph does not have. Wires of
// different bundles meet only where one runs straight across the other.
package layout

import (
	"cmp"
	"slices"
)

// Node is the least space that a node needs. It is widened to its column, and its body grows to take more wires.
type Node struct {
	Width int
	// Wires meet only the rows of the Body. Above and Below count the rows on either side of it.
	Above, Body, Below int
	// Slim nodes grow as little as possible: their wires are bundled first, and meet adjacent rows.
	Slim bool
}

// Edge joins two different nodes, by their indexes. No edge may be listed twice.
type Edge struct {
	From, To int
	// Apart edges share lines only with each other.
	Apart bool
}

// Graph is what is to be laid out.
type Graph struct {
	Nodes []Node
	Edges []Edge
	// Leading has the nodes whose parts are placed first. The other parts follow, the largest first.
	Leading []int
}

// Room is the space to aim for. A plan is larger if the graph needs more.
type Room struct {
	Width, Height int
	// Stretch is the most cells by which the wires between two columns are lengthened, if there is width to spare.
	Stretch int
	// Airy asks for a blank row between all nodes, and not only beside the slim ones, if there is height to spare.
	// It also keeps small parts out of the empty corners of larger ones.
	Airy bool
}

// Point is a cell.
type Point struct{ X, Y int }

// Box is the place of a node.
type Box struct {
	X, Y, Width, Height int
	// Part is the same for nodes that are connected. The part that was placed first is 0.
	Part int
}

// Right is the first column after the box.
func (b Box) Right() int { return b.X + b.Width }

// Bottom is the first row below the box.
func (b Box) Bottom() int { return b.Y + b.Height }

// Wire is the path of an edge.
type Wire struct {
	Bundle int
	// Cells run from the cell beside the source to the cell beside the target. Both ends are horizontal, and at least
	// one horizontal cell other than the last is this wire's alone.
	Cells []Point
}

// Plan has a box for each node and a wire for each edge, at the same indexes.
type Plan struct {
	Width, Height int
	Boxes         []Box
	Wires         []Wire
}

// Arrange lays a graph out. It is meant for as many nodes as a person can read, which is a hundred or so.
func Arrange(graph Graph, room Room) Plan {
	plan := Plan{Boxes: make([]Box, len(graph.Nodes)), Wires: make([]Wire, len(graph.Edges))}
	var taken []Box
	for number, p := range split(graph) {
		p.assignLayers()
		p.bundle()
		p.order()
		p.assignRows(room)
		p.assignColumns(room)
		bounds := findPlace(taken, Box{Width: p.width, Height: p.height, Part: number}, room.Width)
		if room.Airy {
			taken = append(taken, bounds)
		} else {
			taken = append(taken, p.outline(bounds)...)
		}
		plan.Width = max(plan.Width, bounds.Right())
		plan.Height = max(plan.Height, bounds.Bottom())
		p.copyTo(&plan, bounds)
	}
	return plan
}

// split returns the connected parts of a graph, in the order in which they are to be placed.
func split(graph Graph) []*part {
	vertices := make([]*vertex, len(graph.Nodes))
	for i, node := range graph.Nodes {
		vertices[i] = &vertex{Node: node, index: i}
	}
	for i, edge := range graph.Edges {
		r := &route{index: i, apart: edge.Apart, ends: [2]*vertex{vertices[edge.From], vertices[edge.To]}}
		for _, end := range r.ends {
			end.routes = append(end.routes, r)
		}
	}
	taken := make([]bool, len(vertices))
	var parts []*part
	gather := func(start int) {
		if !taken[start] {
			parts = append(parts, partAround(vertices[start], taken))
		}
	}
	for _, start := range graph.Leading {
		gather(start)
	}
	leading := len(parts)
	for start := range vertices {
		gather(start)
	}
	slices.SortStableFunc(parts[leading:], func(a, b *part) int { return cmp.Compare(len(b.nodes), len(a.nodes)) })
	return parts
}

func partAround(start *vertex, taken []bool) *part {
	p := &part{nodes: []*vertex{start}}
	taken[start.index] = true
	for i := 0; i < len(p.nodes); i++ {
		for _, r := range p.nodes[i].routes {
			if r.ends[left] == p.nodes[i] {
				p.routes = append(p.routes, r)
			}
			for _, end := range r.ends {
				if !taken[end.index] {
					taken[end.index] = true
					p.nodes = append(p.nodes, end)
				}
			}
		}
	}
	slices.SortFunc(p.nodes, func(a, b *vertex) int { return cmp.Compare(a.index, b.index) })
	slices.SortFunc(p.routes, func(a, b *route) int { return cmp.Compare(a.index, b.index) })
	return p
}

func (p *part) copyTo(plan *Plan, bounds Box) {
	for _, v := range p.nodes {
		column := p.columns[v.layer]
		plan.Boxes[v.index] = Box{
			X: bounds.X + column.x, Y: bounds.Y + v.top.value,
			Width: column.width, Height: v.bottom.value - v.top.value, Part: bounds.Part,
		}
	}
	for _, r := range p.routes {
		cells := p.trace(r)
		for i := range cells {
			cells[i].X += bounds.X
			cells[i].Y += bounds.Y
		}
		plan.Wires[r.index] = Wire{Bundle: r.bundle, Cells: cells}
	}
}
