// Package jsonl writes records as lines of JSON and reads them back, byte for byte.
package jsonl

import (
	"encoding/json"
	"io"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/decode"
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

// Writer writes one line for each record.
type Writer struct {
	out     io.Writer
	encoder *json.Encoder
	decoder decode.Decoder
}

// NewWriter makes a Writer. Where the decoder applies, lines also hold what the bytes decode to.
func NewWriter(out io.Writer, decoder decode.Decoder) *Writer {
	return &Writer{out, newEncoder(out), decoder}
}

func newEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder
}

// Write writes a record. transaction, if not empty, says how the record's transaction stands.
func (w *Writer) Write(record *kafka.Record, transaction string) error {
	if record.Memory() > largeRecord {
		return w.writeLarge(record, transaction)
	}
	out := line{
		Topic: record.Topic, Partition: record.Partition, Offset: record.Offset, Timestamp: record.Timestamp,
		pair: newPair(record.Key, record.Value), Headers: make([]pair, len(record.Headers)), Transaction: transaction,
	}
	for i, header := range record.Headers {
		out.Headers[i] = newPair(append([]byte{}, header.Key...), header.Value)
	}
	key, value := w.decoder.KeyOf(decode.Of(record)), w.decoder.ValueOf(decode.Of(record))
	if w.decodes(key, value) {
		out.Decoded = &decoded{}
		out.Decoded.Key, out.Decoded.Value = out.Decoded.take("key", key, record.Key), out.Decoded.take("value", value, record.Value)
	}
	return w.encoder.Encode(out)
}

func (w *Writer) decodes(key, value decode.Field) bool {
	return key.Applies() || value.Applies() || w.decoder.Formats != (decode.Formats{})
}

// take gives a field that nothing decodes as text, if it is text.
func (d *decoded) take(name string, field decode.Field, data []byte) json.RawMessage {
	if field.Err != nil {
		d.Error = name + ": " + field.Err.Error()
	} else if data != nil && !field.Applies() {
		field.JSON, _ = serde.String.AsJSON(data)
	}
	return field.JSON
}
