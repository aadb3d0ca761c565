// Package topics lists the cluster's topics.
package topics

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

type order int

const (
	byName order = iota
	byRate
	byOffsets
	byPartitions
	orderCount
)

// row is a topic with its partitions summed up.
type row struct {
	kafka.Topic
	offsets int64
	// measured is set once a leader has given offsets.
	measured        bool
	rate            state.Rate
	leaderless, lax int
}

type view struct {
	env     *views.Env
	reading kafka.Reading[kafka.Survey]
	all     []row
	filter  string
	order   order
	// internal shows Kafka's own topics too.
	internal bool
	cursor   widget.Cursor
}

// New makes the view.
func New(env *views.Env, _ views.Open) views.View { return &view{env: env} }

func (v *view) Start(ctx context.Context) views.Effect {
	first := true
	read := func(ctx context.Context) (kafka.Survey, error) {
		metadata, err := v.env.Cluster.AllMetadata(ctx)
		survey := kafka.Survey{Topics: metadata.Topics}
		// The names are shown before any leader is waited for.
		if !first {
			survey.Bounds = v.env.Cluster.Bounds(ctx, survey.Topics...)
		}
		first = first && err != nil
		return survey, err
	}
	poller := kafka.Poll(ctx, time.Second, read)
	poller.Refresh()
	return views.Subscribe(ctx, poller.Feed, v.take)
}

func (v *view) take(reading kafka.Reading[kafka.Survey]) {
	if v.reading = reading; reading.Err != nil {
		return
	}
	rates := &v.env.Session.Rates
	rates.Observe(reading.At, reading.Value.Bounds)
	v.all = nil
	for _, topic := range reading.Value.Topics {
		r := row{Topic: topic, rate: rates.Topic(topic)}
		for _, p := range topic.Partitions {
			if bounds, ok := reading.Value.Bounds[topic.At(p.ID)]; ok && bounds.Err == nil {
				r.offsets, r.measured = r.offsets+bounds.End-bounds.Start, true
			}
			if p.Leader < 0 {
				r.leaderless++
			} else if len(p.ISR) < len(p.Replicas) {
				r.lax++
			}
		}
		v.all = append(v.all, r)
	}
	v.sort()
	if rows := v.rows(); v.env.Session.Topic == "" && len(rows) > 0 {
		v.env.Session.Topic = rows[0].Name
	}
}

func (v *view) sort() {
	slices.SortFunc(v.all, func(a, b row) int {
		return cmp.Or([orderCount]int{
			byRate: cmp.Compare(b.rate.PerSecond, a.rate.PerSecond), byOffsets: cmp.Compare(b.offsets, a.offsets), byPartitions: cmp.Compare(b.Count(), a.Count()),
		}[v.order], cmp.Compare(a.Name, b.Name))
	})
}

// rows is the topics that are shown. It keeps the cursor on the chosen topic, wherever that has moved to.
func (v *view) rows() []*row {
	var rows []*row
	wanted := strings.ToLower(strings.TrimSpace(v.filter))
	for i := range v.all {
		r := &v.all[i]
		chosen := r.Name == v.env.Session.Topic
		if (v.internal || !r.Internal || chosen) && strings.Contains(strings.ToLower(r.Name), wanted) {
			if chosen {
				v.cursor.Index = len(rows)
			}
			rows = append(rows, r)
		}
	}
	v.cursor.Set(v.cursor.Index, len(rows))
	return rows
}

// choose makes the selected topic the one that the other tabs show.
func (v *view) choose(rows []*row) {
	if len(rows) > 0 {
		v.env.Session.Topic = rows[v.cursor.Index].Name
	}
}

func (v *view) Bindings() []views.Binding {
	rows := v.rows()
	bindings := []views.Binding{
		views.Bind(keymap.Open, func() views.Effect {
			v.choose(rows)
			return views.Open{View: views.Partitions}
		}).As("partitions").Unless(len(rows) == 0, "there is no topic"),
		views.Bind(keymap.Filter, func() views.Effect { return parts.FilterPrompt("topics", v.filter, v.setFilter) }),
		views.Do(keymap.Sort, func() {
			v.order = (v.order + 1) % orderCount
			v.sort()
		}),
		views.Do(keymap.Internal, func() { v.internal = !v.internal }),
		views.Mention(keymap.Palette),
	}
	if v.filter != "" {
		bindings = append(bindings, views.Do(keymap.Back, func() { v.filter = "" }).As("all topics"))
	}
	return append(bindings, views.Moves(func(action keymap.Action) {
		v.cursor.Move(action, len(rows))
		v.choose(rows)
	})...)
}

func (v *view) setFilter(filter string) {
	v.filter, v.cursor.Index = filter, 0
	v.choose(v.rows())
}

func (v *view) Render(width, height int) []themes.Line {
	if lines := parts.Unready(v.env, v.reading, "Reading the topics", width); lines != nil {
		return lines
	}
	rows := v.rows()
	hidden := ""
	if count := len(v.all) - len(rows); v.filter != "" {
		hidden = "of " + text.Count(len(v.all)) + ", with " + v.filter
	} else if count > 0 {
		hidden = text.Count(count) + " internal not shown"
	}
	sorted := "by " + [orderCount]string{"name", "rate", "offsets", "partitions"}[v.order]
	lines := slices.Concat(
		[]themes.Line{parts.Title(parts.Heading(text.Plural(len(rows), "topic"), hidden), themes.Muted.Line(sorted), width)},
		parts.Stale(v.reading, width), parts.Unreached(v.reading.Value.Bounds, width), v.missing(width))
	if len(rows) == 0 && v.filter != "" {
		return append(lines, parts.NoNameMatches(v.env, width)...)
	}
	if len(rows) == 0 {
		return append(lines, parts.Note("The cluster has no topics that you may see. They appear here once they are created.", width)...)
	}
	return append(lines, table(rows, width).Render(&v.cursor, width, height-len(lines))...)
}

// missing speaks up for a topic that was named on the command line, or has been deleted.
func (v *view) missing(width int) []themes.Line {
	chosen := v.env.Session.Topic
	if chosen == "" || slices.ContainsFunc(v.all, func(r row) bool { return r.Name == chosen }) {
		return nil
	}
	return parts.Warning("topic \""+chosen+"\" does not exist on this cluster. Choose one of these.", width)
}

func table(rows []*row, width int) widget.Table {
	return widget.Table{
		Columns: []widget.Column{
			{Title: "topic", Least: 24}, {Title: "partitions", Right: true}, {Title: "replicas", Right: true, Spare: 1},
			{Title: "offsets", Right: true}, {Title: "offsets/s", Right: true}, {Spare: 2}, {Least: 22},
		},
		Count: len(rows),
		Row: func(index int) widget.Row {
			r := rows[index]
			offsets := parts.Missing
			if r.measured {
				offsets = parts.Count(r.offsets)
			}
			return widget.Row{
				themes.Plain.Line(r.Name), parts.Count(r.Count()), parts.Count(r.Replicas()), offsets, parts.Rate(r.rate),
				widget.Sparkline(themes.Accent, r.rate.History, min(30, width/6)), r.note(),
			}
		},
	}
}

func (r *row) note() themes.Line {
	switch {
	case r.Err != nil:
		return themes.Bad.Line(kafka.Brief(r.Err))
	case r.leaderless > 0:
		return themes.Bad.Line(text.Count(r.leaderless) + " without leader")
	case r.lax > 0:
		return themes.Warn.Line(text.Count(r.lax) + " under-replicated")
	case r.Internal:
		return themes.Muted.Line("internal")
	}
	return nil
}
