package tail

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/admin/connect"
	"batchscope/kafka/producer"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/actions/sending"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// list draws rows and acts on them, for the tail and for search alike.
type list struct {
	env      *views.Env
	marks    map[spot]reader.Row
	contents *records.Contents
}

type spot struct {
	kafka.TopicPartition
	offset int64
}

func spotOf(row reader.Row) spot { return spot{row.TopicPartition, row.Offset} }

func newList(env *views.Env) list { return list{env, map[spot]reader.Row{}, &records.Contents{}} }

func (l list) marked() string {
	if len(l.marks) == 0 {
		return ""
	}
	return text.Count(len(l.marks)) + " marked"
}

// render sets the selected record beside the list on a wide screen.
func (l list) render(rows []reader.Row, query reader.Query, cursor *widget.Cursor, width, height int) []themes.Line {
	const besideFrom = 120
	if width < besideFrom || len(rows) == 0 {
		return l.table(rows, query, cursor, width, height)
	}
	paneCells := min(80, width*3/10)
	left := width - paneCells - widget.BoxCells
	table := l.table(rows, query, cursor, left, height)
	return widget.Beside(table, left, l.pane(&rows[cursor.Index], paneCells, height))
}

func (l list) pane(row *reader.Row, width, height int) []themes.Line {
	// The selection may move with every frame, and a larger record takes too long to lay out.
	const largest = 64 << 10
	box := widget.Box{Title: themes.Line{cells.Partition(row.Partition), themes.Muted.Of(" · offset "), themes.Strong.Of(text.Count(row.Offset))}}
	var lines []themes.Line
	switch open := l.env.Key(keymap.Open); {
	case row.Batch.Control():
		lines = []themes.Line{cells.Transaction(row.Batch.Header())}
	case row.Size > largest:
		lines = widget.Wrap(themes.Muted, "This record has "+text.Size(row.Size)+". Press "+open+" to see it.", width)
	default:
		lines = l.contents.Lines(l.env, &row.Record, width)
		if more := len(lines) - (height - 2); more > 0 {
			box.Foot = themes.Muted.Line(text.Plural(more, "more row") + ": " + open + " shows all")
		}
	}
	return box.Around(widget.Pad(lines, height-2), width)
}

func (l list) table(rows []reader.Row, query reader.Query, cursor *widget.Cursor, width, height int) []themes.Line {
	topicTitle := ""
	if len(query.Topics) > 1 {
		topicTitle = "topic"
	}
	var foot []themes.Line
	cursor.Set(cursor.Index, len(rows))
	if len(rows) > 0 && !rows[cursor.Index].Batch.Control() {
		if remark := records.Remark(l.env, &rows[cursor.Index].Record); remark != "" {
			foot = []themes.Line{widget.Cut(themes.Warn.Line(" ! "+remark), width)}
		}
	}
	columns := []widget.Column{
		{}, cells.TimeColumn("timestamp", 0), {Title: topicTitle, Least: 10}, {Title: "part"}, {Title: "offset", Right: true}, {}, {Spare: 1}, {Title: "key", Least: 10},
	}
	paths, valueColumn := records.Columns(l.env, query.Topics), widget.Column{Title: "value", Least: 16}
	for _, path := range paths {
		columns, valueColumn.Spare = append(columns, widget.Column{Title: records.ColumnTitle(path), Least: 6}), 2
	}
	return append(widget.Table{
		Columns: append(columns, valueColumn),
		Count:   len(rows),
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
			key, value := records.KeyAndValue(l.env, &row.Record, width)
			if row.Batch.Control() {
				key, value = nil, cells.Transaction(row.Batch.Header())
			} else if query.Uncommitted {
				outcome = cells.Transaction(row.Batch.Header())
			}
			place := widget.Row{mark, cells.Clock(row.Timestamp), topic, {cells.Partition(row.Partition)}, cells.Count(row.Offset), outcome, trace, key}
			return slices.Concat(place, records.Fields(l.env, &row.Record, paths, width), widget.Row{value})
		},
	}.Render(cursor, width, height-len(foot)), foot...)
}

// bindings has Open first.
func (l list) bindings(row reader.Row, selected bool, topics []string) []views.Binding {
	const none = "no record is selected"
	data := selected && !row.Batch.Control()
	resend := views.Bind(keymap.Resend, func() views.Effect { return l.askResend(row) }).Unless(!data && len(l.marks) == 0, none)
	bindings := []views.Binding{views.Bind(keymap.Open, func() views.Effect {
		return views.OpenRecord{Row: row}
	}).Unless(!selected, none), browsing.FindTrace(l.env, row, topics)}
	if len(l.marks) > 0 {
		bindings = append(bindings, resend)
	}
	return slices.Concat(bindings, browsing.RecordBindings(l.env, row, selected), []views.Binding{
		views.Do(keymap.Mark, func() {
			if _, marked := l.marks[spotOf(row)]; marked {
				delete(l.marks, spotOf(row))
			} else {
				l.mark(row)
			}
		}).Unless(!data, none),
		browsing.ChooseColumns(l.env, &row.Record).Unless(!data, none),
		resend.Quietly(),
	})
}

func (l list) mark(row reader.Row) { l.marks[spotOf(row)] = row.Copy() }

// inOrder keeps each partition's records in their order, which keeps each key's.
func (l list) inOrder() []reader.Row {
	return slices.SortedFunc(maps.Values(l.marks), func(a, b reader.Row) int {
		return cmp.Or(a.Compare(b.TopicPartition), cmp.Compare(a.Offset, b.Offset))
	})
}

func (l list) askResend(selected reader.Row) views.Effect {
	records := l.inOrder()
	if len(records) == 0 {
		records = []reader.Row{selected}
	}
	return browsing.ConfirmUncommitted(records, func() views.Effect { return l.pickResendTopic(records) })
}

func (l list) pickResendTopic(records []reader.Row) views.Effect {
	count := text.Plural(len(records), "record")
	confirm := func(topic string) views.Effect {
		return views.Confirm{
			Question: fmt.Sprintf("Resend %s to %s?", count, topic),
			Detail: "Keys, values and headers keep their bytes. Each gets a new timestamp, and its partition from the partitioner. " +
				l.env.Key(keymap.Add) + " also adds headers with the topic, partition and offset that it came from.",
			Yes:   func() views.Effect { return l.resend(records, topic, false) },
			Other: views.Bind(keymap.Add, func() views.Effect { return l.resend(records, topic, true) }).Means("yes, with origin headers", "Resend, with headers that name the origin"),
		}
	}
	pick := topicadmin.PickTopic(l.env, "Resend "+count+" to", confirm)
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

func (l list) resend(records []reader.Row, topic string, withOrigin bool) views.Effect {
	messages := make([]*producer.Message, len(records))
	for i, record := range records {
		messages[i] = &producer.Message{Topic: topic, Key: record.Key, Value: record.Value, Headers: record.Headers, Number: int64(i)}
		if withOrigin {
			messages[i].Headers = producer.WithOrigin(record.Headers, record.TopicPartition, fmt.Sprint(record.Offset))
		}
	}
	return views.Await(l.env.Life, l.env.SendQueue.Send(messages...), func(receipts []producer.Receipt) views.Effect {
		var tally producer.Tally
		for _, receipt := range receipts {
			// What did not arrive stays marked, so that it can be sent again alone.
			tally.Add(receipt)
			if receipt.Err == nil {
				record := records[receipt.Number]
				delete(l.marks, spot{record.TopicPartition, record.Offset})
			}
		}
		return sending.TallyNotice("Resending to "+topic+" ended", tally)
	})
}

// export offers to save the marked records, or else all that search finds.
func (l list) export(search views.OpenSearch, what string) views.Binding {
	return views.Bind(keymap.Export, func() views.Effect {
		scope := views.OpenExport{Search: search}
		if len(l.marks) > 0 {
			scope.Records, what = l.inOrder(), "the "+text.Plural(len(l.marks), "marked record")
		}
		help := "Saves " + what + " as JSON lines, which produce --input sends again."
		return views.Ask("Save to", help, search.Query.Topics[0]+".jsonl", func(path string) (views.Effect, error) {
			scope.Path = path
			return scope, nil
		})
	})
}
