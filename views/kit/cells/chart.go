package cells

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views/kit/widget"
)

// LeastChartRows is the height below which a chart says too little.
const LeastChartRows = 4

// Chart draws up to a minute before the last sample, with its scale. Dots stand for the time in which nothing was polled.
func Chart(title string, samples []ledger.Sample, width, height int) []themes.Line {
	const axisCells, longestGap = 9, 10 * time.Second
	window := 15 * time.Second
	for len(samples) > 0 && window < min(time.Minute, samples[len(samples)-1].At.Sub(samples[0].At)) {
		window *= 2
	}
	values, top := make([]float64, width-axisCells-1), 0.0
	for x := range values {
		values[x] = math.NaN()
		if len(samples) == 0 {
			continue
		}
		at := samples[len(samples)-1].At.Add(-window * time.Duration(len(values)-1-x) / time.Duration(len(values)-1))
		// A sample stands for the time since the one before it.
		i := sort.Search(len(samples), func(i int) bool { return samples[i].At >= at })
		if gap := samples[i].At.Sub(samples[max(0, i-1)].At); gap <= longestGap && (i > 0 || samples[0].At.Sub(at) < time.Second) {
			values[x], top = samples[i].Value, max(top, samples[i].Value)
		}
	}
	top = max(1, math.Ceil(top))
	lines := widget.Columns(themes.Accent, values, top, height-1)
	for y := range lines {
		label, tick := "", " │"
		if y == 0 {
			label, tick = shortCount(int64(top)), " ┤"
		} else if y == len(lines)-1 {
			label, tick = "0", " ┤"
		}
		lines[y] = slices.Concat(widget.FitRight(themes.Muted.Line(label), axisCells-2), themes.Faint.Line(tick), lines[y])
	}
	past := themes.Line{widget.Space(axisCells), themes.Muted.Of(fmt.Sprintf("−%d s", window/time.Second))}
	foot := append(past, widget.Space((len(values)-len(title))/2-len("-60 s")), themes.Plain.Of(title))
	return append(lines, widget.Spread(foot, themes.Muted.Line("now"), width-1))
}

// shortCount fits the axis, and is rounded up.
func shortCount(n int64) string {
	for _, unit := range []string{"", "k", "M", "G"} {
		if n < 100_000 {
			return text.Count(n) + unit
		}
		n = (n + 999) / 1000
	}
	return text.Count(n) + "T"
}
