package ledger

import (
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Totals counts a producer's work.
type Totals struct {
	Records, Batches, Requests int64
	// WireBytes is the size of all Produce requests, retries included.
	WireBytes int64
	// Retries and ErrorReplies count batches.
	Retries, ErrorReplies int64
	event.Counts
}

// Metrics is how a producer has been doing.
type Metrics struct {
	Totals
	// History is the records delivered in each of the last whole seconds, oldest first.
	History []float64
	// RecordRate and ByteRate are per second over the last few. Bytes are counted before compression, where that size is known.
	RecordRate, ByteRate float64
	Recent
}

// Recent describes the last ten seconds in which batches were delivered under the present settings.
type Recent struct {
	Sampled bool
	// P50 and P99 run from the send if the client reports, and else from the first request.
	P50, P99 time.Duration
	// Fill is the mean batch's share of batch.size, and Ratio its raw size over its stored size. Each is 0 if it is not known.
	Fill, Ratio float64
}

const (
	historySeconds = 30
	rateSeconds    = 3
	recentSeconds  = 10
)

// second is what was delivered in one second.
type second struct {
	unix, records, bytes int64
	fill, ratio          fraction
	// latencies counts records.
	latencies latencies
}

type fraction struct{ part, whole int64 }

func (f *fraction) add(part, whole int64) { f.part, f.whole = f.part+part, f.whole+whole }

func (f fraction) value() float64 { return float64(f.part) / float64(max(1, f.whole)) }

type meter struct {
	Totals
	// seconds holds only those in which something was delivered. Only the last is still changed.
	seconds []second
	// sampled counts the last seconds that Recent is drawn from.
	sampled int
}

func (m meter) clone() meter {
	m.seconds = slices.Clone(m.seconds)
	if len(m.seconds) > 0 {
		last := &m.seconds[len(m.seconds)-1]
		last.latencies = maps.Clone(last.latencies)
	}
	return m
}

func (m *meter) restartSampling() { m.sampled = 0 }

func (m *meter) delivered(b *Batch, sampledMicros []int64) {
	if unix := unixSecond(b.Last().Ended); m.sampled == 0 || m.seconds[len(m.seconds)-1].unix < unix {
		m.seconds = keepLast(m.seconds, 2*historySeconds, second{unix: unix, latencies: latencies{}})
		m.sampled = min(m.sampled+1, recentSeconds)
	}
	now, raw := &m.seconds[len(m.seconds)-1], int64(b.RawBytes)
	now.records, now.bytes = now.records+int64(b.Records), now.bytes+max(raw, int64(b.StoredBytes))
	if raw > 0 {
		now.ratio.add(raw, int64(b.StoredBytes))
	}
	if b.Limit > 0 {
		now.fill.add(raw, max(int64(b.Limit), raw))
	}
	for _, micros := range sampledMicros {
		now.latencies.add(micros, float64(b.Records)/float64(len(sampledMicros)))
	}
	m.Records, m.Batches = m.Records+int64(b.Records), m.Batches+1
}

func unixSecond(t event.Time) int64 { return int64(t.Sub(0) / time.Second) }

func (m *meter) metrics(now event.Time) Metrics {
	metrics := Metrics{Totals: m.Totals, History: make([]float64, historySeconds)}
	for _, s := range m.seconds {
		ago := unixSecond(now) - s.unix
		if ago >= 1 && ago <= historySeconds {
			metrics.History[historySeconds-ago] += float64(s.records)
		}
		if ago >= 1 && ago <= rateSeconds {
			metrics.RecordRate += float64(s.records) / rateSeconds
			metrics.ByteRate += float64(s.bytes) / rateSeconds
		}
	}
	if m.sampled > 0 {
		metrics.Recent = recent(m.seconds[len(m.seconds)-m.sampled:])
	}
	return metrics
}

func recent(seconds []second) Recent {
	var fill, ratio fraction
	all := latencies{}
	for _, s := range seconds {
		fill.add(s.fill.part, s.fill.whole)
		ratio.add(s.ratio.part, s.ratio.whole)
		all.merge(s.latencies)
	}
	p50, p99 := all.percentiles()
	return Recent{Sampled: true, P50: p50, P99: p99, Fill: fill.value(), Ratio: ratio.value()}
}
