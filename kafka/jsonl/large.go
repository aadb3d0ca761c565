package jsonl

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/decode"
)

// A record larger than this is written in parts. encoding/json builds a whole line first, which can be six times the record.
const largeRecord = 1 << 20

// parts writes the same line as Write does, a part at a time. The bufio.Writer keeps the first error for Flush.
type parts struct {
	out     *bufio.Writer
	scratch bytes.Buffer
	encoder *json.Encoder
}

func (w *Writer) writeLarge(record *kafka.Record, transaction string) error {
	p := &parts{out: bufio.NewWriter(w.out)}
	p.encoder = newEncoder(&p.scratch)
	p.raw(`{"topic":`)
	p.text([]byte(record.Topic))
	p.raw(fmt.Sprintf(`,"partition":%d,"offset":%d,"timestamp":%d,`, record.Partition, record.Offset, record.Timestamp))
	p.pair(record.Key, record.Value)
	p.raw(`,"headers":[`)
	for i, header := range record.Headers {
		if i > 0 {
			p.raw(",")
		}
		p.raw("{")
		p.pair(append([]byte{}, header.Key...), header.Value)
		p.raw("}")
	}
	p.raw("]")
	key, value := w.decoder.KeyOf(decode.Of(record)), w.decoder.ValueOf(decode.Of(record))
	if w.decodes(key, value) {
		p.decoded(record, key, value)
	}
	if transaction != "" {
		p.raw(`,"transaction":`)
		p.text([]byte(transaction))
	}
	p.raw("}\n")
	return p.out.Flush()
}

func (p *parts) raw(text string) { _, _ = p.out.WriteString(text) }

func (p *parts) pair(key, value []byte) {
	p.field("key", key)
	p.raw(",")
	p.field("value", value)
}

func (p *parts) field(name string, data []byte) {
	if utf8.Valid(data) {
		p.raw(`"` + name + `":`)
		p.text(data)
		return
	}
	p.raw(`"` + name + `_base64":"`)
	encoder := base64.NewEncoder(base64.StdEncoding, p.out)
	_, _ = encoder.Write(data)
	_ = encoder.Close()
	p.raw(`"`)
}

// text writes a string, or null for nil.
func (p *parts) text(data []byte) {
	const partBytes = 32 << 10
	if data == nil {
		p.raw("null")
		return
	}
	p.raw(`"`)
	for len(data) > 0 {
		end := min(len(data), partBytes)
		for end < len(data) && !utf8.RuneStart(data[end]) {
			end++
		}
		p.scratch.Reset()
		// A string cannot fail to be encoded.
		_ = p.encoder.Encode(string(data[:end]))
		_, _ = p.out.Write(p.scratch.Bytes()[1 : p.scratch.Len()-len("\"\n")])
		data = data[end:]
	}
	p.raw(`"`)
}

func (p *parts) decoded(record *kafka.Record, key, value decode.Field) {
	failure := ""
	write := func(name string, field decode.Field, data []byte) {
		p.raw(`"` + name + `":`)
		if field.Err != nil {
			failure = name + ": " + field.Err.Error()
		}
		p.scratch.Reset()
		switch {
		case field.JSON != nil && json.Compact(&p.scratch, field.JSON) == nil:
			_, _ = p.out.Write(p.scratch.Bytes())
		case !field.Applies() && utf8.Valid(data):
			p.text(data)
		default:
			p.raw("null")
		}
	}
	p.raw(`,"decoded":{`)
	write("key", key, record.Key)
	p.raw(",")
	write("value", value, record.Value)
	if failure != "" {
		p.raw(`,"error":`)
		p.text([]byte(failure))
	}
	p.raw("}")
}
