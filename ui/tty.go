package ui

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/term"

	"batchscope/kafka/task"
	"batchscope/keymap"
	"batchscope/ui/terminal"
	"batchscope/views"
)

// tty is the terminal, which the UI hands to an editor or to the shell now and then.
type tty struct {
	// life is the UI's.
	life    context.Context
	in, out *os.File
	input   *terminal.Input
	output  *terminal.Output
	// closed is closed when the terminal has gone.
	closed chan struct{}
	// cannotSuspend is nil if a shell can bring the program back.
	cannotSuspend error
	// handedOver is set while the terminal is in its usual mode.
	handedOver atomic.Bool
	// mouse means that the mouse is captured.
	mouse atomic.Bool
	// abandoned is closed if the program is to end while the shell has the terminal.
	abandoned chan struct{}
	// stopNote is what to tell the user if the program ends before another has given the terminal back.
	stopNote atomic.Pointer[string]
}

func newTTY(life context.Context, in, out *os.File) *tty {
	closed := make(chan struct{})
	return &tty{
		life: life, in: in, out: out, closed: closed, abandoned: make(chan struct{}), cannotSuspend: terminal.CheckSuspend(in),
		input: terminal.NewInput(in, sync.OnceFunc(func() { close(closed) })), output: terminal.NewOutput(life, out),
	}
}

// screenFile is a terminal to Bubble Tea, with writes that cannot hold up a shutdown.
type screenFile struct {
	term.File
	output io.Writer
}

func (f screenFile) Write(data []byte) (int, error) { return f.output.Write(data) }

// released is work for Bubble Tea to run with the terminal restored.
type released func() error

func (r released) Run() error        { return r() }
func (released) SetStdin(io.Reader)  {}
func (released) SetStdout(io.Writer) {}
func (released) SetStderr(io.Writer) {}

// handOver gives the message that runs work with the terminal restored. then runs off the UI's goroutine, and returns a message.
func (t *tty) handOver(work func() error, then tea.ExecCallback) tea.Msg {
	return tea.Exec(released(func() error {
		t.handedOver.Store(true)
		defer t.handedOver.Store(false)
		err := work()
		t.awaitForeground()
		return err
	}), func(err error) tea.Msg {
		if !t.mouse.Load() {
			return then(err)
		}
		// Bubble Tea does not turn the mouse back on.
		return tea.BatchMsg{tea.EnableMouseCellMotion, func() tea.Msg { return then(err) }}
	})()
}

// awaitForeground lets a job that was continued with bg go on sending. No signal tells of the later fg.
func (t *tty) awaitForeground() {
	for terminal.InBackground(t.in) {
		if !task.Pause(t.life, 50*time.Millisecond) {
			// Bubble Tea would next take the terminal from the shell.
			close(t.abandoned)
			select {}
		}
	}
}

func (t *tty) suspend(wholeJob bool) tea.Msg {
	return t.handOver(func() error {
		terminal.Suspend(wholeJob)
		return nil
	}, func(error) tea.Msg { return nil })
}

// watch answers job control's signals until stop is called.
func (t *tty) watch(program *tea.Program) (stop func()) {
	if t.cannotSuspend != nil {
		return func() {}
	}
	send := func(msg tea.Msg) { task.Go(func() { program.Send(msg) }) }
	return terminal.WatchJobControl(func() {
		if t.handedOver.Load() || t.life.Err() != nil {
			terminal.Suspend(false)
		} else {
			send(t.suspend(false))
		}
	}, func() {
		// SIGSTOP cannot be caught, and the shell has put the terminal in its own mode since.
		if !t.handedOver.Load() {
			send(t.handOver(func() error { return nil }, func(error) tea.Msg { return nil }))
		}
	})
}

func (m *model) suspendBinding() views.Binding {
	binding := views.Bind(keymap.Suspend, func() views.Effect {
		return views.Command(func() tea.Msg { return m.tty.suspend(true) })
	}).Quietly()
	if err := m.tty.cannotSuspend; err != nil {
		binding.Off = err.Error()
	}
	return binding
}

func (t *tty) run(request views.Exec) tea.Cmd {
	return func() tea.Msg {
		return t.handOver(func() error {
			t.stopNote.Store(&request.StopNote)
			err := t.runToEnd(request.Command)
			if t.life.Err() == nil {
				t.stopNote.Store(nil)
			}
			return err
		}, func(err error) tea.Msg {
			if t.life.Err() != nil {
				return nil
			}
			return request.Then(err)
		})
	}
}

// runToEnd asks the other program to end when ours does.
func (t *tty) runToEnd(command *exec.Cmd) error {
	command.Stdin, command.Stdout, command.Stderr = t.in, t.out, t.out
	if err := command.Start(); err != nil {
		return err
	}
	// Both fail only for a process that has ended, or on Windows, which has only the second.
	defer context.AfterFunc(t.life, func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		time.AfterFunc(time.Second, func() { _ = command.Process.Kill() })
	})()
	return command.Wait()
}
