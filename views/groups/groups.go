// Package groups shows the consumer groups, and one group's lag and members.
package groups

import (
	"context"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/membership"
	"batchscope/views/actions/prompts"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
)

type listView struct {
	env      *views.Env
	observer *groups.Observer
	poller   *kafka.Poller[groups.Listing]
	reading  kafka.Reading[groups.Listing]
	filter   string
	// chosen keeps the selection on one group while others come and go.
	chosen string
	cursor widget.Cursor
}

// New makes the list of groups.
func New(env *views.Env) views.View { return &listView{env: env} }

func (v *listView) Start(ctx context.Context) views.Effect {
	if !v.env.Live() {
		return membership.WatchRecorded(ctx, v.env, "", &v.reading)
	}
	v.observer = groups.NewObserver(v.env.Cluster, groups.Scope{})
	v.observer.Focus(nil)
	read := func(ctx context.Context) (groups.Listing, error) { return v.env.Polls.Groups(ctx, v.observer) }
	v.poller = kafka.PollPaced(ctx, kafka.Easing[groups.Listing](time.Second, 1500*time.Millisecond), read)
	return views.Subscribe(ctx, v.poller.Feed, func(reading kafka.Reading[groups.Listing]) { v.reading = reading })
}

// focus has the groups that are on screen described, and soon if they are new there.
func (v *listView) focus(onScreen []groups.Group) {
	if !v.env.Live() {
		return
	}
	names := make([]string, len(onScreen))
	for i, g := range onScreen {
		names[i] = g.Name
	}
	v.observer.Focus(names)
	if slices.ContainsFunc(onScreen, func(g groups.Group) bool { return g.OnlyListed }) && v.reading.Err == nil {
		v.poller.Refresh()
	}
}

// rows is the groups that are shown. Until the user moves, the selection is on one that reads the chosen topic.
func (v *listView) rows() []groups.Group {
	wanted := strings.ToLower(strings.TrimSpace(v.filter))
	rows := v.reading.Value.Groups
	if wanted != "" {
		rows = slices.DeleteFunc(slices.Clone(rows), func(g groups.Group) bool { return !strings.Contains(strings.ToLower(g.Name), wanted) })
	}
	at := slices.IndexFunc(rows, func(g groups.Group) bool {
		return g.Name == v.chosen || v.chosen == "" && slices.Contains(g.Topics(), v.env.Session.Topic)
	})
	v.cursor.Keep(at, len(rows))
	return rows
}

func (v *listView) Bindings() []views.Binding {
	rows := v.rows()
	var selected groups.Group
	if len(rows) > 0 {
		selected = rows[v.cursor.Index]
	}
	bindings := []views.Binding{
		views.Bind(keymap.Open, func() views.Effect {
			return views.OpenGroup{Name: selected.Name}
		}).Unless(len(rows) == 0, "there is no group"),
		views.Bind(keymap.Filter, func() views.Effect {
			return prompts.Filter("groups", v.filter, func(typed string) { v.filter = typed })
		}),
	}
	if v.env.Live() {
		bindings = append(bindings, views.Mention(keymap.Consumers), views.Mention(keymap.Transactions))
		bindings = append(bindings, deleteGroup(v.env, selected, nil), views.Mention(keymap.Palette))
	} else {
		bindings = append(bindings, clockBindings()...)
	}
	if v.filter != "" {
		bindings = append(bindings, views.Do(keymap.Back, func() { v.filter = "" }).As("all groups"))
	}
	return append(bindings, views.Moves(func(action keymap.Action) {
		v.cursor.Move(action, len(rows))
		if len(rows) > 0 {
			v.chosen = rows[v.cursor.Index].Name
		}
	})...)
}

func (v *listView) Render(width, height int) []themes.Line {
	if !v.env.Live() && v.reading.At.IsZero() {
		return feedback.Note("The recording shows no group up to this moment.", width)
	}
	if lines := feedback.Unready(v.env, v.reading, "Reading the groups", width); lines != nil {
		return lines
	}
	rows, narrowed := v.rows(), ""
	if v.filter != "" {
		narrowed = "of " + text.Count(len(v.reading.Value.Groups)) + ", with " + v.filter
	}
	var lines []themes.Line
	if count := text.Plural(len(rows), "group"); v.env.Live() {
		lines = append(lines, cells.Title(cells.Heading(count, narrowed), nil, width))
		lines = append(lines, feedback.Stale(v.reading, width)...)
	} else {
		lines = append(lines, cells.Title(cells.Heading(count, narrowed, "only those that were recorded"), nil, width))
	}
	if err := v.reading.Value.Incomplete; err != nil {
		lines = append(lines, feedback.Warning("groups may be missing: "+kafka.Brief(err), width)...)
	}
	if len(rows) == 0 && v.filter != "" {
		return append(lines, feedback.NoNameMatches(v.env, width)...)
	}
	if len(rows) == 0 {
		return append(lines, feedback.Note("There are no consumer groups. One appears here when a consumer joins it or commits.", width)...)
	}
	listHeight := min(len(rows)+1, (height-len(lines))/2)
	from, to := v.cursor.Show(len(rows), listHeight-1)
	v.focus(rows[from:to])
	lines = append(lines, v.table(rows, width).Render(&v.cursor, width, listHeight)...)
	g := rows[v.cursor.Index]
	if g.OnlyListed {
		return append(lines, feedback.Note("Reading "+g.Name+"…", width)...)
	}
	lines = slices.Concat(lines, []themes.Line{nil, cells.Section(heading(g), width)}, standing(v.env, g, width))
	if len(g.Partitions) == 0 {
		return lines
	}
	var table []themes.Line
	if rows := len(g.Partitions) + 2; height-len(lines) > 2*rows+cells.LeastChartRows+2 {
		table = append([]themes.Line{nil}, lagTable(v.env, g, false).All(width)...)
	}
	return slices.Concat(lines, picture(v.env, g, width, height-len(lines)-len(table)), table)
}

func (v *listView) table(rows []groups.Group, width int) widget.Table {
	history, now := v.env.History(), event.TimeOf(v.env.Now())
	typeTitle := ""
	if slices.ContainsFunc(rows, func(g groups.Group) bool { return hasOtherType(g) }) {
		typeTitle = "type"
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: "group", Least: 16}, {Title: typeTitle}, {Title: "members", Right: true}, {Title: "lag", Right: true}, {Title: "unread", Right: true}, {Title: "lag trend", Spare: 1}, {Title: "status", Least: 14}, {Title: "topics", Least: 10},
		},
		Count: len(rows),
		Row: func(index int) widget.Row {
			g, kind := rows[index], themes.Line(nil)
			if typeTitle != "" {
				kind = themes.Muted.Line(typeOf(g))
			}
			if g.OnlyListed || g.Err != nil && len(g.Partitions) == 0 {
				note := themes.Muted.Line("…")
				if g.Err != nil {
					note = themes.Warn.Line(kafka.Brief(g.Err))
				}
				return widget.Row{themes.Plain.Line(g.Name), kind, cells.Missing, cells.Missing, cells.Missing, nil, note}
			}
			past := history.Group(g.Name)
			status := cells.Status(past.Judge().Status)
			if !v.env.Live() && now.Sub(past.At) > ledger.LongestGap {
				status = themes.Muted.Of("as of " + past.At.Local().Format(time.TimeOnly))
			}
			return widget.Row{
				themes.Plain.Line(g.Name), kind, cells.Count(len(g.Members)), totalCell(g, g.Lag()), totalCell(g, g.Unread()),
				widget.Sparkline(themes.Accent, ledger.Values(past.LagSeries()), min(30, width/7)),
				{status}, themes.Muted.Line(strings.Join(g.Topics(), ", ")),
			}
		},
	}
}
