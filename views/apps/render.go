package apps

import (
	"slices"
	"strings"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
)

func (v *view) Render(width, height int) []themes.Line {
	lines := append([]themes.Line{v.title(width)}, v.warnings(width, height/3)...)
	if len(v.apps) == 0 {
		return append(lines, v.empty(width)...)
	}
	selected := v.apps[v.cursor.Index]
	name := cells.Heading(v.service(selected), selected.Instance.Name, v.clientID(selected), selected.Software)
	if v.detail != nil {
		all := slices.Concat(
			v.describe(selected, width), partitions(selected.Client, width), allMetrics(selected.Client, v.snapshot.At, width))
		return append([]themes.Line{widget.Rule(name, width)}, v.detail.Render(v.env.Language, all, width, height-1)...)
	}
	height -= len(lines)
	hasPane := width >= widget.DetailFrom
	list := func(width int) []themes.Line {
		rows := min(len(v.apps)+1, max(4, height*2/5))
		if hasPane {
			rows = min(len(v.apps)+1, max(4, height*3/5))
		}
		body := v.table(width).Render(&v.cursor, width, rows)
		if !hasPane {
			body = append(body, widget.Rule(name, width))
			body = append(body, v.clipped(v.describe(selected, width), height-len(body))...)
		}
		return append(body, v.extras(selected.Client, width, height-len(body))...)
	}
	pane := func(width int) widget.Pane {
		// The box has a margin of its own, so the lines lose theirs.
		described := v.clipped(v.describe(selected, width+2), height-2)
		for _, line := range described {
			line[0].Text = strings.TrimPrefix(line[0].Text, " ")
		}
		return widget.Pane{Title: name, Lines: described}
	}
	return append(lines, widget.WithDetail(v.env.Language, width, height, list, pane)...)
}

// extras fills spare rows with a client's partitions, then its metrics, and last a chart.
func (v *view) extras(c *ledger.Client, width, height int) (lines []themes.Line) {
	const leastRows, mostChartRows = 5, 8
	for _, part := range [][]themes.Line{partitions(c, width), allMetrics(c, v.snapshot.At, width)} {
		if room := height - len(lines); room >= min(len(part), leastRows) {
			lines = append(lines, v.clipped(part, room)...)
		}
	}
	if chart := v.chart(c, width, min(mostChartRows, height-len(lines)-1)); chart != nil {
		return slices.Concat(lines, []themes.Line{nil}, chart)
	}
	return lines
}

func (v *view) clipped(lines []themes.Line, room int) []themes.Line {
	if len(lines) <= room || room < 1 {
		return lines
	}
	more := " … Press " + v.env.Key(keymap.Open) + " for " + text.Plural(len(lines)-room+1, "more line") + "."
	return append(lines[:room-1], themes.Muted.Line(more))
}

func (v *view) title(width int) themes.Line {
	left, right := cells.Heading(v.census()), themes.Line(nil)
	if v.env.Proxy != nil {
		left = append(left, themes.Muted.Of(" · bootstrap server "), themes.Accent.Of(v.env.Proxy.Address()))
	}
	if v.env.Hosting {
		left = append(left, themes.Muted.Of(" · bootstrap server "), themes.Accent.Of(v.env.Cluster.Config().Brokers[0]))
	}
	if v.env.Source.Paused() {
		right = themes.Warn.Line("paused")
	}
	return cells.Title(left, right, width)
}

// warnings has a recent refusal, what could not be observed, and the pending faults.
func (v *view) warnings(width, most int) (lines []themes.Line) {
	const recent = 30 * time.Second
	if refusals := v.snapshot.Refusals; len(refusals) > 0 && (len(v.apps) == 0 || v.snapshot.At.Sub(refusals[len(refusals)-1].At) < recent) {
		last := refusals[len(refusals)-1]
		lines = feedback.Warning(last.At.Local().Format("15:04:05 ")+findings.Refused(last), width)
	}
	lines = append(lines, feedback.Warnings(findings.Unseen(v.snapshot), width)...)
	if v.env.Proxy == nil {
		return widget.Clip(v.env.Language, lines, most)
	}
	for _, rule := range v.env.Proxy.Rules() {
		whom := "all clients"
		if rule.Client != nil {
			whom = v.env.Name(event.Client{ID: *rule.Client, Process: event.Process{Program: rule.Program}})
		}
		if !rule.Done() {
			state := text.Dots(" · for "+whom, "injected "+text.Plural(rule.Injected, "time"), rule.Failure.What)
			lines = append(lines, themes.Line{themes.Warn.Of(" fault " + rule.String()), themes.Muted.Of(state)})
		}
	}
	return widget.Clip(v.env.Language, lines, most)
}

func (v *view) empty(width int) []themes.Line {
	switch {
	case !v.env.Live():
		return feedback.Note("No client has made a request up to this moment of the recording.", width)
	case v.env.Proxy == nil:
		return feedback.Note("No client has been seen. This screen lists applications with their settings and problems. "+
			"To see yours, run `batchscope proxy` with the same connection flags, "+
			"and use the address that it shows as the application's bootstrap server.", width)
	}
	address, cluster := v.env.Proxy.Address(), v.env.Cluster.Config().Brokers[0]
	if v.env.Sandbox {
		cluster = "embedded"
	}
	box := func(title string, role themes.Role, inside string) []themes.Line {
		line := widget.Cut(role.Line(inside), width/4)
		return widget.Box{Title: themes.Strong.Line(title)}.Around([]themes.Line{line}, max(len(title)+2, widget.Width(line)))
	}
	picture := box("your app", themes.Muted, "not seen yet")
	for _, next := range [][]themes.Line{box("proxy", themes.Accent, address), box("cluster", themes.Plain, cluster)} {
		edge := widget.Width(picture[0])
		picture = widget.Beside(widget.Beside(picture, edge, []themes.Line{nil, themes.Muted.Line("──▶")}), edge+3, next)
	}
	instructions := "Start your application with " + address + " as its bootstrap server, and without TLS. " +
		"If batchscope logs in to the cluster, the application does not need to. " +
		"Each of its clients then appears here, with any problems that are found."
	return slices.Concat(
		[]themes.Line{nil}, widget.Indent(1, picture...),
		[]themes.Line{nil}, widget.Paragraph(themes.Plain, instructions, width),
		[]themes.Line{nil},
		widget.Indent(3, themes.Plain.Line("bootstrap.servers="+address), themes.Plain.Line("kcat -b "+address+" -L")),
	)
}

func (v *view) chart(c *ledger.Client, width, height int) []themes.Line {
	if height < cells.LeastChartRows {
		return nil
	}
	title, history := "records sent per second", c.Usage.History(v.snapshot.At)
	if !findings.Produces(c) {
		title = "records fetched per second"
	}
	var samples []ledger.Sample
	for _, second := range history {
		records := second.Sent
		if !findings.Produces(c) {
			records = second.Fetched
		}
		samples = append(samples, ledger.Sample{At: second.At, Value: float64(records)})
	}
	return cells.Chart(title, samples, width, height)
}
