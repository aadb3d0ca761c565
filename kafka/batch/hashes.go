package batch

import "batchscope/kafka/traffic/event"

// Hash covers what stays the same when a batch is sent again. Its producer epoch and sequence may not.
func (b *Batch) Hash() event.Hash {
	return event.HashOfBatch(b.Body(), b.BaseTimestamp, b.MaxTimestamp)
}

// KeyHashes hashes each key in raw, the batch's decompressed records.
// It returns nil for more than event.MostKeys, or if a record cannot be read.
func (b *Batch) KeyHashes(raw []byte) []event.Hash {
	if b.Count > event.MostKeys {
		return nil
	}
	var keys []event.Hash
	if err := b.Each(raw, func(r *Record) { keys = append(keys, event.HashOf(r.Key)) }); err != nil {
		return nil
	}
	return keys
}
