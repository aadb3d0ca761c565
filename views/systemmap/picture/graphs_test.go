package picture

import (
	"cmp"
	"slices"
	"strings"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
)

// idOf reads a name in parentheses as a service's, and any other as a topic's.
func idOf(word string) graph.ID {
	if name, is := strings.CutPrefix(word, "("); is {
		return graph.ID{Kind: graph.Service, Name: strings.TrimSuffix(name, ")")}
	}
	return graph.ID{Kind: graph.Topic, Name: word}
}

func compareIDs(a, b graph.ID) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// graphOf makes a graph from paths such as "(shop) orders (billing)". Arrows between topics are inferred.
func graphOf(knownBy graph.KnownBy, paths ...string) *graph.Graph {
	g := &graph.Graph{Loaded: true}
	var ids []graph.ID
	read := map[graph.ID]bool{}
	for _, path := range paths {
		for i, word := range strings.Fields(path) {
			ids = append(ids, idOf(word))
			if i == 0 {
				continue
			}
			arrow := graph.Arrow{From: ids[len(ids)-2], To: idOf(word), KnownBy: knownBy}
			arrow.Rate = graph.Figure[float64]{Value: 38, Known: true}
			if arrow.To.Kind == graph.Service {
				arrow.Group, arrow.Verdict.Status = arrow.To.Name, ledger.LagOK
				arrow.Lag = graph.Figure[int64]{Value: 12, Known: true}
				read[arrow.From] = true
			} else if arrow.From.Kind == graph.Topic {
				arrow.KnownBy = graph.Inferred
			}
			g.Arrows = append(g.Arrows, arrow)
		}
	}
	slices.SortFunc(ids, compareIDs)
	for _, id := range slices.Compact(ids) {
		node := graph.Node{ID: id, Instances: 2}
		if id.Kind == graph.Topic {
			node = graph.Node{ID: id, Unread: !read[id], Role: deadletter.RoleByName(id.Name)}
			node.Rate = graph.Figure[float64]{Value: 40, Known: true}
			node.Records = graph.Figure[int64]{Value: 17, Known: true}
		}
		g.Nodes = append(g.Nodes, node)
	}
	return g
}

func arrowOf(g *graph.Graph, from, to string) *graph.Arrow {
	return &g.Arrows[slices.IndexFunc(g.Arrows, func(a graph.Arrow) bool { return a.From == idOf(from) && a.To == idOf(to) })]
}

// company has a pipeline with a retry topic, a bottleneck and a stopped group, and several small parts.
func company() *graph.Graph {
	g := graphOf(graph.Seen,
		"(shop) orders (billing) payments (shipping) shipments", "(billing) orders.retry (billing) orders.dlq",
		"orders (analytics)", "(till) payments (audit)", "(gps-gateway) courier-gps (dispatch)", "(crm) customers",
		"(doorstep) deliveries", "(garage) scooters", "playground")
	slow := arrowOf(g, "orders", "(analytics)")
	slow.Lag.Value, slow.Verdict.Status = 1240, ledger.LagFallingBehind
	g.Bottleneck = &graph.Bottleneck{Arrow: *slow}
	arrowOf(g, "payments", "(audit)").KnownBy = graph.Polled
	audit, _ := NewIndex(g).Find(idOf("(audit)"))
	g.Nodes[audit].Stopped = true
	return g
}

// scene is a picture on a screen.
type scene struct {
	*Picture
	frame  Frame
	window Window
}

func sceneOf(g *graph.Graph, r Request) *scene {
	return &scene{Picture: New(g, NewIndex(g), r), frame: Frame{Graph: g, Width: r.Width, Height: r.Height}}
}

func (s *scene) lines() []themes.Line {
	lines, _ := s.Draw(&s.window, s.frame)
	return lines
}

func (s *scene) String() string {
	var all strings.Builder
	for _, line := range s.lines() {
		all.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return all.String()
}
