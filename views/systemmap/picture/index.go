package picture

import (
	"slices"

	"batchscope/kafka/traffic/graph"
)

// Direction is one of the two sides of a node.
type Direction int

// The directions. Records come from Upstream, and go Downstream.
const (
	Upstream Direction = iota
	Downstream
)

var directions = [...]Direction{Upstream, Downstream}

// Index finds a graph's nodes and their arrows. It holds for all graphs of the same shape.
type Index struct {
	// Services and Topics count the nodes of each kind, and Writes the arrows that leave a service.
	Services, Topics, Writes int
	// Explained counts the inferred arrows that are not drawn, because a service is known to join their two topics.
	Explained int

	nodes map[graph.ID]int
	// arrows has each node's arrows in each direction, but for those that are explained. ends has each arrow's nodes.
	arrows    [][2][]int
	explained map[int][2][]int
	ends      [][2]int
}

// NewIndex indexes a graph.
func NewIndex(g *graph.Graph) *Index {
	x := &Index{
		nodes:     make(map[graph.ID]int, len(g.Nodes)),
		arrows:    make([][2][]int, len(g.Nodes)),
		explained: map[int][2][]int{},
		ends:      make([][2]int, len(g.Arrows)),
	}
	for i := range g.Nodes {
		x.nodes[g.Nodes[i].ID] = i
		if g.Nodes[i].Kind == graph.Service {
			x.Services++
		} else {
			x.Topics++
		}
	}
	for i := range g.Arrows {
		from, to := x.nodes[g.Arrows[i].From], x.nodes[g.Arrows[i].To]
		if g.Arrows[i].From.Kind == graph.Service {
			x.Writes++
		}
		x.ends[i] = [2]int{Upstream: from, Downstream: to}
		x.arrows[from][Downstream] = append(x.arrows[from][Downstream], i)
		x.arrows[to][Upstream] = append(x.arrows[to][Upstream], i)
	}
	for i := range g.Arrows {
		if g.Arrows[i].KnownBy == graph.Inferred && x.serviceJoins(g, x.ends[i]) {
			x.setAside(i)
		}
	}
	return x
}

// serviceJoins reports whether a service reads the first of two topics and writes to the second.
func (x *Index) serviceJoins(g *graph.Graph, topics [2]int) bool {
	readers := map[int]bool{}
	for _, arrow := range x.arrows[topics[Upstream]][Downstream] {
		readers[x.ends[arrow][Downstream]] = g.Arrows[arrow].To.Kind == graph.Service
	}
	return slices.ContainsFunc(x.arrows[topics[Downstream]][Upstream], func(arrow int) bool {
		return readers[x.ends[arrow][Upstream]]
	})
}

func (x *Index) setAside(arrow int) {
	x.Explained++
	for _, d := range directions {
		// The arrow lies downstream of its upstream end, and the other way round.
		node := x.ends[arrow][Downstream-d]
		x.arrows[node][d] = slices.DeleteFunc(x.arrows[node][d], func(other int) bool { return other == arrow })
		aside := x.explained[node]
		aside[d] = append(aside[d], arrow)
		x.explained[node] = aside
	}
}

// Find returns a node's index in the graph.
func (x *Index) Find(id graph.ID) (node int, found bool) {
	node, found = x.nodes[id]
	return node, found
}

// Arrows returns the indexes of all of a node's arrows, those that lead to it first.
func (x *Index) Arrows(node int) []int {
	drawn, aside := x.arrows[node], x.explained[node]
	return slices.Concat(drawn[Upstream], aside[Upstream], drawn[Downstream], aside[Downstream])
}

func (x *Index) hasArrows(node int) bool {
	return len(x.arrows[node][Upstream])+len(x.arrows[node][Downstream]) > 0
}

// isRead reports whether an arrow leads from a topic to a service.
func (x *Index) isRead(g *graph.Graph, topic int) bool {
	return slices.ContainsFunc(x.arrows[topic][Downstream], func(arrow int) bool {
		return g.Arrows[arrow].To.Kind == graph.Service
	})
}
