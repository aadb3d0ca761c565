package tail

import (
	"context"
	"maps"
	"slices"

	"batchscope/kafka/format/filter"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/state/storage"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

type exportView struct {
	env    *views.Env
	target views.OpenExport
	state  storage.Exported
	stop   context.CancelFunc
}

// NewExport makes the view that saves records to a file.
func NewExport(env *views.Env, target views.OpenExport) views.View {
	return &exportView{env: env, target: target}
}

func (v *exportView) Start(ctx context.Context) views.Effect {
	var reading context.Context
	reading, v.stop = context.WithCancel(ctx)
	return compile(v.env.Life, v.target.Search.Filter, func(test *filter.Filter) views.Effect { return v.save(ctx, reading, test) })
}

func (v *exportView) save(ctx, reading context.Context, test *filter.Filter) views.Effect {
	export := storage.Export{
		Path: v.target.Path, Records: v.target.Records, Query: v.target.Search.Query, Filter: test,
		Formats: maps.Clone(v.env.Session.Formats), Schemas: v.env.Schemas,
	}
	// The feed is the program's, so that an export cut short by leaving this view still says so.
	life, over := context.WithCancel(v.env.Life)
	progress := export.Start(reading, v.env.Cluster, &v.env.Background)
	return views.React(life, progress, func(exported storage.Exported) views.Effect {
		v.state = exported
		if !exported.Done {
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
	return []views.Binding{views.Do(keymap.Back, v.stop).Means("stop", "Stop the export")}
}

func (v *exportView) outcome() string {
	saved := text.Plural(v.state.Hits, "record") + " to " + v.target.Path
	switch {
	case v.state.Stopped:
		return "The export was stopped after saving " + saved
	case v.state.Err != nil && v.state.Hits > 0:
		return "The export failed after saving " + saved + ": " + v.state.Err.Error()
	case v.state.Err != nil:
		return "Nothing was saved: " + v.state.Err.Error()
	}
	return "Saved " + saved
}

func (v *exportView) Render(width, _ int) []themes.Line {
	s := v.state
	lines := []themes.Line{cells.Title(cells.Heading("Export", v.target.Path), themes.Strong.Line(text.Plural(s.Hits, "record")), width)}
	if v.target.Records == nil {
		lines = append(lines, progressLine(s.Progress, !s.Done, s.Err != nil))
	}
	lines = slices.Concat(lines, feedback.Coverage(s.Coverage, s.Partitions, width), feedback.Warning(report.FilterFailures(s.Progress), width))
	if s.HeldBack > 0 {
		lines = append(lines, feedback.Warning("Not saved: "+report.HeldBack(s.HeldBack)+".", width)...)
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
