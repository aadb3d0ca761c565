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

	head := append([]themes.Line{v.title(width)}, widget.Pad(v.summary(width), summaryRows)...)
	if v.table != nil {
		return append(head, v.renderTable(width, height-len(head))...)
	}
	if v.picture.Empty() {
		return append(head, feedback.NoNameMatches(v.env, width)...)
	}
	v.tellFocus(v.pictureFocus())
	drawn, beyond := v.picture.Draw(&v.window, picture.Frame{
		Lang: v.env.Language, Graph: v.graph, Width: width, Height: request.Height,
		Selected: v.selected, Select: v.click,
	})
	status := v.status(width, detailRows/2)
	detailRows -= len(status)
	return slices.Concat(head, drawn, []themes.Line{v.rule(beyond, width)},
		widget.Pad(v.detail(width, detailRows), detailRows), status)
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

func (v *view) title(width int) themes.Line {
	lang, p := v.env.Language, v.picture
	var left themes.Line
	if v.env.Live() && v.env.Source.Paused() {
		left = themes.Line{themes.Warn.Of(lang.T("paused")), themes.Muted.Of(" · ")}
	}
	census := lang.Plural(int64(v.index.Services), "service") + " · " + lang.Plural(int64(v.index.Topics), "topic")
	filter, scope := v.request.Filter, ""
	switch {
	case v.table != nil:
		census = lang.Plural(int64(len(v.table.rows)), "arrow")
	case filter != "":
		census = lang.Plural(int64(p.Matches), "match")
	case p.Around && v.node(v.request.Centre) != nil:
		scope = lang.Tf("around %s", v.request.Centre.Name)
	}
	left = append(left, themes.Plain.Of(census))
	if v.table == nil && p.Hidden > 0 {
		left = append(left, themes.Muted.Of(" · "), themes.Warn.Of(lang.Tf("%s not shown", lang.Count(int64(p.Hidden)))))
	}
	if filter != "" {
		scope = lang.Tf("filter: %s", filter)
	}
	var legend themes.Line
	if v.table == nil {
		legend = p.Legend(lang, v.graph, width-widget.Width(left)-len("  · ")-widget.Width(themes.Plain.Line(scope)))
	}
	if scope != "" {
		left = append(left, themes.Muted.Of(" · "+scope))
	}
	return widget.Spread(append(themes.Line{widget.Space(1)}, left...), legend, width-1)
}

func (v *view) summary(width int) []themes.Line {
	role := themes.Muted
	if v.graph.Bottleneck != nil {
		role = themes.Strong
	}
	lines := paragraph(role, maptext.Summary(v.env.Language, v.graph), width, summaryRows)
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
			count := themes.Warn.Line(" " + edge.arrow + " " + lang.Tf("%s more", lang.Count(int64(edge.count))) + " ")
			counts = append(counts, widget.Clickable(count, edge.action, 1)...)
		}
	}
	counts = append(counts, themes.Faint.Of("─"))
	return append(cells.Section(v.heading(), width-widget.Width(counts)), counts...)
}

// status is the most pressing of what there is to say about the map as a whole. The table has all of it.
func (v *view) status(width, rows int) []themes.Line {
	for _, lines := range [][]themes.Line{v.progress(width), v.warnings(width), v.inferenceReport(width), v.advice(width)} {
		if len(lines) > 0 {
			return atMost(lines, width, min(rows, 2))
		}
	}
	return nil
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
		prose = lang.Tf("For more arrows, press %s to infer them, or connect through batchscope proxy.", v.env.Key(keymap.Infer))
	}
	return widget.Paragraph(themes.Muted, prose, width)
}
