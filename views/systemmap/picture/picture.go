// Package picture draws a graph of services and topics. A Picture is laid out once, with room for any figures, and then
// draws each graph that has the same shape.
package picture

import (
	"slices"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/graph"
	"batchscope/views/systemmap/layout"
)

// Request says what to show, and in how many cells.
type Request struct {
	// Centre is the node whose neighbourhood a large map shows. CameFrom is shown too, if it is a neighbour.
	Centre, CameFrom graph.ID
	// Filter, if set, leaves only the nodes whose names contain it, and their neighbours.
	Filter        string
	Width, Height int
}

// Item is something that can be selected: a node, or a count of nodes that are left out.
type Item struct {
	// ID is zero for the count that ends the list of topics without arrows.
	ID graph.ID
	// More marks the count of the neighbours that ID has on one Side.
	More bool
	Side Direction
}

type item struct {
	Item
	box layout.Box
	// node is the index of ID in the graph, and role the one that it was laid out for.
	node int
	role deadletter.Role
	// name has the lines of a node's name, and count is the number that a More stands for.
	name  []string
	count int
	// listed marks a topic in the list of those without arrows.
	listed bool
}

func (it item) isService() bool { return !it.More && it.ID.Kind == graph.Service }

// wire stands for the arrows between two items. A service that reads a topic in two groups has one wire for both.
type wire struct {
	layout.Edge
	layout.Wire
	arrows []int
}

// Picture is a map that has been laid out.
type Picture struct {
	// Around is set if the map is too large to be shown whole. Hidden counts the nodes that are left out.
	Around bool
	Hidden int
	// Matches counts the nodes that pass the filter, and First is the item to select if no other is.
	Matches int
	First   Item

	index *Index
	form  form
	items []item
	wires []wire
	// listTop is the row of the heading above the topics without arrows, if there is such a list.
	listTop       int
	width, height int
}

// New lays out a graph in the roomiest form that shows the most of it.
func New(g *graph.Graph, index *Index, r Request) *Picture {
	e := newExcerpt(g, index, r)
	var best *Picture
	bestScore := -1
	for _, f := range forms {
		p := &Picture{Around: e.around, Matches: len(e.matches), index: index, form: f}
		p.arrange(e, r)
		if score := p.score(r); score > bestScore {
			best, bestScore = p, score
		}
		if p.width <= r.Width && p.height <= r.Height {
			break
		}
	}
	best.Hidden = e.unlisted
	if e.around || r.Filter != "" {
		best.Hidden = len(g.Nodes) - len(e.drawn) - len(e.listed)
	}
	best.First = best.End(false)
	for _, node := range slices.Backward(e.matches[:min(len(e.matches), mostAround)]) {
		if match := (Item{ID: g.Nodes[node].ID}); best.Has(match) {
			best.First = match
		}
	}
	return best
}

// score counts the items on the first screen. Those of the first part count more, since it is what the map is about.
func (p *Picture) score(r Request) (score int) {
	const firstPart = 10
	for _, it := range p.items {
		switch {
		case it.box.Right() > r.Width || it.box.Bottom() > r.Height:
		case it.box.Part == 0:
			score += firstPart
		default:
			score++
		}
	}
	return score
}

func (p *Picture) arrange(e *excerpt, r Request) {
	var shapes layout.Graph
	itemOf := map[int]int{}
	for _, node := range e.nodes() {
		itemOf[node] = len(p.items)
		it := p.nodeItem(e.graph, node)
		p.items = append(p.items, it)
		shapes.Nodes = append(shapes.Nodes, p.shape(e.graph, it))
	}
	for _, node := range e.nodes() {
		p.connect(e.graph, node, itemOf)
	}
	for _, it := range p.items[len(shapes.Nodes):] {
		shapes.Nodes = append(shapes.Nodes, layout.Node{Width: moreWidth(it.count), Body: 1, Slim: true})
	}
	for _, w := range p.wires {
		shapes.Edges = append(shapes.Edges, w.Edge)
	}
	for _, node := range e.leading {
		shapes.Leading = append(shapes.Leading, itemOf[node])
	}
	room := layout.Room{Width: r.Width, Height: r.Height, Stretch: p.form.stretch, Airy: p.form.airy}
	plan := layout.Arrange(shapes, room)
	for i := range p.items {
		p.items[i].box = plan.Boxes[i]
	}
	for i := range p.wires {
		p.wires[i].Wire = plan.Wires[i]
	}
	p.width, p.height = plan.Width, plan.Height
	p.arrangeList(e, r.Width)
}

func (p *Picture) nodeItem(g *graph.Graph, index int) item {
	node := &g.Nodes[index]
	return item{Item: Item{ID: node.ID}, node: index, role: node.Role, name: nameLines(node.Name, p.form.longestName)}
}

// connect adds the wires that leave a node, and a count for the neighbours that are left out on either side of it.
func (p *Picture) connect(g *graph.Graph, node int, itemOf map[int]int) {
	near := itemOf[node]
	// An inferred arrow that shared a line with others would look as certain as they are.
	isInferred := func(arrow int) bool { return g.Arrows[arrow].KnownBy == graph.Inferred }
	for _, d := range directions {
		var leftOut []int
		hidden := map[int]bool{}
		for _, arrow := range p.index.arrows[node][d] {
			farNode := p.index.ends[arrow][d]
			if far, drawn := itemOf[farNode]; !drawn {
				leftOut = append(leftOut, arrow)
				hidden[farNode] = true
			} else if d == Downstream && far != near {
				p.addWire(layout.Edge{From: near, To: far, Apart: isInferred(arrow)}, arrow)
			}
		}
		if len(leftOut) == 0 {
			continue
		}
		edge := layout.Edge{From: near, To: len(p.items), Apart: slices.ContainsFunc(leftOut, isInferred)}
		if d == Upstream {
			edge.From, edge.To = edge.To, edge.From
		}
		p.wires = append(p.wires, wire{Edge: edge, arrows: leftOut})
		more := Item{ID: p.items[near].ID, More: true, Side: d}
		p.items = append(p.items, item{Item: more, node: node, count: len(hidden)})
	}
}

func (p *Picture) addWire(edge layout.Edge, arrow int) {
	at := slices.IndexFunc(p.wires, func(w wire) bool { return w.Edge == edge })
	if at < 0 {
		at = len(p.wires)
		p.wires = append(p.wires, wire{Edge: edge})
	}
	p.wires[at].arrows = append(p.wires[at].arrows, arrow)
}

// Outdated reports whether a topic has turned out to hold retries or dead letters, and so needs room for that mark.
func (p *Picture) Outdated(g *graph.Graph) bool {
	return slices.ContainsFunc(p.items, func(it item) bool { return !it.More && g.Nodes[it.node].Role != it.role })
}

// Empty reports whether there is nothing to draw.
func (p *Picture) Empty() bool { return len(p.items) == 0 }

// Has reports whether an item is in the picture.
func (p *Picture) Has(wanted Item) bool { return p.find(wanted) >= 0 }

// HasMore reports whether some of a node's neighbours are left out.
func (p *Picture) HasMore(id graph.ID) bool {
	return slices.ContainsFunc(p.items, func(it item) bool { return it.More && it.ID == id })
}

// Count is the number of nodes that a More stands for.
func (p *Picture) Count(more Item) int { return p.items[p.find(more)].count }

// Nodes lists the nodes in the picture.
func (p *Picture) Nodes() (ids []graph.ID) {
	for _, it := range p.items {
		if !it.More {
			ids = append(ids, it.ID)
		}
	}
	return ids
}

func (p *Picture) find(wanted Item) int {
	return slices.IndexFunc(p.items, func(it item) bool { return it.Item == wanted })
}
