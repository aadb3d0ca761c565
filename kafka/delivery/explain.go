package delivery

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
)

// explain says what became of the inputs.
func (r *run) explain(f differences) []string {
	sentences := r.explainLoss(f)
	if r.exits > 0 {
		sentences = append(sentences, r.explainExits())
	}
	if len(f.stuck) > 0 {
		first := r.inputs.stored[f.stuck[0]]
		sentences = append(sentences, fmt.Sprintf(
			"The service neither finished nor committed %s, beginning with %s partition %d, offset %d.",
			text.Plural(len(f.stuck), "input"), first.Topic, first.Partition, first.Offset))
		if !r.isInCrashLoop() {
			sentences = append(sentences, "It kept running, and made no progress for at least "+
				text.Duration(r.reference.patience())+".")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.repeatedIn)) {
		sentences = append(sentences, fmt.Sprintf("%s has %s more often than in the baseline.",
			name.title(), text.Plural(f.repeatedIn[name], "input")))
	}
	if len(f.repeated) > 0 && !r.ExactlyOnce {
		sentences = append(sentences, "At-least-once delivery allows that.")
	}
	if len(f.unexpected) > 0 {
		sentences = append(sentences, fmt.Sprintf("The service processed %d of the aborted inputs.", len(f.unexpected)))
	}
	for _, name := range slices.Sorted(maps.Keys(f.diverted)) {
		sentences = append(sentences, fmt.Sprintf("The service wrote %s to %s instead, which counts as done.",
			text.Plural(f.diverted[name], "input"), name))
	}
	if len(f.lost)+len(f.stuck)+len(f.repeated)+len(f.unexpected) == 0 {
		sentences = append(sentences, "No input was lost or repeated.")
	}
	return sentences
}

func (s sink) title() string {
	if s == doneSink {
		return "The output of --done"
	}
	return "The topic " + string(s)
}

func (r *run) explainExits() string {
	var last *instance
	for _, i := range r.instances {
		if !i.dismissed {
			last = i
		}
	}
	switch {
	case r.exits == 1:
		return "The service ended by itself (" + last.ending() + ")."
	case r.isInCrashLoop() && !r.isComplete():
		return fmt.Sprintf("The service ended by itself %d times (%s), which is a crash loop.", r.exits, last.ending())
	}
	return fmt.Sprintf("The service ended by itself %d times (%s).", r.exits, last.ending())
}

// explainLoss names the commit that passed the first lost input, and says where the lost inputs' outputs were when
// their commits were stored.
func (r *run) explainLoss(f differences) (sentences []string) {
	lost := f.lost
	var first *commit
	states, committed := map[outputState]int{}, 0
	for _, input := range lost {
		if passed, found := r.places.passings[input]; found && r.scenario != LateStart {
			if committed++; first == nil {
				first = passed.commit
			}
			states[passed.output]++
		}
	}
	if skipped := len(lost) - committed; skipped > 0 {
		sentences = append(sentences,
			fmt.Sprintf("The service skipped %s: it began to read at a later offset.", text.Plural(skipped, "input")))
	}
	if first == nil {
		return sentences
	}
	var offsets []string
	for _, o := range slices.SortedFunc(slices.Values(first.offsets), byPartition) {
		offsets = append(offsets, fmt.Sprintf("partition %d at offset %d", o.Partition, o.Offset))
	}
	const mostNamed = 3
	if len(offsets) > mostNamed {
		offsets = append(offsets[:mostNamed], fmt.Sprintf("%d more", len(offsets)-mostNamed))
	}
	return append(sentences,
		fmt.Sprintf("The group %s committed %s %s.", first.group, r.Topic, list(offsets)),
		explainStates(committed, states, f.lostIn))
}

func explainStates(lost int, states map[outputState]int, lostIn map[sink]int) string {
	passed := "It committed past " + text.Plural(lost, "input")
	var topics []string
	for _, name := range slices.Sorted(maps.Keys(lostIn)) {
		if name != doneSink {
			topics = append(topics, string(name))
		}
	}
	if len(topics) == 0 {
		return passed + " whose work was never done."
	}
	var parts []string
	for state, words := range []string{
		unsent:       "not yet sent",
		unanswered:   "still on its way",
		failed:       "already refused",
		uncommitted:  "in an open transaction",
		acknowledged: "acknowledged",
	} {
		if count := states[outputState(state)]; count > 0 {
			parts = append(parts, fmt.Sprintf("%s for %d", words, count))
		}
	}
	return passed + " whose output is not in " + list(topics) + ". When it committed, the output was " + list(parts) + " of them."
}

// list joins items as a sentence does.
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func byPartition(a, b event.Offset) int { return cmp.Compare(a.Partition, b.Partition) }
