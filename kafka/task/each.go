package task

import (
	"context"
	"sync"
	"time"
)

// Map applies fn to all items at once and returns the results in the items' order.
func Map[In, Out any](items []In, fn func(In) Out) []Out {
	results := make([]Out, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		running.Go(func() {
			defer Guard()
			results[i] = fn(item)
		})
	}
	running.Wait()
	return results
}

// Pause waits for d, and reports false if ctx ended first.
func Pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
