package groups

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// askReset asks where the offsets are to go. Nothing moves before the preview is confirmed.
func (v *oneView) askReset(g groups.Group) views.Effect {
	if err := g.CheckInactive(); err != nil {
		return views.Fail(err)
	}
	const help = "start, end, an offset, +N or -N from the commit, or a time such as -15m or 2026-03-01 12:00. A preview follows."
	selected := g.Partitions[min(v.selection.Index, len(g.Partitions)-1)].TopicPartition
	scopes := []func(kafka.TopicPartition) bool{
		func(tp kafka.TopicPartition) bool { return tp == selected },
		func(tp kafka.TopicPartition) bool { return tp.Topic == selected.Topic },
		func(kafka.TopicPartition) bool { return true },
	}
	modes := []views.Mode{{Name: fmt.Sprintf("only p%d", selected.Partition), Help: help}, {Name: "all of " + selected.Topic, Help: help}}
	if len(g.Topics()) > 1 {
		modes = append(modes, views.Mode{Name: "every topic", Help: help})
	}
	return views.Prompt{Title: "Move offsets", Modes: modes, Submit: func(typed string, mode int) (views.Effect, error) {
		target, err := report.ParseTarget(typed, time.Now())
		if err != nil {
			return nil, err
		}
		return views.Try(v.ctx, func() (groups.Reset, error) {
			return groups.PlanReset(v.ctx, v.env.Cluster, g.Name, scopes[mode], target)
		}, func(reset groups.Reset) views.Effect {
			return views.OpenReset{Reset: reset}
		}), nil
	}}
}

func deleteGroup(env *views.Env, g groups.Group, then func() views.Effect) views.Binding {
	return views.Bind(keymap.Delete, func() views.Effect {
		if err := g.CheckInactive(); err != nil {
			return views.Fail(err)
		}
		return views.ConfirmByName("Delete group "+g.Name, report.GroupDeletion, g.Name, func() views.Effect {
			return topicadmin.Change(env, topicadmin.Done("Deleted group "+g.Name+"."), func(ctx context.Context) error { return groups.Delete(ctx, env.Cluster, g.Name) }, then)
		})
	}).Means("delete", "Delete the group").Writing().Unless(g.Name == "", "there is no group")
}

type resetView struct {
	env    *views.Env
	ctx    context.Context
	reset  groups.Reset
	cursor widget.Cursor
}

// NewReset makes the preview of a move of offsets.
func NewReset(env *views.Env, target views.OpenReset) views.View {
	return &resetView{env: env, reset: target.Reset}
}

func (v *resetView) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	return nil
}

func (v *resetView) Bindings() []views.Binding {
	changed := v.reset.Effect().Changed
	words := report.ResetEffect(v.reset)
	apply := views.Bind(keymap.Open, func() views.Effect {
		return views.ConfirmByName("Move the offsets of "+v.reset.Group, words, v.reset.Group, func() views.Effect { return v.apply(changed) })
	}).Means("move them", "Move the offsets as shown").Writing().Unless(len(changed) == 0, "no offset would change")
	return append(views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(v.reset.Moves)) }), apply)
}

// apply keeps the old commits in its notice, since they are the way back.
func (v *resetView) apply(changed []groups.Move) views.Effect {
	before := make([]string, len(changed))
	for i, move := range changed {
		before[i] = move.String() + " " + cells.Commit(move.Lag)[0].Text
	}
	done := views.Notice{Level: views.Result, Text: "Moved the offsets of " + v.reset.Group + ". They were: " + strings.Join(before, "; ") + "."}
	return topicadmin.Change(v.env, done, func(ctx context.Context) error { return v.reset.Apply(ctx, v.env.Cluster) }, topicadmin.CloseIfInFront(v.ctx, v.env))
}

func (v *resetView) Render(width, height int) []themes.Line {
	words := report.ResetEffect(v.reset)
	lines := slices.Concat(
		[]themes.Line{cells.Title(cells.Heading(v.reset.Group, "preview: nothing has moved yet"), nil, width)},
		widget.Paragraph(themes.Plain, words, width), []themes.Line{nil})
	return append(lines, widget.Table{
		Columns: []widget.Column{
			{Title: "topic", Least: 8}, {Title: "part"}, {Title: "before", Right: true}, {Title: "after", Right: true},
			{Title: "lag before", Right: true}, {Title: "lag after", Right: true}, {Least: 12},
		},
		Count: len(v.reset.Moves),
		Row: func(index int) widget.Row {
			move := v.reset.Moves[index]
			after, lagAfter := themes.Muted.Line("unchanged"), lagCell(move.Lag)
			if move.Changes() {
				after, lagAfter = themes.Accent.Line(text.Count(move.To)), themes.Accent.Line(text.Count(move.End-move.To))
			}
			return widget.Row{themes.Plain.Line(move.Topic), {cells.Partition(move.Partition)}, cells.Commit(move.Lag), after, lagCell(move.Lag), lagAfter, themes.Warn.Line(move.Note)}
		},
	}.Render(&v.cursor, width, height-len(lines))...)
}
