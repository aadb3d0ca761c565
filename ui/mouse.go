package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// readMouse does what the keys would: the wheel moves, and a click performs the action that the last frame has at that place.
func (m *model) readMouse(mouse tea.MouseMsg) {
	var click *themes.Click
	switch {
	case mouse.Button == tea.MouseButtonWheelUp:
		click = &themes.Click{Action: string(keymap.Up), Times: 1}
	case mouse.Button == tea.MouseButtonWheelDown:
		click = &themes.Click{Action: string(keymap.Down), Times: 1}
	case mouse.Button == tea.MouseButtonLeft && mouse.Action == tea.MouseActionPress && mouse.Y >= 0 && mouse.Y < len(m.frame):
		click = widget.ClickAt(m.frame[mouse.Y], mouse.X)
	}
	if click == nil {
		return
	}
	if mouse.Button == tea.MouseButtonLeft {
		m.notices.dismiss()
	}
	for range click.Times {
		m.trigger(func(action keymap.Action) bool { return string(action) == click.Action })
	}
}

// toggleMouse gives the mouse back to the terminal, for selecting text, or takes it again.
func (m *model) toggleMouse() views.Effect {
	if m.tty.mouse.Swap(!m.tty.mouse.Load()) {
		return views.All{views.Command(tea.DisableMouse), views.Notice{Text: "The terminal has the mouse: it selects text. mouse = false in the config keeps it so."}}
	}
	return views.All{views.Command(tea.EnableMouseCellMotion), views.Notice{Text: "batchscope has the mouse: it selects tabs, rows and hints."}}
}
