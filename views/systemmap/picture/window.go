package picture

import (
	"image"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/themes"
	"batchscope/views/kit/widget"
	"batchscope/views/systemmap/layout"
)

// Window is the part of a picture that is on screen. It moves as little as keeps the selected item in view.
type Window struct{ x, y int }

// Frame says what to draw.
type Frame struct {
	Lang text.Language
	// Graph has the same shape as the one that was laid out.
	Graph         *graph.Graph
	Width, Height int
	Selected      Item
	// Select is called by a click on an item.
	Select func(Item)
}

// Beyond counts the items that are not wholly on screen, by the edge that they lie beyond.
type Beyond struct{ Left, Right, Above, Below int }

// Draw returns exactly f.Height lines.
func (p *Picture) Draw(window *Window, f Frame) ([]themes.Line, Beyond) {
	selected := p.find(f.Selected)
	c := newCanvas(p.follow(window, selected, f.Width, f.Height))
	p.drawWires(c, f.Graph, selected)
	c.write(0, p.listTop, p.listHeading(f.Lang, f.Graph))
	var beyond Beyond
	for i, it := range p.items {
		beyond.count(it.box, c.Box)
		if it.box.Bottom() <= c.Y || it.box.Y >= c.Bottom() {
			continue
		}
		for row, line := range (painter{p, f.Lang, f.Graph}).draw(it, i == selected) {
			widget.Choosable(line, func() { f.Select(it.Item) })
			c.write(it.box.X, it.box.Y+row, line)
		}
	}
	p.drawOutlets(c)
	return c.lines(), beyond
}

func (b *Beyond) count(box, window layout.Box) {
	switch {
	case box.Bottom() > window.Bottom():
		b.Below++
	case box.Y < window.Y:
		b.Above++
	case box.Right() > window.Right():
		b.Right++
	case box.X < window.X:
		b.Left++
	}
}

// follow moves the window to the selected item, or to all that is connected to it if that fits. It returns the cells
// that the window then shows.
func (p *Picture) follow(window *Window, selected, width, height int) layout.Box {
	// Where there is room, this much of what lies beyond the selected item comes into view with it.
	const columnsBeyond, rowsBeyond = 16, 2
	if selected >= 0 {
		box := p.items[selected].box
		part := p.boundsOf(box.Part)
		if part.Width <= width {
			window.x = max(part.Right()-width, min(window.x, part.X))
		} else {
			window.x = reveal(window.x, width, box.X, box.Right(), columnsBeyond)
		}
		if part.Height <= height {
			window.y = max(part.Bottom()-height, min(window.y, part.Y))
		} else {
			window.y = reveal(window.y, height, box.Y, box.Bottom(), rowsBeyond)
		}
	}
	window.x = max(0, min(window.x, p.width-width))
	window.y = max(0, min(window.y, p.height-height))
	// A small picture stands in the middle.
	return layout.Box{
		X: window.x - max(0, width-p.width)/2, Y: window.y - max(0, height-p.height)/2,
		Width: width, Height: height,
	}
}

// boundsOf returns the rectangle around the items and the wires of one part.
func (p *Picture) boundsOf(part int) layout.Box {
	var all image.Rectangle
	for _, it := range p.items {
		if it.box.Part == part {
			all = all.Union(image.Rect(it.box.X, it.box.Y, it.box.Right(), it.box.Bottom()))
		}
	}
	for _, w := range p.wires {
		if p.items[w.From].box.Part != part {
			continue
		}
		for _, at := range w.Cells {
			all = all.Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
		}
	}
	return layout.Box{X: all.Min.X, Y: all.Min.Y, Width: all.Dx(), Height: all.Dy()}
}

// OnFirstScreen reports whether an item is in view before the window has moved.
func (p *Picture) OnFirstScreen(wanted Item, width, height int) bool {
	at := p.find(wanted)
	return at >= 0 && p.items[at].box.Right() <= width && p.items[at].box.Bottom() <= height
}

// reveal moves a range that begins at start, if it has to, so that it holds the cells from first up to end.
func reveal(start, size, first, end, margin int) int {
	margin = max(0, min(margin, (size-(end-first))/2))
	switch {
	case first <= start:
		return first - margin
	case end >= start+size:
		return min(first, end+margin-size)
	default:
		return start
	}
}
