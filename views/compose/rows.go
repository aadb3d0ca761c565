package compose

import (
	"slices"

	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// row is something that can be selected. Tab goes through the rows in this order.
type row int

const (
	topicRow row = iota
	keyRow
	valueRow
	headersRow
	tombstoneRow
	sendRow
	keyFormatRow
	valueFormatRow
	timeRow
	partitionRow
	// exampleRow is in the schema's pane, and the next three are in the pane that says where the record went.
	exampleRow
	tailRow
	journeyRow
	detailsRow
	// recentRow stands for every entry of the recent sends.
	recentRow
)

func (r row) inForm() bool { return r <= partitionRow }

func (r row) inOutcome() bool { return r >= tailRow && r <= detailsRow }

func (r row) isText() bool {
	return r == keyRow || r == valueRow || r == headersRow || r == timeRow || r == partitionRow
}

// stop is a place for the selection: a row, and for recentRow one of its entries.
type stop struct {
	row   row
	entry entry
}

func (v *view) exists(r row) bool {
	switch r {
	case exampleRow:
		return v.schemaShown() != nil
	case tailRow:
		return v.shown() != nil && v.shown().Stored()
	case journeyRow:
		return v.exists(tailRow) && !v.inLesson()
	case recentRow:
		return slices.Contains(v.entries(), v.picked)
	}
	return true
}

func (v *view) stops() []stop {
	var stops []stop
	for r := range recentRow {
		if v.exists(r) {
			stops = append(stops, stop{row: r})
		}
	}
	for _, e := range v.entries() {
		stops = append(stops, stop{recentRow, e})
	}
	return stops
}

func (v *view) selected() stop {
	if v.at == recentRow {
		return stop{recentRow, v.picked}
	}
	return stop{row: v.at}
}

func (v *view) selectRow(r row) {
	v.at = r
	if r.inForm() {
		v.formRow = r
		v.picked = entry{}
		v.outcomeView.top = 0
	}
}

func (v *view) goTo(to stop) views.Effect {
	v.selectRow(to.row)
	if to.row == recentRow {
		v.picked = to.entry
		v.outcomeView.top = 0
		v.showDetails = false
	}
	return v.follow()
}

// step goes to the next or the previous stop, and round from the last to the first.
func (v *view) step(by int) views.Effect {
	if v.at == recentRow && by < 0 && v.picked == v.entries()[0] {
		// Which rows the other pane has depends on the send that it shows.
		v.picked = entry{}
		return v.goTo(stop{row: detailsRow})
	}
	stops := v.stops()
	return v.goTo(stops[(slices.Index(stops, v.selected())+by+len(stops))%len(stops)])
}

// moveVertically goes to the stop that is above or below on screen. A pane that has more to show scrolls first.
func (v *view) moveVertically(by int) views.Effect {
	entries := v.entries()
	switch {
	case v.at == topicRow && by < 0:
		return nil
	case v.at == exampleRow && v.schemaView.move(by):
		return nil
	case v.at == exampleRow && by < 0:
		return nil
	case v.at == detailsRow && by > 0 && v.outcomeView.move(by):
		return nil
	case v.at == v.firstOutcomeRow() && by < 0 && (v.outcomeView.move(by) || !v.exists(exampleRow)):
		return nil
	case (v.at == partitionRow || v.at == detailsRow) && by > 0:
		if len(entries) == 0 {
			return nil
		}
		return v.goTo(stop{recentRow, entries[0]})
	case v.at == recentRow && by < 0 && v.picked == entries[0]:
		return v.goTo(stop{row: partitionRow})
	case v.at == recentRow && by > 0 && v.picked == entries[len(entries)-1]:
		return nil
	}
	return v.step(by)
}

func (v *view) firstOutcomeRow() row {
	if v.exists(tailRow) {
		return tailRow
	}
	return detailsRow
}

func (v *view) moveRight() views.Effect {
	if v.at.inForm() && v.exists(exampleRow) && (v.shown() == nil || v.shown().Refusal != nil) {
		return v.goTo(stop{row: exampleRow})
	}
	return v.goTo(stop{row: v.firstOutcomeRow()})
}

func (v *view) moveLeft() views.Effect {
	if v.at != recentRow && slices.Contains(v.entries(), v.picked) {
		return v.goTo(stop{recentRow, v.picked})
	}
	return v.goTo(stop{row: v.formRow})
}

// selectOnClick makes a click on a line select a stop. A click on the selected one is the same as enter.
func (v *view) selectOnClick(line themes.Line, to stop) themes.Line {
	stops := v.stops()
	distance := slices.Index(stops, to) - slices.Index(stops, v.selected())
	switch {
	case distance > 0:
		return widget.Clickable(line, keymap.Next, distance)
	case distance < 0 && v.at == recentRow && to.row != recentRow:
		// The way back leads through rows that depend on the selected send, so the way round is taken.
		return widget.Clickable(line, keymap.Next, distance+len(stops))
	case distance < 0:
		return widget.Clickable(line, keymap.Previous, -distance)
	case v.Typing():
		return line
	}
	return widget.Clickable(line, keymap.Open, 1)
}

// scroll is how far a pane has been scrolled. Drawing the pane sets how far it can go.
type scroll struct{ top, most int }

// move reports false if the pane is already at that end.
func (s *scroll) move(by int) bool {
	if s.top+by < 0 || s.top+by > s.most {
		return false
	}
	s.top += by
	return true
}
