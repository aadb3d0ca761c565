package browsing

import (
	"errors"
	"unicode/utf8"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/command"
	"batchscope/views/kit/records"
	"batchscope/views/words/report"
)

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
				content, err := format.Read(row.Value, records.LargestShown)
				if err == nil || errors.Is(err, serde.ErrTooLarge) {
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
