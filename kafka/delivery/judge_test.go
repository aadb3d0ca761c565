package delivery

import (
	"reflect"
	"testing"
)

// sinks lists, for each sink, an input's index once for each time that it was done there.
type sinks map[sink][]int

func (s sinks) tally() tally {
	t := tally{}
	for name, inputs := range s {
		t.add(name, inputs...)
	}
	return t
}

func TestAnOutcomeIsComparedWithTheBaseline(t *testing.T) {
	t.Parallel()
	type lists struct{ lost, stuck, repeated, unexpected []int }
	all := []int{0, 1, 2}
	for name, c := range map[string]struct {
		baseline, done sinks
		want           lists
	}{
		"the same":     {sinks{"out": all}, sinks{"out": all}, lists{}},
		"nothing done": {sinks{"out": all}, sinks{}, lists{lost: []int{0, 1}, stuck: []int{2}}},
		"a repeat":     {sinks{"out": all}, sinks{"out": {0, 1, 1, 2}}, lists{repeated: []int{1}}},
		"a filter":     {sinks{"out": {0, 2}}, sinks{"out": {0, 2}}, lists{}},
		"a filter that lets more through": {
			sinks{"out": {0, 2}}, sinks{"out": all}, lists{unexpected: []int{1}},
		},
		"one of two outputs in a topic": {
			sinks{"out": {0, 0, 1, 1, 2, 2}}, sinks{"out": {0, 1, 1, 2, 2}}, lists{lost: []int{0}},
		},
		"counts that varied in the baseline": {
			sinks{"out": {0, 1, 1, 2, 2, 2}}, sinks{"out": {0, 0, 0, 1, 2}}, lists{},
		},
		"a repeat in one topic does not make up for a loss in another": {
			sinks{"a": all, "b": all}, sinks{"a": {0, 0, 1, 2}, "b": {1, 2}}, lists{lost: []int{0}, repeated: []int{0}},
		},
		"a dead letter": {sinks{"out": all}, sinks{"out": {1, 2}, "dlq": {0}}, lists{}},
		"a dead letter in a topic that the baseline used for others": {
			sinks{"out": {0, 1}, "dlq": {2}}, sinks{"out": {1}, "dlq": {0, 2}}, lists{},
		},
		"a row does not make up for a record": {
			sinks{"out": all, doneSink: all}, sinks{"out": {1, 2}, doneSink: all}, lists{lost: []int{0}},
		},
	} {
		d := expect(c.baseline.tally()).compareAll(outcome{done: c.done.tally(), passed: []bool{true, true, false}})
		if got := (lists{d.lost, d.stuck, d.repeated, d.unexpected}); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestTheBaselineTellsAFilterFromAServiceThatHasStopped(t *testing.T) {
	t.Parallel()
	r := &run{inputs: inputs{byPartition: map[int32][]int{0: {0, 1, 2}, 1: {3, 4, 5}}}}
	for name, c := range map[string]struct {
		done           []int
		passed         bool
		stuck, skipped int
	}{
		"all done":                            {[]int{0, 1, 2, 3, 4, 5}, false, 0, 0},
		"stopped":                             {[]int{0, 1, 3}, false, 3, 0},
		"committed past the rest":             {[]int{0, 1, 3}, true, 0, 3},
		"a gap, and the last one uncommitted": {[]int{0, 2, 3, 4}, false, 0, 2},
	} {
		o := outcome{done: sinks{"out": c.done}.tally()}
		for range 6 {
			o.passed = append(o.passed, c.passed)
		}
		if stuck, skipped := r.undone(o); len(stuck) != c.stuck || skipped != c.skipped {
			t.Errorf("%s: %v are stuck and %d skipped", name, stuck, skipped)
		}
	}
}
