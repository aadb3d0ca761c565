// Package jsonl writes records as lines of JSON and reads them back, byte for byte.
package jsonl

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"strconv"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/serde"
)

// A record larger than largeRecord is written in parts, since its line can be six times its size.
// partBytes is a multiple of three, so that base64 needs no padding between parts.
const largeRecord, partBytes = 1 << 20, 48 << 10

// Writer writes one line for each record, with the bytes that encoding/json would give.
type Writer struct {
	out     io.Writer
	decoder decode.Decoder
	// line is what has yet to be written of the record's line.
	line  []byte
	large bool
	err   error
	// opening is the start of each line of topic.
	topic   string
	opening []byte
	// Undecoded, if set, hears of each key or value that could not be decoded. Its line has its bytes all the same.
	Undecoded func(*kafka.Record, decode.Field)
}

// NewWriter makes a Writer. Where the decoder applies, lines also hold what the bytes decode to.
func NewWriter(out io.Writer, decoder decode.Decoder) *Writer {
	return &Writer{out: out, decoder: decoder}
}

// Write writes a record. transaction, if not empty, says how the record's transaction stands.
func (w *Writer) Write(record *kafka.Record, transaction string) error {
	w.large, w.err = record.Memory() > largeRecord, nil
	if w.opening == nil || record.Topic != w.topic {
		w.topic, w.opening = record.Topic, append(appendEncoded([]byte(`{"topic":"`), record.Topic), `","partition":`...)
	}
	w.line = strconv.AppendInt(append(w.line, w.opening...), int64(record.Partition), 10)
	w.line = strconv.AppendInt(append(w.line, `,"offset":`...), record.Offset, 10)
	w.line = strconv.AppendInt(append(w.line, `,"timestamp":`...), record.Timestamp, 10)
	w.field(`,"key`, record.Key)
	w.field(`,"value`, record.Value)
	w.raw(`,"headers":[`)
	for i, header := range record.Headers {
		if i > 0 {
			w.raw(",")
		}
		w.field(`{"key`, []byte(header.Key))
		w.field(`,"value`, header.Value)
		w.raw("}")
		w.endPart()
	}
	w.raw("]")
	if w.decoder.MayApply(decode.Of(record)) {
		w.decoded(record)
	}
	if transaction != "" {
		w.raw(`,"transaction":`)
		w.text([]byte(transaction))
	}
	w.raw("}\n")
	w.flush()
	return w.err
}

func (w *Writer) raw(text string) { w.line = append(w.line, text...) }

func (w *Writer) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.line)
	}
	w.line = w.line[:0]
}

func (w *Writer) endPart() {
	if w.large && len(w.line) >= partBytes {
		w.flush()
	}
}

// field ends a name and writes its value. Bytes that are not UTF-8 go in base64, under another name.
func (w *Writer) field(name string, data []byte) {
	w.raw(name)
	if utf8.Valid(data) {
		w.raw(`":`)
		w.text(data)
		return
	}
	w.raw(`_base64":"`)
	for len(data) > 0 {
		end := min(len(data), partBytes)
		w.line, data = base64.StdEncoding.AppendEncode(w.line, data[:end]), data[end:]
		w.endPart()
	}
	w.raw(`"`)
}

// text writes UTF-8 as a string, or null for nil.
func (w *Writer) text(data []byte) {
	if data == nil {
		w.raw("null")
		return
	}
	w.raw(`"`)
	for len(data) > 0 {
		end := min(len(data), partBytes)
		for end < len(data) && !utf8.RuneStart(data[end]) {
			end++
		}
		w.line, data = appendEscaped(w.line, data[:end]), data[end:]
		w.endPart()
	}
	w.raw(`"`)
}

func (w *Writer) decoded(record *kafka.Record) {
	key, value := w.decoder.KeyOf(decode.Of(record)), w.decoder.ValueOf(decode.Of(record))
	if !key.Applies() && !value.Applies() && w.decoder.Formats == (decode.Formats{}) {
		return
	}
	for _, field := range []decode.Field{key, value} {
		if field.Err != nil && w.Undecoded != nil {
			w.Undecoded(record, field)
		}
	}
	w.raw(`,"decoded":{"key":`)
	w.decodedField(key, record.Key)
	w.raw(`,"value":`)
	w.decodedField(value, record.Value)
	if value.Err != nil {
		w.failure("value", value.Err)
	} else if key.Err != nil {
		w.failure("key", key.Err)
	}
	w.raw("}")
}

func (w *Writer) failure(name string, err error) {
	w.line = append(appendEncoded(append(w.line, `,"error":"`...), name+": "+err.Error()), '"')
}

// decodedField gives a field that nothing decodes as text, if it is text.
func (w *Writer) decodedField(field decode.Field, data []byte) {
	if !field.Applies() && data != nil && utf8.Valid(data) {
		if w.large {
			w.text(data)
			return
		}
		field.JSON, _ = serde.String.AsJSON(data)
	}
	line := bytes.NewBuffer(w.line)
	if field.JSON == nil || json.Compact(line, field.JSON) != nil {
		w.raw("null")
		return
	}
	w.line = line.Bytes()
	if w.large {
		// The writer does not keep a buffer of that size.
		w.flush()
		w.line = nil
	}
}
