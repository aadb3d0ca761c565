// Package jsonl writes records as lines of JSON and reads them back, byte for byte.
package jsonl

import (
	"encoding/json"
	"io"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/serde"
)

// pair is a key and a value. Bytes that are not UTF-8 stand in the base64 fields, and the plain ones are left out.
type pair struct {
	Key         **string `json:"key,omitempty"`
	KeyBase64   []byte   `json:"key_base64,omitempty"`
	Value       **string `json:"value,omitempty"`
	ValueBase64 []byte   `json:"value_base64,omitempty"`
}

func newPair(key, value []byte) (p pair) {
	p.Key, p.KeyBase64 = textOrBinary(key)
	p.Value, p.ValueBase64 = textOrBinary(value)
	return p
}

// textOrBinary gives a pointer to nil for null, which is written, and nil for a field that is left out.
func textOrBinary(data []byte) (**string, []byte) {
	switch {
	case data == nil:
		return new(*string), nil
	case utf8.Valid(data):
		return new(new(string(data))), nil
	default:
		return nil, data
	}
}

type line struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	Timestamp int64  `json:"timestamp"`
	pair
	Headers     []pair   `json:"headers"`
	Decoded     *decoded `json:"decoded,omitempty"`
	Transaction string   `json:"transaction,omitempty"`
}

type decoded struct {
	Key   json.RawMessage `json:"key"`
	Value json.RawMessage `json:"value"`
	Error string          `json:"error,omitempty"`
}

// Formats are the chosen formats of keys and values. An empty one is not chosen.
type Formats struct{ Key, Value serde.Format }

// Writer writes one line for each record.
type Writer struct {
	encoder *json.Encoder
	formats Formats
}

// NewWriter makes a Writer. With a chosen format, lines also hold what the bytes decode to.
func NewWriter(out io.Writer, formats Formats) *Writer {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &Writer{encoder, formats}
}

// Write writes a record. transaction, if not empty, says how the record's transaction stands.
func (w *Writer) Write(record *kafka.Record, transaction string) error {
	out := line{
		Topic: record.Topic, Partition: record.Partition, Offset: record.Offset, Timestamp: record.Timestamp,
		pair: newPair(record.Key, record.Value), Headers: make([]pair, len(record.Headers)), Transaction: transaction,
	}
	for i, header := range record.Headers {
		out.Headers[i] = newPair(append([]byte{}, header.Key...), header.Value)
	}
	if w.formats != (Formats{}) {
		out.Decoded = &decoded{}
		out.Decoded.Key = out.Decoded.decode("key", w.formats.Key, record.Key)
		out.Decoded.Value = out.Decoded.decode("value", w.formats.Value, record.Value)
	}
	return w.encoder.Encode(out)
}

func (d *decoded) decode(field string, format serde.Format, data []byte) json.RawMessage {
	if data == nil || format == "" && !utf8.Valid(data) {
		return nil
	}
	value, err := format.AsJSON(data)
	if err != nil {
		d.Error = field + ": " + err.Error()
		return nil
	}
	return value
}
