package tail

import (
	"context"
	"errors"
	"slices"
	"strings"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/actions/command"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

const (
	byText = iota
	byKey
	byJQ
)

var modes = []views.Mode{
	byText: {Name: "text", Help: "Finds this text in the topic's keys, values and headers. It is case-sensitive."},
	byKey:  {Name: "key", Help: "Finds the records with exactly this key."},
	byJQ: {
		Name: "jq", Check: checkJQ,
		Help: "For example, .value.total > 40. " +
			"The fields are topic, partition, offset, timestamp, key, value and headers.",
	},
}

func checkJQ(expression string) error {
	_, err := filter.New(filter.Spec{JQ: expression})
	return err
}

// asker asks what to search for, and starts from its last answer.
type asker struct {
	typed string
	mode  int
}

func lastAsked(env *views.Env) *asker {
	if searches := env.Session.Searches; len(searches) > 0 {
		return &asker{searches[len(searches)-1].Text, searches[len(searches)-1].Mode}
	}
	return &asker{}
}

func (a *asker) ask(ctx context.Context, env *views.Env, query reader.Query, run func(views.OpenSearch) views.Effect) views.Effect {
	return views.Prompt{Title: "Search", Modes: modes, Mode: a.mode, Text: a.typed, History: &env.Session.Searches, Submit: func(typed string, mode int) (views.Effect, error) {
		a.typed, a.mode = typed, mode
		asked, decoders, decoding := *a, decodersOf(env, query), searchDecoding(env, query)
		read := func() (filter.Spec, error) {
			spec, err := asked.spec(decoders)
			return decoding(spec), err
		}
		search := func(spec filter.Spec) views.Effect { return run(views.OpenSearch{Query: query, Filter: spec}) }
		// A schema can take long to check a key.
		if mode == byKey && decoders.haveKeySchema() {
			return views.Try(ctx, read, search), nil
		}
		spec, err := read()
		if err != nil {
			return nil, err
		}
		return search(spec), nil
	}}
}

func (a *asker) spec(decoders topicDecoders) (spec filter.Spec, err error) {
	switch {
	case a.mode == byKey:
		return decoders.keySearch([]byte(a.typed))
	case a.mode == byText && a.typed != "":
		spec.Text = a.typed
	case strings.TrimSpace(a.typed) == "":
		err = errors.New("enter something to search for")
	default:
		spec.JQ = a.typed
	}
	return spec, err
}

type searchView struct {
	env     *views.Env
	target  views.OpenSearch
	ctx     context.Context
	request views.Request
	hits    reader.Hits
	stopped bool
	cursor  widget.Cursor
	list    list
	asker   asker
}

// NewSearch makes the view of a search's hits.
func NewSearch(env *views.Env, target views.OpenSearch) views.View {
	v := &searchView{env: env, target: target, list: newList(env), asker: asker{typed: target.Filter.Text}}
	if target.Filter.JQ != "" {
		v.asker = asker{target.Filter.JQ, byJQ}
	} else if target.Filter.Key != nil {
		v.asker = asker{typedKey(env, target), byKey}
	}
	return v
}

// typedKey is the text that finds a key again, or nothing if there is none.
func typedKey(env *views.Env, search views.OpenSearch) string {
	topic, key := env.Session.LeadTopic(search.Query), search.Filter.Key
	if search.Filter.TopicKeys != nil {
		return string(key)
	}
	decoder := env.Decoder(topic)
	if decoder.HasKeySchema() {
		return string(decoder.KeyOf(decode.Record{Topic: topic, Key: key}).JSON)
	}
	typed, _ := decoder.Key.Decode(key)
	return typed
}

func (v *searchView) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	return v.search(v.target)
}

func (v *searchView) search(target views.OpenSearch) views.Effect {
	v.target, v.hits, v.stopped, v.cursor = target, reader.Hits{}, false, widget.Cursor{}
	ctx := v.request.Renew(v.ctx)
	return compile(ctx, target.Filter, func(test *filter.Filter) views.Effect {
		return views.Subscribe(ctx, reader.Search(ctx, v.env.Cluster, target.Query, test, target.Filter.Key), v.take)
	})
}

// compile works off the UI's goroutine, since a long expression can take long.
func compile(ctx context.Context, spec filter.Spec, then func(*filter.Filter) views.Effect) views.Effect {
	return views.Try(ctx, func() (*filter.Filter, error) { return filter.New(spec) }, then)
}

// take keeps the selection on its hit, once the user has moved it, while earlier ones come in.
func (v *searchView) take(hits reader.Hits) {
	if at := v.cursor.Index; at > 0 && at < len(v.hits.Rows) {
		selected := spotOf(v.hits.Rows[at])
		v.cursor.Shift(max(0, slices.IndexFunc(hits.Rows[at:], func(row reader.Row) bool { return spotOf(row) == selected })))
	}
	v.hits = hits
}

func (v *searchView) running() bool { return !v.hits.Done && !v.stopped }

func (v *searchView) selected() (row reader.Row, found bool) {
	if len(v.hits.Rows) == 0 {
		return row, false
	}
	return v.hits.Rows[v.cursor.Index], true
}

// Selection implements views.Selector.
func (v *searchView) Selection() string {
	row, selected := v.selected()
	return browsing.RecordName(v.env, row, selected)
}

func (v *searchView) Bindings() []views.Binding {
	const noHits = "there are no hits"
	rows := v.hits.Rows
	row, selected := v.selected()
	leading, others := v.list.bindings(row, selected)
	others = slices.DeleteFunc(others, func(b views.Binding) bool { return b.Action == keymap.CopyCommand })
	markAll := views.Bind(keymap.MarkAll, v.markAll).Means("mark all", "Mark all the hits").Unless(!selected, noHits)
	if len(v.list.marks) > 0 {
		markAll = views.Bind(keymap.MarkAll, v.markAll).Means("unmark all", "Remove all the marks")
	}
	bindings := slices.Concat(leading, []views.Binding{
		browsing.Journey(v.env, row, selected),
		views.Bind(keymap.Filter, func() views.Effect { return v.asker.ask(v.ctx, v.env, v.target.Query, v.search) }).
			Means("search", "Search for something else"),
		views.Bind(keymap.Seek, func() views.Effect {
			return views.OpenLog{View: views.Tail, At: &row.TopicPartition, Offset: &row.Offset}
		}).Means("show in log", "Show it among the records around it").OnSelection().Unless(!selected, noHits),
		v.list.export(v.target, "every hit", "Save all the hits to a file"),
		views.Bind(keymap.CopyCommand, func() views.Effect {
			return command.CopySearch(v.env, v.target, typedKey(v.env, v.target))
		}).Means("copy command", "Copy the command that repeats this search"),
		markAll,
	}, others)
	if v.running() {
		bindings = append(bindings, views.Do(keymap.Back, func() {
			v.stopped = true
			v.request.Cancel()
		}).Means("stop", "Stop the search"))
	}
	return append(bindings, views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(rows)) })...)
}

func (v *searchView) markAll() views.Effect {
	if len(v.list.marks) > 0 {
		clear(v.list.marks)
		return nil
	}
	for _, row := range v.hits.Rows {
		v.list.mark(row)
	}
	if v.running() || v.stopped || v.hits.Hits > int64(len(v.hits.Rows)) {
		listed := text.Plural(len(v.hits.Rows), "hit")
		return views.Notice{Text: "Marked the " + listed + " in the list. The topic may contain more."}
	}
	return nil
}

func (v *searchView) Render(width, height int) []themes.Line {
	hits, spec := v.hits, v.target.Filter
	sought := themes.Plain.Line(spec.Text + spec.JQ)
	if spec.TopicKeys != nil {
		sought = cells.Bytes(spec.Key, "")
	} else if spec.Key != nil {
		sought = cells.Bytes(spec.Key, v.env.Session.Formats[v.env.Session.LeadTopic(v.target.Query)].Key)
	}
	scope := text.Dots(text.IDs("p", v.target.Query.Partitions), isolationWord(v.target.Query), v.list.marked(), modes[v.asker.mode].Name+" ")
	found := text.Plural(hits.Hits, "hit")
	if hits.Hits > int64(len(hits.Rows)) {
		found += " · first " + text.Count(len(hits.Rows)) + " kept"
	}
	heading := append(cells.Heading(v.target.Query.Title(), scope), sought...)
	lines := slices.Concat(
		[]themes.Line{cells.Title(heading, themes.Strong.Line(found), width), progressLine(hits.Progress, v.running(), v.stopped || hits.Err != nil)},
		feedback.Coverage(hits.Coverage, hits.Partitions, width), feedback.Warning(report.FilterFailures(hits.Progress), width))
	if hits.HeldBack > 0 {
		lines = append(lines, feedback.Warning("Not searched: "+report.HeldBack(hits.HeldBack)+".", width)...)
	}
	if hits.Err != nil {
		lines = append(lines, widget.Paragraph(themes.Bad, "✗ "+hits.Err.Error(), width)...)
	}
	lines = append(lines, records.PickedLines(v.env, width)...)
	if len(hits.Rows) > 0 {
		return append(lines, v.list.render(hits.Rows, v.target.Query, &v.cursor, width, height-len(lines))...)
	}
	if v.running() {
		return append(lines, feedback.Note("Matching records will appear here as they are found.", width)...)
	}
	if hits.Err != nil {
		advice := "The search did not finish, so the topic may still contain matches. Press " +
			v.env.Key(keymap.Filter) + " to search again."
		return append(lines, feedback.Note(advice, width)...)
	}
	if hits.FilterNeverWorked() || hits.Undecided > 0 {
		const advice = "Records that could not be searched may match. Check the filter, and the format or schema."
		return append(lines, feedback.Note(advice, width)...)
	}
	next := "Press " + v.env.Key(keymap.Filter) + " to search for something else."
	if strings.HasPrefix(spec.Text, ".") {
		next = "This was a search for plain text. To run it as jq, press " +
			v.env.Key(keymap.Filter) + ", then " + v.env.Key(keymap.Next) + " twice."
	}
	return append(lines, feedback.Note("None of the scanned records match. "+next, width)...)
}

func progressLine(progress reader.Progress, running, cutShort bool) themes.Line {
	const barCells = 20
	share, role, word := float64(progress.Scanned)/float64(max(progress.Total, 1)), themes.Good, "done"
	if running {
		role, word = themes.Accent, "scanning"
	} else if cutShort {
		role, word = themes.Warn, "stopped"
	}
	line := slices.Concat(themes.Line{widget.Space(1)}, widget.Bar(role, share, barCells), role.Line(" "+word))
	if measured := progress.Partitions > 0; measured {
		line = append(line, themes.Muted.Of(" · "+report.Scan(progress)))
	}
	return line
}
