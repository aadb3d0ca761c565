package browsing

import (
	"errors"
	"slices"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/command"
	"batchscope/views/kit/records"
)

// OnRecord lists bindings under the selected record, and turns them off if that is missing or a transaction marker.
func OnRecord(row reader.Row, selected bool, bindings ...views.Binding) []views.Binding {
	for i, binding := range bindings {
		if !selected {
			binding.Off = noRecord
		} else if row.Batch.Control() {
			binding.Off = "this is a transaction marker"
		}
		bindings[i] = binding.OnSelection()
	}
	return bindings
}

const noRecord = "no record is selected"

// RecordName is the heading of a record's actions in the menu. It is "" if no record is selected.
func RecordName(env *views.Env, row reader.Row, selected bool) string {
	if !selected {
		return ""
	}
	return env.Language.Tf("The record at offset %s of partition %d", env.Language.Count(row.Offset), row.Partition)
}

// OpenRecord offers a record's own screen.
func OpenRecord(row reader.Row, selected bool) views.Binding {
	open := views.Bind(keymap.Open, func() views.Effect { return views.OpenRecord{Row: row} })
	return open.Means("open", "Show its key, headers and value in full").OnSelection().Unless(!selected, noRecord)
}

// RecordBindings is what can be done with a record wherever it is shown, other than comparing it.
func RecordBindings(env *views.Env, row reader.Row, selected bool) []views.Binding {
	edit := views.Bind(keymap.Edit, func() views.Effect {
		return ConfirmUncommitted([]reader.Row{row}, func() views.Effect { return views.OpenCompose{Row: &row} })
	})
	history := views.Bind(keymap.KeyHistory, func() views.Effect {
		query := reader.Query{Topics: []string{row.Topic}, Uncommitted: env.Session.Uncommitted}
		return views.OpenSearch{Query: query, Filter: filter.Spec{Key: row.Key}}
	})
	copyCommand := views.Bind(keymap.CopyCommand, func() views.Effect {
		return command.CopyRecord(env, row.TopicPartition, row.Offset)
	})
	stored := OpenStored(row.TopicPartition, row.Offset).Means("batch", "Open the batch that contains it")
	return slices.Concat(
		[]views.Binding{Journey(env, row, selected)},
		OnRecord(row, selected,
			edit.Means("edit", "Edit a copy of it in the composer"),
			history.Means("key history", "Find all records with its key").Unless(row.Key == nil, "the key is null")),
		[]views.Binding{stored.OnSelection().Unless(!selected, noRecord)},
		OnRecord(row, selected,
			views.Bind(keymap.Copy, func() views.Effect { return copyValue(valueToCopy(env, &row.Record)) }).
				Means("copy", "Copy its value to the clipboard"),
			copyCommand.Means("copy command", "Copy the command that prints this record"),
			views.Bind(keymap.Format, func() views.Effect { return pickFormat(env, &row.Record, false) }).
				Means("format", "Choose the format in which values are shown"),
			views.Bind(keymap.KeyFormat, func() views.Effect { return pickFormat(env, &row.Record, true) }).
				Means("key format", "Choose the format in which keys are shown").Quietly(),
			views.Bind(keymap.Schema, func() views.Effect { return pickReadingSchema(env, row.Topic) }).
				Means("schema", "Decode this topic with a local schema file")),
	)
}

func valueToCopy(env *views.Env, record *kafka.Record) []byte {
	decoder := env.Decoder(record.Topic)
	// Kafka Connect could not read a copy in which the decimals have been decoded.
	decoder.KeepEnvelopes = true
	format := decoder.Value
	if format.ReadOnly() {
		content, err := format.Read(record.Value, records.LargestShown)
		if err == nil || errors.Is(err, serde.ErrTooLarge) {
			return content
		}
	} else if decoded := decoder.ValueOf(decode.Of(record)); decoded.JSON != nil && format == "" {
		return decoded.JSON
	}
	return record.Value
}

// ConfirmUncommitted asks before records of aborted or open transactions are sent again.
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
		Question: "Continue with " + text.Plural(count, "uncommitted record") + "?",
		Detail: "Consumers with isolation.level=read_committed have not seen the records of an aborted or open " +
			"transaction. They will see the copy that you send.",
		Yes: proceed,
	}
}

func copyValue(value []byte) views.Effect {
	// Terminals silently drop longer texts. The limits of xterm and tmux are about this size.
	const largest = 512 << 10
	copied, form := string(value), ""
	if !utf8.Valid(value) {
		copied, _ = serde.Base64.Decode(value)
		form = ", as base64,"
	}
	switch {
	case len(value) == 0:
		return views.Notice{Text: "Nothing was copied, because the value is null or empty."}
	case len(copied) > largest:
		return views.Notice{Level: views.Failure, Text: "The value was not copied, because it exceeds " +
			text.Size(largest) + ". Open the record and save its value to a file."}
	}
	// A terminal does not say whether it has copied the text.
	notice := "Asked the terminal to put " + text.Size(len(value)) + form + " on the clipboard (OSC 52)."
	return views.All{views.Copy{Text: copied}, views.Notice{Text: notice}}
}
