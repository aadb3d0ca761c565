package compose

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/decode"
	"batchscope/kafka/produce"
	"batchscope/kafka/serde"
	"batchscope/state"
	"batchscope/ui/report"
)

// draftOf puts a stored record in the composer. Fields that are left alone are sent with the same bytes.
func draftOf(record kafka.Record, formats decode.Formats) state.Draft {
	return state.Draft{Key: fieldOf(record.Key, formats.Key), Value: fieldOf(record.Value, formats.Value), Headers: []byte(formatHeaders(record.Headers))}
}

func fieldOf(data []byte, chosen serde.Format) state.Field {
	if data == nil {
		return state.Field{Null: true, Format: serde.String}
	}
	if typed, err := chosen.Decode(data); chosen != "" && err == nil {
		// A binary UUID or an odd NaN would come back as other bytes.
		if again, _ := chosen.Encode([]byte(typed)); string(again) == string(data) {
			return state.Field{Text: []byte(typed), Format: chosen}
		}
	}
	guessed := serde.Guess(data)
	typed, _ := guessed.Decode(data)
	return state.Field{Text: []byte(typed), Format: guessed}
}

func typedField(field state.Field) produce.Field {
	if field.Null {
		return produce.Field{Format: field.Format}
	}
	return produce.Field{Text: append([]byte{}, field.Text...), Format: field.Format}
}

// build reads the typed fields.
func build(typed state.Draft, now time.Time) (draft produce.Draft, err error) {
	draft = produce.Draft{Topic: typed.Topic, Key: typedField(typed.Key), Value: typedField(typed.Value), Templated: typed.Templated}
	if draft.Headers, err = parseHeaders(string(typed.Headers)); err != nil {
		return draft, err
	}
	if when := strings.TrimSpace(typed.Time); when != "" && when != "now" {
		if draft.Time, err = report.ParseTimestamp(when, now); err != nil {
			return draft, fmt.Errorf("time: %w", err)
		}
	}
	draft.Partition, err = parsePartition(typed.Partition)
	return draft, err
}

func parsePartition(typed string) (*int32, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return nil, nil
	}
	id, err := strconv.ParseUint(strings.TrimPrefix(typed, "p"), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("partition: %q is not a number; leave it empty for the partitioner's choice", typed)
	}
	return new(int32(id)), nil
}

// trial is what the draft would be if it were sent now.
type trial struct {
	key, value serialized
	asked      *int32
	// err is the first reason why it cannot be sent.
	err error
}

type serialized struct {
	bytes []byte
	err   error
}

func try(typed state.Draft) trial {
	one := func(field state.Field) serialized {
		source, err := produce.NewSource(produce.Draft{Value: typedField(field), Templated: typed.Templated}, 1)
		if err != nil {
			return serialized{err: err}
		}
		m, err := source.Next()
		if err != nil {
			return serialized{err: err}
		}
		return serialized{bytes: m.Value}
	}
	t := trial{key: one(typed.Key), value: one(typed.Value)}
	t.asked, _ = parsePartition(typed.Partition)
	_, t.err = first(typed, 1)
	return t
}

// first makes one message of the draft.
func first(typed state.Draft, seed uint64) (*produce.Message, error) {
	draft, err := build(typed, time.Now())
	if err != nil {
		return nil, err
	}
	source, err := produce.NewSource(draft, seed)
	if err != nil {
		return nil, err
	}
	return source.Next()
}
