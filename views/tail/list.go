package tail

import (
	"cmp"
	"maps"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/browsing"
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
func (l list) bindings(row reader.Row, selected bool) (leading, others []views.Binding) {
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
		resend := views.Bind(keymap.Resend, l.resendMarked).Means("resend", "Resend the marked records to a topic")
		leading = append(leading, resend)
	} else if _, dead := deadletter.ReadIn(row.Topic, row.Headers); dead {
		leading = append(leading, browsing.Resend(l.env, row, selected))
	}
	mark := views.Do(keymap.Mark, func() { l.mark(row) }).Means("mark", "Mark it, to compare, save or resend several")
	if _, marked := l.marks[spotOf(row)]; marked {
		mark = views.Do(keymap.Mark, func() { delete(l.marks, spotOf(row)) }).Means("unmark", "Remove its mark")
	}
	others = slices.Concat(
		browsing.OnRecord(row, selected, mark, browsing.FindTrace(row)),
		browsing.RecordBindings(l.env, row, selected),
		browsing.OnRecord(row, selected, browsing.ChooseColumns(l.env, &row.Record)),
	)
	if len(l.marks) == 0 {
		others = append(others, browsing.Resend(l.env, row, selected).Quietly())
	}
	return leading, others
}

// canWait reports whether a leading binding may give its place in the footer to the screen's own. Only the start of a
// comparison may.
func (l list) canWait(binding views.Binding) bool {
	return binding.Action == keymap.CompareRecords && l.env.Session.Picked == nil && len(l.marks) != 2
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

// resendMarked leaves the marks of the records that fail, so that only those are sent again.
func (l list) resendMarked() views.Effect {
	unmark := func(row reader.Row) { delete(l.marks, spotOf(row)) }
	return browsing.AskResend(l.env, views.OpenRedrive{Records: l.inOrder(), Settled: unmark})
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
		name := "records.jsonl"
		if search.Query.Pattern == nil {
			name = search.Query.Topics[0] + ".jsonl"
		}
		return views.Ask("Save to", explanation, name, func(path string) (views.Effect, error) {
			scope.Path = path
			return scope, nil
		})
	}).Means("save", help)
}
