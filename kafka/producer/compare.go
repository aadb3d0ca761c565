package producer

import (
	"context"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Workload is a run of records that can be repeated under other settings.
type Workload struct {
	Draft   Draft
	Records int64
	// Rate is in records a second; 0 means as fast as they go.
	Rate float64
	Seed uint64
}

// Trial is what a workload did under one set of settings.
type Trial struct {
	Tally
	ledger.Totals
	// Elapsed runs from the first send to the last receipt, and takes in a transaction's commit.
	Elapsed  time.Duration
	P50, P99 time.Duration
}

// Throughput is in records a second.
func (t Trial) Throughput() float64 { return float64(t.Records) / max(t.Elapsed.Seconds(), 1e-9) }

// RecordsPerBatch is the mean.
func (t Trial) RecordsPerBatch() float64 { return float64(t.Records) / float64(max(t.Batches, 1)) }

// Try runs a workload on a new producer, which makes its connections as part of the run.
func Try(ctx context.Context, cluster *kafka.Cluster, chosen settings.Settings, workload Workload) (Trial, error) {
	source, err := NewSource(workload.Draft, workload.Seed)
	if err != nil {
		return Trial{}, err
	}
	p := New(cluster, chosen, nil)
	defer p.Close()
	if err := p.Prepare(ctx, workload.Draft.Topic); err != nil {
		return Trial{}, err
	}
	var tally Tally
	latencies := hdrhistogram.New(1, longestLatency, 3)
	var mu sync.Mutex
	settle := func(receipt Receipt) {
		mu.Lock()
		defer mu.Unlock()
		tally.Add(receipt)
		if receipt.Err == nil {
			// The value is within the histogram's range, which is all that can fail.
			_ = latencies.RecordValue(max(1, min(receipt.Latency.Microseconds(), longestLatency)))
		}
	}
	var pacer Pacer
	pacer.SetRate(workload.Rate)
	began := time.Now()
	for sent := int64(0); err == nil && sent < workload.Records && pacer.Wait(ctx); sent++ {
		var m *Message
		if m, err = source.Next(); err == nil {
			err = p.offer(ctx, m, settle)
		}
	}
	if err = p.conclude(ctx, err); err != nil {
		return Trial{}, err
	}
	elapsed := time.Since(began)
	p.Close()
	return Trial{tally, p.Snapshot().Metrics.Totals, elapsed, latencyAt(latencies, 50), latencyAt(latencies, 99)}, nil
}

// Latencies are kept in microseconds.
const longestLatency = int64(time.Hour / time.Microsecond)

func latencyAt(histogram *hdrhistogram.Histogram, percentile float64) time.Duration {
	return time.Duration(histogram.ValueAtQuantile(percentile)) * time.Microsecond
}

// conclude flushes a run. If it is a transaction, it commits one that went well and aborts any other.
func (p *Producer) conclude(ctx context.Context, failure error) error {
	if failure == nil {
		failure = p.Flush(ctx)
		if failure == nil {
			failure = ctx.Err()
		}
	}
	if p.Status().Transaction.State == event.NoTransaction {
		return failure
	}
	if failure == nil {
		_, failure = p.Commit(ctx)
		if failure == nil {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	// If the abort fails too, the transaction's timeout does it.
	_, _ = p.Abort(ctx)
	return failure
}
