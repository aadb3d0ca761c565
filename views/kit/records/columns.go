package records

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/serde"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
)

// payloadOf finds what Kafka Connect's JSON converter, or a structured CloudEvent, wraps. name is "" for other JSON.
func payloadOf(data []byte) (name string, payload []byte) {
	if len(data) > cells.LargestDecoded || len(data) == 0 || data[0] != '{' || !gjson.ValidBytes(data) {
		return "", data
	}
	whole := gjson.ParseBytes(data)
	switch schema, wrapped := whole.Get("schema"), whole.Get("payload"); {
	case wrapped.Exists() && (schema.Get("type").Exists() || schema.Raw == "null") && whole.Get("@keys.#").Int() == 2:
		return "payload", []byte(wrapped.Raw)
	case whole.Get("specversion").Exists() && whole.Get("data").Exists():
		return "data", []byte(whole.Get("data").Raw)
	}
	return "", data
}

// ListedValue is the value as JSON, less any envelope, or nil.
func ListedValue(env *views.Env, record *kafka.Record) []byte {
	if len(record.Value) > cells.LargestDecoded {
		return nil
	}
	data, decoder := record.Value, env.Decoder(record.Topic)
	if decoder.Value.ReadOnly() {
		data, _ = decoder.Value.Read(data, cells.LargestDecoded)
	} else if decoded := decoder.ValueOf(decode.Of(record)); decoded.Applies() {
		data = decoded.JSON
	}
	data, _ = serde.Standard(data)
	data, _ = decode.WithDecimals(data)
	if !gjson.ValidBytes(data) {
		return nil
	}
	_, payload := payloadOf(data)
	return payload
}

// Columns lists the paths of the fields that the user has chosen for some topics.
func Columns(env *views.Env, topics []string) (paths [][]string) {
	for _, topic := range topics {
		for _, path := range env.Session.Columns[topic] {
			if !HasPath(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// ColumnTitle names a field's column.
func ColumnTitle(path []string) string { return "." + strings.Join(path, ".") }

// Fields shows those fields of a record's value. One that it lacks is blank.
func Fields(env *views.Env, record *kafka.Record, paths [][]string, width int) []themes.Line {
	lines := make([]themes.Line, len(paths))
	if len(paths) == 0 {
		return lines
	}
	value := gjson.ParseBytes(ListedValue(env, record))
	for i, path := range paths {
		field := value
		for _, name := range path {
			field = field.Get(gjson.Escape(name))
		}
		lines[i] = widget.Cut(FieldCell(field), width/4)
	}
	return lines
}

// FieldCell shows one field of a value. It is nil if the value lacks the field.
func FieldCell(field gjson.Result) themes.Line {
	switch {
	case !field.Exists():
		return nil
	case field.Type == gjson.String:
		return cells.Bytes([]byte(field.Str), serde.String)
	}
	return cells.Bytes([]byte(field.Raw), serde.JSON)
}

// HasPath reports whether the path of a field is among paths.
func HasPath(paths [][]string, path []string) bool {
	return slices.ContainsFunc(paths, func(other []string) bool { return slices.Equal(other, path) })
}
