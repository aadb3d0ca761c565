package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka/delivery"
	"batchscope/kafka/task"
	"batchscope/kafka/text"
)

// testProgress shows a line for each running scenario, below the results. It shows nothing unless it has a terminal.
type testProgress struct {
	out   io.Writer
	live  bool
	close func()

	// mu is never held during a write, so that a slow terminal cannot delay a scenario.
	mu      sync.Mutex
	running []scenarioProgress

	// drawing guards the terminal, and shown, the number of lines that are on it.
	drawing sync.Mutex
	shown   int
}

type scenarioProgress struct {
	delivery.Progress
	began time.Time
}

// startTestProgress shows nothing if the results are piped. A program such as tee may print them on the same terminal
// at any moment, and they would be erased in place of the progress.
func startTestProgress(out io.Writer, piped bool) *testProgress {
	p := &testProgress{out: out, live: isTerminal(out) && !piped, close: func() {}}
	if !p.live {
		return p
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	task.Go(func() {
		defer close(stopped)
		for task.Pause(ctx, 200*time.Millisecond) {
			p.aside(func() {})
		}
	})
	p.close = func() {
		stop()
		<-stopped
	}
	return p
}

func (p *testProgress) begin(scenario delivery.Scenario) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, scenarioProgress{delivery.Progress{Scenario: scenario, Step: "starting"}, time.Now()})
	slices.SortFunc(p.running, func(a, b scenarioProgress) int {
		return slices.Index(delivery.Scenarios, a.Scenario) - slices.Index(delivery.Scenarios, b.Scenario)
	})
}

func (p *testProgress) update(progress delivery.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.running {
		if p.running[i].Scenario == progress.Scenario {
			p.running[i].Progress = progress
		}
	}
}

func (p *testProgress) end(scenario delivery.Scenario) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = slices.DeleteFunc(p.running, func(one scenarioProgress) bool { return one.Scenario == scenario })
}

// aside removes the lines, calls print, and draws them again below what it has printed.
func (p *testProgress) aside(print func()) {
	p.drawing.Lock()
	defer p.drawing.Unlock()
	if p.shown > 0 {
		fmt.Fprint(p.out, "\r"+ansi.CursorUp(p.shown)+ansi.EraseScreenBelow)
	}
	print()
	if !p.live {
		return
	}
	lines := p.lines(terminalWidth(p.out), time.Now())
	p.shown = len(lines)
	fmt.Fprint(p.out, strings.Join(lines, ""))
}

// lines are cut to the width, because a line that wraps could not be removed again.
func (p *testProgress) lines(width int, now time.Time) (lines []string) {
	const assumedWidth = 80
	if width <= 0 {
		width = assumedWidth
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, one := range p.running {
		step := text.Safe(one.Step)
		if one.Inputs > 0 {
			step = fmt.Sprintf("%d/%d done, %s", one.Done, one.Inputs, step)
		}
		line := fmt.Sprintf("%-*s  %3d s  %s", scenarioWidth, one.Scenario, now.Sub(one.began)/time.Second, step)
		lines = append(lines, ansi.Truncate(line, width-1, "…")+"\n")
	}
	return lines
}
