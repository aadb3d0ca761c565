package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/jsonl"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/producer"
	"batchscope/kafka/redrive"
	"batchscope/kafka/text"
)

type messages = iter.Seq2[*producer.Message, error]

// messageSource is the records that produce is to send. A message's Number is its line, or its place in the count.
type messageSource struct {
	// all ends after its first error. A message lasts only until the next, as may a key or value of up to jsonl.LongestLent bytes.
	all messages
	// unit is what Number counts.
	unit string
	// repeatable means that all can be gone through twice, so it is checked before anything is sent.
	repeatable bool
	endless    bool
}

// check goes through the messages without sending them. target may be nil.
func (s *shared) check(ctx context.Context, source messageSource, config settings.Producer, target *kafka.Topic) (count int64, err error) {
	meter := s.newMeter()
	defer meter.clear()
	for m, err := range source.all {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		if err = producer.CheckMessage(&config, m); err == nil && target != nil && m.Partition != nil {
			err = target.CheckPartition(*m.Partition)
		}
		if err != nil {
			return 0, fmt.Errorf("%s %d: %w", source.unit, m.Number, err)
		}
		count++
		meter.show(func() string { return text.Plural(count, "record") + " checked" })
	}
	return count, nil
}

func (f *produceFlags) source(s *shared, draft producer.Draft) (messageSource, error) {
	// A mistake in the flags shows in the first record.
	trial, err := producer.NewSource(draft, 0)
	if err == nil {
		_, err = trial.Next()
	}
	// The flags may use a name that each line gives.
	if !f.oneRecord(s) && errors.Is(err, serde.ErrNoSuchPlaceholder) {
		err = nil
	}
	if s.given("seed") {
		// To the source, 0 means none.
		f.seed = cmp.Or(f.seed, math.MaxUint64)
	}
	switch {
	case err != nil:
		return messageSource{}, usageError{err}
	case f.oneRecord(s):
		return messageSource{all: repeated(draft, f.count, f.seed), unit: "record", endless: f.count == 0}, nil
	case !s.given("input"):
		if s.typedAt() {
			fmt.Fprintln(s.Err, "Each line that you type is sent as the value of a record. Press ctrl+d to finish.")
		}
		return messageSource{all: f.fromLines(s.In, draft), unit: "line"}, nil
	case f.input == "-":
		return f.fromStdin(s.In, draft), nil
	}
	info, err := os.Stat(f.input)
	if err != nil {
		return messageSource{}, badFlag("input", err)
	}
	return messageSource{all: f.fromFile(draft), unit: "line", repeatable: info.Mode().IsRegular()}, nil
}

func repeated(draft producer.Draft, count int64, seed uint64) messages {
	return func(yield func(*producer.Message, error) bool) {
		source, err := producer.NewSource(draft, seed)
		for made := int64(0); err == nil && (count == 0 || made < count); made++ {
			var m *producer.Message
			if m, err = source.Next(); err == nil && !yield(m, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func (f *produceFlags) fromLines(in io.Reader, draft producer.Draft) messages {
	separator, fill := unescape(f.separator), f.filler()
	flagKey, _ := draft.Key.Serialize()
	// Only a trace or a recording shows how long serializing took.
	timed, untimed := f.trace || f.record != recordFlags{}, &producer.Serialized{Key: draft.Key.Name(), Value: draft.Value.Name()}
	isText := draft.Value.Serializer == nil && draft.Value.Format == serde.String
	var number int64
	var message producer.Message
	return eachPart(in, splitLines(&number), &number, func(line []byte) (m *producer.Message, err error) {
		if number == 1 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		keyField, valueField := draft.Key, draft.Value.With(line)
		keyed := len(separator) > 0 && bytes.Contains(line, separator)
		if keyed {
			keyField.Text, valueField.Text, _ = bytes.Cut(line, separator)
		}
		if f.template {
			own := draft
			own.Key, own.Value = keyField, valueField
			return fill(own)
		}
		m = &message
		*m = producer.Message{Topic: draft.Topic, Key: flagKey, Headers: draft.Headers, Time: draft.Time, Partition: draft.Partition, Serialized: untimed}
		var began time.Time
		if timed {
			began = time.Now()
		}
		if keyed {
			if m.Key, err = keyField.Serialize(); err != nil {
				return nil, fmt.Errorf("key: %w", err)
			}
		}
		m.Value = valueField.Text
		if !isText || len(m.Value) > jsonl.LongestLent {
			m.Value, err = valueField.Serialize()
		}
		if timed {
			m.Serialized = &producer.Serialized{Key: untimed.Key, Value: untimed.Value, Took: time.Since(began)}
		}
		return m, err
	})
}

// filler fills the templates of one record after another, with one counter and one series of draws.
func (f *produceFlags) filler() func(producer.Draft) (*producer.Message, error) {
	// A draft with no text has no mistake.
	source, _ := producer.NewSource(producer.Draft{}, f.seed)
	return func(draft producer.Draft) (*producer.Message, error) {
		if err := source.Load(draft); err != nil {
			return nil, err
		}
		return source.Next()
	}
}

func (f *produceFlags) fromFile(draft producer.Draft) messages {
	return func(yield func(*producer.Message, error) bool) {
		file, err := os.Open(f.input)
		if err != nil {
			yield(nil, err)
			return
		}
		defer io.Closer(file).Close()
		for m, err := range f.fromJSON(file, draft) {
			if err != nil {
				err = fmt.Errorf("%s, %w", f.input, err)
			}
			if !yield(m, err) {
				return
			}
		}
	}
}

// fromStdin treats a file that the shell has redirected like a named one, so that it too is checked before sending.
func (f *produceFlags) fromStdin(in io.Reader, draft producer.Draft) messageSource {
	file, isFile := in.(*os.File)
	if !isFile || !isRegular(file) {
		return messageSource{all: f.fromJSON(in, draft), unit: "line"}
	}
	start, err := file.Seek(0, io.SeekCurrent)
	all := func(yield func(*producer.Message, error) bool) {
		if err != nil {
			yield(nil, err)
			return
		}
		f.fromJSON(io.NewSectionReader(file, start, math.MaxInt64-start), draft)(yield)
	}
	return messageSource{all: all, unit: "line", repeatable: true}
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

var errUncommitted = errors.New("the record is from an aborted or open transaction, and sending it would make it " +
	"visible to read_committed consumers. " +
	"Export without isolation.level=read_uncommitted, or add --allow-uncommitted")

func (f *produceFlags) fromJSON(in io.Reader, draft producer.Draft) messages {
	fill := f.filler()
	var records jsonl.Splitter
	var message producer.Message
	return eachPart(&unmarkedReader{in: in}, records.Split, &records.Line, func(part []byte) (*producer.Message, error) {
		record, err := records.Parse(part)
		if err == nil && record.Uncommitted && !f.allowUncommitted {
			err = errUncommitted
		}
		if err != nil && records.Item > 0 {
			err = fmt.Errorf("item %d of the array: %w", records.Item, err)
		}
		if err != nil {
			return nil, err
		}
		m := &message
		*m = producer.Message{
			Topic: draft.Topic, Key: record.Key, Value: record.Value, Headers: append(record.Headers, draft.Headers...),
			Time: draft.Time, Partition: draft.Partition,
		}
		if f.template {
			own := draft
			own.Key.Text, own.Value.Text, own.Headers = m.Key, m.Value, m.Headers
			if m, err = fill(own); err != nil {
				return nil, err
			}
		}
		if f.originHeaders {
			if record.Topic == "" || record.Partition == nil || record.Offset == "" {
				return nil, errors.New(
					"--origin-headers requires the record to have a topic, a partition and an offset")
			}
			m.Headers = redrive.WithOrigin(m.Headers, kafka.TopicPartition{Topic: record.Topic, Partition: *record.Partition}, record.Offset)
		}
		if f.keepPartitions {
			m.Partition = record.Partition
		}
		// Kafka writes -1 for a record that has no time.
		if f.keepTimestamps && record.Timestamp != nil && *record.Timestamp != -1 {
			m.Time = time.UnixMilli(*record.Timestamp)
			err = producer.CheckTimestamp(m.Time)
		}
		return m, err
	})
}
