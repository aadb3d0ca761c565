// Package batchtest makes batches for tests that need no broker.
package batchtest

import (
	"hash/crc32"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Encode makes an uncompressed batch of records that share one time.
func Encode(at time.Time, records ...kmsg.Record) []byte {
	batch := kmsg.RecordBatch{
		Magic: 2, LastOffsetDelta: int32(len(records) - 1), NumRecords: int32(len(records)), FirstTimestamp: at.UnixMilli(), MaxTimestamp: at.UnixMilli(),
		ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
	}
	for delta, record := range records {
		record.OffsetDelta = int32(delta)
		record.Length = int32(len(record.AppendTo(nil)) - 1)
		batch.Records = record.AppendTo(batch.Records)
	}
	const prefixSize, checkedFrom = 12, 21
	stored := batch.AppendTo(nil)
	batch.Length, batch.CRC = int32(len(stored)-prefixSize), int32(crc32.Checksum(stored[checkedFrom:], crc32.MakeTable(crc32.Castagnoli)))
	return batch.AppendTo(nil)
}
