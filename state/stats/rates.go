// Package stats works out rates, lag, verdicts and timelines from polls of the cluster.
package stats

import (
	"maps"
	"time"

	"batchscope/kafka"
)

const (
	keptSamples = 60
	// A rate is taken over this many of the latest samples, to steady it.
	rateSamples = 5
	// After a longer gap, as when the screen was away, the samples start afresh.
	longestGap = 10 * time.Second
)

// Rate is how fast a log's end moves, in offsets a second.
type Rate struct {
	// Known is false until two samples have been taken.
	Known     bool
	PerSecond float64
	// History is the rate between each two samples, oldest first.
	History []float64
}

// Sample is a figure at one poll.
type Sample struct {
	At    time.Time
	Value float64
}

// Values drops the samples' times.
func Values(samples []Sample) []float64 {
	values := make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = sample.Value
	}
	return values
}

// Rates turns successive log ends into rates.
type Rates struct {
	ends map[kafka.TopicPartition][]endSample
}

type endSample struct {
	at  time.Time
	end int64
}

// Observe takes a sample. It forgets partitions that have not been sampled lately.
func (r *Rates) Observe(at time.Time, bounds map[kafka.TopicPartition]kafka.Bounds) {
	if r.ends == nil {
		r.ends = map[kafka.TopicPartition][]endSample{}
	}
	maps.DeleteFunc(r.ends, func(_ kafka.TopicPartition, samples []endSample) bool {
		return at.Sub(samples[len(samples)-1].at) > longestGap
	})
	for tp, b := range bounds {
		samples := r.ends[tp]
		switch {
		case b.Err != nil:
			delete(r.ends, tp)
		case len(samples) > 0 && b.End < samples[len(samples)-1].end:
			r.ends[tp] = []endSample{{at, b.End}}
		// Two views can sample nearly at once, which would make a wild rate.
		case len(samples) == 0 || at.Sub(samples[len(samples)-1].at) > 250*time.Millisecond:
			r.ends[tp] = append(samples[max(0, len(samples)-keptSamples):], endSample{at, b.End})
		}
	}
}

// Partition is one partition's rate.
func (r *Rates) Partition(tp kafka.TopicPartition) Rate {
	samples := r.ends[tp]
	if len(samples) < 2 {
		return Rate{}
	}
	between := func(a, b endSample) float64 { return float64(b.end-a.end) / b.at.Sub(a.at).Seconds() }
	rate := Rate{Known: true, PerSecond: between(samples[max(0, len(samples)-rateSamples)], samples[len(samples)-1])}
	for i := 1; i < len(samples); i++ {
		rate.History = append(rate.History, between(samples[i-1], samples[i]))
	}
	return rate
}

// Topic sums the rates of those of a topic's partitions that have one.
func (r *Rates) Topic(topic kafka.Topic) Rate {
	var total Rate
	for _, p := range topic.Partitions {
		rate := r.Partition(topic.At(p.ID))
		total.Known, total.PerSecond = total.Known || rate.Known, total.PerSecond+rate.PerSecond
		if short := len(rate.History) - len(total.History); short > 0 {
			total.History = append(make([]float64, short), total.History...)
		}
		for i, value := range rate.History {
			total.History[len(total.History)-len(rate.History)+i] += value
		}
	}
	return total
}

// Series is Topic's history, with the time at which each rate was measured.
func (r *Rates) Series(topic kafka.Topic) []Sample {
	var longest []endSample
	for _, p := range topic.Partitions {
		if samples := r.ends[topic.At(p.ID)]; len(samples) > len(longest) {
			longest = samples
		}
	}
	var series []Sample
	for i, rate := range r.Topic(topic).History {
		series = append(series, Sample{longest[i+1].at, rate})
	}
	return series
}
