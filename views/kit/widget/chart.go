package widget

import (
	"math"
	"slices"
	"strings"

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
