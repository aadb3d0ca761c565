package cluster

import (
	"context"
	"time"

	"batchscope/demo/cluster/cleaner"
	"batchscope/kafka"
	"batchscope/kafka/task"
)

const (
	cleanEvery = 5 * time.Second
	// memoryLimit is for the topics with no retention.bytes. kfake takes several times as much memory as it stores.
	memoryLimit = 512 << 20
)

func (b *Brokers) cleanerOptions() cleaner.Options {
	options := cleaner.Options{Fake: b.Fake, Client: b.client, Refused: b.refused, Protect: b.protect}
	if b.deletions == nil {
		options.MemoryLimit = memoryLimit
	}
	return options
}

func (b *Brokers) keepClean(ctx context.Context) {
	for task.Pause(ctx, cleanEvery) {
		// An error leaves records for the next round to delete. Failed tells of those that concern the folder.
		_ = b.Clean(ctx, time.Now())
	}
}

// Clean applies retention and compaction as they are due at the given time. The brokers do so every five seconds.
func (b *Brokers) Clean(ctx context.Context, now time.Time) error {
	if err := b.Err(); err != nil {
		return err
	}
	return b.cleaner.Clean(ctx, now)
}

// protect makes a change to the partitions' files so that a crash leaves all of it or none.
func (b *Brokers) protect(partitions []kafka.TopicPartition, change func() error) (err error) {
	if b.deletions == nil {
		return change()
	}
	steps := rewriteSteps(b.deletions.dir, partitions, func() error {
		err = change()
		b.saveDeletions()
		// If kfake could not write the new files, the next start needs the copy.
		return b.failure.get()
	})
	if failure := runSteps(steps); failure != nil {
		b.failure.set(failure)
		return failure
	}
	return err
}
