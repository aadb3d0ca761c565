// Package maptest makes up graphs for the tests of the map.
package maptest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
)

// ID reads a name in parentheses as a service's, and any other as a topic's.
func ID(word string) graph.ID {
	if name, is := strings.CutPrefix(word, "("); is {
		return graph.ID{Kind: graph.Service, Name: strings.TrimSuffix(name, ")")}
	}
	return graph.ID{Kind: graph.Topic, Name: word}
}

// Graph makes a graph from paths such as "(shop) orders (billing)". Arrows between topics are inferred, and the others
// are known in the given way. Each service reads in a group of its own name.
func Graph(knownBy graph.KnownBy, paths ...string) *graph.Graph {
	g := &graph.Graph{Loaded: true, Shape: 1}
	var ids []graph.ID
	read := map[graph.ID]bool{}
	for _, path := range paths {
		for i, word := range strings.Fields(path) {
			ids = append(ids, ID(word))
			if i > 0 {
				arrow := newArrow(ids[len(ids)-2], ID(word), knownBy)
				g.Arrows = append(g.Arrows, arrow)
				read[arrow.From] = read[arrow.From] || arrow.Group != ""
			}
		}
	}
	slices.SortFunc(ids, graph.ID.Compare)
	for _, id := range slices.Compact(ids) {
		node := graph.Node{ID: id, Instances: 2, Groups: []string{id.Name}}
		if id.Kind == graph.Topic {
			node = graph.Node{ID: id, Unread: !read[id], Role: deadletter.RoleByName(id.Name)}
			node.Rate = graph.Figure[float64]{Value: 40, Known: true}
			node.Records = graph.Figure[int64]{Value: 17, Known: true}
		}
		g.Nodes = append(g.Nodes, node)
	}
	return g
}

func newArrow(from, to graph.ID, knownBy graph.KnownBy) graph.Arrow {
	arrow := graph.Arrow{From: from, To: to, KnownBy: knownBy, Rate: graph.Figure[float64]{Value: 38, Known: true}}
	if knownBy == graph.Polled {
		arrow.Source = graph.FromGroup
	}
	switch {
	case to.Kind == graph.Service:
		arrow.Group, arrow.Verdict.Status = to.Name, ledger.LagOK
		arrow.Lag = graph.Figure[int64]{Value: 12, Known: true}
	case from.Kind == graph.Topic:
		arrow.KnownBy, arrow.Source = graph.Inferred, graph.FromSample
	}
	return arrow
}

// Arrow finds an arrow that the graph has.
func Arrow(g *graph.Graph, from, to string) *graph.Arrow {
	at := slices.IndexFunc(g.Arrows, func(a graph.Arrow) bool { return a.From == ID(from) && a.To == ID(to) })
	return &g.Arrows[at]
}

// Company has a pipeline with a retry topic, a bottleneck and a stopped group, and several small parts.
func Company() *graph.Graph {
	g := Graph(graph.Seen,
		"(shop) orders (billing) payments (shipping) shipments", "(billing) orders.retry (billing) orders.dlq",
		"orders (loyalty)", "(till) payments (audit)", "(gps-gateway) courier-gps (dispatch)", "(crm) customers",
		"(doorstep) deliveries", "(garage) scooters", "playground")
	slow := Arrow(g, "orders", "(loyalty)")
	slow.Lag.Value, slow.Verdict.Status = 1240, ledger.LagFallingBehind
	g.Bottleneck = &graph.Bottleneck{Arrow: *slow}
	idle := Arrow(g, "payments", "(audit)")
	idle.KnownBy, idle.Source, idle.Verdict.Status = graph.Polled, graph.FromGroup, ledger.LagStopped
	g.Node(ID("(audit)")).Stopped = true
	return g
}

// Numbered returns count paths. In the nth, each %[1]d of the format stands for n.
func Numbered(format string, count int) (paths []string) {
	for i := range count {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

// Random makes a tangle with cycles, arrows of all kinds, and names that are long, wide or hostile.
func Random(random *rand.Rand, nodes, arrows int) *graph.Graph {
	names := []string{"a", "orders.retry", "x.dlq", "世界の注文", "e\u0301\x1b[2J", "─▶│", strings.Repeat("long-", 20)}
	var paths []string
	for i := range nodes {
		word := fmt.Sprint(names[random.IntN(len(names))], i)
		if random.IntN(2) == 0 {
			word = "(" + word + ")"
		}
		paths = append(paths, word)
	}
	for range arrows {
		from, to := paths[random.IntN(nodes)], paths[random.IntN(nodes)]
		joinsServices := ID(from).Kind == graph.Service && ID(to).Kind == graph.Service
		if path := from + " " + to; from != to && !joinsServices && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	g := Graph(graph.Seen, paths...)
	for i := range g.Arrows {
		arrow := &g.Arrows[i]
		if arrow.KnownBy == graph.Seen && random.IntN(2) == 0 {
			arrow.KnownBy = graph.Polled
		}
		if arrow.Group != "" && random.IntN(4) == 0 {
			g.Bottleneck = &graph.Bottleneck{Arrow: *arrow}
		}
	}
	return g
}
