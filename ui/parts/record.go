package parts

import (
	"slices"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/consume"
	"batchscope/kafka/decode"
	"batchscope/kafka/filter"
	"batchscope/kafka/serde"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

// KeyAndValue shows the start of a record's key and value, for a list of that width.
func KeyAndValue(env *views.Env, record *kafka.Record, width int) (key, value themes.Line) {
	decoder := env.Decoder(record.Topic)
	cell := func(data []byte, format serde.Format, decoded func() decode.Field) themes.Line {
		if format != "" {
			return Bytes(data, format)
		}
		switch field := decoded(); {
		case field.Err != nil:
			return append(themes.Warn.Line("raw: "), Bytes(data, "")...)
		case field.JSON != nil:
			return Bytes(field.JSON, serde.JSON)
		}
		return Bytes(data, "")
	}
	key = cell(record.Key, decoder.Key, func() decode.Field { return decoder.KeyOf(record.Topic, record.Key) })
	value = cell(record.Value, decoder.Value, func() decode.Field { return decoder.ValueOf(record.Topic, record.Key, record.Value) })
	return widget.Cut(key, width/3), value
}

// RecordBindings is what can be done with a record wherever it is shown.
func RecordBindings(env *views.Env, row consume.Row, selected bool) []views.Binding {
	bindings := []views.Binding{
		OpenStored(row.TopicPartition, row.Offset),
		views.Bind(keymap.Edit, func() views.Effect { return views.Open{View: views.Compose, At: &row.TopicPartition, Row: &row} }),
		views.Bind(keymap.KeyHistory, func() views.Effect {
			query := consume.Query{Topics: []string{row.Topic}, Uncommitted: env.Session.Uncommitted}
			return views.Open{View: views.Search, At: &row.TopicPartition, Query: query, Filter: filter.Spec{Key: row.Key}}
		}).Unless(selected && row.Key == nil, "the key is null"),
		views.Bind(keymap.Copy, func() views.Effect { return copyValue(row.Value) }),
		views.Bind(keymap.Format, func() views.Effect { return stepFormat(env, row.Topic, false) }),
		views.Bind(keymap.KeyFormat, func() views.Effect { return stepFormat(env, row.Topic, true) }).Quietly(),
	}
	for i, binding := range bindings {
		bindings[i] = binding.Unless(!selected, "no record is selected").Unless(i > 0 && selected && row.Batch.Control(), "this is a marker")
	}
	return bindings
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
