package journeytext

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"batchscope/kafka/journey"
	"batchscope/kafka/text"
)

// WriteMarkdown writes a report for a ticket. It has keys and the reasons of failures, but no values.
func WriteMarkdown(w io.Writer, j journey.Journey, command Command) error {
	out, lang := bufio.NewWriter(w), text.English
	fmt.Fprintf(out, "# The journey of %s\n\n**%s**\n", text.InMarkdown(j.Query.ID), text.InMarkdown(Ending(lang, j)))
	if len(j.Hops) > 0 {
		fmt.Fprint(out, "\n| Time | After | Topic | Partition | Offset | Key | Found in | Note | Groups |\n",
			"|---|---|---|---|---|---|---|---|---|\n")
		for _, hop := range j.Hops {
			writeRow(out, text.Moment(hop.Timestamp), after(hop), hop.Topic, fmt.Sprint(hop.Partition),
				fmt.Sprint(hop.Offset), Key(hop), strings.Join(hop.FoundIn, ", "), Note(lang, hop),
				strings.Join(Readers(lang, hop), "; "))
		}
		fmt.Fprint(out, "\nThe lines show the order of the timestamps, and not which record caused which.\n\n")
		fmt.Fprint(out, "```mermaid\n")
		writeDiagram(out, j)
		fmt.Fprint(out, "```\n")
	}
	inFull := func(t time.Time) string { return text.Moment(t.UnixMilli()) }
	fmt.Fprintf(out, "\n## What was searched\n\n%s\n", text.InMarkdown(covered(lang, j, inFull)))
	for _, warning := range FullWarnings(j) {
		fmt.Fprintf(out, "\n> Warning: %s\n", text.InMarkdown(warning))
	}
	writeTopics(out, j.Topics)
	introduction := "This command repeats the search:"
	if lacks := command.lacks(); lacks != "" {
		introduction = "This command lacks " + lacks + ". Without them, it may fail or find fewer records:"
	}
	// Nothing can end an indented block, as backticks could end a fenced one.
	fmt.Fprintf(out, "\n%s\n\n    %s\n", introduction, text.Safe(command.Line()))
	if command.Embedded {
		fmt.Fprint(out, "\nThe cluster is embedded in batchscope, so the command works only until that program ends.\n")
	}
	return out.Flush()
}

func writeRow(out *bufio.Writer, cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(out, "| %s ", text.InMarkdown(cell))
	}
	fmt.Fprint(out, "|\n")
}

func writeTopics(out *bufio.Writer, topics []string) {
	const mostNamed = 200
	if len(topics) == 0 {
		return
	}
	list := strings.Join(topics[:min(len(topics), mostNamed)], ", ")
	if len(topics) > mostNamed {
		list += " and " + text.Count(len(topics)-mostNamed) + " more"
	}
	fmt.Fprintf(out, "\nTopics: %s\n", text.InMarkdown(list))
}

func after(hop journey.Hop) string { return "+ " + text.Duration(hop.After) }

// WriteMermaid writes a flowchart of the hops in the order of their timestamps.
func WriteMermaid(w io.Writer, j journey.Journey) error {
	out := bufio.NewWriter(w)
	writeDiagram(out, j)
	return out.Flush()
}

func writeDiagram(out *bufio.Writer, j journey.Journey) {
	// By default Mermaid refuses a diagram of more than 50,000 characters.
	const mostDrawn, mostGroups = 50, 5
	lang, drawn := text.English, j.Hops[:min(len(j.Hops), mostDrawn)]
	fmt.Fprint(out, "flowchart TD\n")
	for i, hop := range drawn {
		groups := Readers(lang, hop)
		if len(groups) > mostGroups {
			groups = append(groups[:mostGroups], "and "+text.Plural(len(groups)-mostGroups, "other group"))
		}
		where := text.Dots(place(hop), text.Moment(hop.Timestamp))
		lines := append([]string{hop.Topic, where, Note(lang, hop)}, groups...)
		fmt.Fprintf(out, "    h%d[\"%s\"]\n", i, label(lines...))
		if i == 0 {
			continue
		}
		if gap := hop.After - drawn[i-1].After; gap > 0 {
			fmt.Fprintf(out, "    h%d -.->|\"%s\"| h%d\n", i-1, label(text.Duration(gap)+" later"), i)
		} else {
			fmt.Fprintf(out, "    h%d -.-|\"same timestamp\"| h%d\n", i-1, i)
		}
	}
	ending := []string{Ending(lang, j)}
	if left := len(j.Hops) - len(drawn); left > 0 {
		ending = append(ending, "Not drawn: "+text.Plural(left, "later record")+".")
	}
	fmt.Fprintf(out, "    ending([\"%s\"])\n", label(ending...))
	if len(drawn) > 0 {
		fmt.Fprintf(out, "    h%d ~~~ ending\n", len(drawn)-1)
	}
}

// clockColon is the code of a colon between digits, which needs none in a quoted label.
var clockColon = regexp.MustCompile(`([0-9])#58;([0-9])`)

func label(lines ...string) string {
	var safe []string
	for _, line := range lines {
		if line != "" {
			safe = append(safe, clockColon.ReplaceAllString(text.InMermaid(line), "$1:$2"))
		}
	}
	return strings.Join(safe, "<br/>")
}

func place(hop journey.Hop) string { return fmt.Sprintf("p%d at %d", hop.Partition, hop.Offset) }
