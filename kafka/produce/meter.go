package produce

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Totals counts a producer's work since it was made.
type Totals struct {
	Records, Batches, Requests int64
	// WireBytes is the size of all Produce requests, retries included.
	WireBytes                int64
	Retries, Errors          int64
	Commits, Aborts, Fencing int64
}

// Metrics is how the producer has been doing.
type Metrics struct {
	Totals
	// History is the records delivered in each of the last whole seconds, oldest first.
	History []float64
	// RecordRate and ByteRate are per second over the last few, with bytes counted before compression.
	RecordRate, ByteRate float64
	Recent
}

// Recent describes the last ten seconds in which batches were delivered under the present settings.
type Recent struct {
	Sampled  bool
	P50, P99 time.Duration
	// Fill is the mean batch's share of batch.size, and Ratio its raw size over its stored size.
	Fill, Ratio float64
}

const (
	historySeconds = 30
	rateSeconds    = 3
	recentSeconds  = 10
)

type second struct {
	unix                     int64
	records, raw, stored, of int64
}

type meter struct {
	Totals
	// seconds holds only those in which something was delivered.
	seconds []second
	// sampled counts the last seconds that Recent is drawn from.
	sampled   int
	latencies *hdrhistogram.WindowedHistogram
	// recent is nil when it must be worked out again.
	recent *Recent
}

// Latencies are kept in microseconds, to two figures.
const longestLatency = int64(time.Hour / time.Microsecond)

func recordLatency(histogram *hdrhistogram.Histogram, latency time.Duration) {
	// The value is within the histogram's range, which is all that can fail.
	_ = histogram.RecordValue(max(1, min(latency.Microseconds(), longestLatency)))
}

func latencyAt(histogram *hdrhistogram.Histogram, percentile float64) time.Duration {
	return time.Duration(histogram.ValueAtQuantile(percentile)) * time.Microsecond
}

func (m *meter) restartSampling() { m.sampled, m.latencies, m.recent = 0, nil, nil }

func (m *meter) delivered(f *flight) {
	ended := f.latest().Ended
	if m.latencies == nil {
		m.latencies = hdrhistogram.NewWindowed(recentSeconds, 1, longestLatency, 2)
	}
	if m.sampled == 0 || m.seconds[len(m.seconds)-1].unix < ended.Unix() {
		m.seconds = append(m.seconds[max(0, len(m.seconds)-2*historySeconds):], second{unix: ended.Unix()})
		m.sampled = min(m.sampled+1, recentSeconds)
		m.latencies.Rotate()
	}
	now := &m.seconds[len(m.seconds)-1]
	now.records, now.raw = now.records+int64(f.Records), now.raw+int64(f.RawBytes)
	now.stored, now.of = now.stored+int64(f.StoredBytes), now.of+int64(max(f.Limit, f.RawBytes))
	sinceOrigin := ended.Sub(f.lane.origin)
	for _, s := range f.slots {
		recordLatency(m.latencies.Current, sinceOrigin-s.handed)
	}
	m.Records, m.Batches, m.recent = m.Records+int64(f.Records), m.Batches+1, nil
}

func (m *meter) metrics(now time.Time) Metrics {
	metrics := Metrics{Totals: m.Totals, History: make([]float64, historySeconds)}
	for _, s := range m.seconds {
		ago := now.Unix() - s.unix
		if ago >= 1 && ago <= historySeconds {
			metrics.History[historySeconds-ago] += float64(s.records)
		}
		if ago >= 1 && ago <= rateSeconds {
			metrics.RecordRate += float64(s.records) / rateSeconds
			metrics.ByteRate += float64(s.raw) / rateSeconds
		}
	}
	if m.sampled > 0 && m.recent == nil {
		var sum second
		for _, s := range m.seconds[len(m.seconds)-m.sampled:] {
			sum.raw, sum.stored, sum.of = sum.raw+s.raw, sum.stored+s.stored, sum.of+s.of
		}
		merged := m.latencies.Merge()
		m.recent = &Recent{true, latencyAt(merged, 50), latencyAt(merged, 99), float64(sum.raw) / float64(sum.of), float64(sum.raw) / float64(sum.stored)}
	}
	if m.recent != nil {
		metrics.Recent = *m.recent
	}
	return metrics
}
