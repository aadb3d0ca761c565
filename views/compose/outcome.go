package compose

import (
	"slices"
	"time"

	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/widget"
)

// weight says which steps give way when the pane is short. The lightest go first.
type weight int

const (
	// An aside is left out without a word.
	aside weight = iota
	minor
	useful
	major
	essential
)

// step is a paragraph of the pane that says where a record will go, or where it went.
type step struct {
	weight weight
	// sign stands in the margin.
	sign themes.Span
	role themes.Role
	text string
	// lines, if set, are drawn in place of text.
	lines []themes.Line
}

func done(w weight, text string) step {
	return step{weight: w, sign: themes.Good.Of("✓"), text: text}
}

func planned(w weight, text string) step {
	return step{weight: w, sign: themes.Accent.Of("→"), text: text}
}

func awaited(w weight, text string) step {
	return step{weight: w, sign: themes.Muted.Of("○"), text: text}
}

func warned(w weight, text string) step {
	return step{weight: w, sign: themes.Warn.Of("!"), role: themes.Warn, text: text}
}

func failed(text string) step {
	return step{weight: essential, sign: themes.Bad.Of("✗"), role: themes.Bad, text: text}
}

// remark continues the step before it.
func remark(w weight, text string) step { return step{weight: w, role: themes.Muted, text: text} }

// marginCells is what a step's sign takes.
const marginCells = 2

func (s step) draw(cells int) []themes.Line {
	// An error may quote a whole value.
	const mostBytes = 2000
	lines := s.lines
	if len(s.text) > mostBytes {
		s.text = s.text[:mostBytes] + "…"
	}
	if lines == nil {
		lines = widget.Wrap(s.role, s.text, cells-marginCells)
	}
	lines = widget.Indent(marginCells, lines...)
	if s.sign.Text != "" && len(lines) > 0 {
		lines[0] = slices.Concat(themes.Line{s.sign, widget.Space(1)}, lines[0][1:])
	}
	return lines
}

// drawSteps leaves out the steps that are lighter than least. spaced puts a blank line before each sign.
func drawSteps(steps []step, least weight, spaced bool, cells int) (lines []themes.Line) {
	for _, s := range steps {
		if s.weight < least {
			continue
		}
		if len(lines) > 0 && (spaced && s.sign.Text != "" || s.weight == aside) {
			lines = append(lines, nil)
		}
		lines = append(lines, s.draw(cells)...)
	}
	return lines
}

// fillUp draws the steps that weigh at least so much, and the first of the next lighter ones while there is room.
func fillUp(steps []step, least weight, room, cells int) []themes.Line {
	room -= len(drawSteps(steps, least, false, cells))
	steps = slices.Clone(steps)
	for i, s := range steps {
		if s.weight != least-1 {
			continue
		}
		if room -= len(s.draw(cells)); room < 0 {
			break
		}
		steps[i].weight = least
	}
	return drawSteps(steps, least, false, cells)
}

// outcomeSteps describes the shown send, or else a draft. roomy asks for tables in place of single lines.
func (v *view) outcomeSteps(cells int, roomy bool) (title string, steps []step) {
	lang := v.env.Language
	switch send := v.shown(); {
	case v.picked.draft != nil:
		return lang.T("Unsent draft"), []step{
			awaited(essential, lang.T("You typed this record and did not send it. It is kept until you quit.")),
			remark(major, gist(v.picked.draft.Draft)),
		}
	case send == nil:
		return lang.T("Where it will go"), v.previewSteps(cells-marginCells, roomy)
	case send != v.composer.Sent:
		// The form beside it has another record.
		return lang.Tf("The send of %s", send.At.Format(time.TimeOnly)), v.sendSteps(send, cells-marginCells, roomy)
	default:
		return lang.T("Where it went"), v.sendSteps(send, cells-marginCells, roomy)
	}
}

// outcomeButtons lists the pane's rows that can be selected.
func (v *view) outcomeButtons() []row {
	return slices.DeleteFunc([]row{tailRow, journeyRow, detailsRow}, func(r row) bool { return !v.exists(r) })
}

func (v *view) outcomeButton(r row, cells int) themes.Line {
	lang := v.env.Language
	switch r {
	case tailRow:
		return v.button(r, lang.T("Open it in Tail"), keymap.OpenInTail, cells)
	case journeyRow:
		return v.button(r, lang.T("Follow its journey"), keymap.ShowJourney, cells)
	}
	return v.button(r, lang.T("Hash, bytes, timings"), keymap.Details, cells)
}

// renderOutcome returns exactly height lines. While the pane has the keyboard it scrolls, and leaves no step out.
func (v *view) renderOutcome(width, height int) []themes.Line {
	const roomyFrom, leastForButtons = 26, 6
	lang := v.env.Language
	cells, room := width-widget.BoxCells, height-widget.BoxRows
	focused := v.at.inOutcome()
	title, steps := v.outcomeSteps(cells, room >= roomyFrom)
	rows := v.outcomeButtons()
	fits := func(least weight) bool { return len(drawSteps(steps, least, false, cells))+len(rows) <= room }
	switch {
	case !focused && room < leastForButtons && !fits(minor):
		rows = nil
	case !focused && v.exists(journeyRow) && v.following.onward.hasHops() && !fits(useful):
		// The hops need the room, and the other buttons return when the pane is selected.
		rows = []row{journeyRow}
	case len(rows) > room && focused:
		rows = []row{v.at}
	case len(rows) > room:
		rows = rows[len(rows)-1:]
	}
	var buttons []themes.Line
	for _, r := range rows {
		buttons = append(buttons, v.outcomeButton(r, cells))
	}
	room -= len(buttons)

	lines := drawSteps(steps, aside, true, cells)
	least := aside
	if len(lines) > room {
		lines = drawSteps(steps, least, false, cells)
	}
	for len(lines) > room && least < essential && (!focused || least < minor) {
		least++
		lines = drawSteps(steps, least, false, cells)
	}
	if least > minor && !focused {
		lines = fillUp(steps, least, room, cells)
	}
	v.outcomeView.most = max(0, len(lines)-room)
	v.outcomeView.top = min(v.outcomeView.top, v.outcomeView.most)

	box := widget.Box{Title: themes.Strong.Line(title), Focused: focused}
	switch more := v.outcomeView.top < v.outcomeView.most; {
	case focused && more:
		box.Foot = themes.Muted.Line(lang.T("↓ more"))
	case focused || !more && least <= minor:
	case v.Typing():
		box.Foot = themes.Muted.Line(lang.Tf("%s, then %s for more", v.env.Key(keymap.Back), v.env.Key(keymap.More)))
	default:
		box.Foot = themes.Muted.Line(lang.Tf("%s for more", v.env.Key(keymap.More)))
	}
	return box.Around(append(widget.Pad(lines[v.outcomeView.top:], room), buttons...), cells)
}
