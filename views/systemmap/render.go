package systemmap

import (
	"slices"

	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
	"batchscope/views/systemmap/picture"
	"batchscope/views/words/maptext"
)

// The rows of the title, of the sentence about the bottleneck, and of the rule under the picture.
const titleRows, summaryRows, ruleRows = 1, 2, 1

// Render gives each area a height that depends on the screen's alone, so that nothing moves as the figures change.
func (v *view) Render(width, height int) []themes.Line {
	// Another view may have ended the pause.
	v.catchUp()
	if len(v.graph.Nodes) == 0 {
		return v.unready(width)
	}
	rest := height - titleRows - summaryRows - ruleRows
	detailRows := min(rest/5, 8)
	request := v.request
	request.Width, request.Height = width, max(1, rest-detailRows)
	v.ask(request)
	v.settle()

	if v.table != nil {
		// The table has no picture to keep still, so the sentence may take more rows.
		summary := v.summary(width, 2*summaryRows)
		head := append([]themes.Line{v.title(width)}, widget.Pad(summary, max(len(summary), summaryRows))...)
		return append(head, v.renderTable(width, height-len(head))...)
	}
	head := append([]themes.Line{v.title(width)}, widget.Pad(v.summary(width, summaryRows), summaryRows)...)
	if v.picture.Empty() {
		return append(head, feedback.NoNameMatches(v.env, width)...)
	}
	v.tellFocus(v.pictureFocus())
	drawn, beyond := v.picture.Draw(&v.window, picture.Frame{
		Lang: v.env.Language, Graph: v.graph, Width: width, Height: request.Height,
		Selected: v.selected, Select: v.click,
	})
	return slices.Concat(head, drawn, []themes.Line{v.rule(beyond, width)}, v.foot(width, detailRows))
}

// foot has the selected thing's detail. Progress and warnings take rows from it, and other notes get those that it
// leaves. The table has room for all that is cut here.
func (v *view) foot(width, rows int) []themes.Line {
	const noteRows = 2
	note := atMost(firstOf(v.progress(width), v.warnings(width)), width, min(noteRows, (rows+1)/2))
	detail := v.detail(width, rows-len(note))
	if len(note) == 0 {
		note = atMost(firstOf(v.inferenceReport(width), v.advice(width)), width, min(noteRows, rows-len(detail)))
	}
	return append(widget.Pad(detail, rows-len(note)), note...)
}

func firstOf(preferred, other []themes.Line) []themes.Line {
	if len(preferred) > 0 {
		return preferred
	}
	return other
}

// pictureFocus puts the selected node first.
func (v *view) pictureFocus() []graph.ID {
	ids := v.picture.Nodes()
	if at := slices.Index(ids, v.selected.ID); at > 0 {
		ids[0], ids[at] = ids[at], ids[0]
	}
	return ids
}

func (v *view) unready(width int) []themes.Line {
	lang, cluster := v.env.Language, v.env.Session.Cluster
	switch {
	case !v.env.Live():
		return feedback.Note(lang.T("The recording contains no service and no topic up to this moment."), width)
	case cluster.Err != nil:
		return feedback.Failure(v.env, cluster.Err, width)
	case !v.graph.Loaded:
		reading := lang.Tf("Reading the topics and the groups from %s…", v.env.Cluster.Address())
		return append(feedback.Note(reading, width), v.warnings(width)...)
	case len(v.graph.Gaps) > 0:
		return append(feedback.Note(lang.T("No topic and no group could be read."), width), v.warnings(width)...)
	}
	note := lang.T("The cluster has no topics and no groups yet. They will appear here, with the arrows between them.")
	return feedback.Note(note, width)
}

// title begins with what must not be missed, since its end gives way to the legend.
func (v *view) title(width int) themes.Line {
	const margins = 4
	lang, p := v.env.Language, v.picture
	var left, legend themes.Line
	add := func(role themes.Role, words string) {
		if left != nil {
			left = append(left, themes.Muted.Of(" · "))
		}
		left = append(left, role.Of(words))
	}
	if v.env.Live() && v.env.Source.Paused() {
		add(themes.Warn, lang.T("paused"))
	}
	if v.table == nil && p.Hidden > 0 {
		add(themes.Warn, lang.Tf("%s not shown", lang.Count(int64(p.Hidden))))
	}
	filter := v.request.Filter
	switch {
	case v.table != nil:
		add(themes.Plain, lang.Plural(int64(len(v.table.rows)), "arrow"))
	case filter != "":
		add(themes.Plain, lang.Plural(int64(p.Matches), "match"))
	case p.Around && v.node(v.request.Centre) != nil:
		add(themes.Plain, lang.Tf("around %s", v.request.Centre.Name))
	}
	if filter != "" {
		add(themes.Accent, lang.Tf("filter: %s", filter))
	} else {
		add(themes.Muted, lang.Plural(int64(v.index.Services), "service"))
		add(themes.Muted, lang.Plural(int64(v.index.Topics), "topic"))
	}
	if v.table == nil {
		legend = p.Legend(lang, v.graph, width-widget.Width(left)-margins)
	}
	return widget.Spread(append(themes.Line{widget.Space(1)}, left...), legend, width-1)
}

func (v *view) summary(width, rows int) []themes.Line {
	role := themes.Muted
	if v.graph.Bottleneck != nil {
		role = themes.Strong
	}
	lines := paragraph(role, maptext.Summary(v.env.Language, v.graph), width, rows)
	if v.graph.Bottleneck != nil {
		for _, line := range lines {
			widget.Clickable(line, keymap.LastProblem, 1)
		}
	}
	return lines
}

// paragraph wraps prose to at most so many rows.
func paragraph(role themes.Role, prose string, width, rows int) []themes.Line {
	return atMost(widget.Paragraph(role, prose, width), width, rows)
}

// atMost ends the last line that it keeps with an ellipsis, if there were more.
func atMost(lines []themes.Line, width, rows int) []themes.Line {
	if len(lines) <= rows || rows <= 0 {
		return lines[:max(0, min(len(lines), rows))]
	}
	last := widget.Cut(append(lines[rows-1], themes.Muted.Of(" …")), width)
	return append(lines[:rows-1], last)
}

// rule names the selected thing, and counts what lies off the screen.
func (v *view) rule(beyond picture.Beyond, width int) themes.Line {
	lang := v.env.Language
	var counts themes.Line
	for _, edge := range []struct {
		arrow  string
		count  int
		action keymap.Action
	}{
		{"←", beyond.Left, keymap.Less}, {"↑", beyond.Above, keymap.PageUp},
		{"↓", beyond.Below, keymap.PageDown}, {"→", beyond.Right, keymap.More},
	} {
		if edge.count > 0 {
			hidden := lang.Tf("%s off screen", lang.Count(int64(edge.count)))
			count := themes.Warn.Line(" " + edge.arrow + " " + hidden + " ")
			counts = append(counts, widget.Clickable(count, edge.action, 1)...)
		}
	}
	counts = append(counts, themes.Faint.Of("─"))
	return append(cells.Section(v.heading(), width-widget.Width(counts)), counts...)
}

func (v *view) warnings(width int) []themes.Line {
	return append(feedback.Stale(v.env.Session.Cluster, width), feedback.Warnings(v.graph.Gaps, width)...)
}

// advice says how to see the writers, where polls alone cannot show them.
func (v *view) advice(width int) []themes.Line {
	lang := v.env.Language
	var prose string
	switch {
	case !v.env.Live() || v.index.Writes > 0 && (v.env.Proxy != nil || v.env.Sandbox):
	case v.env.Proxy != nil:
		prose = lang.Tf("To see what an application writes, give it %s as its bootstrap server.", v.env.Proxy.Address())
	default:
		key := v.env.Key(keymap.Infer)
		prose = lang.Tf("For more arrows, press %s to infer them, or connect through batchscope proxy.", key)
	}
	return widget.Paragraph(themes.Muted, prose, width)
}
