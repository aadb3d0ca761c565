package apps

import (
	"slices"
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
	heading := widget.Rule(cells.Heading(v.service(selected), selected.Instance.Name, v.clientID(selected), selected.Software), width)
	if v.detail != nil {
		return append([]themes.Line{heading}, v.detail.Render(v.env.Language, slices.Concat(v.describe(selected, width), partitions(selected.Client, width), allMetrics(selected.Client, v.snapshot.At, width)), width, height-1)...)
	}
	rows := min(len(v.apps)+1, max(4, (height-len(lines))*2/5))
	lines = slices.Concat(lines, v.table().Render(&v.cursor, width, rows), []themes.Line{heading})
	const besideFrom, chartCells, chartRows, leastMetricRows = 150, 64, 9, 4
	room := height - len(lines)
	if width >= besideFrom {
		beside := append(v.chart(selected.Client, chartCells, min(room, chartRows)), allMetrics(selected.Client, v.snapshot.At, chartCells)...)
		return append(lines, widget.Beside(v.clipped(v.describe(selected, width-chartCells), room), width-chartCells, v.clipped(beside, room))...)
	}
	detail := v.clipped(v.describe(selected, width), room)
	if chart := v.chart(selected.Client, width, min(chartRows, room-len(detail)-1)); chart != nil {
		detail = slices.Concat(detail, []themes.Line{nil}, chart)
	}
	if spare := room - len(detail); spare > leastMetricRows {
		detail = append(detail, v.clipped(allMetrics(selected.Client, v.snapshot.At, width), spare)...)
	}
	return append(lines, detail...)
}

func (v *view) clipped(lines []themes.Line, room int) []themes.Line {
	if len(lines) <= room || room < 1 {
		return lines
	}
	return append(lines[:room-1], themes.Muted.Line(" … "+v.env.Key(keymap.Open)+" shows "+text.Plural(len(lines)-room+1, "more line")))
}

func (v *view) title(width int) themes.Line {
	left, right := cells.Heading("apps", v.census()), themes.Line(nil)
	if v.env.Proxy != nil {
		left = append(left, themes.Muted.Of(" · bootstrap at "), themes.Accent.Of(v.env.Proxy.Address()))
	}
	if v.env.Hosting {
		left = append(left, themes.Muted.Of(" · bootstrap at "), themes.Accent.Of(v.env.Cluster.Config().Brokers[0]))
	}
	if v.env.Source.Paused() {
		right = themes.Warn.Line("paused")
	}
	return cells.Title(left, right, width)
}

// warnings has a recent refusal, what was not seen, and the faults that are armed.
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
			lines = append(lines, themes.Line{themes.Warn.Of(" fault " + rule.String()), themes.Muted.Of(" · " + whom + " · injected " + text.Count(rule.Injected))})
		}
	}
	return widget.Clip(v.env.Language, lines, most)
}

func (v *view) empty(width int) []themes.Line {
	switch {
	case !v.env.Live():
		return feedback.Note("No client has made a request up to this moment of the recording.", width)
	case v.env.Proxy == nil:
		return feedback.Note("No client has been seen. To see your own application here, run `batchscope proxy` with the same connection flags, "+
			"and give the application the address that it shows.", width)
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
	return slices.Concat([]themes.Line{nil}, widget.Indent(1, picture...), []themes.Line{nil},
		widget.Paragraph(themes.Plain, "Start your application with "+address+" as its bootstrap address, and no TLS. If batchscope has a login, the application needs none. Each of its clients then shows here, with what is wrong with it.", width),
		[]themes.Line{nil, themes.Plain.Line("   bootstrap.servers=" + address), themes.Plain.Line("   kcat -b " + address + " -L")})
}

func (v *view) chart(c *ledger.Client, width, height int) []themes.Line {
	if height < cells.LeastChartRows {
		return nil
	}
	title, history := "records sent a second", c.Usage.History(v.snapshot.At)
	if !findings.Produces(c) {
		title = "records fetched a second"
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
