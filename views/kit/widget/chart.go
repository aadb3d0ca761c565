package widget

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"
	"github.com/charmbracelet/lipgloss"

	"batchscope/themes"
)

// Sparkline draws the last values, scaled from zero to the highest of them, in exactly width cells. Dots stand for the time before the first.
func Sparkline(role themes.Role, values []float64, width int) themes.Line {
	levels := []rune("▁▂▃▄▅▆▇█")
	values = values[max(0, len(values)-width):]
	line := themes.Faint.Line(strings.Repeat("·", width-len(values)))
	for _, value := range values {
		if value <= 0 {
			line = append(line, themes.Faint.Of("▁"))
			continue
		}
		level := int(math.Ceil(value / slices.Max(values) * float64(len(levels)-2)))
		line = append(line, role.Of(string(levels[level])))
	}
	return charted(line)
}

func charted(line themes.Line) themes.Line {
	for i := range line {
		line[i].Chart = true
	}
	return line
}

// Bar draws a share of one. Any share above zero shows.
func Bar(role themes.Role, share float64, width int) themes.Line {
	filled := 0
	if share > 0 {
		filled = min(width, max(1, int(math.Round(share*float64(width)))))
	}
	return charted(themes.Line{role.Of(strings.Repeat("█", filled)), themes.Faint.Of(strings.Repeat("░", width-filled))})
}

// Stretch draws the part of a time line from one share of it to another, in exactly width cells.
func Stretch(role themes.Role, from, to float64, width int) themes.Line {
	start := max(0, min(width-1, int(math.Round(from*float64(width)))))
	mark := "▏"
	if cells := min(width, int(math.Round(to*float64(width)))) - start; cells > 0 {
		mark = strings.Repeat("█", cells)
	}
	return charted(Fit(themes.Line{Space(start), role.Of(mark)}, width))
}

// Columns draws values as columns that are one cell wide, scaled from zero to top. NaN is a gap.
func Columns(role themes.Role, values []float64, top float64, height int) []themes.Line {
	grid := canvas.New(len(values), height)
	for x, value := range values {
		if value > 0 {
			// The least that can be drawn is an eighth of a cell.
			graph.DrawColumnBottomToTop(&grid, canvas.Point{X: x, Y: height - 1}, max(0.125, value/top*float64(height)), lipgloss.Style{})
		}
	}
	lines := make([]themes.Line, height)
	for y := range lines {
		for x, value := range values {
			span := role.Of(string(cmp.Or(grid.Cell(canvas.Point{X: x, Y: y}).Rune, ' ')))
			if y == height-1 && math.IsNaN(value) {
				span = themes.Faint.Of("·")
			} else if y == height-1 && value <= 0 {
				span = themes.Faint.Of("▁")
			}
			if last := len(lines[y]) - 1; last >= 0 && lines[y][last].Role == span.Role {
				lines[y][last].Text += span.Text
			} else {
				lines[y] = append(lines[y], span)
			}
		}
	}
	return lines
}
