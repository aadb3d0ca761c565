package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"batchscope/kafka"
	"batchscope/kafka/connect"
	"batchscope/kafka/consumers"
	"batchscope/kafka/produce"
	"batchscope/kafka/schema"
	"batchscope/kafka/task"
	"batchscope/state"
	"batchscope/themes"
	"batchscope/ui/report"
	"batchscope/ui/terminal"
	"batchscope/ui/text"
	"batchscope/views"
	"batchscope/views/lesson"
)

// Options is how the UI is to run.
type Options struct {
	Cluster *kafka.Cluster
	// Embedded means that the cluster is ours alone.
	Embedded bool
	View     views.Name
	Topic    string
	Theme    string
	Store    *state.Store
	Config   state.Config
	// Profile is the one in use, if it has a name.
	Profile  state.Profile
	Warnings []string
	// Tracer may be nil.
	Tracer   produce.Tracer
	Workshop lesson.Workshop
	// Switch is told of another profile that the user has chosen, just before Run returns.
	Switch func(profile, theme string)

	In, Out  *os.File
	Err      io.Writer
	Terminal themes.Terminal
	// AskBackground asks the terminal whether it is light or dark.
	AskBackground bool
}

// OnStdio fills in the terminal that the process runs on.
func (o Options) OnStdio() Options {
	o.In, o.Out, o.Err = os.Stdin, os.Stdout, os.Stderr
	// termenv takes a set CI variable to mean that there is no terminal, and the caller has checked that there is.
	o.Terminal.Profile = termenv.NewOutput(os.Stdout, termenv.WithTTY(true)).EnvColorProfile()
	// These consoles would print the question, or give the answer in another form.
	o.AskBackground = o.Terminal.Profile != termenv.Ascii && runtime.GOOS != "windows" && os.Getenv("TERM") != "linux"
	return o
}

func newModel(life context.Context, options Options) (*model, error) {
	schemas, err := schema.NewLibrary(options.Cluster.Config().Settings)
	worker, connectErr := connect.New(options.Cluster.Config().Settings)
	if err = cmp.Or(err, connectErr); err != nil {
		return nil, err
	}
	producer := produce.New(options.Cluster, options.Cluster.Config().Settings)
	producer.Tracer = options.Tracer
	// The caller has reported any mistake.
	look, _ := readLook(options.Config, options.Theme)
	env := &views.Env{
		Life: life, Cluster: options.Cluster, Producer: producer, Outbox: state.NewOutbox(producer),
		Schemas: schemas, Connect: worker, Consumers: consumers.New(options.Cluster, options.Cluster.Config().Settings),
		Session: state.NewSession(options.Topic), Store: options.Store, Keys: look.keys, Sandbox: options.Embedded,
	}
	env.Session.Uncommitted = options.Cluster.Config().Settings.Uncommitted()
	root := &model{env: env, options: options, look: look, school: lesson.NewSchool(env, options.Workshop), tty: newTTY(life, options.In, options.Out)}
	env.InFront = func(ctx context.Context) bool { return ctx.Value(pageKey{}) == root.top() }
	env.Front = root.front
	root.restyle()
	return root, nil
}

// Bubble Tea's renderer wakes for each frame, changed or not: more of them cost idle time, and fewer delay a key.
const framesPerSecond = 50

// The producer gets this long to flush and abort once the screen has gone.
const windDown = 10 * time.Second

// Run shows the UI until the user quits, the terminal closes or ctx ends. It then settles what the producer holds, and says how that went.
func Run(ctx context.Context, options Options) error {
	life, end := context.WithCancel(context.Background())
	defer end()
	root, err := newModel(life, options)
	if err != nil {
		return err
	}
	tty := root.tty
	program := tea.NewProgram(root, tea.WithFPS(framesPerSecond), tea.WithInput(tty.input), tea.WithOutput(screenFile{options.Out, tty.output}),
		tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithoutSignalHandler())
	defer tty.watch(program)()
	stopped, err := root.show(ctx, program, end)

	messages := terminal.NewOutput(life, options.Err)
	for _, line := range stopped {
		fmt.Fprintln(messages, text.Safe(line))
	}
	err = errors.Join(err, root.school.Close())
	leaving, cancel := context.WithTimeout(context.Background(), windDown)
	defer cancel()
	var consumers sync.WaitGroup
	consumers.Go(func() { root.env.Consumers.Close(leaving) })
	err = errors.Join(err, settle(root.env, messages))
	consumers.Wait()
	// A terminal that takes nothing cannot be told so.
	_, _ = tty.output.Drain(time.Second), messages.Drain(time.Second)
	return err
}

// show runs the program, and ends the UI's life. It returns with the terminal restored, and says what it had to stop.
func (m *model) show(ctx context.Context, program *tea.Program, end func()) (stopped []string, err error) {
	restore := func() {
		// The process is about to end, so there is nobody to hand an error to.
		if !m.tty.handedOver.Load() {
			_ = program.ReleaseTerminal()
		}
	}
	task.OnPanic(restore)
	defer task.OnPanic(func() {})
	running, finish := context.WithCancel(context.Background())
	var failure error
	task.Go(func() {
		defer finish()
		_, failure = program.Run()
	})
	select {
	case <-running.Done():
	case <-ctx.Done():
	case <-m.tty.closed:
	}
	for _, job := range m.env.Outbox.Jobs() {
		stopped = append(stopped, "Stopped "+job+" before its end.")
	}
	end()
	task.Go(program.Quit)
	// The records must not wait for a screen that does not answer.
	const patience = 3 * time.Second
	select {
	case <-running.Done():
		err = failure
	case <-m.tty.abandoned:
	case <-time.After(patience):
		restore()
	}
	if note := m.tty.stopNote.Load(); note != nil {
		stopped = append(stopped, *note)
	}
	return stopped, err
}

func settle(env *views.Env, out io.Writer) error {
	ctx, cancel := context.WithTimeout(context.Background(), state.FlushTime(windDown, env.Producer.Settings()))
	defer cancel()
	if records := env.Outbox.Unsettled(); records > 0 {
		fmt.Fprintf(out, "Flushing %s, for up to %s…\n", text.Plural(records, "record"), windDown)
	}
	closing := env.Outbox.Close(ctx)
	if closing.AbortErr != nil && ctx.Err() != nil {
		closing.AbortErr = state.AbortByNewProducer(env.Cluster, env.Producer.Settings())
	}
	if closing.Total() > 0 {
		fmt.Fprintln(out, "Flushed "+report.Tally(closing.Tally)+".")
	}
	if id := closing.Transaction.ID; closing.AbortErr != nil {
		return fmt.Errorf("transaction %s was not aborted, and stays open until it times out: %s", id, kafka.Cause(closing.AbortErr))
	} else if id != "" {
		fmt.Fprintf(out, "Aborted transaction %s, with %s.\n", text.Safe(id), text.Plural(closing.Transaction.Records, "record"))
	}
	if lost := closing.Failed + closing.Unknown; lost > 0 {
		return errors.New("not known to be stored: " + text.Plural(lost, "record"))
	}
	return nil
}
