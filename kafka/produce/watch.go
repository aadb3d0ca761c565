package produce

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

// Watch looks at the producer ten times a second until ctx ends. What has stood still for a second is passed on
// only twice a second, since each snapshot costs its subscriber a redraw.
func (p *Producer) Watch(ctx context.Context) *kafka.Feed[Snapshot] {
	const every, settled, idleEvery = 100 * time.Millisecond, time.Second, 500 * time.Millisecond
	var latest atomic.Pointer[Snapshot]
	feed := kafka.NewFeed(func() Snapshot { return *latest.Load() })
	task.Go(func() {
		var before Snapshot
		var changed, passed time.Time
		for task.Pause(ctx, every) {
			now := p.Snapshot()
			if before.At = now.At; !reflect.DeepEqual(before, now) {
				changed = now.At
			}
			if before = now; now.At.Sub(changed) < settled || now.At.Sub(passed) >= idleEvery {
				// The subscriber may change what it is given.
				now.Batches, now.Requests = slices.Clone(now.Batches), slices.Clone(now.Requests)
				passed = now.At
				latest.Store(&now)
				feed.Signal()
			}
		}
	})
	return feed
}
