package picture

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"batchscope/themes"
	"batchscope/views/systemmap/layout"
)

// canvas has the cells of the part of a picture that is on screen. What is drawn outside it is dropped.
type canvas struct {
	layout.Box
	// cells has one span for each cell. The second cell of a wide character has covered as its text.
	cells []themes.Span
	// cut notes the rows in which something goes on past the left edge, and past the right one.
	cutLeft, cutRight []bool
}

const covered = "\x00"

func newCanvas(window layout.Box) *canvas {
	return &canvas{
		Box: window, cells: make([]themes.Span, window.Width*window.Height),
		cutLeft: make([]bool, window.Height), cutRight: make([]bool, window.Height),
	}
}

// set puts one character in a cell.
func (c *canvas) set(x, y int, glyph themes.Span) {
	switch row := y - c.Y; {
	case y < c.Y || y >= c.Bottom():
	case x < c.X:
		c.cutLeft[row] = c.cutLeft[row] || x == c.X-1
	case x >= c.Right():
		c.cutRight[row] = c.cutRight[row] || x == c.Right()
	default:
		c.cells[row*c.Width+x-c.X] = glyph
	}
}

// replace changes the character in a cell, if it is one of those given.
func (c *canvas) replace(x, y int, glyphs map[string]string) {
	if x >= c.X && x < c.Right() && y >= c.Y && y < c.Bottom() {
		cell := &c.cells[(y-c.Y)*c.Width+x-c.X]
		cell.Text = cmp.Or(glyphs[cell.Text], cell.Text)
	}
}

// write draws a line whose text is safe.
func (c *canvas) write(x, y int, line themes.Line) {
	for _, span := range line {
		for rest := span.Text; rest != ""; {
			cluster, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			rest = rest[len(cluster):]
			for i := range width {
				span.Text = cluster
				if i > 0 {
					span.Text = covered
				}
				c.set(x, y, span)
				x++
			}
		}
	}
}

// lines ends each row that is cut with an ellipsis, so that a part of a name cannot pass for the whole.
func (c *canvas) lines() []themes.Line {
	lines := make([]themes.Line, c.Height)
	for i := range lines {
		row := c.cells[i*c.Width : (i+1)*c.Width]
		if c.cutLeft[i] {
			markCut(row, 0)
		}
		if c.cutRight[i] {
			markCut(row, len(row)-1)
		}
		lines[i] = joined(row)
	}
	return lines
}

// markCut puts an ellipsis in a cell, and blanks the other half of a wide character that was there.
func markCut(row []themes.Span, at int) {
	if row[at].Text == "" {
		return
	}
	if at > 0 && row[at].Text == covered {
		row[at-1].Text = " "
	}
	if at+1 < len(row) && row[at+1].Text == covered {
		row[at+1].Text = " "
	}
	row[at] = themes.Warn.Of("…")
}

// joined makes one span of each run of cells that look alike.
func joined(row []themes.Span) (line themes.Line) {
	var run strings.Builder
	for i, cell := range row {
		switch cell.Text {
		case "":
			run.WriteByte(' ')
		case covered:
		default:
			run.WriteString(cell.Text)
		}
		if i+1 < len(row) {
			if next := row[i+1]; next.Role == cell.Role && next.Selected == cell.Selected && next.Click == cell.Click {
				continue
			}
		}
		cell.Text = run.String()
		line = append(line, cell)
		run.Reset()
	}
	return line
}
