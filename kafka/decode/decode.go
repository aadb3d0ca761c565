// Package decode reads a record's key and value as JSON: in a format that the user chose, or by what the topic is known to hold.
package decode

import (
	"slices"

	"batchscope/kafka/filter"
	"batchscope/kafka/serde"
)

// Formats are the chosen formats of keys and values. An empty one is not chosen.
type Formats struct{ Key, Value serde.Format }

// Field is what a key or value decodes to. The zero Field is one that is left as its bytes.
type Field struct {
	JSON []byte
	// As names the format or schema.
	As  string
	Err error
}

// Applies reports whether there was a way to decode the field, whether or not it worked.
func (f Field) Applies() bool { return f.JSON != nil || f.Err != nil }

// Decoder decodes records. A chosen format comes before anything that is known of the topic.
type Decoder struct {
	Formats
}

// KeyOf decodes a record's key.
func (d Decoder) KeyOf(topic string, key []byte) Field {
	switch {
	case key == nil:
		return Field{}
	case d.Key != "":
		return inFormat(d.Key, key)
	case topic == offsetsTopic:
		return offsetsKey(key)
	}
	return Field{}
}

// ValueOf decodes a record's value, whose layout can depend on its key.
func (d Decoder) ValueOf(topic string, key, value []byte) Field {
	switch {
	case value == nil:
		return Field{}
	case d.Value != "":
		return inFormat(d.Value, value)
	case topic == offsetsTopic:
		return offsetsValue(key, value)
	}
	return Field{}
}

func inFormat(format serde.Format, data []byte) Field {
	decoded, err := format.AsJSON(data)
	return Field{decoded, string(format), err}
}

// Search makes a search look at what the records of some topics decode to. One that has nothing to decode keeps its shortcuts.
func (d Decoder) Search(spec filter.Spec, topics ...string) filter.Spec {
	known := slices.Contains(topics, offsetsTopic)
	if d.Key != "" || known {
		spec.DecodeKey = func(r *filter.Record) ([]byte, error) {
			field := d.KeyOf(r.Topic, r.Key)
			return field.JSON, field.Err
		}
	}
	if d.Value != "" || known {
		spec.DecodeValue = func(r *filter.Record) ([]byte, error) {
			field := d.ValueOf(r.Topic, r.Key, r.Value)
			return field.JSON, field.Err
		}
	}
	return spec
}
