package ui

import (
	"fmt"
	"slices"

	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// Screens are laid out for 80×24, and lose detail down to the least size.
const usualWidth, leastWidth, leastHeight = 80, 60, 18

func (m *model) View() string {
	if m.width == 0 {
		return ""
	}
	if m.width < leastWidth || m.height < leastHeight {
		complaint := fmt.Sprintf("The terminal is %d×%d. batchscope needs at least %d×%d, and works best from 80×24.",
			m.width, m.height, leastWidth, leastHeight)
		return widget.Paint(m.theme, widget.Wrap(themes.Warn, complaint, m.width), m.width, m.height)
	}
	m.describeScreen()
	head := append([]themes.Line{m.statusLine()}, m.navigation()...)
	m.frame = slices.Concat(head, m.body(m.height-len(head)-1), []themes.Line{m.hintLine()})
	return widget.Paint(m.theme, m.frame, m.width, m.height)
}

// body sets a lesson's panel beside the screen where there is room, and else below it.
func (m *model) body(height int) []themes.Line {
	const besideFrom, panelCells, leastRows, leastForDialog = 140, 52, 5, 16
	panel := m.panel()
	switch {
	case panel == nil:
		return m.screenWithDialog(m.width, height)
	case m.width >= besideFrom:
		lines := m.screenWithDialog(m.width-panelCells, height)
		guide := widget.Pad(panel.Render(panelCells-1, height), height)
		for i := range lines {
			lines[i] = slices.Concat(widget.Fit(lines[i], m.width-panelCells), themes.Faint.Line("│"), guide[i])
		}
		return lines
	}
	guide := widget.Clip(m.env.Language, panel.Render(m.width, height), max(2, height-leastRows))
	rows := height - len(guide)
	// A prompt never covers the panel, which says what to type. Other dialogs do if they would have too little room.
	if _, asking := m.dialog.(*prompt); m.dialog != nil && !asking && rows < leastForDialog {
		return m.withDialog(append(m.screenWithNotice(m.width, rows), guide...), m.width)
	}
	return append(m.screenWithDialog(m.width, rows), guide...)
}

func (m *model) screenWithDialog(width, height int) []themes.Line {
	if m.dialog == nil {
		return m.screenWithNotice(width, height)
	}
	notice := m.notice(width, height)
	return append(m.withDialog(m.screenAbove(notice, width, height), width), notice...)
}

func (m *model) screenWithNotice(width, height int) []themes.Line {
	notice := m.notice(width, height)
	return append(m.screenAbove(notice, width, height), notice...)
}

// screenAbove takes the rows for a message from the foot of the screen. Flow's picture and the map keep their height,
// and the message covers the lines below them.
func (m *model) screenAbove(notice []themes.Line, width, height int) []themes.Line {
	rows := height - len(notice)
	if m.showsPicture() || m.top().name == views.Map {
		return m.screen(width, height)[:rows]
	}
	return m.screen(width, rows)
}

func (m *model) showsPicture() bool { return m.top().name == views.Flow && !m.env.Session.Tables }

func (m *model) notice(width, height int) []themes.Line {
	lines := m.notices.render(m.env.Language, width)
	return lines[:min(len(lines), m.height/3, height/2)]
}

// screen returns exactly height lines.
func (m *model) screen(width, height int) []themes.Line {
	const leastAboveSheet = 7
	if above := m.underSheet(); above != nil {
		sheet := m.top().view.(views.Sheet).RenderSheet(width)
		if rows := height - len(sheet); rows >= leastAboveSheet {
			return append(widget.Unclickable(widget.Pad(above.view.Render(width, rows), rows)), sheet...)
		}
	}
	return widget.Pad(m.top().view.Render(width, height), height)
}
