package producer

import (
	"context"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
)

// AbortTime is the end of a shutdown that is kept for aborting, since a flush that gets no answer would use it all.
const AbortTime = 1500 * time.Millisecond

// FlushTime is the part of a shutdown in which the producer flushes, and aborts if it can.
func FlushTime(whole time.Duration, chosen settings.Settings) time.Duration {
	if chosen.Value(settings.TransactionalID) != "" {
		return whole - AbortTime
	}
	return whole
}

// AbortByNewProducer aborts the transaction of a producer that had to be closed, by taking its transactional id.
func AbortByNewProducer(cluster *kafka.Cluster, chosen settings.Settings) error {
	ctx, cancel := context.WithTimeout(context.Background(), AbortTime)
	defer cancel()
	successor := New(cluster, chosen, nil)
	defer successor.Close()
	return successor.Recover(ctx)
}
