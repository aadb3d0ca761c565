package produce

import (
	"context"
	"reflect"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

// Watch looks at the producer ten times a second until ctx ends, and not at all while nobody takes what it saw.
// What has stood still for a second is passed on only twice a second, since each snapshot costs its subscriber a redraw.
func (p *Producer) Watch(ctx context.Context) *kafka.Feed[kafka.Reading[Snapshot]] {
	const every, settled, idleEvery = 100 * time.Millisecond, time.Second, 500 * time.Millisecond
	var before Snapshot
	var changed time.Time
	return kafka.Poll(ctx, every, func(ctx context.Context) (Snapshot, error) {
		for looks := 1; ; looks++ {
			now := p.Snapshot()
			if before.At = now.At; !reflect.DeepEqual(before, now) {
				changed = now.At
			}
			if before = now; now.At.Sub(changed) < settled || looks > 2 || !task.Pause(ctx, (idleEvery-every)/2) {
				// The subscriber may change what it is given.
				now.Batches, now.Requests = slices.Clone(now.Batches), slices.Clone(now.Requests)
				return now, nil
			}
		}
	}).Feed
}
