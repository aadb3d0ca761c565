package picture

import (
	"flag"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka/traffic/graph"
	"batchscope/views/systemmap/layout"
	"batchscope/views/systemmap/maptest"
)

var seeds = flag.Uint64("seeds", 90, "how many random graphs to draw")

// page is a drawing as a reader sees it. It knows which cells are an item's only from what a click there selects.
type page struct {
	glyphs map[layout.Point]string
	items  map[layout.Point]Item
}

func (s *scene) page() page {
	p := page{map[layout.Point]string{}, map[layout.Point]Item{}}
	var clicked Item
	s.frame.Select = func(it Item) { clicked = it }
	for y, line := range s.lines() {
		if strings.Contains(line.String(), "Topics with") {
			continue
		}
		x := 0
		for _, span := range line {
			for rest := span.Text; rest != ""; {
				glyph, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
				rest = rest[len(glyph):]
				for range width {
					if at := (layout.Point{X: x, Y: y}); span.Click != nil {
						span.Click.Choose()
						p.items[at] = clicked
					} else if glyph != " " {
						p.glyphs[at] = glyph
					}
					x++
				}
			}
		}
	}
	return p
}

// reaching lists the glyphs whose line leaves their cell in each direction.
var reaching = map[Step]string{
	Left:  "▶▷─━╌╍·•╯┚╮┤┦┒┧┨┙┛┑┥┩┓┪┫┴┸┬┼╀┰╁╂┵┹┭┽╃┱╅╉┶┺┮┾╄┲╆╊┷┻┯┿╇┳╈╋",
	Right: "◀◁─━╌╍·•╰┖╭├┞┎┟┠┕┗┍┝┡┏┢┣┴┸┬┼╀┰╁╂┵┹┭┽╃┱╅╉┶┺┮┾╄┲╆╊┷┻┯┿╇┳╈╋",
	Up:    "│┃╎╏:┋╯┚┙┛╰┖┕┗┤┦┧┨┥┩┪┫├┞┟┠┝┡┢┣┴┸┵┹┶┺┷┻┼╀╁╂┽╃╅╉┾╄╆╊┿╇╈╋",
	Down:  "│┃╎╏:┋╮┒┑┓╭┎┍┏┤┦┧┨┥┩┪┫├┞┟┠┝┡┢┣┬┰┭┱┮┲┯┳┼╀╁╂┽╃╅╉┾╄╆╊┿╇╈╋",
}

func (p page) reaches(at layout.Point, s Step) bool {
	return p.glyphs[at] != "" && strings.Contains(reaching[s], p.glyphs[at])
}

func (p page) isVertical(at layout.Point) bool {
	return p.reaches(at, Up) && p.reaches(at, Down) && !p.reaches(at, Left) && !p.reaches(at, Right)
}

func beside(at layout.Point, s Step) layout.Point { return layout.Point{X: at.X + s.x, Y: at.Y + s.y} }

// end is where a line meets an item, with the glyph that shows its style there.
type end struct {
	item  Item
	glyph string
}

// follow goes along all the lines that touch one, in any direction, and rubs them out.
func (p page) follow(t *testing.T, start layout.Point, unread map[layout.Point]string) (tails, heads []end) {
	delete(unread, start)
	for queue := []layout.Point{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for s := range reaching {
			back := Step{-s.x, -s.y}
			next := beside(at, s)
			if !p.reaches(at, s) {
				if p.reaches(at, back) && strings.Contains("▶▷◀◁", p.glyphs[at]) {
					heads = append(heads, end{p.items[next], p.glyphs[beside(at, back)]})
				}
				continue
			}
			if item, meets := p.items[next]; meets && s.y == 0 {
				tails = append(tails, end{item, p.glyphs[at]})
				continue
			}
			for s.y == 0 && p.isVertical(next) {
				next = beside(next, s)
			}
			if !p.reaches(next, back) {
				t.Errorf("the line at %v ends in nothing", at)
			} else if unread[next] != "" {
				delete(unread, next)
				queue = append(queue, next)
			}
		}
	}
	return tails, heads
}

// arrows returns every arrow that can be read from the page, with the glyphs at its ends.
func (p page) arrows(t *testing.T) map[[2]Item]string {
	found := map[[2]Item]string{}
	unread := maps.Clone(p.glyphs)
	for start := range unread {
		tails, heads := p.follow(t, start, unread)
		if len(tails) == 0 || len(heads) == 0 {
			t.Errorf("the line at %v has %d sources and %d targets", start, len(tails), len(heads))
		}
		for _, tail := range tails {
			for _, head := range heads {
				// The end that an arrow shares with others shows the style of only one of them.
				own := head.glyph
				if len(tails) > 1 {
					own = tail.glyph
				}
				found[[2]Item{tail.item, head.item}] = own
			}
		}
	}
	return found
}

// isExplained reports whether the picture already leads from one end of an arrow to the other through a service.
func isExplained(g *graph.Graph, arrow graph.Arrow) bool {
	for _, read := range g.Arrows {
		for _, write := range g.Arrows {
			throughService := read.To.Kind == graph.Service && write.From == read.To
			if throughService && read.From == arrow.From && write.To == arrow.To {
				return arrow.KnownBy == graph.Inferred
			}
		}
	}
	return false
}

func TestFollowingTheLinesFindsExactlyTheArrowsOfTheGraph(t *testing.T) {
	t.Parallel()
	lines := map[graph.KnownBy][2]string{graph.Seen: {"─", "━"}, graph.Polled: {"╌", "╍"}, graph.Inferred: {"·", "•"}}
	traced := 0
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		nodes := 2 + random.IntN(5+int(seed%4)*5)
		g := maptest.Random(random, nodes, random.IntN(3*nodes))
		s := sceneOf(g, Request{Width: 60 + random.IntN(200), Height: 5 + random.IntN(50)}).whole()
		found := s.page().arrows(t)
		for i, arrow := range g.Arrows {
			ends := [2]Item{{ID: arrow.From}, {ID: arrow.To}}
			want := lines[arrow.KnownBy][0]
			if IsBottleneck(g, &g.Arrows[i]) {
				want = lines[arrow.KnownBy][1]
			}
			if isExplained(g, arrow) {
				want = ""
			}
			if found[ends] != want {
				t.Errorf("the arrow from %v to %v is drawn with %q, want %q", arrow.From, arrow.To, found[ends], want)
			}
			delete(found, ends)
			traced++
		}
		for ends := range found {
			t.Errorf("the picture has a false arrow from %v to %v", ends[0].ID, ends[1].ID)
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, s)
		}
	}
	if traced < int(*seeds) {
		t.Fatalf("only %d arrows were traced", traced)
	}
}

func TestANeighbourhoodHasOnlyTrueArrowsAndCountsTheRest(t *testing.T) {
	t.Parallel()
	for seed := range *seeds / 15 {
		random := rand.New(rand.NewPCG(seed, 2))
		g := maptest.Random(random, 90, 300)
		s := sceneOf(g, Request{Centre: g.Arrows[0].From, Width: 120, Height: 26}).whole()
		want, hidden := map[[2]Item]bool{}, map[Item]int{}
		for _, arrow := range g.Arrows {
			from, to := Item{ID: arrow.From}, Item{ID: arrow.To}
			switch {
			case !s.Has(from) && !s.Has(to), isExplained(g, arrow):
				continue
			case !s.Has(from):
				from = Item{ID: arrow.To, More: true, Side: Upstream}
				hidden[from]++
			case !s.Has(to):
				to = Item{ID: arrow.From, More: true, Side: Downstream}
				hidden[to]++
			}
			want[[2]Item{from, to}] = true
		}
		if !s.Around || !maps.EqualFunc(want, s.page().arrows(t), func(bool, string) bool { return true }) {
			t.Fatalf("seed %d: the arrows differ from the graph's:\n%s", seed, s)
		}
		for more, count := range hidden {
			if s.Count(more) != count {
				t.Errorf("seed %d: %v counts %d, want %d", seed, more, s.Count(more), count)
			}
		}
	}
}
