package company

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/format/ids"
)

const correlationHeader = "correlation-id"

// longestID bounds what an output takes over from its input, so that a huge input has a small output.
const longestID = 1 << 10

// input is a record that a service has read. Anybody may have written it, so nothing about it is certain.
type input struct {
	*kgo.Record
	// fields is nil unless the value is a JSON object.
	fields map[string]json.RawMessage
}

func readInput(record *kgo.Record) input {
	in := input{Record: record}
	if json.Unmarshal(record.Value, &in.fields) != nil {
		in.fields = nil
	}
	return in
}

// field returns a string without its quotes, and any other value as JSON. It is "" if the field is missing or null.
func (in input) field(name string) string {
	var text string
	if raw := in.fields[name]; json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// idField returns a field that is a string or a number, if it can serve as an id.
func (in input) idField(name string) string {
	if raw := in.fields[name]; len(raw) == 0 || bytes.ContainsAny(raw[:1], "{[tf") {
		return ""
	}
	return asID(in.field(name))
}

// header returns the last header of that name, or "".
func header(record *kgo.Record, name string) string {
	for _, h := range slices.Backward(record.Headers) {
		if strings.EqualFold(h.Key, name) {
			return string(h.Value)
		}
	}
	return ""
}

// asID returns "" for a text that nobody could search for.
func asID(text string) string {
	if len(text) > longestID || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return ""
	}
	return text
}

// correlationID is the input's own, or else its id field, or else its key. A record with none is named by its place.
func (in input) correlationID() string {
	for _, id := range []string{asID(header(in.Record, correlationHeader)), in.idField("id"), asID(string(in.Key))} {
		if id != "" {
			return id
		}
	}
	return fmt.Sprintf("%s-p%d-at%d", in.Topic, in.Partition, in.Offset)
}

// result makes the record for the next service, which carries the input's correlation id and trace.
func (in input) result(topic, key string, value []byte) *kgo.Record {
	headers := []kgo.RecordHeader{
		{Key: "content-type", Value: []byte("application/json")},
		{Key: correlationHeader, Value: []byte(in.correlationID())},
	}
	if trace := asID(header(in.Record, ids.TraceParent)); trace != "" {
		headers = append(headers, kgo.RecordHeader{Key: ids.TraceParent, Value: []byte(trace)})
	}
	return &kgo.Record{Topic: topic, Key: []byte(key), Value: value, Headers: headers}
}

// derivedID is the same each time that a record is processed, so a repeated output can be recognized by its key.
func derivedID(prefix, from string) string {
	hash := fnv.New64a()
	hash.Write([]byte(from))
	// The last bytes of the text reach the high bits only after further rounds.
	hash.Write([]byte(prefix))
	return fmt.Sprintf("%s-%010x", prefix, hash.Sum64()>>24)
}

// encode leaves characters such as < and & as they are, so that an id can be found by its text.
func encode[T payment | shipment](value T) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	// Both types hold only strings and finite numbers.
	_ = encoder.Encode(value)
	return bytes.TrimSpace(encoded.Bytes())
}
