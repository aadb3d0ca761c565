package picture

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/graph"
	"batchscope/themes"
)

// The limits on what is drawn.
const (
	// A map with more nodes that have arrows, or with more arrows, is shown one neighbourhood at a time.
	mostNodes, mostArrows = 60, 100
	// A neighbourhood has this many nodes at most, and a filter shows this many of its matches.
	mostAround = 24
	// A few topics without arrows are drawn like any others. More go into a list, which also has a limit.
	fewLoose, mostLoose = 6, 48
)

// excerpt is the part of a graph that is drawn. It refers to nodes by their indexes.
type excerpt struct {
	graph *graph.Graph
	index *Index
	// centre is -1 if the request names no node of the graph.
	centre   int
	cameFrom graph.ID
	// fan is the most neighbours that a neighbourhood adds on one side of its centre. Other nodes get half as many.
	fan int
	// drawn has the nodes that are laid out, and leading those whose parts come first.
	drawn   map[int]bool
	leading []int
	// listed are topics without arrows, and unlisted counts those for which the list has no room.
	listed   []int
	unlisted int
	// around is set for a neighbourhood. matches has the nodes that pass the filter, the closest first.
	around  bool
	matches []int
}

func newExcerpt(g *graph.Graph, index *Index, r Request) *excerpt {
	const rowsPerNode, leastFan, mostFan = 4, 3, 10
	e := &excerpt{graph: g, index: index, drawn: map[int]bool{}}
	e.fan = max(leastFan, min(r.Height/rowsPerNode, mostFan))
	e.centre, e.cameFrom = -1, r.CameFrom
	if node, found := index.Find(r.Centre); found {
		e.centre = node
	}
	var connected, loose []int
	for _, node := range e.candidates(r.Filter) {
		if g.Nodes[node].Kind == graph.Topic && !index.hasArrows(node) {
			loose = append(loose, node)
		} else {
			connected = append(connected, node)
		}
	}
	switch {
	case r.Filter != "":
		e.drawMatches(connected)
	case len(connected) <= mostNodes && len(g.Arrows) <= mostArrows:
		for _, node := range connected {
			e.drawn[node] = true
		}
	default:
		e.drawAround(connected, r.Width*r.Height)
		return e
	}
	e.list(loose)
	return e
}

// Matches reports whether a name passes a filter. All names pass the empty one.
func Matches(name, filter string) bool {
	return filter == "" || strings.Contains(strings.ToLower(name), strings.ToLower(filter))
}

// candidates returns the nodes that pass the filter.
func (e *excerpt) candidates(filter string) (nodes []int) {
	for i := range e.graph.Nodes {
		if Matches(e.graph.Nodes[i].Name, filter) {
			nodes = append(nodes, i)
		}
	}
	if filter != "" {
		slices.SortStableFunc(nodes, func(a, b int) int {
			return cmp.Compare(len(e.graph.Nodes[a].Name), len(e.graph.Nodes[b].Name))
		})
		e.matches = nodes
	}
	return nodes
}

// drawMatches draws the first matches with their neighbours.
func (e *excerpt) drawMatches(matches []int) {
	matches = matches[:min(len(matches), mostAround)]
	e.leading = matches[:min(len(matches), 1)]
	for _, node := range matches {
		e.drawn[node] = true
	}
	for _, node := range matches {
		e.drawNeighbours(node, e.fan, 2*mostAround)
	}
}

// drawAround draws the neighbourhood of the centre. If that leaves much of the screen empty, the
// neighbourhoods of the bottleneck and of other nodes follow.
func (e *excerpt) drawAround(others []int, cells int) {
	// A node with its wires and the space around it takes about this much of the screen.
	const cellsPerNode = 130
	e.around = true
	enough := max(2, min(cells/cellsPerNode, mostAround))
	if e.centre >= 0 {
		e.leading = []int{e.centre}
		e.spread(e.centre, e.fan, max(enough, 2*e.fan+1))
	}
	if b := e.graph.Bottleneck; b != nil {
		others = slices.Insert(others, 0, e.index.nodes[b.Arrow.To])
	}
	for _, node := range others {
		if len(e.drawn) >= enough-1 {
			return
		}
		if !e.drawn[node] && e.drawnBeside(node, Upstream)+e.drawnBeside(node, Downstream) == 0 {
			e.leading = append(e.leading, node)
			e.spread(node, e.fan, enough)
		}
	}
}

// spread draws a node and those nearest to it, until most nodes are drawn in all.
func (e *excerpt) spread(centre, fan, most int) {
	e.drawn[centre] = true
	queue := e.drawNeighbours(centre, fan, most)
	for i := 0; i < len(queue); i++ {
		queue = append(queue, e.drawNeighbours(queue[i], (e.fan+1)/2, most)...)
	}
}

// drawNeighbours adds nodes until a node has fan of them on each side, and returns them. The node that the user came
// from is first, and then the readers in trouble.
func (e *excerpt) drawNeighbours(node, fan, most int) (added []int) {
	for _, d := range directions {
		arrows := slices.Clone(e.index.arrows[node][d])
		slices.SortStableFunc(arrows, func(a, b int) int { return cmp.Compare(e.urgency(b), e.urgency(a)) })
		room := fan - e.drawnBeside(node, d)
		for _, arrow := range arrows {
			if far := e.index.ends[arrow][d]; !e.drawn[far] && room > 0 && len(e.drawn) < most {
				e.drawn[far] = true
				added = append(added, far)
				room--
			}
		}
	}
	return added
}

// drawnBeside counts the arrows on one side of a node whose other ends are drawn.
func (e *excerpt) drawnBeside(node int, d Direction) (count int) {
	for _, arrow := range e.index.arrows[node][d] {
		if e.drawn[e.index.ends[arrow][d]] {
			count++
		}
	}
	return count
}

func (e *excerpt) urgency(index int) int {
	arrow := &e.graph.Arrows[index]
	switch {
	case arrow.From == e.cameFrom || arrow.To == e.cameFrom:
		return severity(themes.Bad) + 2
	case IsBottleneck(e.graph, arrow):
		return severity(themes.Bad) + 1
	default:
		return severity(statusRole(arrow.Verdict.Status))
	}
}

// list takes the topics without arrows. Those for retries and dead letters come first.
func (e *excerpt) list(loose []int) {
	if len(loose) <= fewLoose {
		for _, node := range loose {
			e.drawn[node] = true
		}
		return
	}
	rank := func(node int) deadletter.Role { return e.graph.Nodes[node].Role }
	if e.matches == nil {
		slices.SortStableFunc(loose, func(a, b int) int { return cmp.Compare(rank(b), rank(a)) })
	}
	for i, node := range loose {
		if i < mostLoose || node == e.centre {
			e.listed = append(e.listed, node)
		}
	}
	e.unlisted = len(loose) - len(e.listed)
}

// nodes returns the drawn nodes in the graph's order, so that the same nodes always get the same layout.
func (e *excerpt) nodes() []int { return slices.Sorted(maps.Keys(e.drawn)) }
