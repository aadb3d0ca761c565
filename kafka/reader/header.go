package reader

import (
	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

// Header describes the batch as plain data, less its keys.
func (b *Batch) Header() event.StoredBatch {
	stored := event.StoredBatch{
		Partition: b.Partition, BaseOffset: b.BaseOffset, LastOffset: b.LastOffset(), Records: int(b.Count), Bytes: len(b.Bytes), Codec: b.Codec(),
		ProducerID: b.ProducerID, Epoch: b.ProducerEpoch, Sequence: b.BaseSequence, MaxTimestamp: b.MaxTimestamp, Control: b.Control(),
		Transaction: map[Outcome]event.TransactionOutcome{Open: event.Open, Committed: event.Committed, Aborted: event.Aborted}[b.Outcome()],
	}
	if b.Control() {
		stored.Transaction = map[batch.Marker]event.TransactionOutcome{batch.Commit: event.Committed, batch.Abort: event.Aborted}[b.Ends]
	}
	if b.Damage == nil {
		stored.RawBytes = b.RawSize
	}
	return stored
}
