package maptext

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
)

// arrowLine is an arrow as scripts get it. A figure that is not known is null.
type arrowLine struct {
	From     string        `json:"from"`
	FromKind graph.Kind    `json:"from_kind"`
	To       string        `json:"to"`
	ToKind   graph.Kind    `json:"to_kind"`
	Group    *string       `json:"group"`
	Rate     *float64      `json:"records_per_second"`
	Lag      *int64        `json:"lag"`
	KnownBy  graph.KnownBy `json:"known_by"`
}

// WriteJSON writes one line for each arrow.
func WriteJSON(out io.Writer, g *graph.Graph) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, a := range g.Arrows {
		line := arrowLine{From: a.From.Name, FromKind: a.From.Kind, To: a.To.Name, ToKind: a.To.Kind, KnownBy: a.KnownBy}
		if a.Group != "" {
			line.Group = &a.Group
		}
		if a.Rate.Known {
			line.Rate = new(math.Round(a.Rate.Value*100) / 100)
		}
		if a.Lag.Known {
			line.Lag = &a.Lag.Value
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

// WriteMermaid writes a flowchart. Services have round ends, inferred arrows are dotted, and the bottleneck's is thick.
func WriteMermaid(out io.Writer, g *graph.Graph) error {
	chart := bufio.NewWriter(out)
	fmt.Fprintln(chart, "flowchart LR")
	// A name could be one of Mermaid's own words, so the nodes are numbered.
	ids := make(map[graph.ID]string, len(g.Nodes))
	for i := range g.Nodes {
		n := &g.Nodes[i]
		ids[n.ID] = fmt.Sprint("n", i+1)
		label := text.InMermaid(cmp.Or(Title(text.English, n), " "))
		for _, mark := range Marks(text.English, n) {
			label += "<br>" + mark
		}
		if n.Kind == graph.Service {
			fmt.Fprintf(chart, "    %s([\"%s\"])\n", ids[n.ID], label)
		} else {
			fmt.Fprintf(chart, "    %s[\"%s\"]\n", ids[n.ID], label)
		}
	}
	for _, a := range g.Arrows {
		line, label := "-->", text.Dots(string(a.KnownBy), Rate(text.English, a.Rate, a.InOffsets))
		if a.Lag.Value > 0 {
			label = text.Dots(label, "lag "+text.Count(a.Lag.Value))
		}
		if b := g.Bottleneck; b != nil && b.Arrow.From == a.From && b.Arrow.To == a.To && b.Arrow.Group == a.Group {
			line, label = "==>", text.Dots(label, "bottleneck")
		} else if a.KnownBy == graph.Inferred {
			line = "-.->"
		}
		fmt.Fprintf(chart, "    %s %s|\"%s\"| %s\n", ids[a.From], line, label, ids[a.To])
	}
	return chart.Flush()
}
