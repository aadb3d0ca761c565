package picture

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/views/systemmap/layout"
)

// form is one way of trading looks for space.
type form struct {
	// longestName is the width above which a name takes two lines.
	longestName int
	// padding is the number of blank cells on each side of the text in a box.
	padding int
	// rates gives each service that reads a row for its rate.
	rates bool
	// stretch and airy are those of layout.Room.
	stretch int
	airy    bool
}

// forms are in order of preference.
var forms = []form{
	{longestName: widestLine, padding: 1, rates: true, stretch: 5, airy: true},
	{longestName: 24, padding: 1, rates: true, stretch: 3},
	{longestName: 24, padding: 1, stretch: 3},
	{longestName: 16, stretch: 2},
	{longestName: 10, stretch: 1},
}

// widestLine is the most cells that one line of a name takes.
const widestLine = 32

// The cells that the longest figures and marks take in their shortest forms.
const (
	rateCells        = len("1.2k/s")
	lagCells         = len("lag 1.2k")
	readsCells       = len("reads 0.4/s")
	stoppedCells     = len("stopped")
	noReaderCells    = len("no reader")
	retryCells       = len("retry 0.4/s")
	deadLettersCells = len("dead letters")
)

// shape is the space that a node needs, whatever its figures are.
func (p *Picture) shape(g *graph.Graph, it item) layout.Node {
	const edges = 2
	name := 0
	for _, line := range it.name {
		name = max(name, ansi.StringWidth(line))
	}
	if it.ID.Kind == graph.Service {
		box := layout.Node{Above: 1, Body: len(it.name), Below: 1}
		inside := stoppedCells
		if len(p.index.arrows[it.node][Upstream]) > 0 {
			// A padded box also has room for the sign of the lag's trend.
			inside = lagCells + p.form.padding
			if p.form.rates {
				box.Body++
				inside = readsCells
			}
		}
		box.Width = max(name, inside) + 2*p.form.padding + edges
		return box
	}
	bar := layout.Node{Body: len(it.name), Below: 1, Slim: true}
	bar.Width = max(name+2*p.form.padding+edges, noteCells(it.role))
	if it.role == deadletter.DeadLetters || !p.index.isRead(g, it.node) {
		bar.Width = max(bar.Width, noReaderCells)
		bar.Below++
	}
	return bar
}

// noteCells is the width of the first line under a topic.
func noteCells(role deadletter.Role) int {
	switch role {
	case deadletter.DeadLetters:
		return deadLettersCells
	case deadletter.Retries:
		return retryCells
	default:
		return rateCells
	}
}

func moreWidth(count int) int { return len(" +" + text.Count(count) + " more ") }

// nameLines makes a name safe, and breaks it in two if it is longer than longest. One that does not fit two lines loses
// its middle.
func nameLines(name string, longest int) []string {
	name = shortened(name, 2*widestLine-1)
	width := ansi.StringWidth(name)
	if width <= longest {
		return []string{name}
	}
	best, bestWidth := []string{name}, width
	for at, r := range name {
		if !strings.ContainsRune(".-_/: ", r) {
			continue
		}
		head, rest := name[:at+1], name[at+1:]
		if wider := max(ansi.StringWidth(head), ansi.StringWidth(rest)); wider < bestWidth {
			best, bestWidth = []string{head, rest}, wider
		}
	}
	if bestWidth <= widestLine {
		return best
	}
	head := ansi.Truncate(name, width/2+1, "")
	return []string{head, name[len(head):]}
}

// shortened makes a name safe, and leaves out as much of its middle as it must. Names often differ only at their ends.
func shortened(name string, cells int) string {
	name = text.Safe(name)
	width := ansi.StringWidth(name)
	if width <= cells {
		return name
	}
	end := ansi.TruncateLeft(name, width-cells/2+1, "")
	return ansi.Truncate(name, cells-ansi.StringWidth(end)-1, "") + "…" + end
}
