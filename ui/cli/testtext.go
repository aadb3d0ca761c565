package cli

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"batchscope/kafka/delivery"
	"batchscope/kafka/text"
)

// The widths of the columns are those of the longest scenario and verdict.
const (
	scenarioWidth = len(delivery.CrashBeforeCommit)
	verdictWidth  = len(delivery.NotApplicable)
)

// tally is the inputs that went wrong in one way.
type tally struct {
	name string
	ids  []string
}

// tallies leaves out those that have no inputs.
func tallies(result delivery.Result) (found []tally) {
	for _, one := range []tally{
		{"lost", result.Lost}, {"stuck", result.Stuck},
		{"repeated", result.Repeated}, {"unexpected", result.Unexpected},
	} {
		if len(one.ids) > 0 {
			found = append(found, one)
		}
	}
	return found
}

// countInputs gives a phrase such as "60 inputs, 12 lost", or "" if no input was sent.
func countInputs(result delivery.Result) string {
	if result.Inputs == 0 {
		return ""
	}
	counts := []string{text.Plural(result.Inputs, "input")}
	for _, one := range tallies(result) {
		counts = append(counts, fmt.Sprint(len(one.ids), " ", one.name))
	}
	return strings.Join(counts, ", ")
}

func inSeconds(took time.Duration) string { return fmt.Sprintf("%.1f s", took.Seconds()) }

// writeOutcome prints a line for a scenario, and explains any verdict but a pass. A width of 0 does not wrap.
func writeOutcome(out io.Writer, width int, o outcome) {
	verdict := string(o.Verdict)
	if !o.Verdict.Good() {
		verdict = strings.ToUpper(verdict)
	}
	heading := fmt.Sprintf("%-*s  %-*s  ", scenarioWidth, o.Scenario, verdictWidth, verdict)
	if o.Took == 0 && o.recording == "" && o.Advice == "" {
		// A scenario that was not run has only a reason.
		writeBeside(out, width, heading, strings.Join(o.Evidence, " "))
		return
	}
	writeBeside(out, width, heading+fmt.Sprintf("%7s  ", inSeconds(o.Took)), countInputs(o.Result))
	// The baseline says what the service was seen to do, which is all that the other passes vouch for.
	if o.Verdict == delivery.Pass && o.Scenario != delivery.Baseline {
		return
	}
	writeExplanation(out, width, "  ", o)
	if !o.Verdict.Good() {
		fmt.Fprintln(out)
	}
}

// writeBeside prints words after a heading, or below it if the terminal leaves little room.
func writeBeside(out io.Writer, width int, heading, words string) {
	const leastRoom = 24
	if words != "" && (width == 0 || width-len(heading) >= leastRoom) {
		writeWrapped(out, width, heading, words)
		return
	}
	if width > 0 && len(heading) > width {
		heading = strings.Join(strings.Fields(heading), " ")
	}
	fmt.Fprintln(out, strings.TrimRight(heading, " "))
	if words != "" {
		writeWrapped(out, width, "  ", words)
	}
}

func writeExplanation(out io.Writer, width int, indent string, o outcome) {
	const mostIDs = 3
	label := func(name string) string { return fmt.Sprintf("%s%-12s", indent, name) }
	if len(o.Evidence) > 0 {
		writeWrapped(out, width, indent, strings.Join(o.Evidence, " "))
	}
	for _, one := range tallies(o.Result) {
		ids := strings.Join(one.ids[:min(mostIDs, len(one.ids))], ", ")
		if len(one.ids) > mostIDs {
			ids += fmt.Sprintf(" and %d more", len(one.ids)-mostIDs)
		}
		writeWrapped(out, width, label(strings.ToUpper(one.name[:1])+one.name[1:]+":"), ids)
	}
	if o.Advice != "" {
		writeWrapped(out, width, label("Advice:"), o.Advice)
	}
	name := "Printed:"
	for _, line := range o.Printed {
		writeWrapped(out, width, label(name), strings.ReplaceAll(line, "\t", "    "))
		name = ""
	}
	if o.Verdict.Good() {
		return
	}
	// These are not wrapped, so that they can be copied.
	if o.recording != "" {
		writeWrapped(out, 0, label("Replay:"), "batchscope replay "+quotePath(o.recording))
	}
	if o.output != "" {
		writeWrapped(out, 0, label("Output:"), o.output)
	}
}

var plainPath = regexp.MustCompile(`^[\pL\pN_./:@+=,-]+$`)

// quotePath writes a path as one argument for a shell.
func quotePath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plainPath.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// summarizeTest gives a sentence such as "5 scenarios in 21.3 s: 4 passed, 1 failed."
func summarizeTest(outcomes []outcome, took time.Duration) string {
	counts := map[delivery.Verdict]int{}
	for _, o := range outcomes {
		counts[o.Verdict]++
	}
	var parts []string
	add := func(verdict delivery.Verdict, words string) {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprint(counts[verdict], " ", words))
		}
	}
	add(delivery.Pass, "passed")
	add(delivery.Fail, "failed")
	add(delivery.NotTested, "not tested")
	add(delivery.NotApplicable, "not applicable")
	return fmt.Sprintf("%s in %s: %s.",
		text.Plural(len(outcomes), "scenario"), inSeconds(took), strings.Join(parts, ", "))
}
