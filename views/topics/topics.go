// Package topics lists the cluster's topics, and creates and deletes them.
package topics

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/prompts"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
)

type order int

const (
	byName order = iota
	byRate
	byOffsets
	byPartitions
	orderCount
)

type view struct {
	env *views.Env
	ctx context.Context
	// asked names the topics whose offsets are polled.
	asked   atomic.Pointer[[]string]
	poller  *kafka.Poller[kafka.TopicOffsets]
	offsets kafka.Reading[kafka.TopicOffsets]
	earlier map[kafka.TopicPartition]kafka.Bounds
	// shown is the rows that arranged was worked out for, since a large cluster has thousands.
	shown    []*row
	store    []row
	arranged arrangement
	filter   string
	order    order
	// internal shows Kafka's own topics too.
	internal bool
	// created is a topic that the user has made, which the list may not hold yet.
	created string
	cursor  widget.Cursor
	detail  detail
}

type arrangement struct {
	listed, polled time.Time
	filter, chosen string
	order          order
	internal       bool
}

// New makes the view.
func New(env *views.Env) views.View { return &view{env: env, detail: detail{env: env}} }

func (v *view) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	v.asked.Store(new([]string))
	v.poller = kafka.PollPaced(ctx, kafka.Easing[kafka.TopicOffsets](time.Second, 3*time.Second), func(ctx context.Context) (kafka.TopicOffsets, error) {
		return v.env.Polls.Offsets(ctx, *v.asked.Load()...)
	})
	return views.All{v.detail.start(ctx), views.Subscribe(ctx, v.poller.Feed, func(reading kafka.Reading[kafka.TopicOffsets]) {
		v.earlier, v.offsets = v.offsets.Value.Bounds, reading
	})}
}

// ask polls the rows that are on screen, or all if they are few or the order depends on their offsets.
func (v *view) ask(rows, onScreen []*row) {
	const few = 100
	if len(rows) > few && v.order != byRate && v.order != byOffsets {
		rows = onScreen
	}
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = r.Name
	}
	slices.Sort(names)
	if !slices.Equal(*v.asked.Swap(&names), names) {
		v.poller.Refresh()
	}
}

// rows is the topics that are shown. It keeps the cursor on the chosen topic, wherever that has moved to.
func (v *view) rows() []*row {
	session := v.env.Session
	now := arrangement{session.Cluster.At, v.offsets.At, v.filter, v.arranged.chosen, v.order, v.internal}
	if v.arranged != now || v.chosenInternal() != v.arranged.chosen {
		now.chosen = v.chosenInternal()
		v.arranged, v.shown = now, v.arrange()
	}
	if session.Topic == "" && len(v.shown) > 0 {
		session.Topic = v.shown[min(v.cursor.Index, len(v.shown)-1)].Name
	}
	v.cursor.Keep(slices.IndexFunc(v.shown, func(r *row) bool { return r.Name == session.Topic }), len(v.shown))
	return v.shown
}

// chosenInternal is the chosen topic if it is one of Kafka's own, which is then listed although the others are not.
func (v *view) chosenInternal() string {
	if topic, _ := v.env.Session.Cluster.Value.Find(v.env.Session.Topic); topic.Internal {
		return topic.Name
	}
	return ""
}

func (v *view) arrange() (rows []*row) {
	wanted, fresh := strings.ToLower(strings.TrimSpace(v.filter)), kafka.Metadata{Topics: v.offsets.Value.Topics}
	listed := v.env.Session.Cluster.Value.Topics
	history := v.env.History()
	// The rows of the last arrangement are written over, since a large cluster has thousands.
	v.store = slices.Grow(v.store[:0], len(listed))[:len(listed)]
	rows = v.shown[:0]
	for i, topic := range listed {
		if topic.Internal && !v.internal && topic.Name != v.env.Session.Topic || !strings.Contains(strings.ToLower(topic.Name), wanted) {
			continue
		}
		r := &v.store[i]
		*r = row{Topic: topic}
		if polled, found := fresh.Find(topic.Name); found {
			r.measure(polled, v.offsets.Value.Bounds, v.earlier, history.TopicRate(topic.Name))
		}
		rows = append(rows, r)
	}
	if v.order == byName {
		return rows
	}
	slices.SortStableFunc(rows, func(a, b *row) int {
		return [orderCount]int{
			byRate: cmp.Compare(b.rate.PerSecond, a.rate.PerSecond), byOffsets: cmp.Compare(b.offsets, a.offsets), byPartitions: cmp.Compare(b.Count(), a.Count()),
		}[v.order]
	})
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
	var selected kafka.Topic
	if len(rows) > 0 {
		selected = rows[v.cursor.Index].Topic
	}
	open := func(action keymap.Action, name views.Name) views.Binding {
		return views.Bind(action, func() views.Effect {
			v.choose(rows)
			return views.Open{View: name}
		}).Unless(len(rows) == 0, "there is no topic")
	}
	bindings := []views.Binding{
		open(keymap.Open, views.Partitions).As("partitions"),
		views.Bind(keymap.Filter, func() views.Effect { return prompts.Filter("topics", v.filter, v.setFilter) }),
		views.Do(keymap.Sort, func() { v.order = (v.order + 1) % orderCount }),
		views.Bind(keymap.Add, v.askNew).Means("new", "Create a topic").Writing(),
		open(keymap.Configs, views.Configs),
		views.Mention(keymap.Brokers), views.Mention(keymap.Transactions),
		topicadmin.DeleteTopic(v.env, selected, func() views.Effect { return v.moveOff(selected.Name) }),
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

// moveOff chooses a neighbour of a topic that has been deleted.
func (v *view) moveOff(deleted string) views.Effect {
	if v.env.InFront(v.ctx) && v.env.Session.Topic == deleted {
		rest := slices.DeleteFunc(slices.Clone(v.shown), func(r *row) bool { return r.Name == deleted })
		v.cursor.Set(v.cursor.Index, len(rest))
		v.choose(rest)
	}
	return nil
}

func (v *view) setFilter(filter string) {
	v.filter, v.cursor.Index = filter, 0
	v.choose(v.rows())
}

func (v *view) Render(width, height int) []themes.Line {
	cluster := v.env.Session.Cluster
	if lines := feedback.Unready(v.env, cluster, "Reading the topics", width); lines != nil {
		return lines
	}
	rows := v.rows()
	hidden := ""
	if count := len(cluster.Value.Topics) - len(rows); v.filter != "" {
		hidden = "of " + text.Count(len(cluster.Value.Topics)) + ", with " + v.filter
	} else if count > 0 {
		hidden = text.Count(count) + " internal not shown"
	}
	sorted := "by " + [orderCount]string{"name", "rate", "offsets", "partitions"}[v.order]
	stale := feedback.Stale(v.offsets, width)
	if v.offsets.At.IsZero() {
		stale = feedback.Stale(cluster, width)
	}
	lines := slices.Concat(
		[]themes.Line{cells.Title(cells.Heading(text.Plural(len(rows), "topic"), hidden), themes.Muted.Line(sorted), width)},
		stale, feedback.Unreached(v.offsets.Value.Bounds, width), v.missing(width))
	if len(rows) == 0 && v.filter != "" {
		return append(lines, feedback.NoNameMatches(v.env, width)...)
	}
	if len(rows) == 0 {
		note := "The cluster has no topics that you may see."
		if v.env.Invites() {
			note += " Press " + v.env.Key(keymap.Add) + " to create one."
		}
		return append(lines, feedback.Note(note, width)...)
	}
	// A long list keeps all of a small screen.
	const leastDetailRows, roomy = 4, 28
	listRows := min(len(rows)+1, height-len(lines))
	if height >= roomy {
		listRows = min(listRows, height*3/5)
	}
	from, to := v.cursor.Show(len(rows), listRows-1)
	v.ask(rows, rows[from:to])
	lines = append(lines, table(rows, width).Render(&v.cursor, width, listRows)...)
	if room := height - len(lines) - 1; room >= leastDetailRows {
		return slices.Concat(lines, []themes.Line{nil}, v.detail.render(rows[v.cursor.Index].Topic, width, room))
	}
	v.detail.asked.Store(nil)
	return lines
}

// missing speaks up for a topic that was named on the command line, or has been deleted.
func (v *view) missing(width int) []themes.Line {
	chosen := v.env.Session.Topic
	if _, listed := v.env.Session.Cluster.Value.Find(chosen); listed || chosen == "" || chosen == v.created {
		return nil
	}
	return feedback.Warning("topic \""+chosen+"\" does not exist on this cluster. Choose one of these.", width)
}
