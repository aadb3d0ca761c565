package tail

import (
	"context"
	"slices"

	"batchscope/kafka/filter"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/report"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

type exportView struct {
	env    *views.Env
	target views.Open
	state  state.Exported
	stop   context.CancelFunc
}

// NewExport makes the view that saves records to a file.
func NewExport(env *views.Env, target views.Open) views.View {
	return &exportView{env: env, target: target}
}

func (v *exportView) Start(ctx context.Context) views.Effect {
	var reading context.Context
	reading, v.stop = context.WithCancel(ctx)
	test, err := filter.New(v.target.Filter)
	if err != nil {
		return views.Fail(err)
	}
	export := state.Export{Path: v.target.Path, Records: v.target.Records, Query: v.target.Query, Filter: test, Decoder: v.env.Decoder(v.target.Query.Topics[0])}
	export.Decoder.Hurried = false
	// The feed is the program's, so that an export cut short by leaving this view still says so.
	life, over := context.WithCancel(v.env.Life)
	return views.React(life, export.Start(reading, v.env.Cluster, v.env.Outbox), func(exported state.Exported) views.Effect {
		if v.state = exported; !exported.Done {
			return nil
		}
		over()
		if ctx.Err() != nil {
			return views.Notice{Level: views.Failure, Text: v.outcome()}
		}
		return nil
	})
}

func (v *exportView) Bindings() []views.Binding {
	if v.state.Done {
		return nil
	}
	return []views.Binding{views.Do(keymap.Back, v.stop).As("stop")}
}

func (v *exportView) outcome() string {
	saved := text.Plural(v.state.Hits, "record") + " in " + v.target.Path
	switch {
	case v.state.Stopped:
		return "The export was stopped early, with " + saved
	case v.state.Err != nil && v.state.Hits > 0:
		return "The export failed after " + saved + ": " + v.state.Err.Error()
	case v.state.Err != nil:
		return "Nothing was saved: " + v.state.Err.Error()
	}
	return "Saved " + saved
}

func (v *exportView) Render(width, _ int) []themes.Line {
	s := v.state
	lines := []themes.Line{parts.Title(parts.Heading("Export", v.target.Path), themes.Strong.Line(text.Plural(s.Hits, "record")), width)}
	if v.target.Records == nil {
		lines = append(lines, progressLine(s.Progress, !s.Done, s.Err != nil))
	}
	lines = slices.Concat(lines, parts.Coverage(s.Coverage, s.Partitions, width), parts.Warning(report.FilterFailures(s.Progress), width))
	if s.HeldBack > 0 {
		lines = append(lines, parts.Warning("not saved: "+report.HeldBack(s.HeldBack), width)...)
	}
	switch {
	case !s.Done:
		return lines
	case s.Err != nil:
		return slices.Concat(lines, []themes.Line{nil}, widget.Paragraph(themes.Bad, "✗ "+v.outcome(), width))
	default:
		return slices.Concat(lines, []themes.Line{nil}, widget.Paragraph(themes.Good, "✓ "+v.outcome(), width))
	}
}
