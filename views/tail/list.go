package tail

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/connect"
	"batchscope/kafka/consume"
	"batchscope/kafka/produce"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/report"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

// list draws rows and acts on them, for the tail and for search alike.
type list struct {
	env   *views.Env
	marks map[spot]kafka.Record
}

type spot struct {
	kafka.TopicPartition
	offset int64
}

func spotOf(row consume.Row) spot { return spot{row.TopicPartition, row.Offset} }

func newList(env *views.Env) list { return list{env, map[spot]kafka.Record{}} }

func (l list) marked() string {
	if len(l.marks) == 0 {
		return ""
	}
	return text.Count(len(l.marks)) + " marked"
}

func (l list) render(rows []consume.Row, query consume.Query, cursor *widget.Cursor, width, height int) []themes.Line {
	topicTitle := ""
	if len(query.Topics) > 1 {
		topicTitle = "topic"
	}
	var foot []themes.Line
	if cursor.Set(cursor.Index, len(rows)); len(rows) > 0 && !rows[cursor.Index].Batch.Control() {
		if remark := parts.Remark(l.env, &rows[cursor.Index].Record); remark != "" {
			foot = []themes.Line{widget.Cut(themes.Warn.Line(" ! "+remark), width)}
		}
	}
	return append(widget.Table{
		Columns: []widget.Column{
			{}, parts.TimeColumn("stamped", 0), {Title: topicTitle, Least: 10}, {Title: "part"}, {Title: "offset", Right: true}, {}, {Spare: 1},
			{Title: "key", Least: 10}, {Title: "value", Least: 16},
		},
		Count: len(rows),
		Row: func(index int) widget.Row {
			row := rows[index]
			var mark, topic, outcome, trace themes.Line
			if id := report.TraceID(row.Headers); id != "" {
				trace = themes.Muted.Line("trace " + id[:8])
			}
			if _, marked := l.marks[spotOf(row)]; marked {
				mark = themes.Accent.Line("*")
			}
			if topicTitle != "" {
				topic = themes.Plain.Line(row.Topic)
			}
			key, value := parts.KeyAndValue(l.env, &row.Record, width)
			if row.Batch.Control() {
				key, value = nil, parts.Transaction(row.Batch)
			} else if query.Uncommitted {
				outcome = parts.Transaction(row.Batch)
			}
			return widget.Row{mark, parts.Clock(row.Timestamp), topic, {parts.Partition(row.Partition)}, parts.Count(row.Offset), outcome, trace, key, value}
		},
	}.Render(cursor, width, height-len(foot)), foot...)
}

// bindings has Open first.
func (l list) bindings(row consume.Row, selected bool, topics []string) []views.Binding {
	const none = "no record is selected"
	data := selected && !row.Batch.Control()
	resend := views.Bind(keymap.Resend, func() views.Effect { return l.askResend(row) }).Unless(!data && len(l.marks) == 0, none)
	bindings := []views.Binding{views.Bind(keymap.Open, func() views.Effect {
		return views.Open{View: views.Record, At: &row.TopicPartition, Row: &row}
	}).Unless(!selected, none), parts.FindTrace(l.env, row, topics)}
	if len(l.marks) > 0 {
		bindings = append(bindings, resend)
	}
	return slices.Concat(bindings, parts.RecordBindings(l.env, row, selected), []views.Binding{
		views.Do(keymap.Mark, func() {
			if _, marked := l.marks[spotOf(row)]; marked {
				delete(l.marks, spotOf(row))
			} else {
				l.mark(row)
			}
		}).Unless(!data, none),
		resend.Quietly(),
	})
}

func (l list) mark(row consume.Row) {
	l.marks[spotOf(row)] = kafka.Record{TopicPartition: row.TopicPartition, Record: row.Clone()}
}

// inOrder keeps each partition's records in their order, which keeps each key's.
func (l list) inOrder() []kafka.Record {
	return slices.SortedFunc(maps.Values(l.marks), func(a, b kafka.Record) int {
		return cmp.Or(a.Compare(b.TopicPartition), cmp.Compare(a.Offset, b.Offset))
	})
}

func (l list) askResend(selected consume.Row) views.Effect {
	records := l.inOrder()
	if len(records) == 0 {
		records = []kafka.Record{selected.Record}
	}
	count := text.Plural(len(records), "record")
	confirm := func(topic string) views.Effect {
		return views.Confirm{
			Question: fmt.Sprintf("Resend %s to %s?", count, topic),
			Detail:   "Keys, values and headers keep their bytes. Each gets a new timestamp, and its partition from the partitioner.",
			Yes:      func() views.Effect { return l.resend(records, topic) },
		}
	}
	pick := parts.PickTopic(l.env, "Resend "+count+" to", confirm)
	origins := map[string]int{}
	for _, record := range records {
		letter, _ := connect.ReadDeadLetter(record.Headers)
		origins[letter.Topic]++
	}
	for topic, dead := range origins {
		if topic != "" && dead == len(records) {
			others := slices.DeleteFunc(pick.Options, func(option views.Option) bool { return option.Label == topic })
			pick.Options = slices.Insert(others, 0, views.Option{Label: topic, Detail: "the original topic", Run: func() views.Effect { return confirm(topic) }})
		}
	}
	return pick
}

func (l list) resend(records []kafka.Record, topic string) views.Effect {
	messages := make([]*produce.Message, len(records))
	for i, record := range records {
		messages[i] = &produce.Message{Topic: topic, Key: record.Key, Value: record.Value, Headers: record.Headers, Number: int64(i)}
	}
	return views.Await(l.env.Life, l.env.Outbox.Send(messages...), func(receipts []produce.Receipt) views.Effect {
		var tally produce.Tally
		for _, receipt := range receipts {
			// What did not arrive stays marked, so that it can be sent again alone.
			if tally.Add(receipt); receipt.Err == nil {
				record := records[receipt.Number]
				delete(l.marks, spot{record.TopicPartition, record.Offset})
			}
		}
		return parts.TallyNotice("Resending to "+topic+" ended", tally)
	})
}

// export offers to save the marked records, or else all that scope reads.
func (l list) export(scope views.Open, what string) views.Binding {
	return views.Bind(keymap.Export, func() views.Effect {
		if len(l.marks) > 0 {
			scope.Records, what = l.inOrder(), "the "+text.Plural(len(l.marks), "marked record")
		}
		help := "Saves " + what + " as JSON lines, which produce --input sends again."
		return views.Ask("Save to", help, scope.Query.Topics[0]+".jsonl", func(path string) (views.Effect, error) {
			scope.View, scope.Path = views.Export, path
			return scope, nil
		})
	})
}
