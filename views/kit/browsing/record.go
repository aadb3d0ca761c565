package browsing

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/connect"
	"batchscope/kafka/consume"
	"batchscope/kafka/decode"
	"batchscope/kafka/filter"
	"batchscope/kafka/serde"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/command"
	"batchscope/views/kit/report"
	"batchscope/views/kit/text"
	"batchscope/views/kit/widget"
)

// KeyAndValue shows the start of a record's key and value, for a list of that width.
func KeyAndValue(env *views.Env, record *kafka.Record, width int) (key, value themes.Line) {
	decoder := env.Decoder(record.Topic)
	cell := func(data []byte, format serde.Format, decoded func() decode.Field) themes.Line {
		if format != "" || len(data) > cells.LargestDecoded {
			return cells.Bytes(data, format)
		}
		switch field := decoded(); {
		case field.Err != nil:
			return append(themes.Warn.Line("raw: "), cells.Bytes(data, "")...)
		case field.JSON != nil:
			return cells.Bytes(field.JSON, serde.JSON)
		}
		return cells.Bytes(data, "")
	}
	key = cell(record.Key, decoder.Key, func() decode.Field { return decoder.KeyOf(decode.Of(record)) })
	value = cell(record.Value, decoder.Value, func() decode.Field { return decoder.ValueOf(decode.Of(record)) })
	return widget.Cut(key, width/3), value
}

// RecordBindings is what can be done with a record wherever it is shown.
func RecordBindings(env *views.Env, row consume.Row, selected bool) []views.Binding {
	bindings := []views.Binding{
		OpenStored(row.TopicPartition, row.Offset),
		views.Bind(keymap.Edit, func() views.Effect { return views.OpenCompose{Row: &row} }),
		views.Bind(keymap.KeyHistory, func() views.Effect {
			query := consume.Query{Topics: []string{row.Topic}, Uncommitted: env.Session.Uncommitted}
			return views.OpenSearch{Query: query, Filter: filter.Spec{Key: row.Key}}
		}).Unless(selected && row.Key == nil, "the key is null"),
		views.Bind(keymap.Copy, func() views.Effect {
			if decoded := env.Decoder(row.Topic).ValueOf(decode.Of(&row.Record)); decoded.JSON != nil && env.Session.Formats[row.Topic].Value == "" {
				return copyValue(decoded.JSON)
			}
			return copyValue(row.Value)
		}),
		views.Bind(keymap.CopyCommand, func() views.Effect { return command.CopyRecord(env, row.TopicPartition, row.Offset) }).Means("copy command", "Copy the command that prints this record"),
		views.Bind(keymap.Format, func() views.Effect { return stepFormat(env, row.Topic, false) }),
		views.Bind(keymap.KeyFormat, func() views.Effect { return stepFormat(env, row.Topic, true) }).Quietly(),
		views.Bind(keymap.Schema, func() views.Effect { return pickReadingSchema(env, row.Topic) }).Means("schema", "Read the topic by a local schema file"),
	}
	for i, binding := range bindings {
		bindings[i] = binding.Unless(!selected, "no record is selected").Unless(i > 0 && selected && row.Batch.Control(), "this is a marker")
	}
	return bindings
}

// FindTrace offers to search some topics for a record's trace id.
func FindTrace(env *views.Env, row consume.Row, topics []string) views.Binding {
	id := report.TraceID(row.Headers)
	return views.Bind(keymap.FindTrace, func() views.Effect {
		return views.OpenSearch{Query: consume.Query{Topics: topics, Uncommitted: env.Session.Uncommitted}, Filter: filter.Spec{Text: id}}
	}).Unless(id == "", "the record has no traceparent header")
}

// Cause says why Kafka Connect has put a record where it is, and is "" for any other record.
func Cause(record *kafka.Record) string {
	letter, is := connect.ReadDeadLetter(record.Headers)
	if !is {
		return ""
	}
	known := func(field string) string { return cmp.Or(field, "?") }
	return fmt.Sprintf("dead letter of %s, task %s, from %s p%s offset %s: %s in %s: %s", known(letter.Connector), known(letter.Task),
		known(letter.Topic), known(letter.Partition), known(letter.Offset), known(letter.Exception), known(letter.Stage), known(letter.Message))
}

// Remark is what a list should say of its selected record: why it is shown raw, or is a dead letter. It is "" if nothing.
func Remark(env *views.Env, record *kafka.Record) string {
	decoder := env.Decoder(record.Topic)
	if cause := Cause(record); cause != "" || len(record.Value) > cells.LargestDecoded {
		return cause
	}
	if err := cmp.Or(decoder.ValueOf(decode.Of(record)).Err, decoder.KeyOf(decode.Of(record)).Err); err != nil {
		return "shown raw: " + err.Error()
	}
	return ""
}

func copyValue(value []byte) views.Effect {
	// Terminals drop longer ones without a word; this is xterm's and tmux's order of size.
	const largest = 512 << 10
	copied, form := string(value), ""
	if !utf8.Valid(value) {
		copied, _ = serde.Base64.Decode(value)
		form = ", as base64,"
	}
	switch {
	case len(value) == 0:
		return views.Notice{Text: "The value has no bytes to copy."}
	case len(copied) > largest:
		return views.Notice{Level: views.Failure, Text: "Not copied: the limit is " + text.Size(largest) + ". Open the record and save its value to a file."}
	}
	// A terminal does not say whether it obeyed.
	return views.All{views.Copy{Text: copied}, views.Notice{Text: "Asked the terminal to put " + text.Size(len(value)) + form + " on the clipboard (OSC 52)."}}
}

// NextFormat is the one after format, and "" after the last.
func NextFormat(format serde.Format) serde.Format {
	if next := slices.Index(serde.Formats, format) + 1; next < len(serde.Formats) {
		return serde.Formats[next]
	}
	return ""
}

func stepFormat(env *views.Env, topic string, ofKey bool) views.Effect {
	formats := env.Session.Formats[topic]
	format, things := &formats.Value, "Values"
	if ofKey {
		format, things = &formats.Key, "Keys"
	}
	*format = NextFormat(*format)
	env.Session.Formats[topic] = formats
	if *format == "" {
		return views.Notice{Text: things + " of " + topic + " are shown as their bytes suggest."}
	}
	return views.Notice{Text: things + " of " + topic + " are shown as " + string(*format) + "."}
}
