// Package tail shows records as a list: the live tail, the hits of a search, and their export.
package tail

import (
	"context"
	"slices"

	"batchscope/kafka/reader"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/records"
	"batchscope/views/words/report"
)

type tailView struct {
	env      *views.Env
	ctx      context.Context
	follower *browsing.Follower[reader.Row]
	list     list
	// sought is the offset that the tail was opened on, or nil. absent means that the list lacks it.
	sought *int64
	absent bool
}

// New makes the live tail.
func New(env *views.Env, target views.OpenLog) views.View {
	v := &tailView{env: env, follower: browsing.NewFollower(env, target, reader.OpenTail), list: newList(env)}
	v.sought = target.Offset
	v.follower.OnLoad = v.checkSought
	v.follower.Query.Uncommitted = env.Session.Uncommitted
	together := reader.Query{Topics: env.Session.TailTopics, Pattern: env.Session.TailPattern}
	if target.At == nil && together.Has(env.Session.Topic) {
		v.follower.Query.Topics, v.follower.Query.Pattern = together.Topics, together.Pattern
	}
	return v
}

func (v *tailView) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	return v.follower.Start(ctx)
}

// whole is all of the log that the tail is a window on.
func (v *tailView) whole() reader.Query {
	query := v.follower.Query
	query.From = reader.Position{}
	return query
}

// Selection implements views.Selector.
func (v *tailView) Selection() string {
	row, selected := v.follower.Selected()
	return browsing.RecordName(v.env, row, selected)
}

func (v *tailView) Bindings() []views.Binding {
	row, selected := v.follower.Selected()
	leading, others := v.list.bindings(row, selected)
	isolation := views.Bind(keymap.Uncommitted, func() views.Effect {
		v.env.Session.Uncommitted = !v.follower.Query.Uncommitted
		v.follower.Query.Uncommitted = v.env.Session.Uncommitted
		return v.follower.Reopen()
	}).Means("uncommitted", "Also show aborted and open transactions")
	if v.follower.Query.Uncommitted {
		isolation = isolation.Means("committed only", "Hide aborted and open transactions")
	}
	search := views.Bind(keymap.Filter, func() views.Effect {
		open := func(search views.OpenSearch) views.Effect { return search }
		return lastAsked(v.env).ask(v.ctx, v.env, v.whole(), open)
	}).Means("search", "Search the whole topic by text, key or jq")
	add := views.Bind(keymap.Add, v.askTopic).
		Means("add topic", "Add another topic or a pattern of topics, or remove one")
	compose := views.Mention(keymap.ShowCompose).Means("compose", "Send a record to this topic").Quietly()
	export := v.list.export(views.OpenSearch{Query: v.whole()},
		"every record of the topics and partitions shown", "Save all of the topic's records to a file")
	following := v.follower.Bindings()
	if compare := leading[1].Run; v.env.Session.Picked == nil {
		// The record's neighbours would otherwise scroll away before one of them is chosen.
		leading[1].Run = func() views.Effect {
			v.follower.Follow(false)
			return compare()
		}
	}
	var urgent, later []views.Binding
	for _, binding := range leading[1:] {
		if v.list.canWait(binding) {
			later = append(later, binding)
		} else {
			urgent = append(urgent, binding)
		}
	}
	return slices.Concat(
		leading[:1], []views.Binding{search}, urgent, []views.Binding{browsing.Journey(v.env, row, selected)},
		following[:1], later, []views.Binding{v.ownBinding()},
		following[1:2], []views.Binding{add, isolation}, others, following[2:], []views.Binding{export, compose},
	)
}

func (v *tailView) Render(width, height int) []themes.Line {
	f := v.follower
	lines := f.Header(width, isolationWord(f.Query), v.list.marked())
	if !f.Query.Uncommitted {
		var held int64
		for _, bounds := range f.Page.Bounds {
			held += bounds.End - bounds.Stable
		}
		if held > 0 {
			warning := "Not shown: " + report.HeldBack(held) + ". Press " +
				v.env.Key(keymap.Uncommitted) + " to see all."
			lines = append(lines, feedback.Warning(warning, width)...)
		}
	}
	lines = slices.Concat(lines, v.absentLines(width), v.ownLines(width), records.PickedLines(v.env, width))
	if f.Query.Pattern != nil && f.Page.Loaded && len(f.Page.Bounds)+len(f.Page.Items) == 0 && f.Page.Err == nil {
		lang := v.env.Language
		note := lang.T("No topic matches the pattern yet. It must match the whole name, as orders.* does.") + " " +
			lang.Tf("Press %s to change the pattern.", v.env.Key(keymap.Add))
		return append(lines, feedback.Note(note, width)...)
	}
	if unready := f.Unready("records", width); unready != nil {
		return append(lines, unready...)
	}
	return append(lines, v.list.render(f.Page.Items, f.Query, &f.Cursor, width, height-len(lines))...)
}

func isolationWord(query reader.Query) string {
	if query.Uncommitted {
		return "including uncommitted"
	}
	return "read_committed"
}
