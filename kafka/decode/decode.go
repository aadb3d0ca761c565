// Package decode reads a record's key and value as JSON: in a format that the user chose, by a schema, or by what the topic is known to hold.
package decode

import (
	"errors"
	"slices"

	"batchscope/kafka/filter"
	"batchscope/kafka/schema"
	"batchscope/kafka/serde"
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
}

// KeyOf decodes a record's key.
func (d Decoder) KeyOf(topic string, key []byte) Field {
	if key != nil && d.Key == "" && topic == offsetsTopic {
		return offsetsKey(key)
	}
	return d.field(key, d.Key, d.KeySchema)
}

// ValueOf decodes a record's value, whose layout can depend on its key.
func (d Decoder) ValueOf(topic string, key, value []byte) Field {
	if value != nil && d.Value == "" && topic == offsetsTopic {
		return offsetsValue(key, value)
	}
	return d.field(value, d.Value, d.ValueSchema)
}

func (d Decoder) field(data []byte, format serde.Format, local *schema.Schema) Field {
	var decoded schema.Decoded
	var err error
	switch {
	case data == nil:
		return Field{}
	case format != "":
		decoded.JSON, err = format.AsJSON(data)
		return Field{JSON: decoded.JSON, As: string(format), Err: err}
	case local != nil:
		decoded, err = local.Decode(data)
	case schema.Framed(data) && d.Schemas.Registry() != "":
		decoded, err = d.Schemas.Decode(data, !d.NonBlocking)
	default:
		return Field{}
	}
	if err != nil {
		return Field{Err: err}
	}
	return Field{JSON: decoded.JSON, As: decoded.Schema.String(), Schema: decoded.Schema}
}

// Search makes a search look at what the records of some topics decode to. Records that have nothing to decode keep its shortcuts.
func (d Decoder) Search(spec filter.Spec, topics ...string) filter.Spec {
	d.NonBlocking = false
	always := slices.Contains(topics, offsetsTopic) || d.Formats != Formats{}
	if !always && d.Schemas.Registry() == "" {
		return spec
	}
	spec.DecodeKey = func(r *filter.Record) ([]byte, error) {
		return d.KeyOf(r.Topic, r.Key).forFilter()
	}
	spec.DecodeValue = func(r *filter.Record) ([]byte, error) {
		return d.ValueOf(r.Topic, r.Key, r.Value).forFilter()
	}
	if !always {
		spec.Plain = func(r *filter.Record) bool { return !schema.Framed(r.Key) && !schema.Framed(r.Value) }
	}
	return spec
}

func (f Field) forFilter() ([]byte, error) {
	if errors.As(f.Err, new(schema.UnavailableError)) {
		return nil, filter.UndecidedError{Cause: f.Err}
	}
	return f.JSON, f.Err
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
