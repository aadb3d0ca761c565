package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/state/storage"
	"batchscope/views"
	"batchscope/views/words/report"
)

// editStored puts a stored record in the composer. Fields that are left alone are sent with the same bytes.
func (v *view) editStored(record kafka.Record) storage.Draft {
	decoder := v.env.Decoder(record.Topic)
	draft := storage.Draft{Key: fieldOf(record.Key, decoder.Key), Value: fieldOf(record.Value, decoder.Value), Headers: []byte(formatHeaders(record.Headers))}
	if key := decoder.KeyOf(decode.Of(&record)); key.Schema != nil {
		draft.Key, v.stored[string(key.JSON)] = storage.Field{Text: key.JSON, Format: serde.JSON, Schema: key.Schema.Ref}, stored{key.Schema.Ref, record.Key}
	}
	if value := decoder.ValueOf(decode.Of(&record)); value.Schema != nil {
		text := schema.Indented(value.JSON)
		draft.Value, v.stored[string(text)] = storage.Field{Text: text, Format: serde.JSON, Schema: value.Schema.Ref}, stored{value.Schema.Ref, record.Value}
	}
	return draft
}

// stored is the bytes that some JSON was decoded from. Encoding it again could order a map's entries differently.
type stored struct {
	ref   schema.Ref
	bytes []byte
}

// bySchema serializes by a schema that may not have been fetched yet.
type bySchema struct {
	library *schema.Library
	ref     schema.Ref
	stored  map[string]stored
}

func (s bySchema) String() string { return s.ref.String() }

func (s bySchema) Encode(text []byte) ([]byte, error) {
	if original, unchanged := s.stored[string(text)]; unchanged && original.ref == s.ref {
		return original.bytes, nil
	}
	found, err := s.library.Find(s.ref, false)
	if err != nil {
		return nil, err
	}
	return found.Encode(text)
}

func fieldOf(data []byte, chosen serde.Format) storage.Field {
	if data == nil {
		return storage.Field{Null: true, Format: serde.String}
	}
	if chosen.ReadOnly() {
		chosen = ""
	}
	if typed, err := chosen.Decode(data); chosen != "" && err == nil {
		// A binary UUID or an odd NaN would come back as other bytes.
		if again, _ := chosen.Encode([]byte(typed)); string(again) == string(data) {
			return storage.Field{Text: []byte(typed), Format: chosen}
		}
	}
	guessed := serde.Guess(data)
	typed, _ := guessed.Decode(data)
	return storage.Field{Text: []byte(typed), Format: guessed}
}

func (v *view) typedField(field storage.Field) producer.Field {
	typed := producer.Field{Format: field.Format}
	if !field.Null {
		typed.Text = append([]byte{}, field.Text...)
	}
	if field.Schema != (schema.Ref{}) {
		typed.Serializer = bySchema{v.env.Schemas, field.Schema, v.stored}
	}
	return typed
}

// Kept is the session's draft, with no composer open.
func Kept(env *views.Env) views.Drafter { return &view{env: env, composer: &env.Session.Composer} }

// Draft implements views.Drafter.
func (v *view) Draft() (producer.Draft, error) {
	draft, err := v.build(*v.draft(), time.Now())
	draft.Topic = v.env.Session.Topic
	return draft, err
}

// build reads the typed fields.
func (v *view) build(typed storage.Draft, now time.Time) (draft producer.Draft, err error) {
	draft = producer.Draft{Topic: typed.Topic, Key: v.typedField(typed.Key), Value: v.typedField(typed.Value), Templated: typed.Templated}
	if draft.Headers, err = parseHeaders(string(typed.Headers)); err != nil {
		return draft, err
	}
	if when := strings.TrimSpace(typed.Time); when != "" && when != "now" {
		if draft.Time, err = report.ParseTimestamp(when, now); err != nil {
			return draft, fmt.Errorf("time: %w", err)
		}
		// Retention would delete a record from 1970 at once.
		if mistake := text.TimeWarning(when); mistake != "" {
			return draft, errors.New("time: " + mistake)
		}
	}
	draft.Partition, err = parsePartition(typed.Partition)
	return draft, err
}

func parsePartition(typed string) (*int32, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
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
	of         *storage.Draft
	key, value serialized
	asked      *int32
	// err is the first reason why it cannot be sent.
	err error
	// warning is a likely mistake that does not stop it.
	warning error
}

type serialized struct {
	bytes []byte
	err   error
}

func (v *view) try(typed *storage.Draft) trial {
	whole, buildErr := v.build(*typed, time.Now())
	one := func(fields producer.Draft) (*producer.Message, error) {
		source, err := producer.NewSource(whole.Part(fields), 1)
		if err != nil {
			return &producer.Message{}, err
		}
		m, err := source.Next()
		return cmp.Or(m, &producer.Message{}), err
	}
	key, keyErr := one(producer.Draft{Key: whole.Key})
	value, valueErr := one(producer.Draft{Value: whole.Value})
	_, headersErr := one(producer.Draft{Headers: whole.Headers})
	t := trial{of: typed, key: serialized{key.Key, keyErr}, value: serialized{value.Value, valueErr}, err: cmp.Or(buildErr, keyErr, valueErr, headersErr)}
	t.asked, _ = parsePartition(typed.Partition)
	if whole.Value.Name() == serde.String && value.Value != nil {
		t.warning = serde.CheckIntendedJSON(value.Value, slices.ContainsFunc(whole.Headers, func(h batch.Header) bool { return serde.DeclaresJSON(h.Key, h.Value) }))
	}
	return t
}
