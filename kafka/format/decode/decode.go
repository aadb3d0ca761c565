// Package decode reads a record's key and value as JSON: in a format that the user chose, by a schema, or by what the topic is known to hold.
package decode

import (
	"errors"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
)

// Formats are the chosen formats, or local schemas, of keys and values. An empty one is not chosen.
type Formats struct {
	Key, Value             serde.Format
	KeySchema, ValueSchema *schema.Schema
}

// Field is what a key or value decodes to. The zero Field is one that is left as its bytes.
type Field struct {
	JSON []byte
	// As names the format or schema, and Schema is set if it is one.
	As     string
	Schema *schema.Schema
	Err    error
	// Optional means that Err is no failure of the read: nobody asked for this decoding, or the bytes only begin as
	// a registry's framing does.
	Optional bool
}

// Applies reports whether there was a way to decode the field, whether or not it worked.
func (f Field) Applies() bool { return f.JSON != nil || f.Err != nil }

// Decoder decodes records. A chosen format comes before anything that is known of the topic.
type Decoder struct {
	Formats
	// Schemas may be nil.
	Schemas *schema.Library
	// NonBlocking keeps a screen from waiting for the registry. A field then fails with schema.ErrPending at first.
	NonBlocking bool
	// KeepContainers leaves an Avro container file as its bytes, unless a schema or a registry is named.
	KeepContainers bool
	// KeepEnvelopes leaves the decimals in Kafka Connect's JSON as they are stored.
	KeepEnvelopes bool
}

// Record is what decoding needs of a record.
type Record struct {
	Topic      string
	Key, Value []byte
	Headers    []batch.Header
}

// Of takes that from a record that was read.
func Of(r *kafka.Record) Record { return Record{r.Topic, r.Key, r.Value, r.Headers} }

// Confluent's serializers can name the schema in these, in place of a prefix.
const keyIDHeader, valueIDHeader = "__key_schema_id", "__value_schema_id"

// These follow the name of a topic in the names of its subjects.
const keySuffix, valueSuffix = "-key", "-value"

func lastHeader(headers []batch.Header, name string) []byte {
	for _, header := range slices.Backward(headers) {
		if header.Key == name {
			return header.Value
		}
	}
	return nil
}

// MayApply is false for a record that is sure to be left as its bytes.
func (d *Decoder) MayApply(r Record) bool {
	return d.Formats != Formats{} || isInternal(r.Topic) || d.namesSchema(r.Key, r.Value, r.Headers)
}

// namesSchema reports whether a record may hold its own schema, or the id of one.
func (d *Decoder) namesSchema(key, value []byte, headers []batch.Header) bool {
	if schema.IsContainer(key) || schema.IsContainer(value) || mayBeEnvelope(key) || mayBeEnvelope(value) {
		return true
	}
	return d.Schemas.Registry() != "" &&
		(schema.Framed(key) || schema.Framed(value) || lastHeader(headers, keyIDHeader) != nil || lastHeader(headers, valueIDHeader) != nil)
}

// KeyOf decodes a record's key.
func (d Decoder) KeyOf(r Record) Field {
	if r.Key != nil && d.Key == "" && isInternal(r.Topic) {
		readKey, _ := internalReaders(r)
		return optional(readKey(r.Key))
	}
	return d.field(r.Key, d.Key, d.KeySchema, r.Topic, keySuffix, lastHeader(r.Headers, keyIDHeader))
}

// ValueOf decodes a record's value, whose layout can depend on its key.
func (d Decoder) ValueOf(r Record) Field {
	if r.Value != nil && d.Value == "" && isInternal(r.Topic) {
		_, readValue := internalReaders(r)
		return optional(readValue(r.Value))
	}
	return d.field(r.Value, d.Value, d.ValueSchema, r.Topic, valueSuffix, lastHeader(r.Headers, valueIDHeader))
}

func optional(f Field) Field {
	f.Optional = true
	return f
}

func (d Decoder) field(data []byte, format serde.Format, local *schema.Schema, topic, suffix string, idHeader []byte) Field {
	switch {
	case data == nil:
		return Field{}
	case format != "":
		asJSON, err := format.AsJSON(data)
		if !d.KeepEnvelopes {
			asJSON, _ = WithDecimals(asJSON)
		}
		return Field{JSON: asJSON, As: string(format), Err: err}
	case local != nil:
		return bySchema(local.Decode(data))
	case schema.IsContainer(data) && (!d.KeepContainers || d.Schemas.Registry() != ""):
		return optional(bySchema(schema.DecodeContainer(data)))
	case (schema.Framed(data) || idHeader != nil) && d.Schemas.Registry() != "":
		origin := schema.Origin{Subject: topic + suffix, IDHeader: idHeader}
		field := bySchema(d.Schemas.Decode(data, origin, !d.NonBlocking))
		if field.Err != nil && idHeader == nil && !errors.As(field.Err, new(schema.UnavailableError)) {
			field.Optional = !schema.HasLikelyID(data) || suffix == keySuffix && mayBeginWithLong(data)
		}
		return field
	case !d.KeepEnvelopes:
		if readable, changed := WithDecimals(data); changed {
			return Field{JSON: readable, As: "Kafka Connect's JSON"}
		}
	}
	return Field{}
}

// mayBeginWithLong tells a key of Java's LongSerializer, alone or before the start of a window.
// Such keys are common beside values that have a schema, and most of them begin with a zero byte.
func mayBeginWithLong(key []byte) bool {
	const longSize = 8
	return len(key) == longSize || len(key) == 2*longSize
}

func bySchema(decoded schema.Decoded, err error) Field {
	if err != nil {
		return Field{Err: err}
	}
	return Field{JSON: decoded.JSON, As: decoded.As, Schema: decoded.Schema}
}

// Search makes a search look at what the records of some topics decode to. Records that have nothing to decode keep its shortcuts.
func (d Decoder) Search(spec filter.Spec, topics ...string) filter.Spec {
	d.NonBlocking = false
	always := slices.ContainsFunc(topics, isInternal) || d.Formats != Formats{}
	spec.DecodeKey = func(r *filter.Record) ([]byte, error) {
		return d.KeyOf(Record{r.Topic, r.Key, r.Value, r.Headers}).forFilter()
	}
	spec.DecodeValue = func(r *filter.Record) ([]byte, error) {
		return d.ValueOf(Record{r.Topic, r.Key, r.Value, r.Headers}).forFilter()
	}
	spec.NewPickers = func() (key, value filter.Picker) {
		key = d.newPicker(d.Key, d.KeySchema, keySuffix, keyIDHeader, func(r *filter.Record) []byte { return r.Key })
		value = d.newPicker(d.Value, d.ValueSchema, valueSuffix, valueIDHeader, func(r *filter.Record) []byte { return r.Value })
		return key, value
	}
	if !always {
		spec.Plain = func(r *filter.Record) bool { return !d.namesSchema(r.Key, r.Value, r.Headers) }
		if d.Schemas.Registry() == "" {
			spec.PlainBatch = func(raw []byte) bool { return !schema.MayHoldContainer(raw) && !mayHoldDecimals(raw) }
		}
	}
	return spec
}

// newPicker chooses as field does. It gives nil where no schema can apply.
func (d Decoder) newPicker(format serde.Format, local *schema.Schema, suffix, idHeader string, bytesOf func(*filter.Record) []byte) filter.Picker {
	if format != "" || local == nil && d.Schemas.Registry() == "" {
		return nil
	}
	var picker schema.Picker
	var topic, subject string
	return func(r *filter.Record, into *filter.Tree) bool {
		switch {
		case isInternal(r.Topic):
			return false
		case local != nil:
			return picker.Local(local, bytesOf(r), into)
		case subject == "" || r.Topic != topic:
			topic, subject = r.Topic, r.Topic+suffix
		}
		return lastHeader(r.Headers, idHeader) == nil && picker.Registered(d.Schemas, subject, bytesOf(r), into)
	}
}

// forFilter leaves a field to be searched as its bytes only if it did not have to be decoded.
func (f Field) forFilter() ([]byte, error) {
	switch {
	case f.Err == nil:
		return f.JSON, nil
	case f.Optional:
		return nil, nil
	}
	return nil, filter.UndecidedError{Cause: f.Err}
}

// HasKeySchema reports whether keys are read and typed by a local schema.
func (d Decoder) HasKeySchema() bool { return d.Key == "" && d.KeySchema != nil }

// EncodeKey gives the bytes of a key as it is typed into a search.
func (d Decoder) EncodeKey(typed []byte) ([]byte, error) {
	if d.HasKeySchema() {
		return d.KeySchema.Encode(typed)
	}
	return d.Key.Encode(typed)
}
