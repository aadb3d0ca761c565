package delivery

import (
	"bytes"
	"maps"
	"time"

	"batchscope/kafka/task"
)

// watchDone keeps asking Test.Done what the service has done. It ignores failures: the database may not exist yet, or
// a frozen instance may hold its lock. Only the answer at the end of the scenario is judged.
func (r *run) watchDone() {
	if r.Done == nil {
		return
	}
	numbers := r.inputs.numbers
	r.working.Go(func() {
		defer task.Guard()
		for wait := time.Duration(0); task.Pause(r.ctx, wait); {
			var fed bool
			r.post(func() { fed, wait = r.inputs.fed > 0, r.nextDoneIn() })
			if !fed {
				continue
			}
			if lines, err := r.Done(r.ctx); err == nil {
				counts := numbers.inLines(lines)
				r.post(func() { r.noteDone(counts) })
			}
		}
	})
}

// nextDoneIn is short until the first input is done, since scenarios act at that moment.
func (r *run) nextDoneIn() time.Duration {
	if r.work.seen[doneSink] == nil && r.work.stalled() < 5*time.Second || r.inputs.fed == 0 {
		return 10 * time.Millisecond
	}
	return 250 * time.Millisecond
}

// inLines counts the lines that have each input's number.
func (n numbers) inLines(text []byte) map[int]int {
	counts := map[int]int{}
	for line := range bytes.Lines(text) {
		for _, input := range n.in(line) {
			counts[input]++
		}
	}
	return counts
}

func (r *run) noteDone(counts map[int]int) {
	if len(counts) > 0 && !maps.Equal(counts, r.work.seen[doneSink]) {
		r.work.seen[doneSink] = counts
		r.work.noteOutput()
	}
}
