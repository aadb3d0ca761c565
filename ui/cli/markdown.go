package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/findings"
)

func (r clientReport) writeMarkdown(out *bufio.Writer) {
	fmt.Fprint(out, "# Kafka clients observed by batchscope\n")
	for _, remark := range r.remarks() {
		fmt.Fprintf(out, "\n> %s\n", text.InMarkdown(remark))
	}
	for i, c := range r.Clients {
		fmt.Fprintf(out, "\n## %s\n\n- **client** %s\n", text.InMarkdown(c.Title()), text.InMarkdown(heading(c)))
		for _, fact := range findings.Facts(c, r.At) {
			fmt.Fprintf(out, "- **%s** %s\n", fact.Source, text.InMarkdown(fact.Text))
		}
		for _, note := range findings.Notes(c) {
			fmt.Fprintf(out, "- **unknown** %s\n", text.InMarkdown(note))
		}
		if len(r.found[i]) == 0 {
			fmt.Fprint(out, "\nNo findings.\n")
		}
		for _, f := range r.found[i] {
			// The advice is our own text.
			fmt.Fprintf(out, "\n### %s %s\n\nEvidence: %s\n\nAdvice: %s\n", f.Sign(), f.ID, text.InMarkdown(f.Evidence), f.Advice)
			diagrams, omitted := findings.Diagrams(r.Snapshot, c, f.ID)
			for _, diagram := range diagrams {
				writeMermaid(out, c.Title(), diagram)
			}
			if omitted > 0 {
				fmt.Fprintf(out, "\nLater incidents, which affect %s, are not drawn.\n",
					text.Plural(omitted, "record"))
			}
		}
	}
}

func writeMermaid(out *bufio.Writer, client string, d findings.Diagram) {
	fmt.Fprintf(out, "\n#### %s\n\n```mermaid\nsequenceDiagram\n    participant client as %s\n", text.InMarkdown(d.Title), text.InMermaid(strings.TrimSpace(client)+" (client)"))
	var brokers []int32
	for _, m := range d.Messages {
		if !slices.Contains(brokers, m.Broker) {
			brokers = append(brokers, m.Broker)
			fmt.Fprintf(out, "    participant b%d as %s\n", len(brokers), brokerName(m.Broker))
		}
	}
	for _, m := range d.Messages {
		broker := fmt.Sprint("b", 1+slices.Index(brokers, m.Broker))
		from, line, head, to := "client", "-", ">>", broker
		if m.Reply {
			from, line, to = broker, "--", "client"
		}
		if m.Lost {
			head = "x"
		}
		fmt.Fprintf(out, "    %s%s%s%s: %s\n", from, line, head, to, text.InMermaid(m.Text))
		if m.Note != "" {
			fmt.Fprintf(out, "    Note over %s: %s\n", broker, text.InMermaid(m.Note))
		}
	}
	fmt.Fprint(out, "```\n")
}

func brokerName(id int32) string {
	if id < 0 {
		return "bootstrap broker"
	}
	return fmt.Sprint("broker ", id)
}
