package ui

import (
	"io"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// painter draws a model's frames as they change. Bubble Tea's renderer can only wake at a fixed rate, which either
// delays each key or keeps an idle process busy. It is left the top line and one frame a second, and still owns the terminal.
type painter struct {
	tea.Model
	out   io.Writer
	width int
	// shown is what the terminal holds, since paintedAt.
	shown     []string
	paintedAt time.Time
	// waiting means that a frameDue is on its way.
	waiting bool
}

type frameDue struct{}

// A burst of deliveries gives no more frames than a display could show. A key never waits.
const frameGap = time.Second / 60

func (p *painter) Update(msg tea.Msg) (_ tea.Model, command tea.Cmd) {
	early := frameGap - time.Since(p.paintedAt)
	switch msg := msg.(type) {
	case frameDue:
		p.waiting = false
	case tea.KeyMsg:
		early = 0
	case tea.WindowSizeMsg:
		// This also comes after an editor has had the terminal.
		p.width, p.shown, early = msg.Width, nil, 0
	}
	p.Model, command = p.Model.Update(msg)
	// Views learn their size as they are drawn, so each message gets its frame, painted or not.
	frame := p.Model.View()
	if early <= 0 {
		p.paint(strings.Split(frame, "\n"))
	} else if !p.waiting {
		p.waiting = true
		command = tea.Batch(command, tea.Tick(early, func(time.Time) tea.Msg { return frameDue{} }))
	}
	return p, command
}

func (p *painter) paint(lines []string) {
	var changes strings.Builder
	for row, line := range lines {
		if row < len(p.shown) && p.shown[row] == line {
			continue
		}
		changes.WriteString(ansi.CursorPosition(1, row+1) + line)
		// After a full line the cursor is still on its last cell.
		if ansi.StringWidth(line) < p.width {
			changes.WriteString(ansi.EraseLineRight)
		}
	}
	if p.shown = lines; changes.Len() > 0 {
		// A terminal that has gone also ends the input, and so the program.
		_, _ = io.WriteString(p.out, changes.String())
		p.paintedAt = time.Now()
	}
}

// View is the top line, since Bubble Tea would blank it if given nothing.
func (p *painter) View() string {
	if len(p.shown) == 0 {
		return ""
	}
	return p.shown[0]
}
