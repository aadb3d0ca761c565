package tail

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/producer"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/actions/sending"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/kit/records"
)

// list draws rows and acts on them, for the tail and for search alike.
type list struct {
	env     *views.Env
	marks   map[spot]reader.Row
	preview *records.Preview
}

type spot struct {
	kafka.TopicPartition
	offset int64
}

func spotOf(row reader.Row) spot { return spot{row.TopicPartition, row.Offset} }

func newList(env *views.Env) list {
	return list{env: env, marks: map[spot]reader.Row{}, preview: &records.Preview{}}
}

func (l list) marked() string {
	if len(l.marks) == 0 {
		return ""
	}
	return text.Count(len(l.marks)) + " marked"
}

// bindings returns the actions that lead the footer, and the others.
func (l list) bindings(row reader.Row, selected bool, topics []string) (leading, others []views.Binding) {
	resend := views.Bind(keymap.Resend, func() views.Effect { return l.askResend(row) })
	compare := browsing.Compare(l.env, row, selected)
	if len(l.marks) == 2 {
		compare[0] = views.Bind(keymap.CompareRecords, l.compareMarked).
			Means("compare marked", "Compare the two marked records").OnSelection()
	}
	leading = append([]views.Binding{browsing.OpenRecord(row, selected)}, compare...)
	if l.env.Session.Picked != nil && len(l.marks) != 2 && compare[0].Off == "" {
		// Choosing the second record finishes the comparison.
		leading[0] = compare[0]
		leading[0].Action = keymap.Open
		leading[1].Quiet = true
	}
	if len(l.marks) > 0 {
		leading = append(leading, resend.Means("resend", "Resend the marked records to a topic"))
	}
	mark := views.Do(keymap.Mark, func() { l.mark(row) }).Means("mark", "Mark it, to compare, save or resend several")
	if _, marked := l.marks[spotOf(row)]; marked {
		mark = views.Do(keymap.Mark, func() { delete(l.marks, spotOf(row)) }).Means("unmark", "Remove its mark")
	}
	others = slices.Concat(
		browsing.OnRecord(row, selected, mark, browsing.FindTrace(l.env, row, topics)),
		browsing.RecordBindings(l.env, row, selected),
		browsing.OnRecord(row, selected, browsing.ChooseColumns(l.env, &row.Record)),
	)
	if len(l.marks) == 0 {
		resend = resend.Means("resend", "Resend it to a topic").Quietly()
		others = append(others, browsing.OnRecord(row, selected, resend)...)
	}
	return leading, others
}

func (l list) compareMarked() views.Effect {
	marked := l.inOrder()
	return views.OpenDifference{Left: marked[0], Right: marked[1]}
}

func (l list) mark(row reader.Row) { l.marks[spotOf(row)] = row.Copy() }

// inOrder sorts the marked records by partition and offset, which preserves the order of each key's records.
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
			Detail: "The keys, values and headers are sent unchanged. Each record gets a new timestamp, " +
				"and the partitioner chooses its partition. Press " + l.env.Key(keymap.Add) +
				" to also add headers with the original topic, partition and offset.",
			Yes: func() views.Effect { return l.resend(records, topic, false) },
			Other: views.Bind(keymap.Add, func() views.Effect { return l.resend(records, topic, true) }).
				Means("yes, with origin headers", "Resend, with headers that name the origin"),
		}
	}
	pick := topicadmin.PickTopic(l.env, "Resend "+count+" to", confirm)
	origins := map[string]int{}
	for _, record := range records {
		letter, _ := deadletter.Read(record.Headers)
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
			// A record that failed stays marked, so that only the failures are sent again.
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
func (l list) export(search views.OpenSearch, what, help string) views.Binding {
	if len(l.marks) > 0 {
		help = "Save the marked records to a file"
	}
	return views.Bind(keymap.Export, func() views.Effect {
		scope := views.OpenExport{Search: search}
		if len(l.marks) > 0 {
			scope.Records, what = l.inOrder(), "the "+text.Plural(len(l.marks), "marked record")
		}
		explanation := "Saves " + what + " as JSON lines. To send them again, use produce --input."
		name := search.Query.Topics[0] + ".jsonl"
		return views.Ask("Save to", explanation, name, func(path string) (views.Effect, error) {
			scope.Path = path
			return scope, nil
		})
	}).Means("save", help)
}
