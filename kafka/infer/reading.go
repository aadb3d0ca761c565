package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/reader"
)

var errFull = errors.New("the sample is full")

// look reads at most one range in each partition.
func (s *sampler) look(ctx context.Context, sources []*source, wanted func(*source, *partitionLog) reader.Range) error {
	type reading struct {
		source    *source
		stretch   *stretch
		bytesLeft int
	}
	var topics []kafka.Topic
	ranges, readings := map[kafka.TopicPartition]reader.Range{}, map[kafka.TopicPartition]*reading{}
	for _, one := range sources {
		before := len(ranges)
		for _, log := range one.logs {
			if r := log.unread(wanted(one, log)); r.From < r.Until {
				ranges[log.TopicPartition] = r
				readings[log.TopicPartition] = &reading{one, log.begin(r.From), s.limits.topicBytes / len(one.logs)}
			}
		}
		if len(ranges) > before {
			topics = append(topics, one.described)
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	take := func(tp kafka.TopicPartition, rows []reader.Row, reached int64) bool {
		r := readings[tp]
		for _, row := range rows {
			if s.records >= s.limits.records || s.bytes >= s.limits.bytes {
				cancel(errFull)
			}
			if r.bytesLeft < 0 || ctx.Err() != nil {
				return true
			}
			r.stretch.add(s.keep(r.source, row))
			r.bytesLeft -= row.Size
		}
		r.stretch.Until = max(r.stretch.Until, reached)
		return r.bytesLeft < 0
	}
	err := reader.Ranges(ctx, s.cluster, topics, ranges, take, func(notice reader.Notice) {
		if notice.Kind == reader.Unreadable || notice.Kind == reader.Missed {
			s.complain(notice.Topic, fmt.Sprintf("partition %d: %s", notice.Partition, kafka.Brief(notice.Err)))
		}
	})
	return cmp.Or(context.Cause(ctx), err)
}

// keep decodes a record, and adds it to the sample.
func (s *sampler) keep(one *source, row reader.Row) *record {
	contents := ids.Record{Key: row.Key, Value: row.Value, Headers: row.Headers}
	if stored := decode.Of(&row.Record); one.decoder.MayApply(stored) {
		contents.Key = s.decoded(one, one.decoder.KeyOf(stored), row.Key)
		contents.Value = s.decoded(one, one.decoder.ValueOf(stored), row.Value)
	}
	if !utf8.Valid(contents.Value) {
		s.complain(one.name, "some values are binary with no known schema, so only keys and headers were used")
	}
	r := &record{
		at: row.Timestamp, partition: row.Partition, offset: row.Offset,
		producer: row.Batch.ProducerID, transactional: row.Batch.Transactional(),
	}
	one.add(r, contents)
	if len(one.cutAt) > 0 {
		s.complain(one.name, fmt.Sprintf("only the first %d KB of some records were searched for ids", mostBytes>>10))
	}
	s.records, s.bytes = s.records+1, s.bytes+row.Size
	return r
}

func (s *sampler) decoded(one *source, field decode.Field, stored []byte) []byte {
	if field.Err != nil && !field.Optional {
		s.complain(one.name, "some records could not be decoded: "+kafka.Brief(field.Err))
	}
	if field.Err != nil || field.JSON == nil {
		return stored
	}
	return field.JSON
}
