package journey

import (
	"time"

	"batchscope/themes"
	"batchscope/views/kit/hops"
	"batchscope/views/kit/widget"
)

// waits draws the time before each hop as a bar on one scale. It is empty unless it fits whole.
func (v *view) waits(width, height int) []themes.Line {
	lang, all := v.env.Language, v.found.Hops
	whole := all[len(all)-1].After
	// A single bar would show nothing.
	const leastHops = 3
	if len(all) < leastHops || whole <= 0 || len(all)+1 > height {
		return nil
	}
	share := func(after time.Duration) float64 { return float64(after) / float64(whole) }
	const timeCells, gaps = 10, 7
	nameCells := 0
	for _, hop := range all[1:] {
		nameCells = min(width/3, max(nameCells, len(hop.Topic)))
	}
	barCells := width - nameCells - timeCells - gaps
	lines := []themes.Line{nil, widget.Rule(themes.Muted.Line(lang.T("The time since the previous hop")), width-1)}
	for index := 1; index < len(all); index++ {
		hop, before := all[index], all[index-1].After
		line := themes.Line{widget.Space(1), hops.Sign(hop), widget.Space(1)}
		line = append(line, widget.Fit(themes.Plain.Line(hop.Topic), nameCells)...)
		line = append(line, widget.FitRight(themes.Plain.Line(lang.Duration(hop.After-before)), timeCells)...)
		line = append(line, widget.Space(2))
		line = append(line, widget.Stretch(themes.Accent, share(before), share(hop.After), barCells)...)
		lines = append(lines, v.cursor.Row(index, line, width))
	}
	return lines
}
