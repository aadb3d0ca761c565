// Package transactions lists the cluster's open transactions, and aborts one.
package transactions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/transactions"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

type view struct {
	env     *views.Env
	poller  *kafka.Poller[timed]
	reading kafka.Reading[timed]
	cursor  widget.Cursor
}

type timed struct {
	transactions.Listing
	took time.Duration
}

// New makes the view.
func New(env *views.Env) views.View { return &view{env: env} }

func (v *view) Start(ctx context.Context) views.Effect {
	// A look asks about every partition and every group, so a large cluster is asked less often.
	pace := func(last timed) time.Duration { return max(time.Second, 10*last.took) }
	v.poller = kafka.PollPaced(ctx, pace, func(ctx context.Context) (timed, error) {
		began := time.Now()
		listing, err := transactions.WithGroups(ctx, v.env.Cluster)
		return timed{listing, time.Since(began)}, err
	})
	return views.Subscribe(ctx, v.poller.Feed, func(reading kafka.Reading[timed]) {
		before, _ := v.selected()
		open := reading.Value.Transactions
		v.reading = reading
		v.cursor.Keep(slices.IndexFunc(open, func(t transactions.Transaction) bool { return t.Name() == before.Name() && t.State == before.State }), len(open))
	})
}

func (v *view) selected() (t transactions.Transaction, ok bool) {
	if open := v.reading.Value.Transactions; len(open) > 0 {
		return open[v.cursor.Index], true
	}
	return t, false
}

func (v *view) Bindings() []views.Binding {
	const none = "no transaction is open"
	t, ok := v.selected()
	written := slices.IndexFunc(t.Partitions, func(p transactions.Partition) bool { return p.FirstOffset >= 0 })
	return append([]views.Binding{
		views.Bind(keymap.Open, func() views.Effect {
			p := t.Partitions[written]
			return views.OpenLog{View: views.Batches, At: &p.TopicPartition, Offset: &p.FirstOffset}
		}).Means("its batches", "Open the transaction's first batch in the log").Unless(!ok, none).Unless(written < 0, "it has no record in the log"),
		views.Bind(keymap.Delete, func() views.Effect { return v.askAbort(t) }).Means("abort", "Abort the transaction").Writing().Unless(!ok, none),
	}, views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(v.reading.Value.Transactions)) })...)
}

func (v *view) askAbort(t transactions.Transaction) views.Effect {
	if err := t.CheckAbortable(); err != nil {
		return views.Fail(err)
	}
	return views.ConfirmByName("Abort transaction "+t.Name(), report.AbortEffect(t), t.Name(), func() views.Effect {
		abort := func(ctx context.Context) error { return t.Abort(ctx, v.env.Cluster) }
		return topicadmin.Change(v.env, topicadmin.Done("Aborted transaction "+t.Name()+"."), abort, func() views.Effect {
			v.poller.Refresh()
			return nil
		})
	})
}

func (v *view) Render(width, height int) []themes.Line {
	if lines := feedback.Unready(v.env, v.reading, "Reading the transactions", width); lines != nil {
		return lines
	}
	listing := v.reading.Value
	lines := append([]themes.Line{cells.Title(cells.Heading(text.Plural(len(listing.Transactions), "open transaction")), nil, width)}, feedback.Stale(v.reading, width)...)
	if listing.Incomplete != nil {
		lines = append(lines, feedback.Warning("some may be missing: "+kafka.Brief(listing.Incomplete), width)...)
	}
	t, ok := v.selected()
	if !ok {
		return append(lines, feedback.Note("One shows here from its first record until its commit or abort. Meanwhile read_committed consumers wait at that record.", width)...)
	}
	detail := widget.Clip(v.env.Language, v.detail(t, width), height/2)
	rows := min(len(listing.Transactions)+1, height-len(lines)-len(detail)-1)
	return slices.Concat(lines, v.table().Render(&v.cursor, width, rows), []themes.Line{nil}, detail)
}

func (v *view) table() widget.Table {
	open := v.reading.Value.Transactions
	return widget.Table{
		Columns: []widget.Column{
			{Title: "transactional id", Least: 16}, {Title: "state"}, {Title: "age", Right: true}, {Title: "time left", Right: true}, {Title: "partitions", Least: 10}, {Title: "holds back", Least: 10},
		},
		Count: len(open),
		Row: func(index int) widget.Row {
			t, role := open[index], themes.Plain
			if t.State == transactions.Hanging {
				role = themes.Bad
			}
			age, left := report.TransactionTimes(t, time.Now())
			return widget.Row{
				themes.Plain.Line(t.Name()), role.Line(t.State), themes.Plain.Line(age), role.Line(left),
				themes.Plain.Line(report.TransactionPartitions(t, false)), themes.Warn.Line(strings.Join(t.Holds, ", ")),
			}
		},
	}
}

func (v *view) detail(t transactions.Transaction, width int) []themes.Line {
	const labelCells = 12
	lines := []themes.Line{cells.Section(cells.Heading(t.Name(), fmt.Sprintf("producer id %d, epoch %d", t.ProducerID, t.Epoch)), width)}
	add := func(label string, role themes.Role, prose string) {
		if prose != "" {
			lines = append(lines, widget.Beside([]themes.Line{themes.Muted.Line(" " + label)}, labelCells, widget.Wrap(role, prose, width-labelCells-1))...)
		}
	}
	switch t.State {
	case transactions.Hanging:
		add("hanging", themes.Bad, "A leader has it open, and no coordinator lists it. No timeout will end it.")
	case transactions.Unknown:
		add("unknown", themes.Warn, "It may still be running: "+t.Doubt.Error()+".")
	default:
		used := widget.Bar(themes.Warn, min(1, float64(time.Since(t.Started))/float64(max(1, t.Timeout))), min(40, width/3))
		lines = append(lines, cells.Labelled("timeout", labelCells, append(used, themes.Plain.Of(fmt.Sprintf(" %s, then b%d aborts it", text.Duration(t.Timeout), t.Coordinator)))...))
		add("began", themes.Plain, text.Moment(t.Started.UnixMilli()))
	}
	add("holds back", themes.Warn, cmp.Or(strings.Join(t.Holds, ", "), "no group stands at it"))
	add("on the way", themes.Plain, strings.Join(t.WillHold, ", "))
	if err := v.reading.Value.GroupsErr; err != nil {
		add("", themes.Warn, "groups may be missing: "+kafka.Brief(err))
	}
	add("partitions", themes.Plain, report.TransactionPartitions(t, true))
	return lines
}
