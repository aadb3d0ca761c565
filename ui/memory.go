package ui

import (
	"runtime/debug"
	"sync"

	"batchscope/kafka"
)

// limitGarbage makes the collector run earlier from the time that a large cluster is seen. Each list of its partitions
// takes tens of megabytes for a moment, and by default the heap then grows to twice what was in use at that moment.
func limitGarbage(metadata kafka.Metadata) {
	const manyPartitions = 20_000
	if partitionCount(metadata) >= manyPartitions {
		collectEarlier()
	}
}

var collectEarlier = sync.OnceFunc(func() {
	const percent = 65
	if before := debug.SetGCPercent(percent); before < percent {
		debug.SetGCPercent(before)
	}
})
