package batch

import (
	"fmt"
	"strconv"
	"strings"
)

// Field is one field of a batch's header.
type Field struct {
	Name    string
	Bytes   []byte
	Value   string
	Meaning string
}

// Fields lists the header in stored order. showTime words a time in epoch milliseconds.
func (b *Batch) Fields(showTime func(int64) string) []Field {
	baseTime := Field{"base timestamp", nil, showTime(b.BaseTimestamp), "The first record's time. Each record stores its distance from it."}
	if b.Attributes&deleteHorizonBit != 0 {
		baseTime.Meaning = "Set by compaction: after this time the batch's tombstones may go."
	}
	layout := []struct {
		size int
		Field
	}{
		{8, Field{"base offset", nil, decimal(b.BaseOffset), "The first record's offset. The broker sets it when it appends."}},
		{4, Field{"length", nil, decimal(len(b.Bytes) - prefixSize), "The number of bytes after this field."}},
		{4, Field{"leader epoch", nil, decimal(b.LeaderEpoch), "Which term of leadership appended it. Replicas truncate by it."}},
		{1, Field{"magic", nil, decimal(b.Magic), "The format's version: 2 since Kafka 0.11."}},
		{4, Field{"crc", nil, b.crcVerdict(), "CRC-32C of every byte after this field."}},
		{2, Field{"attributes", nil, b.attributeWords(), "Bits 0-2 codec, 3 time type, 4 transactional, 5 control, 6 delete horizon."}},
		{4, Field{"last offset delta", nil, decimal(b.LastOffsetDelta), "The last offset less the base offset. Compaction keeps it."}},
		{8, baseTime},
		{8, Field{"max timestamp", nil, showTime(b.MaxTimestamp), "The latest time in the batch. Retention and seeks by time use it."}},
		{8, Field{"producer id", nil, orNone(b.ProducerID), "Granted to an idempotent producer for its life; -1 without idempotence."}},
		{2, Field{"producer epoch", nil, orNone(b.ProducerEpoch), "The broker refuses an older epoch of the same id: that is fencing."}},
		{4, Field{"base sequence", nil, orNone(b.BaseSequence), "Counts this producer's records here, so a resent batch is known."}},
		{4, Field{"record count", nil, decimal(b.Count), "The records that follow. Compaction leaves fewer than the offsets span."}},
	}
	if b.Flaw != nil {
		layout = layout[:2]
	}
	fields := make([]Field, len(layout))
	rest := b.Bytes
	for i, entry := range layout {
		fields[i] = entry.Field
		fields[i].Bytes, rest = rest[:entry.size], rest[entry.size:]
	}
	return fields
}

func (b *Batch) crcVerdict() string {
	if sum := b.Checksum(); sum != b.CRC {
		return fmt.Sprintf("%d, WRONG: the bytes give %d", b.CRC, sum)
	}
	return fmt.Sprintf("%d, matches", b.CRC)
}

func (b *Batch) attributeWords() string {
	words := []string{b.Codec().String(), "create time"}
	if b.Codec() == None {
		words[0] = "no codec"
	}
	if b.AppendTime() {
		words[1] = "log append time"
	}
	if b.Transactional() {
		words = append(words, "transactional")
	}
	if b.Control() {
		words = append(words, "control")
	}
	if b.Attributes&deleteHorizonBit != 0 {
		words = append(words, "delete horizon")
	}
	return strings.Join(words, " · ")
}

type integer interface {
	int | int8 | int16 | int32 | int64
}

func decimal[N integer](n N) string { return strconv.FormatInt(int64(n), 10) }

func orNone[N integer](n N) string {
	if n == -1 {
		return "-1 (none)"
	}
	return decimal(n)
}
