package delivery

import (
	"cmp"
	"time"

	"batchscope/kafka/traffic/event"
)

// work is what the service has done so far, as its requests and Test.Done show it. It decides when to act and how long
// to wait. The verdict does not rest on it, but on the log.
type work struct {
	// seen counts the outputs that were acknowledged, and those of transactions once they were committed.
	seen tally
	// states has what has become of each input's latest output.
	states map[int]outputState
	// missing lists the inputs that lack an output. In the baseline, those are the ones that have none.
	missing []int
	// written has the partitions that were written to, each with its end before the first write.
	written map[event.TopicPartition]int64
	// unnumbered counts, by topic, the records of batches that had no input's number.
	unnumbered map[string]int
	// acks is that of the latest output.
	acks int16

	// active is when the service last did anything, and progressed when that last brought it nearer to the end.
	active, progressed time.Time
	// blocked is when it last waited for its group to form, or for a transaction's offsets to be decided.
	blocked time.Time
	// longestGap is the longest wait for the next output, from the moment of feeding on.
	longestGap              time.Duration
	firstOutput, lastOutput time.Time
	// changed means that missing is out of date.
	changed bool
}

// outputState is what the service knows of an output.
type outputState int

const (
	unsent outputState = iota
	unanswered
	failed
	uncommitted
	acknowledged
)

func newWork() work {
	return work{
		seen: tally{}, states: map[int]outputState{}, written: map[event.TopicPartition]int64{},
		unnumbered: map[string]int{},
	}
}

// begin is called when the inputs have been stored.
func (w *work) begin(inputs int) {
	w.missing = make([]int, inputs)
	for input := range w.missing {
		w.missing[input] = input
	}
	w.lastOutput, w.changed = time.Now(), true
	w.advance()
}

func (w *work) mark(inputs []int, state outputState) {
	for _, input := range inputs {
		w.states[input] = state
	}
	w.touch()
}

func (w *work) acknowledge(b outputBatch) {
	w.mark(b.inputs, acknowledged)
	w.seen.add(sink(b.Topic), b.inputs...)
	w.noteOutput()
}

func (w *work) noteOutput() {
	w.longestGap = max(w.longestGap, time.Since(w.lastOutput))
	w.lastOutput, w.changed = time.Now(), true
	w.firstOutput = cmp.Or(w.firstOutput, w.lastOutput)
	w.touch()
}

func (w *work) touch() { w.active = time.Now() }

func (w *work) advance() {
	w.touch()
	w.progressed = w.active
}

func (w *work) idle() time.Duration    { return time.Since(w.active) }
func (w *work) stalled() time.Duration { return time.Since(w.progressed) }

// isMissing reports whether an input lacks an output, as far as the work so far shows.
func (r *run) isMissing(input int) bool {
	if r.reference == nil {
		return !r.work.seen.has(input)
	}
	return r.reference.expected.compare(r.work.seen, input).missingIn != ""
}

// countMissing brings the list of missing inputs up to date.
func (r *run) countMissing() {
	if !r.work.changed || r.inputs.fed == 0 {
		return
	}
	r.work.changed = false
	var missing []int
	for _, input := range r.work.missing {
		if r.isMissing(input) {
			missing = append(missing, input)
		}
	}
	if len(missing) < len(r.work.missing) {
		r.work.advance()
		r.idleExits = 0
	}
	r.work.missing = missing
	r.report(r.progress.Step, r.inputs.fed-len(missing))
}

// isComplete reports whether every input has its outputs.
func (r *run) isComplete() bool { return r.inputs.fed > 0 && len(r.work.missing) == 0 }

// hasBegun reports whether the service has sent an output or done an input.
func (r *run) hasBegun() bool { return len(r.work.states) > 0 || len(r.work.seen) > 0 }
