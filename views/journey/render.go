package journey

import (
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
	"batchscope/views/words/journeytext"
)

func (v *view) Render(width, height int) []themes.Line {
	switch {
	case v.query.ID == "":
		return v.renderStart(width, height)
	case v.showCoverage:
		page := v.coverage.Render(v.env.Language, v.coverageLines(width), width, height-1)
		return append([]themes.Line{v.title(width)}, page...)
	}
	head := slices.Concat(
		[]themes.Line{v.title(width), v.status(width)}, v.briefWarnings(width), records.PickedLines(v.env, width))
	rows := max(0, height-len(head)-1-endingRows(width, height))
	body, shown := v.body(width, rows)
	return slices.Concat(head, widget.Pad(body, rows), v.ending(shown, width, height))
}

func (v *view) title(width int) themes.Line {
	lang, hops := v.env.Language, v.found.Hops
	var facts []string
	if len(hops) > 0 {
		facts = append(facts, lang.Plural(int64(len(hops))+v.found.Omitted, "record"),
			lang.Plural(int64(len(topicsOf(hops))), "topic"))
	}
	if len(hops) > 1 && v.found.Omitted == 0 {
		facts = append(facts, lang.Tf("%s from first to last", lang.Duration(hops[len(hops)-1].After)))
	}
	var state themes.Line
	switch {
	case v.searching():
		state = themes.Accent.Line(lang.T("searching"))
	case v.found.Err != nil:
		state = themes.Warn.Line(lang.T("stopped"))
	case v.found.Stalled != nil:
		state = themes.Warn.Line(lang.T("stalled"))
	default:
		state = themes.Good.Line(lang.T("following"))
	}
	return cells.Title(cells.Heading(v.query.ID, facts...), state, width)
}

// status is the search's progress, and once that is complete what it has covered. It is one line in both cases, so
// that the hops do not move.
func (v *view) status(width int) themes.Line {
	const barCells = 20
	lang, found := v.env.Language, v.found
	topics := lang.Plural(int64(len(found.Topics)), "topic")
	if found.Searched {
		from := lang.T("the start of each log")
		if !v.query.From.IsZero() {
			from = text.Clock(v.query.From.Local())
		}
		covered := lang.Tf("Searched %s from %s to %s", topics, from, text.Clock(found.Until.Local()))
		line := themes.Muted.Line(" " + text.Dots(covered, strings.Join(v.query.Topics, ", ")))
		return widget.Clickable(widget.Cut(line, width-1), keymap.Summary, 1)
	}
	role, words := themes.Accent, lang.T("Listing the topics…")
	if found.Err != nil {
		role, words = themes.Warn, lang.T("Nothing was searched.")
	}
	if len(found.Topics) > 0 {
		words = text.Dots(lang.Tf("%s of %s", lang.Count(found.Scanned), lang.Plural(found.Total, "offset")), topics)
	}
	share := float64(found.Scanned) / float64(max(found.Total, 1))
	return slices.Concat(themes.Line{widget.Space(1)}, widget.Bar(role, share, barCells), themes.Muted.Line(" "+words))
}

// withFailure puts first the error that has ended the following. One that has ended the search is in the ending.
func (v *view) withFailure(warnings []string) []string {
	if !v.found.Searched || v.found.Err == nil {
		return warnings
	}
	failure := v.env.Language.Tf("The journey is no longer followed: %s", v.found.Err)
	return append([]string{failure}, warnings...)
}

// briefWarnings takes one line at most, and names the key to the rest.
func (v *view) briefWarnings(width int) []themes.Line {
	lang := v.env.Language
	warnings := v.withFailure(journeytext.Warnings(lang, v.found))
	lines := feedback.Warnings(warnings, width)
	if len(lines) <= 1 {
		return lines
	}
	rest := lang.Tf("%s shows all", v.env.Key(keymap.Summary))
	if len(warnings) > 1 {
		rest = text.Dots(lang.Tf("%d more", len(warnings)-1), rest)
	}
	line := widget.Spread(themes.Warn.Line(" ! "+warnings[0]), themes.Muted.Line(rest), width-1)
	return []themes.Line{widget.Clickable(line, keymap.Summary, 1)}
}

// body gives spare room to the selected record: beside the hops on a wide screen, and else below them.
func (v *view) body(width, height int) (lines []themes.Line, shown span) {
	const leastForPreview = 6
	hop, selected := v.selected()
	if !selected {
		return feedback.Note(v.advice(), width), shown
	}
	wide := width >= widget.DetailFrom
	list := func(width int) (lines []themes.Line) {
		lines, shown = v.timeline(width, height)
		if !wide {
			return lines
		}
		return append(lines, v.waits(width, height-len(lines))...)
	}
	pane := func(width, rows int) widget.Pane {
		pane := v.preview.Pane(v.env, &hop.Row, width, rows-widget.BoxRows)
		pane.Title = slices.Concat(themes.Strong.Line(hop.Topic+" "), pane.Title)
		return pane
	}
	beside := func(width int) widget.Pane { return pane(width, height) }
	lines = widget.WithDetail(v.env.Language, width, height, list, beside)
	if spare := height - len(lines); spare >= leastForPreview {
		below := pane(width-widget.BoxCells, spare)
		box := widget.Box{Title: below.Title, Foot: below.Foot}
		lines = append(lines, box.Around(widget.Pad(below.Lines, spare-widget.BoxRows), width-widget.BoxCells)...)
	}
	return lines, shown
}

// advice stands in for the hops while there are none.
func (v *view) advice() string {
	lang, key := v.env.Language, v.env.Key
	switch {
	case v.searching():
		return lang.T("Matching records will appear here as they are found.")
	case v.found.Err != nil:
		return lang.Tf("Press %s to search again, or %s to search fewer topics.",
			key(keymap.Pause), key(keymap.ChooseTopic))
	case v.query.From.IsZero():
		return lang.Tf("Press %s to type another id. A new record with this id will appear here.", key(keymap.Filter))
	}
	return lang.Tf(
		"Press %s to search further back, or %s to type another id. A new record with this id will appear here.",
		key(keymap.SearchFrom), key(keymap.Filter))
}

// endingRows depends on the size of the screen alone, so that the sentence keeps its place.
func endingRows(width, height int) int {
	const leastHeight = 16
	if width >= widget.DetailFrom || height < leastHeight {
		return 2
	}
	return 3
}

func (v *view) ending(shown span, width, height int) []themes.Line {
	lang, count := v.env.Language, len(v.found.Hops)
	title := themes.Muted.Line(lang.T("Where it is now"))
	if shown.to-shown.from < count {
		numbers := lang.Offsets(int64(shown.from+1), int64(shown.to))
		part := lang.Tf("showing hops %s of %s", numbers, lang.Count(int64(count)))
		title = append(title, themes.Muted.Of(" · "+part))
	}
	if shown.to < count {
		title = append(title, themes.Muted.Of(" · "), themes.Strong.Of(lang.T("↓ later hops are below")))
	}
	rows := endingRows(width, height)
	role := themes.Strong
	if v.found.Err != nil {
		role = themes.Warn
	}
	lines := widget.Paragraph(role, beginning(journeytext.Ending(lang, v.found)), width)
	if len(lines) > rows {
		more := themes.Muted.Line("… " + lang.Tf("%s shows all", v.env.Key(keymap.Summary)))
		lines[rows-1] = widget.Spread(lines[rows-1], widget.Clickable(more, keymap.Summary, 1), width-1)
	}
	return append([]themes.Line{widget.Rule(title, width)}, widget.Pad(lines, rows)...)
}

// beginning is more of a text than a few rows can show. A header may give a reason of any length.
func beginning(prose string) string {
	const mostBytes = 2000
	return prose[:min(len(prose), mostBytes)]
}

// coverageLines says in full what the main page has to cut short.
func (v *view) coverageLines(width int) []themes.Line {
	lang, found := v.env.Language, v.found
	section := func(title string, lines ...themes.Line) []themes.Line {
		if len(lines) == 0 {
			return nil
		}
		return append([]themes.Line{nil, widget.Rule(themes.Muted.Line(title), width)}, lines...)
	}
	covered := widget.Paragraph(themes.Plain, journeytext.Covered(lang, found), width)
	topics := widget.Paragraph(themes.Plain, strings.Join(found.Topics, ", "), width)
	leftOut := feedback.Warnings(v.withFailure(journeytext.FullWarnings(found)), width)
	return slices.Concat(
		section(lang.T("Where it is now"), widget.Paragraph(themes.Strong, journeytext.Ending(lang, found), width)...),
		section(lang.T("What was searched"), covered...),
		section(lang.T("What was left out"), leftOut...),
		section(lang.T("The topics of the search"), topics...),
	)
}
