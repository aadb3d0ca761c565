package delivery

import (
	"maps"
	"slices"
)

// sink is a place where the service's work shows: a topic, or the lines of Test.Done.
type sink string

// doneSink has a name that no topic can have.
const doneSink sink = "--done"

// tally counts, for each sink, how often each input was done there.
type tally map[sink]map[int]int

func (t tally) add(to sink, inputs ...int) {
	if t[to] == nil && len(inputs) > 0 {
		t[to] = map[int]int{}
	}
	for _, input := range inputs {
		t[to][input]++
	}
}

// has reports whether an input was done anywhere.
func (t tally) has(input int) bool {
	for _, counts := range t {
		if counts[input] > 0 {
			return true
		}
	}
	return false
}

func (t tally) sinks() []sink { return slices.Sorted(maps.Keys(t)) }

func (t tally) total(in sink) (total int) {
	for _, count := range t[in] {
		total += count
	}
	return total
}

// expectation is what the baseline did with the inputs, for each sink.
type expectation map[sink]want

// want says which inputs a sink should get, and how often. If the baseline's counts varied, any count within their
// range is accepted, since it cannot be known what they depend on.
type want struct {
	inputs      map[int]int
	least, most int
}

func expect(baseline tally) expectation {
	expected := expectation{}
	for name, inputs := range baseline {
		if counts := slices.Collect(maps.Values(inputs)); len(counts) > 0 {
			expected[name] = want{inputs: inputs, least: slices.Min(counts), most: slices.Max(counts)}
		}
	}
	return expected
}

// selective reports whether some sink got only a part of the inputs.
func (e expectation) selective(inputs int) bool {
	for _, w := range e {
		if len(w.inputs) < inputs {
			return true
		}
	}
	return false
}

func (e expectation) includesDone() bool {
	_, included := e[doneSink]
	return included
}

func (e expectation) includesTopics() bool { return len(e) > 1 || len(e) == 1 && !e.includesDone() }

// standing is how one input compares with the baseline.
type standing struct {
	// missingIn is a sink that lacks its output.
	missingIn sink
	// divertedTo is the topic, such as one for dead letters, that has it in place of an output that it lacks.
	divertedTo sink
	// repeatedIn is a sink that has it too often.
	repeatedIn sink
	// unexpected means that it was done, although the baseline did nothing with it.
	unexpected bool
}

func (e expectation) compare(seen tally, input int) standing {
	var s standing
	wanted := false
	for name, w := range e {
		if w.inputs[input] == 0 {
			continue
		}
		wanted = true
		count := seen[name][input]
		if count < w.least {
			s.missingIn = prefer(s.missingIn, name)
		} else if count > w.most {
			s.repeatedIn = prefer(s.repeatedIn, name)
		}
	}
	if !wanted {
		s.unexpected = seen.has(input)
	}
	if s.missingIn != "" {
		for name, counts := range seen {
			if name != doneSink && counts[input] > 0 && e[name].inputs[input] == 0 {
				s.missingIn, s.divertedTo = "", prefer(s.divertedTo, name)
			}
		}
	}
	return s
}

// prefer chooses the same one of several sinks in whatever order they come, and a topic before doneSink. a may be "".
func prefer(a, b sink) sink {
	if a == "" || a == doneSink || b != doneSink && b < a {
		return b
	}
	return a
}
