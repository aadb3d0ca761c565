package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views/words/maptext"
)

// writeMap prints tables of the services, the topics and the inferred arrows, and ends with the bottleneck.
// It wraps the sentences at width, unless that is 0.
func writeMap(out io.Writer, width int, g *graph.Graph) error {
	err := cmp.Or(
		writeMapTable(out, serviceRows(g), "SERVICE", "DOES", "TOPIC", "RATE", "LAG", "KNOWN BY", "NOTES"),
		writeMapTable(out, topicRows(g), "TOPIC", "PARTITIONS", "RATE", "OFFSETS", "NOTES"),
		writeMapTable(out, inferredRows(g), "TOPIC", "FEEDS", "KNOWN BY"),
	)
	if sample := maptext.Inference(text.English, g.Inference); sample != "" {
		writeWrapped(out, width, "", sample)
	}
	writeWrapped(out, width, "", maptext.Summary(text.English, g))
	return err
}

func writeMapTable(out io.Writer, rows [][]string, headings ...string) error {
	if len(rows) == 0 {
		return nil
	}
	var aligned strings.Builder
	table := newTable(&aligned)
	for _, row := range slices.Insert(rows, 0, headings) {
		writeCells(table, row...)
	}
	err := table.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
	fmt.Fprintln(out)
	return err
}

// serviceRows has what each service reads, and then what it writes.
func serviceRows(g *graph.Graph) (rows [][]string) {
	reads, writes := map[graph.ID][]*graph.Arrow{}, map[graph.ID][]*graph.Arrow{}
	for i := range g.Arrows {
		a := &g.Arrows[i]
		reads[a.To], writes[a.From] = append(reads[a.To], a), append(writes[a.From], a)
	}
	for i := range g.Nodes {
		n := &g.Nodes[i]
		if n.Kind != graph.Service {
			continue
		}
		title, marks := maptext.Title(text.English, n), text.Dots(maptext.Marks(text.English, n)...)
		add := func(a *graph.Arrow, does, topic string) {
			notes := marks
			if status := a.Verdict.Status; status != ledger.LagOK && (status != ledger.LagStopped || !n.Stopped) {
				notes = text.Dots(notes, string(status))
			}
			if a.Group != "" && a.Group != n.Name {
				notes = text.Dots(notes, "group "+a.Group)
			}
			rate := cmp.Or(maptext.Rate(text.English, a.Rate, a.InOffsets), "-")
			rows = append(rows, []string{title, does, topic, rate, countOrDash(a.Lag), string(a.KnownBy), notes})
		}
		for _, a := range reads[n.ID] {
			add(a, "reads", a.From.Name)
		}
		for _, a := range writes[n.ID] {
			add(a, "writes", a.To.Name)
		}
		if len(reads[n.ID])+len(writes[n.ID]) == 0 {
			rows = append(rows, []string{title, "-", "-", "-", "-", "-", marks})
		}
	}
	return rows
}

func topicRows(g *graph.Graph) (rows [][]string) {
	for i := range g.Nodes {
		if n := &g.Nodes[i]; n.Kind == graph.Topic {
			rows = append(rows, []string{
				n.Name, orDash(known(n.Partitions, n.Partitions > 0)),
				cmp.Or(maptext.Rate(text.English, n.Rate, true), "-"),
				countOrDash(n.Records), text.Dots(maptext.Marks(text.English, n)...),
			})
		}
	}
	return rows
}

func inferredRows(g *graph.Graph) (rows [][]string) {
	for _, a := range g.Arrows {
		if a.KnownBy == graph.Inferred {
			rows = append(rows, []string{a.From.Name, a.To.Name, maptext.HowKnown(text.English, a)})
		}
	}
	return rows
}

func countOrDash(count graph.Figure[int64]) string {
	if !count.Known {
		return "-"
	}
	return text.Count(count.Value)
}
