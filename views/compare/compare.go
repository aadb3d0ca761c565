// Package compare runs one workload under two sets of settings, side by side.
package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/sending"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

const (
	sideA = iota
	sideB
	recordsRow
	rateRow
	rowCount
)

var (
	labels = [rowCount]string{"A", "B", "Records", "Rate"}
	helps  = [rowCount]string{
		sideA:      "name=value pairs or a preset's name, on top of the producer's settings.",
		sideB:      "name=value pairs or a preset's name, on top of the producer's settings.",
		recordsRow: "How many records each side sends.",
		rateRow:    "Records a second; 0 sends as fast as they go.",
	}
)

type view struct {
	env     *views.Env
	ctx     context.Context
	request views.Request
	// typed is the session's, so that the form outlives the view.
	typed  *[rowCount]string
	cursor widget.Cursor
	// running is the side under way, or -1.
	running int
	trials  []producer.Trial
	err     error
}

// New makes the view.
func New(env *views.Env) views.View {
	typed := &env.Session.Comparison
	if typed[recordsRow] == "" {
		*typed = [rowCount]string{"linger.ms=0", "linger.ms=50 compression.type=lz4", "2000", "2000"}
	}
	return &view{env: env, running: -1, typed: typed}
}

func (v *view) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	return nil
}

func (v *view) Retarget() views.Effect {
	v.reset()
	return nil
}

func (v *view) reset() {
	v.request.Cancel()
	v.running, v.trials, v.err = -1, nil, nil
}

// plan is the typed rows, read.
type plan struct {
	sides    [2]settings.Settings
	workload producer.Workload
}

func (v *view) read(typed [rowCount]string) (p plan, err error) {
	for side := range p.sides {
		pairs, err := report.ParseSettings(typed[side])
		if err == nil {
			p.sides[side], err = v.env.Producer.Settings().With(pairs...)
		}
		// Taking the producer's own transactional id would fence it.
		if id := v.env.Producer.Settings().Value(settings.TransactionalID); err == nil && id != "" && p.sides[side].Value(settings.TransactionalID) == id {
			p.sides[side], err = p.sides[side].With(settings.NewTransactionalID())
		}
		if err != nil {
			return p, fmt.Errorf("%s: %w", labels[side], err)
		}
	}
	number := func(row int) (uint64, error) {
		return strconv.ParseUint(strings.ReplaceAll(strings.TrimSpace(typed[row]), ",", ""), 10, 40)
	}
	records, recordsErr := number(recordsRow)
	rate, rateErr := number(rateRow)
	if recordsErr != nil || rateErr != nil || records == 0 {
		return p, errors.New("give a whole number: at least 1 record, and a rate from 0 up")
	}
	p.workload = producer.Workload{Draft: producer.SampleDraft(v.env.Session.Topic), Records: int64(records), Rate: float64(rate), Seed: 1}
	return p, nil
}

func (v *view) Bindings() []views.Binding {
	const busy = "a comparison is running"
	row := v.cursor.Index
	bindings := append(views.Moves(func(action keymap.Action) { v.cursor.Move(action, rowCount) }),
		views.Bind(keymap.Send, v.confirm).As("run").Unless(v.running >= 0, busy),
		views.Bind(keymap.Open, func() views.Effect {
			return views.Ask(labels[row], helps[row], v.typed[row], func(value string) (views.Effect, error) {
				typed := *v.typed
				typed[row] = value
				_, err := v.read(typed)
				if err == nil {
					*v.typed = typed
					v.reset()
				}
				return nil, err
			})
		}).As("change").Unless(v.running >= 0, busy),
		views.Mention(keymap.ChooseTopic))
	if v.running >= 0 {
		bindings = append(bindings, views.Do(keymap.Back, v.reset).As("stop"))
	}
	return bindings
}

func (v *view) confirm() views.Effect {
	p, err := v.read(*v.typed)
	if err != nil {
		return views.Fail(err)
	}
	question := fmt.Sprintf("Write %s to %s?", text.Plural(2*p.workload.Records, "sample record"), p.workload.Draft.Topic)
	return v.env.Confirmed(p.workload.Draft.Topic, question, sending.SampleWarning, func() views.Effect {
		v.reset()
		return v.run(v.request.Renew(v.ctx), p, sideA)
	})
}

func (v *view) run(ctx context.Context, p plan, side int) views.Effect {
	v.running = side
	var trial producer.Trial
	wait := v.env.Background.Job("the comparison", func() (err error) {
		trial, err = producer.Try(ctx, v.env.Cluster, p.sides[side], p.workload)
		return err
	})
	return views.Await(v.env.Life, wait, func(err error) views.Effect {
		if ctx.Err() != nil {
			return views.Notice{Text: "The comparison was stopped. What it had sent stays in " + p.workload.Draft.Topic + "."}
		}
		v.running, v.err = -1, err
		if err != nil {
			return nil
		}
		v.trials = append(v.trials, trial)
		if side == sideA {
			return v.run(ctx, p, sideB)
		}
		return nil
	})
}

func (v *view) Render(width, height int) []themes.Line {
	form := widget.Table{Columns: []widget.Column{{}, {Least: 20}}, Count: rowCount, Row: func(index int) widget.Row {
		value := v.typed[index]
		if index == rateRow {
			value = rateWords(value)
		}
		return widget.Row{themes.Muted.Line(labels[index]), themes.Plain.Line(value)}
	}}
	lines := slices.Concat([]themes.Line{cells.Title(cells.Heading("compare", "the same seeded records, twice, to "+v.env.Session.Topic), nil, width)},
		form.Render(&v.cursor, width, height))
	switch {
	case v.err != nil:
		return slices.Concat(lines, []themes.Line{nil}, widget.Paragraph(themes.Bad, "✗ "+v.err.Error(), width))
	case v.running >= 0:
		return append(lines, feedback.Note("Sending side "+labels[v.running]+"…", width)...)
	case len(v.trials) < 2:
		return append(lines, feedback.Note("Press "+v.env.Key(keymap.Send)+" to run A, then B. Each gets a new producer, and its time includes connecting.", width)...)
	}
	rows := report.Comparison(v.trials[sideA], v.trials[sideB])
	lines = slices.Concat(lines, []themes.Line{nil}, widget.Table{
		Columns: []widget.Column{{}, {Title: "A", Right: true}, {Title: "B", Right: true}}, Count: len(rows),
		Row: func(index int) widget.Row {
			return widget.Row{themes.Muted.Line(rows[index][0]), themes.Plain.Line("  " + rows[index][1]), themes.Plain.Line("  " + rows[index][2])}
		},
	}.All(width))
	for _, trial := range v.trials {
		if trial.FirstErr != nil {
			lines = append(lines, feedback.Warning(trial.FirstErr.Error(), width)...)
		}
	}
	return lines
}

func rateWords(typed string) string {
	if strings.TrimSpace(typed) == "0" {
		return "as fast as they go"
	}
	return typed + " a second"
}
