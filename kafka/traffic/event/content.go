package event

import (
	"hash/maphash"
	"slices"
	"strings"
)

// Hash stands for some bytes: equal bytes have equal hashes within one run of the program. Zero stands for Kafka's null.
type Hash uint64

// The salt is drawn at the start and never written anywhere, so a guessed key cannot be checked against a recording.
var salt = maphash.MakeSeed()

// HashOf hashes bytes, which may be null.
func HashOf(data []byte) Hash {
	if data == nil {
		return 0
	}
	return shorten(maphash.Bytes(salt, data))
}

// shorten keeps 53 bits, as tools that read JSON numbers as doubles do.
func shorten(hash uint64) Hash { return Hash(hash>>11 | 1<<52) }

// HashOfBatch hashes a batch's records with their timestamps, which stay the same when it is sent again.
func HashOfBatch(records []byte, baseTimestamp, maxTimestamp int64) Hash {
	parts := [3]uint64{maphash.Bytes(salt, records), uint64(baseTimestamp), uint64(maxTimestamp)}
	return shorten(maphash.Comparable(salt, parts))
}

// Text makes outside text valid UTF-8, which is all that JSON can hold.
func Text(outside string) string { return strings.ToValidUTF8(outside, "\uFFFD") }

// Record is the content of one record. A nil Key or Value is Kafka's null.
type Record struct {
	Key     []byte   `json:"key"`
	Value   []byte   `json:"value"`
	Headers []Header `json:"headers,omitempty"`
}

// Header is one header of a record.
type Header struct {
	Key   string `json:"key"`
	Value []byte `json:"value"`
}

// WithoutContent returns the event less all keys, values and headers, and less what a key could be guessed from.
func (e Event) WithoutContent() Event {
	if e.Request == nil || e.Request.Produce == nil {
		return e
	}
	request, produce := *e.Request, *e.Request.Produce
	produce.Batches = slices.Clone(produce.Batches)
	for i := range produce.Batches {
		b := &produce.Batches[i]
		b.Content = nil
		if b.Accumulated != nil {
			accumulated := *b.Accumulated
			first := &accumulated.First
			first.Key.Head, first.Value.Head, first.Choice.Arithmetic = nil, nil, ""
			b.Accumulated = &accumulated
		}
	}
	e.Request, request.Produce = &request, &produce
	return e
}

// Size is roughly the memory that the event holds, for those who keep many.
func (e *Event) Size() int {
	const base, perItem, perBatch = 384, 96, 448
	size := base + len(e.Client.ID)
	switch {
	case e.Request != nil:
		size += perItem * len(e.Request.Offsets)
		if e.Request.Member != nil {
			size += perItem * (len(e.Request.Member.Owned) + len(e.Request.Member.Subscribed)) / 4
		}
		for _, b := range e.Request.Batches() {
			size += perBatch + 8*(len(b.Keys)+len(b.SampledKeys)) + perItem*(len(b.Resent)+len(b.Replaces)+len(b.IDs))
			if b.Content != nil {
				size += b.RawBytes + perItem*len(b.Content)
			}
		}
	case e.Reply != nil:
		size += perItem * (len(e.Reply.LogStarts) + len(e.Reply.Offsets)) / 2
		for _, p := range e.Reply.Partitions {
			size += perItem * (2 + len(p.IDs) + len(p.Transactions))
		}
		if e.Reply.Metadata != nil {
			for _, topic := range e.Reply.Metadata.Topics {
				size += perItem + 8*len(topic.Leaders)
			}
		}
	case e.Versions != nil:
		size += perItem * len(e.Versions.Ranges)
	case e.Telemetry != nil:
		size += perItem * len(e.Telemetry.Metrics)
	case e.Accumulator != nil:
		for _, waiting := range e.Accumulator.Partitions {
			size += perItem + 8*len(waiting.Keys)
		}
	case e.Topic != nil:
		size += 2 * perItem * len(e.Topic.Partitions)
	case e.Groups != nil:
		for _, group := range e.Groups.Groups {
			size += perItem * (1 + len(group.Members) + len(group.Partitions))
		}
	case e.Cluster != nil:
		size += perItem * e.Cluster.items()
	case e.Ends != nil:
		size += perItem * e.Ends.items()
	case e.GroupListing != nil:
		size += perItem * e.GroupListing.items()
	case e.Survey != nil:
		size += perItem * e.Survey.items()
	case e.Logs != nil:
		size += 2 * perItem * len(e.Logs.Partitions)
	case e.Stored != nil:
		size += 2 * perItem * len(e.Stored.Batches)
	}
	return size
}
