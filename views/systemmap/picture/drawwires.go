package picture

import (
	"slices"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/themes"
	"batchscope/views/kit/widget"
	"batchscope/views/systemmap/layout"
)

// style is how the arrows that are known in one way are drawn. Its lines are light, and then heavy.
type style struct {
	knownBy        graph.KnownBy
	across, upDown [2]string
	toLeft, onward string
}

// styles go from the most certain to the least.
var styles = []style{
	{graph.Seen, [2]string{"─", "━"}, [2]string{"│", "┃"}, "◀", "▶"},
	{graph.Polled, [2]string{"╌", "╍"}, [2]string{"╎", "╏"}, "◀", "▶"},
	{graph.Inferred, [2]string{"·", "•"}, [2]string{":", "┋"}, "◁", "▷"},
}

// The arms of a cell.
const (
	up = iota
	down
	left
	right
)

// The weights of an arm. One that is absent has 0.
const light, heavy = 1, 2

// junctions has the glyph for each set of arms. The weights are the digits of the index in base 3, and up is the last.
var junctions = []rune(" ╵╹╷│╿╻╽┃╴╯┚╮┤┦┒┧┨╸┙┛┑┥┩┓┪┫" + "╶╰┖╭├┞┎┟┠─┴┸┬┼╀┰╁╂╾┵┹┭┽╃┱╅╉" + "╺┕┗┍┝┡┏┢┣╼┶┺┮┾╄┲╆╊━┷┻┯┿╇┳╈╋")

// stroke is how one wire is drawn.
type stroke struct {
	style, weight int
	selected      bool
}

// wireCell is what the wires of one bundle have put in a cell. A shared line has the most certain of their styles.
type wireCell struct {
	stroke
	bundle int
	arms   [4]int
	// head is set in a wire's last cell, and pointsLeft if that wire leads back.
	head, pointsLeft bool
}

func (p *Picture) drawWires(c *canvas, g *graph.Graph, selected int) {
	drawn := map[layout.Point]wireCell{}
	for _, w := range p.wires {
		s := p.strokeOf(g, w)
		s.selected = w.From == selected || w.To == selected
		for i, at := range w.Cells {
			if at.X < c.X-1 || at.X > c.Right() || at.Y < c.Y || at.Y >= c.Bottom() {
				continue
			}
			cell := cellOf(w.Wire, i, s)
			switch earlier, taken := drawn[at]; {
			case !taken:
				drawn[at] = cell
			case earlier.bundle == cell.bundle:
				drawn[at] = earlier.joinedWith(cell)
			case cell.arms[up] > 0:
				// Where wires cross, the horizontal one is broken, so that they do not seem to join.
				drawn[at] = cell
			}
		}
	}
	for at, cell := range drawn {
		c.set(at.X, at.Y, cell.role().Of(cell.glyph()))
	}
}

// drawOutlets joins each wire that leaves a service to the border of its box.
func (p *Picture) drawOutlets(c *canvas) {
	for _, w := range p.wires {
		from, first := p.items[w.From], w.Cells[0]
		switch {
		case !from.isService():
		case first.X == from.box.Right():
			c.replace(first.X-1, first.Y, map[string]string{"│": "├", "┃": "┠"})
		default:
			c.replace(first.X+1, first.Y, map[string]string{"│": "┤", "┃": "┨"})
		}
	}
}

// strokeOf gives a wire the style of the bottleneck, or else the most certain of its arrows. One that leads to a count
// stands for arrows to different nodes, and so has the least certain.
func (p *Picture) strokeOf(g *graph.Graph, w wire) stroke {
	toCount := p.items[w.From].More || p.items[w.To].More
	s := stroke{weight: light}
	for i, index := range w.arrows {
		arrow := &g.Arrows[index]
		own := styleOf(arrow.KnownBy)
		switch {
		case IsBottleneck(g, arrow):
			return stroke{style: own, weight: heavy}
		case i == 0:
			s.style = own
		case toCount:
			s.style = max(s.style, own)
		default:
			s.style = min(s.style, own)
		}
	}
	return s
}

func styleOf(knownBy graph.KnownBy) int {
	return max(0, slices.IndexFunc(styles, func(s style) bool { return s.knownBy == knownBy }))
}

func cellOf(w layout.Wire, i int, s stroke) wireCell {
	cell := wireCell{stroke: s, bundle: w.Bundle}
	at, last := w.Cells[i], len(w.Cells)-1
	if i == 0 || i == last {
		cell.arms[left], cell.arms[right] = s.weight, s.weight
		cell.head, cell.pointsLeft = i == last, w.Cells[last].X < w.Cells[0].X
		return cell
	}
	for _, next := range []layout.Point{w.Cells[i-1], w.Cells[i+1]} {
		switch {
		case next.Y < at.Y:
			cell.arms[up] = s.weight
		case next.Y > at.Y:
			cell.arms[down] = s.weight
		case next.X < at.X:
			cell.arms[left] = s.weight
		default:
			cell.arms[right] = s.weight
		}
	}
	return cell
}

func (c wireCell) joinedWith(other wireCell) wireCell {
	for arm, weight := range other.arms {
		c.arms[arm] = max(c.arms[arm], weight)
	}
	c.stroke = stroke{min(c.style, other.style), max(c.weight, other.weight), c.selected || other.selected}
	return c
}

func (s stroke) role() themes.Role {
	switch {
	case s.weight == heavy:
		return themes.Bad
	case s.selected:
		return themes.Accent
	default:
		return themes.Muted
	}
}

func (c wireCell) glyph() string {
	s, w := styles[c.style], c.weight
	switch {
	case c.head && c.pointsLeft:
		return s.toLeft
	case c.head:
		return s.onward
	case c.arms == [4]int{left: w, right: w}:
		return s.across[w-light]
	case c.arms == [4]int{up: w, down: w}:
		return s.upDown[w-light]
	default:
		return string(junctions[c.arms[up]+3*c.arms[down]+9*c.arms[left]+27*c.arms[right]])
	}
}

// Sample is a short arrow in the style of those that are known in one way.
func Sample(knownBy graph.KnownBy) string {
	s := styles[styleOf(knownBy)]
	return s.across[0] + s.across[0] + s.onward
}

// Legend explains the lines that the picture has. It leaves out the bottleneck's if that would not fit.
func (p *Picture) Legend(lang text.Language, g *graph.Graph, width int) (line themes.Line) {
	used, emphasis := make([]bool, len(styles)), ""
	for _, w := range p.wires {
		s := p.strokeOf(g, w)
		used[s.style] = true
		if s.weight == heavy {
			emphasis = styles[s.style].across[1] + styles[s.style].across[1] + styles[s.style].onward
		}
	}
	for i, s := range styles {
		if used[i] {
			line = append(line, themes.Plain.Of("  "+Sample(s.knownBy)), themes.Muted.Of(" "+Way(lang, s.knownBy)))
		}
	}
	bottleneck := themes.Line{themes.Bad.Of("  " + emphasis), themes.Muted.Of(" " + lang.T("bottleneck"))}
	if emphasis != "" && widget.Width(line)+widget.Width(bottleneck) <= width {
		line = append(line, bottleneck...)
	}
	return line
}

// Way is the word for how an arrow is known.
func Way(lang text.Language, knownBy graph.KnownBy) string {
	switch knownBy {
	case graph.Seen:
		return lang.T("seen")
	case graph.Polled:
		return lang.T("polled")
	default:
		return lang.T("inferred")
	}
}
