package journey

import (
	"slices"
	"strings"
	"time"

	"batchscope/kafka/journey"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/hops"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
	"batchscope/views/words/journeytext"
)

// span is the hops from one index up to, and not including, another.
type span struct{ from, to int }

// timeline draws a row for each hop in view, and below each row what its headers and its topic's groups say.
func (v *view) timeline(width, height int) (lines []themes.Line, shown span) {
	all := v.found.Hops
	// The rail runs down the second column.
	title, clock := v.start()
	timeCells := max(widget.Width(themes.Plain.Line(title)), len(clock))
	rail := timeCells + 3
	notes := func(index int) []themes.Line { return v.notes(all[index], width-rail-3) }
	shown = v.scroll(height-1, func(index int) int { return 1 + len(notes(index)) })
	rows := v.table(shown, timeCells, width).All(width)
	lines = rows[:1:1]
	for index := shown.from; index < shown.to; index++ {
		lines = append(lines, v.cursor.Row(index, rows[1+index-shown.from], width))
		line := themes.Faint.Of("│ ")
		if index == len(all)-1 {
			line = widget.Space(2)
		}
		for _, note := range notes(index) {
			lines = append(lines, v.selectOnClick(index, slices.Concat(themes.Line{widget.Space(rail), line}, note)))
		}
	}
	return lines[:min(len(lines), max(0, height))], shown
}

// start is the title of the column of times, and the time of the first hop. The title has the date unless it is today.
func (v *view) start() (title, clock string) {
	clock = text.Clock(time.UnixMilli(v.found.Hops[0].Timestamp))
	if date, rest, dated := strings.Cut(clock, " "); dated {
		return date + " " + text.Zone(), rest
	}
	return v.env.Language.T("time") + " " + text.Zone(), clock
}

func (v *view) selectOnClick(index int, line themes.Line) themes.Line {
	if index < v.cursor.Index {
		return widget.Clickable(line, keymap.Up, v.cursor.Index-index)
	}
	return widget.Clickable(line, keymap.Down, index-v.cursor.Index)
}

// scroll moves as little as keeps the selected hop in view, and returns the hops that fit whole.
func (v *view) scroll(rows int, heightOf func(index int) int) span {
	count, selected := len(v.found.Hops), v.cursor.Index
	// earliest is the first hop that can be in view together with a later one.
	earliest := func(last int) int {
		first := last
		for room := rows - heightOf(last); first > 0 && heightOf(first-1) <= room; first-- {
			room -= heightOf(first - 1)
		}
		return first
	}
	v.top = max(min(v.top, selected, earliest(count-1)), earliest(selected))
	shown := span{v.top, v.top + 1}
	for room := rows - heightOf(v.top); shown.to < count && heightOf(shown.to) <= room; shown.to++ {
		room -= heightOf(shown.to)
	}
	// This tells the cursor how long a page is.
	v.cursor.Show(count, shown.to-shown.from)
	return shown
}

func (v *view) table(shown span, timeCells, width int) widget.Table {
	lang, all := v.env.Language, v.found.Hops
	title, clock := v.start()
	const leastForTimestamps = 100
	timestamps := widget.Column{Spare: 2}
	if width >= leastForTimestamps {
		timestamps.Title = lang.T("timestamp")
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: title, Right: true},
			{Title: "  " + lang.T("topic"), Least: 18},
			{Title: lang.T("offset")},
			{Title: lang.T("key"), Least: 10},
			{Title: lang.T("found in"), Least: 12, Spare: 1},
			timestamps,
		},
		Count: shown.to - shown.from,
		Row: func(row int) widget.Row {
			index := shown.from + row
			hop := &all[index]
			when := themes.Plain.Line(hops.After(lang, hop.After))
			if index == 0 {
				when = themes.Plain.Line(clock)
			}
			var timestamp themes.Line
			if timestamps.Title != "" {
				timestamp = cells.Clock(hop.Timestamp)
			}
			key, _ := records.KeyAndValue(v.env, &hop.Record, width)
			return widget.Row{
				widget.FitRight(when, timeCells),
				{hops.Sign(*hop), widget.Space(1), themes.Strong.Of(hop.Topic)},
				append(hops.Place(lang, *hop), records.PickedMark(v.env, &hop.Record)...),
				key, themes.Muted.Line(foundIn(lang, hop.FoundIn)), timestamp,
			}
		},
	}
}

// foundIn gives a header by its name alone, to leave room for the other columns.
func foundIn(lang text.Language, places []string) string {
	names := make([]string, len(places))
	for i, place := range places {
		name, isHeader := strings.CutPrefix(place, "header:")
		if !isHeader {
			name = lang.T(place)
		}
		names[i] = name
	}
	return strings.Join(names, ", ")
}

func (v *view) notes(hop journey.Hop, width int) []themes.Line {
	const mostLines = 2
	lines := widget.Wrap(hops.Sign(hop).Role, beginning(journeytext.Note(v.env.Language, hop)), width)
	if len(lines) > mostLines {
		lines = lines[:mostLines]
		lines[mostLines-1] = append(widget.Cut(lines[mostLines-1], width-2), themes.Muted.Of(" …"))
	}
	return append(lines, v.readers(hop, width)...)
}

// readers lists the groups of a hop's topic, several to a line. Those that have not passed the record come first.
func (v *view) readers(hop journey.Hop, width int) (lines []themes.Line) {
	const mostLines, gap = 3, 3
	lang := v.env.Language
	clauses := journeytext.Readers(lang, hop)
	if len(hop.Groups) == 0 {
		// The row is kept free, so that nothing moves when the groups are known.
		return []themes.Line{themes.Muted.Line(strings.Join(clauses, " "))}
	}
	var behind, passed []themes.Line
	for i, passage := range hop.Groups {
		switch {
		case !passage.Known:
			behind = append(behind, themes.Line{themes.Warn.Of("? "), themes.Plain.Of(clauses[i])})
		case !passage.Passed:
			behind = append(behind, themes.Line{themes.Accent.Of("○ "), themes.Plain.Of(clauses[i])})
		default:
			passed = append(passed, themes.Line{themes.Good.Of("✓ "), themes.Muted.Of(clauses[i])})
		}
	}
	for _, clause := range slices.Concat(behind, passed) {
		switch last := len(lines) - 1; {
		case last >= 0 && widget.Width(lines[last])+gap+widget.Width(clause) <= width:
			lines[last] = slices.Concat(lines[last], themes.Line{widget.Space(gap)}, clause)
		case len(lines) == mostLines:
			lines[last] = themes.Muted.Line(lang.Tf("… %d of %d groups have committed past it. %s lists them.",
				len(passed), len(hop.Groups), v.env.Key(keymap.OpenGroup)))
			return lines
		default:
			lines = append(lines, clause)
		}
	}
	return lines
}
