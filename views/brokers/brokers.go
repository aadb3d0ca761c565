// Package brokers shows the brokers, what each leads, and the timeline of failovers.
package brokers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/timeline"
	"batchscope/views/kit/widget"
)

// load is a broker with its share of the partitions that the user may see.
type load struct {
	kafka.Broker
	up                      bool
	leads, holds, outOfSync int
}

type view struct {
	env *views.Env
	// loads is worked out from the metadata that was read at.
	loads    []*load
	at       time.Time
	cursor   widget.Cursor
	timeline timeline.Timeline
}

// New makes the view.
func New(env *views.Env) views.View { return &view{env: env} }

func (v *view) Start(context.Context) views.Effect {
	v.env.ClusterPoll.Refresh()
	return nil
}

// weigh finds a broker that is down among the replicas, since it is in no list of brokers.
func weigh(metadata kafka.Metadata) []*load {
	byID := map[int32]*load{}
	for _, broker := range metadata.Brokers {
		byID[broker.ID] = &load{Broker: broker, up: true}
	}
	for _, topic := range metadata.Topics {
		for _, p := range topic.Partitions {
			for _, id := range p.Replicas {
				if byID[id] == nil {
					byID[id] = &load{Broker: kafka.Broker{ID: id}}
				}
				byID[id].holds++
				if id == p.Leader {
					byID[id].leads++
				} else if slices.Contains(p.OutOfSync(), id) {
					byID[id].outOfSync++
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *load) int { return cmp.Compare(a.ID, b.ID) })
}

func (v *view) Bindings() []views.Binding {
	if v.timeline.Whole {
		return v.timeline.Bindings()
	}
	return append(views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(v.loads)) }), v.timeline.Offer(!v.env.Session.Cluster.At.IsZero()))
}

func (v *view) Render(width, height int) []themes.Line {
	cluster := v.env.Session.Cluster
	if lines := feedback.Unready(v.env, cluster, "Reading the brokers", width); lines != nil {
		return lines
	}
	if !v.at.Equal(cluster.At) {
		v.loads, v.at = weigh(cluster.Value), cluster.At
	}
	heading := cells.Heading(text.Plural(len(cluster.Value.Brokers), "broker")+" up", "partitions of "+text.Plural(len(cluster.Value.Topics), "topic"))
	lines := append([]themes.Line{cells.Title(heading, nil, width)}, feedback.Stale(cluster, width)...)
	if !v.timeline.Whole {
		lines = append(append(lines, v.table().Render(&v.cursor, width, min(len(v.loads)+1, height/2))...), nil)
	}
	const none = "None so far. Brokers that go and come, and changes of leader and ISR, appear here."
	history := v.env.History()
	events := failovers(history)
	foot := v.timeline.Render(v.env.Language, "failovers", history.Since, events, none, width, height-len(lines))
	return append(lines, foot...)
}

func (v *view) table() widget.Table {
	total := 1e-9
	for _, l := range v.loads {
		total += float64(l.leads)
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: "broker"}, {Title: "address", Least: 20}, {Title: "rack", Least: 8}, {Title: "leads", Right: true}, {Spare: 1},
			{Title: "replicas", Right: true}, {Title: "out of sync", Right: true},
		},
		Count: len(v.loads),
		Row: func(index int) widget.Row {
			l := v.loads[index]
			address, lagging := themes.Plain.Line(l.Address), cells.Count(0)
			if !l.up {
				address = themes.Bad.Line("down")
			}
			if l.outOfSync > 0 {
				lagging = themes.Warn.Line(text.Count(l.outOfSync))
			}
			return widget.Row{
				cells.Broker(l.ID), address, themes.Plain.Line(cmp.Or(l.Rack, "–")), cells.Count(l.leads), widget.Bar(themes.Accent, float64(l.leads)/total, 12),
				cells.Count(l.holds), lagging,
			}
		},
	}
}

func failovers(history ledger.Cluster) []timeline.Event {
	events := timeline.ShiftEvents(history.Shifts, true)
	if history.ForgottenShifts > 0 {
		words := text.Plural(history.ForgottenShifts, "earlier change") + " no longer kept"
		events = slices.Insert(events, 0, timeline.Event{At: events[0].At, Role: themes.Muted, Text: words})
	}
	for _, presence := range history.Presences {
		role, verb := themes.Bad, "left"
		if presence.Up {
			role, verb = themes.Good, "joined"
		}
		words := fmt.Sprintf("b%d %s the cluster", presence.Broker, verb)
		words = text.Dots(words, timeline.Vagueness(presence.Since, presence.At))
		events = append(events, timeline.Event{At: presence.At.Local(), Role: role, Text: words})
	}
	slices.SortStableFunc(events, func(a, b timeline.Event) int { return a.At.Compare(b.At) })
	return events
}
