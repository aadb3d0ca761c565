package browsing

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/serde"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
)

const mostColumns = 8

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

// listedValue is the value as JSON, less any envelope, or nil.
func listedValue(env *views.Env, record *kafka.Record) []byte {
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
			if indexOf(paths, path) < 0 {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func indexOf(paths [][]string, path []string) int {
	return slices.IndexFunc(paths, func(other []string) bool { return slices.Equal(other, path) })
}

// ColumnTitle names a field's column.
func ColumnTitle(path []string) string { return "." + strings.Join(path, ".") }

// Fields shows those fields of a record's value. One that it lacks is blank.
func Fields(env *views.Env, record *kafka.Record, paths [][]string, width int) []themes.Line {
	lines := make([]themes.Line, len(paths))
	if len(paths) == 0 {
		return lines
	}
	value := gjson.ParseBytes(listedValue(env, record))
	for i, path := range paths {
		field := value
		for _, name := range path {
			field = field.Get(gjson.Escape(name))
		}
		lines[i] = widget.Cut(fieldCell(field), width/4)
	}
	return lines
}

func fieldCell(field gjson.Result) themes.Line {
	switch {
	case !field.Exists():
		return nil
	case field.Type == gjson.String:
		return cells.Bytes([]byte(field.Str), serde.String)
	}
	return cells.Bytes([]byte(field.Raw), serde.JSON)
}

// ChooseColumns offers the fields of a record's value as columns of its topic's lists.
func ChooseColumns(env *views.Env, record *kafka.Record) views.Binding {
	return views.Bind(keymap.Columns, func() views.Effect { return pickColumn(env, record) })
}

func pickColumn(env *views.Env, record *kafka.Record) views.Effect {
	const mostOffered, deepestOffered = 1000, 8
	chosen := env.Session.Columns[record.Topic]
	pick := views.Pick{Title: "Show a field as a column, or no longer", Empty: "This value is not a JSON object. " + env.Key(keymap.Format) + " chooses another format."}
	offer := func(path []string, detail string, after [][]string) {
		pick.Options = append(pick.Options, views.Option{Label: ColumnTitle(path), Detail: detail, Run: func() views.Effect {
			if len(after) > mostColumns {
				return views.Notice{Level: views.Failure, Text: "A list has at most 8 fields as columns: remove one first."}
			}
			env.Session.Columns[record.Topic] = after
			return remember(env, record.Topic)
		}})
	}
	var walk func(path []string, object gjson.Result)
	walk = func(path []string, object gjson.Result) {
		object.ForEach(func(name, field gjson.Result) bool {
			inner := append(slices.Clone(path), name.Str)
			if field.IsObject() && len(inner) < deepestOffered {
				walk(inner, field)
			} else if indexOf(chosen, inner) < 0 {
				offer(inner, fieldCell(field).String(), append(slices.Clone(chosen), inner))
			}
			return len(pick.Options) < mostOffered
		})
	}
	if value := gjson.ParseBytes(listedValue(env, record)); value.IsObject() {
		walk(nil, value)
	}
	if len(pick.Options) >= mostOffered {
		pick.Title += " (the first 1,000)"
	}
	for i, path := range chosen {
		offer(path, "a column now: remove it", slices.Delete(slices.Clone(chosen), i, i+1))
	}
	return pick
}
