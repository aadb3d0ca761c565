package jsonl_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/jsonl"
	"batchscope/kafka/format/serde"
)

// plainPair has a pointer to nil for null, which is written, and nil for a field that is left out.
type plainPair struct {
	Key         **string `json:"key,omitempty"`
	KeyBase64   []byte   `json:"key_base64,omitempty"`
	Value       **string `json:"value,omitempty"`
	ValueBase64 []byte   `json:"value_base64,omitempty"`
}

func newPlainPair(key, value []byte) (p plainPair) {
	textOrBinary := func(data []byte) (**string, []byte) {
		switch {
		case data == nil:
			return new(*string), nil
		case utf8.Valid(data):
			return new(new(string(data))), nil
		}
		return nil, data
	}
	p.Key, p.KeyBase64 = textOrBinary(key)
	p.Value, p.ValueBase64 = textOrBinary(value)
	return p
}

type plainDecoded struct {
	Key   json.RawMessage `json:"key"`
	Value json.RawMessage `json:"value"`
	Error string          `json:"error,omitempty"`
}

func (d *plainDecoded) take(name string, field decode.Field, data []byte) json.RawMessage {
	if field.Err != nil {
		d.Error = name + ": " + field.Err.Error()
	} else if data != nil && !field.Applies() {
		field.JSON, _ = serde.String.AsJSON(data)
	}
	return field.JSON
}

// plainLine is a record's line by encoding/json alone.
func plainLine(t rapid.TB, record *kafka.Record, decoder decode.Decoder, transaction string) string {
	line := struct {
		Topic     string `json:"topic"`
		Partition int32  `json:"partition"`
		Offset    int64  `json:"offset"`
		Timestamp int64  `json:"timestamp"`
		plainPair
		Headers     []plainPair   `json:"headers"`
		Decoded     *plainDecoded `json:"decoded,omitempty"`
		Transaction string        `json:"transaction,omitempty"`
	}{record.Topic, record.Partition, record.Offset, record.Timestamp, newPlainPair(record.Key, record.Value), []plainPair{}, nil, transaction}
	for _, header := range record.Headers {
		line.Headers = append(line.Headers, newPlainPair(append([]byte{}, header.Key...), header.Value))
	}
	key, value := decoder.KeyOf(decode.Of(record)), decoder.ValueOf(decode.Of(record))
	if key.Applies() || value.Applies() || decoder.Formats != (decode.Formats{}) {
		line.Decoded = &plainDecoded{}
		line.Decoded.Key, line.Decoded.Value = line.Decoded.take("key", key, record.Key), line.Decoded.take("value", value, record.Value)
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(line); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func drawRecord(t *rapid.T) *kafka.Record {
	var record kafka.Record
	record.Topic = rapid.SampledFrom([]string{"t", "t", "", "__consumer_offsets", "<\"\xff"}).Draw(t, "topic")
	record.Partition, record.Offset, record.Timestamp = rapid.Int32().Draw(t, "partition"), rapid.Int64().Draw(t, "offset"), rapid.Int64().Draw(t, "timestamp")
	record.Key, record.Value = someBytes.Draw(t, "key"), someBytes.Draw(t, "value")
	for range rapid.IntRange(0, 2).Draw(t, "headers") {
		record.Headers = append(record.Headers, batch.Header{Key: string(someBytes.Draw(t, "name")), Value: someBytes.Draw(t, "header")})
	}
	return &record
}

func TestALineHasTheBytesThatTheLibraryWouldWrite(t *testing.T) {
	format := rapid.SampledFrom(append(make([]serde.Format, 8), serde.Formats...))
	rapid.Check(t, func(t *rapid.T) {
		decoder := decode.Decoder{Formats: decode.Formats{Key: format.Draw(t, "key format"), Value: format.Draw(t, "value format")}}
		var out bytes.Buffer
		writer := jsonl.NewWriter(&out, decoder)
		for _, transaction := range []string{"", "open"} {
			record := drawRecord(t)
			out.Reset()
			err := writer.Write(record, transaction)
			if want := plainLine(t, record, decoder, transaction); err != nil || out.String() != want {
				t.Fatalf("got %q, %v, and the library gives %q", out.String(), err, want)
			}
		}
	})
}

func TestALargeRecordHasThoseBytesToo(t *testing.T) {
	var ascii []byte
	for b := range byte(utf8.RuneSelf) {
		ascii = append(ascii, b)
	}
	record := &kafka.Record{Record: batch.Record{
		Key: bytes.Repeat([]byte{0xff}, 100_001), Value: []byte(`"ё` + strings.Repeat("ж€", 30_000) + `\n<"`), Headers: []batch.Header{{Key: "h", Value: ascii}}, Size: 2 << 20,
	}}
	formats := decode.Formats{Value: serde.JSON}
	if write(t, *record, formats, "open") != plainLine(t, record, decode.Decoder{Formats: formats}, "open") {
		t.Error("the lines differ")
	}
}
