package picture

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"batchscope/kafka/traffic/graph"
	"batchscope/themes"
	"batchscope/views/kit/widget"
	"batchscope/views/systemmap/maptest"
)

// scene is a picture on a screen.
type scene struct {
	*Picture
	frame  Frame
	window Window
}

func sceneOf(g *graph.Graph, r Request) *scene {
	return &scene{Picture: New(g, NewIndex(g), r), frame: Frame{Graph: g, Width: r.Width, Height: r.Height}}
}

// whole makes the screen as large as the picture.
func (s *scene) whole() *scene {
	s.frame.Width, s.frame.Height = s.width, s.height
	return s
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

func (s *scene) want(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(s.String(), text) {
			t.Errorf("%q is not in:\n%s", text, s)
		}
	}
}

func itemOf(word string) Item { return Item{ID: maptest.ID(word)} }

// The picture's share of terminals of 80×24 and 120×40.
var small, large = Request{Width: 80, Height: 13}, Request{Width: 120, Height: 26}

func TestThePipelineFitsASmallTerminalInOneStraightLine(t *testing.T) {
	t.Parallel()
	s := sceneOf(maptest.Company(), small)
	s.want(t, "│ shop  ├──▶▐orders▌━┱─▶│billing ├──┴─▶▐ payments ▌─┬─▶│shipping├──▶▐shipments▌",
		"till", "┃loyalty ┃", "lag↑1.2k", "stopped", "╌▶│ audit", "retry 40/s", "│◀─", "dead letters", "17 unread")
}

func TestTheWholeCompanyFitsALargeTerminal(t *testing.T) {
	t.Parallel()
	g := maptest.Company()
	s := sceneOf(g, large)
	if _, beyond := s.Draw(&s.window, s.frame); beyond != (Beyond{}) {
		t.Errorf("%+v lie off the screen:\n%s", beyond, s)
	}
	for _, node := range g.Nodes {
		s.want(t, node.Name)
	}
	s.want(t, "×2 bottleneck", "lag 1,240↑", "reads 38/s", "17 unread")
}

func TestAnyFiguresFitThePlacesThatWereReservedForThem(t *testing.T) {
	t.Parallel()
	for _, request := range []Request{small, large} {
		s := sceneOf(maptest.Company(), request).whole()
		before := s.page()
		for _, figure := range []float64{0, 0.04, 9.96, 999.6, 12_345, 999_999_999, math.MaxInt64 / 4} {
			g := maptest.Company()
			for i := range g.Nodes {
				g.Nodes[i].Rate.Value, g.Nodes[i].Records.Value = figure, int64(figure)
				g.Nodes[i].Instances = int(min(figure, 5000))
			}
			for i := range g.Arrows {
				g.Arrows[i].Rate.Value, g.Arrows[i].Lag.Value = figure, int64(figure)
			}
			s.frame.Graph = g
			after := s.page()
			if !maps.Equal(before.items, after.items) || !maps.Equal(before.glyphs, after.glyphs) {
				t.Errorf("the figure %g has moved something:\n%s", figure, s)
			}
			if strings.Contains(s.String(), "…") {
				t.Errorf("the figure %g is cut:\n%s", figure, s)
			}
		}
	}
}

func TestASumThatLacksATopicSaysSo(t *testing.T) {
	t.Parallel()
	g := maptest.Graph(graph.Polled, "a (both)", "b (both)", "c (new)")
	for _, arrow := range []*graph.Arrow{maptest.Arrow(g, "b", "(both)"), maptest.Arrow(g, "c", "(new)")} {
		arrow.Lag.Known, arrow.Rate.Known = false, false
	}
	s := sceneOf(g, large)
	s.want(t, "lag ≥12", "≥38/s")
	if got := strings.Count(s.String(), "lag"); got != 1 {
		t.Errorf("%d lags are shown, and only one is known:\n%s", got, s)
	}
}

func TestTheArrowKeysReachEveryItemAndKeepItInView(t *testing.T) {
	t.Parallel()
	for seed := range *seeds / 3 {
		random := rand.New(rand.NewPCG(seed, 3))
		nodes := 2 + random.IntN(24)
		s := sceneOf(maptest.Random(random, nodes, random.IntN(2*nodes)), small)
		reached := []Item{s.First}
		for i := 0; i < len(reached); i++ {
			for _, step := range []Step{Left, Right, Up, Down} {
				if next := s.Next(reached[i], step); !slices.Contains(reached, next) {
					reached = append(reached, next)
				}
			}
			s.frame.Selected = reached[i]
			lines := s.lines()
			if !slices.ContainsFunc(lines, func(line themes.Line) bool { return strings.Contains(line.String(), "›") }) {
				t.Fatalf("seed %d: the selected %v is not marked on screen:\n%s", seed, reached[i], s)
			}
			for _, line := range lines {
				if widget.Width(line) != small.Width {
					t.Fatalf("seed %d: %q is %d cells wide", seed, line, widget.Width(line))
				}
			}
		}
		if len(reached) != len(s.items) {
			t.Fatalf("seed %d: %d of %d items can be reached:\n%s", seed, len(reached), len(s.items), s.whole())
		}
	}
}

func TestLeftAndRightFollowThePipeline(t *testing.T) {
	t.Parallel()
	s := sceneOf(maptest.Company(), large)
	path := strings.Fields("(shop) orders (billing) payments (shipping) shipments")
	for i := range len(path) - 1 {
		from, to := itemOf(path[i]), itemOf(path[i+1])
		if s.Next(from, Right) != to || s.Next(to, Left) != from {
			t.Errorf("the arrows do not lead between %s and %s:\n%s", path[i], path[i+1], s)
		}
	}
}

func TestWhatIsOffTheScreenIsCountedAndCutWithAnEllipsis(t *testing.T) {
	t.Parallel()
	s := sceneOf(maptest.Graph(graph.Seen, "(a) first (b) second (c) third (d) fourth (e) fifth (f) sixth"), small)
	if _, beyond := s.Draw(&s.window, s.frame); beyond.Right == 0 || beyond.Left != 0 {
		t.Errorf("%+v lie off the screen:\n%s", beyond, s)
	}
	s.want(t, "…\n")
	s.frame.Selected = itemOf("sixth")
	if _, beyond := s.Draw(&s.window, s.frame); beyond.Right != 0 || beyond.Left == 0 {
		t.Errorf("%+v lie off the screen:\n%s", beyond, s)
	}
	s.want(t, "\n…", "sixth")
}

func TestAHugeFanOutIsBoundedAndShowsItsBottleneck(t *testing.T) {
	t.Parallel()
	g := maptest.Graph(graph.Polled, maptest.Numbered("events (reader-%d)", 5000)...)
	g.Bottleneck = &graph.Bottleneck{Arrow: *maptest.Arrow(g, "events", "(reader-4711)")}
	request := small
	request.Centre = maptest.ID("events")
	s := sceneOf(g, request)
	s.want(t, "events", "reader-4711", "+4,997 more")
	if s.Hidden != 4997 {
		t.Errorf("%d nodes are counted as hidden, want 4997", s.Hidden)
	}
}

func TestManyTopicsWithoutArrowsAreListed(t *testing.T) {
	t.Parallel()
	g := maptest.Graph(graph.Polled, append(maptest.Numbered("idle-%04d", 1000), "orders (billing)", "z.dlq")...)
	request := large
	request.Centre = maptest.ID("idle-0999")
	sceneOf(g, request).want(t, "Topics with no reader", "▐z.dlq▌ dead letters",
		"▐idle-0000▌ 40/s", "idle-0999", "+952 more")
}

func TestLongNamesKeepBothTheirEnds(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]string{
		"orders":                             {"orders"},
		"prod.commerce.orders.enriched.v1":   {"prod.commerce.", "orders.enriched.v1"},
		"a\nb":                               {`a\nb`},
		strings.Repeat("世", 20):              {strings.Repeat("世", 10), strings.Repeat("世", 10)},
		"a" + strings.Repeat("x", 200) + "z": {"a" + strings.Repeat("x", 31), "…" + strings.Repeat("x", 29) + "z"},
	} {
		if got := nameLines(name, 24); !slices.Equal(got, want) {
			t.Errorf("%q is written as %q, want %q", name, got, want)
		}
	}
}

// BenchmarkLayout lays out the most tangled graph that is still shown whole, in every form.
func BenchmarkLayout(b *testing.B) {
	g := maptest.Random(rand.New(rand.NewPCG(1, 1)), mostNodes, mostArrows*5/4)
	index := NewIndex(g)
	for b.Loop() {
		if New(g, index, large).Around {
			b.Fatal("the graph is not shown whole")
		}
	}
}
