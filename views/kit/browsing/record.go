package browsing

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/admin/connect"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/command"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// KeyAndValue shows the start of a record's key and value, for a list of that width.
func KeyAndValue(env *views.Env, record *kafka.Record, width int) (key, value themes.Line) {
	decoder := env.Decoder(record.Topic)
	cell := func(data []byte, format serde.Format, decoded func() decode.Field) themes.Line {
		if format.ReadOnly() && len(data) <= cells.LargestDecoded && data != nil {
			if content, err := format.Read(data, cells.LargestDecoded); err == nil {
				return listed(content, "")
			}
		}
		if format == serde.JSON && len(data) <= cells.LargestDecoded {
			return listed(data, format)
		}
		if format != "" || len(data) > cells.LargestDecoded {
			return cells.Bytes(data, format)
		}
		switch field := decoded(); {
		case field.Err != nil:
			return append(themes.Warn.Line("raw: "), cells.Bytes(data, "")...)
		case field.JSON != nil:
			return listed(field.JSON, serde.JSON)
		}
		return listed(data, "")
	}
	key = cell(record.Key, decoder.Key, func() decode.Field { return decoder.KeyOf(decode.Of(record)) })
	value = cell(record.Value, decoder.Value, func() decode.Field { return decoder.ValueOf(decode.Of(record)) })
	return widget.Cut(key, width/3), value
}

// listed shows an envelope's payload, since every record of a topic begins with the same schema.
func listed(data []byte, format serde.Format) themes.Line {
	data, _ = serde.Standard(data)
	data, _ = decode.WithDecimals(data)
	if name, payload := payloadOf(data); name != "" {
		return append(themes.Muted.Line(name+" "), cells.Bytes(payload, serde.JSON)...)
	}
	return cells.Bytes(data, format)
}

// RecordBindings is what can be done with a record wherever it is shown.
func RecordBindings(env *views.Env, row reader.Row, selected bool) []views.Binding {
	bindings := []views.Binding{
		OpenStored(row.TopicPartition, row.Offset),
		views.Bind(keymap.Edit, func() views.Effect {
			return ConfirmUncommitted([]reader.Row{row}, func() views.Effect { return views.OpenCompose{Row: &row} })
		}),
		views.Bind(keymap.KeyHistory, func() views.Effect {
			query := reader.Query{Topics: []string{row.Topic}, Uncommitted: env.Session.Uncommitted}
			return views.OpenSearch{Query: query, Filter: filter.Spec{Key: row.Key}}
		}).Unless(selected && row.Key == nil, "the key is null"),
		views.Bind(keymap.Copy, func() views.Effect {
			decoder := env.Decoder(row.Topic)
			// Kafka Connect could not read a copy in which the dates are text.
			decoder.KeepEnvelopes = true
			format := decoder.Value
			if format.ReadOnly() {
				if content, err := format.Read(row.Value, largestShown); err == nil || errors.Is(err, serde.ErrTooLarge) {
					return copyValue(content)
				}
			} else if decoded := decoder.ValueOf(decode.Of(&row.Record)); decoded.JSON != nil && format == "" {
				return copyValue(decoded.JSON)
			}
			return copyValue(row.Value)
		}),
		views.Bind(keymap.CopyCommand, func() views.Effect { return command.CopyRecord(env, row.TopicPartition, row.Offset) }).Means("copy command", "Copy the command that prints this record"),
		views.Bind(keymap.Format, func() views.Effect { return pickFormat(env, &row.Record, false) }),
		views.Bind(keymap.KeyFormat, func() views.Effect { return pickFormat(env, &row.Record, true) }).Quietly(),
		views.Bind(keymap.Schema, func() views.Effect { return pickReadingSchema(env, row.Topic) }).Means("schema", "Read the topic by a local schema file"),
	}
	for i, binding := range bindings {
		bindings[i] = binding.Unless(!selected, "no record is selected").Unless(i > 0 && selected && row.Batch.Control(), "this is a marker")
	}
	return bindings
}

// ConfirmUncommitted asks before records of aborted or open transactions are taken to be sent again.
func ConfirmUncommitted(rows []reader.Row, proceed func() views.Effect) views.Effect {
	count := 0
	for _, row := range rows {
		if outcome := row.Batch.Outcome(); outcome == reader.Aborted || outcome == reader.Open {
			count++
		}
	}
	if count == 0 {
		return proceed()
	}
	return views.Confirm{
		Question: "Go on with " + text.Plural(count, "uncommitted record") + "?",
		Detail: "Consumers that read committed records have not seen those of an aborted or open transaction. " +
			"They will see a copy that you send.",
		Yes: proceed,
	}
}

// FindTrace offers to search some topics for a record's trace id.
func FindTrace(env *views.Env, row reader.Row, topics []string) views.Binding {
	id := report.TraceID(row.Headers)
	return views.Bind(keymap.FindTrace, func() views.Effect {
		return views.OpenSearch{Query: reader.Query{Topics: topics, Uncommitted: env.Session.Uncommitted}, Filter: filter.Spec{Text: id}}
	}).Unless(id == "", "the record has no traceparent header")
}

// Cause says why Kafka Connect or Spring has put a record where it is, and is "" for any other record.
func Cause(record *kafka.Record) string {
	letter, is := connect.ReadDeadLetter(record.Headers)
	if !is {
		return ""
	}
	known := func(field string) string { return cmp.Or(field, "?") }
	if letter.Spring {
		return fmt.Sprintf("dead letter of group %s, from %s p%s offset %s: %s: %s", known(letter.Group),
			known(letter.Topic), known(letter.Partition), known(letter.Offset), known(letter.Exception), known(letter.Message))
	}
	return fmt.Sprintf("dead letter of %s, task %s, from %s p%s offset %s: %s in %s: %s", known(letter.Connector), known(letter.Task),
		known(letter.Topic), known(letter.Partition), known(letter.Offset), known(letter.Exception), known(letter.Stage), known(letter.Message))
}

// Remark is what a list should say of its selected record: why it is shown raw, or is a dead letter. It is "" if nothing.
func Remark(env *views.Env, record *kafka.Record) string {
	decoder := env.Decoder(record.Topic)
	if cause := Cause(record); cause != "" || len(record.Value) > cells.LargestDecoded {
		return cause
	}
	failure := func(data []byte, format serde.Format, decoded func(decode.Record) decode.Field) error {
		if !format.ReadOnly() || data == nil {
			return decoded(decode.Of(record)).Err
		}
		if _, err := format.Read(data, cells.LargestDecoded); !errors.Is(err, serde.ErrTooLarge) {
			return err
		}
		return nil
	}
	if err := cmp.Or(failure(record.Value, decoder.Value, decoder.ValueOf), failure(record.Key, decoder.Key, decoder.KeyOf)); err != nil {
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
