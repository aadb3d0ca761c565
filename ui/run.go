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
	"batchscope/kafka/admin/connect"
	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/fleet"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/members"
	"batchscope/kafka/producer"
	"batchscope/kafka/task"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/live"
	"batchscope/kafka/traffic/proxy"
	"batchscope/kafka/traffic/recording"
	"batchscope/state"
	"batchscope/state/configfile"
	"batchscope/state/storage"
	"batchscope/themes"
	"batchscope/ui/terminal"
	"batchscope/views"
	"batchscope/views/lesson"
	"batchscope/views/words/report"
)

// Options is how the UI is to run.
type Options struct {
	// Recording, if set, is played in place of a cluster.
	Recording *recording.Recording
	// Program is the version that a saved recording names.
	Program string
	Cluster *kafka.Cluster
	// Source may be nil. It is given if other clients or a recording share its journal.
	Source *live.Source
	// Proxy is nil unless one is running.
	Proxy *proxy.Proxy
	// Company has the embedded company's clients, if it runs in this process.
	Company *fleet.Fleet
	// Nodes controls the brokers. If it is nil, the UI looks whether the cluster is a demo on this machine.
	Nodes nodes.Control
	// Embedded means that the cluster is ours alone.
	Embedded bool
	// Hosting means that we serve the cluster to a room.
	Hosting bool
	View    views.Name
	Topic   string
	Theme   string
	Store   *storage.Store
	Config  configfile.Config
	// Profile is the one in use, if it has a name.
	Profile configfile.Profile
	// ConnectionFile is the path that -F gave, made absolute.
	ConnectionFile string
	Warnings       []string
	// Tracer may be nil.
	Tracer   producer.Tracer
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
	// The caller has reported any mistake.
	look, _ := readLook(options.Config, options.Theme)
	env := &views.Env{Life: life, Session: state.NewSession(options.Topic), Store: options.Store, Keys: look.keys}
	root := &model{env: env, options: options, look: look, tty: newTTY(life, options.In, options.Out)}
	root.injections = map[*producer.SendQueue]*views.Request{}
	env.InFront = func(ctx context.Context) bool { return ctx.Value(pageKey{}) == root.top() }
	env.Front, env.Rester, env.Session.Still = root.front, root.rester, options.Config.NoMotion
	root.tty.mouse.Store(!options.Config.NoMouse)
	if options.Recording != nil {
		root.openReplay(options.Recording)
	} else if err := root.connect(); err != nil {
		return nil, err
	}
	var events *journal.Journal
	if root.live != nil {
		events = root.live.Journal
	}
	root.controller = lesson.NewController(env, events, options.Workshop, options.Nodes)
	root.restyle()
	return root, nil
}

// connect makes the clients of a live run.
func (m *model) connect() error {
	env, options := m.env, m.options
	chosen := options.Cluster.Config().Settings
	schemas, err := schema.NewLibrary(chosen)
	worker, connectErr := connect.New(chosen)
	if err = cmp.Or(err, connectErr); err != nil {
		return err
	}
	m.live = options.Source
	if m.live == nil {
		m.live = live.New(options.Cluster, &journal.Journal{})
		m.live.Journal.KeepRecent()
	}
	env.Source, env.Own, env.Cluster, env.Sandbox = m.live, producer.ClientOf(options.Cluster), options.Cluster, options.Embedded
	env.Polls = m.live.Polls
	if !options.Embedded {
		env.Profile, env.ConnectionFile = options.Profile.Name, options.ConnectionFile
	}
	env.Producer = producer.New(options.Cluster, chosen, m.live.Journal)
	env.Producer.Tracer, env.Proxy, env.Hosting = options.Tracer, options.Proxy, options.Hosting
	env.SendQueue, env.Consumers = producer.NewSendQueue(env.Producer), members.New(options.Cluster, chosen, m.live.Journal)
	company := options.Company
	if options.Cluster.CheckWritable() != nil {
		// The company has a connection of its own, which read-only mode does not guard.
		company = nil
	}
	env.Fleet = fleet.New(options.Cluster, m.live.Journal, company)
	env.Schemas, env.Connect, env.Session.Uncommitted = schemas, worker, chosen.Uncommitted()
	return nil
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
		tea.WithAltScreen(), tea.WithoutSignalHandler())
	defer tty.watch(program)()
	stopped, err := root.show(ctx, program, end)

	messages := terminal.NewOutput(life, options.Err)
	for _, line := range stopped {
		fmt.Fprintln(messages, text.Safe(line))
	}
	err = errors.Join(err, root.finish(messages))
	// A terminal that takes nothing cannot be told so.
	_, _ = tty.output.Drain(time.Second), messages.Drain(time.Second)
	return err
}

// finish closes our clients, and then waits for the background work.
// That comes last because a send is added to the history only when its turn in the send queue has come.
func (m *model) finish(messages io.Writer) error {
	defer m.env.Background.Wait()
	if !m.env.Live() {
		return nil
	}
	err := m.controller.Close()
	leaving, cancel := context.WithTimeout(context.Background(), windDown)
	defer cancel()
	var consumers sync.WaitGroup
	defer consumers.Wait()
	consumers.Go(func() { m.env.Consumers.Close(leaving) })
	return errors.Join(err, settle(m.env, messages))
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
	for _, job := range m.env.Background.Jobs() {
		stopped = append(stopped, "Stopped "+job+" before it had finished.")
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

// settle closes all of our producers at once, and the consumers that were added in the picture.
func settle(env *views.Env, out io.Writer) error {
	if records := recordsToFlush(env); records > 0 {
		fmt.Fprintf(out, "Flushing %s, for up to %s…\n", text.Plural(records, "record"), windDown)
	}
	var added []producer.Closing
	var closing sync.WaitGroup
	closing.Go(func() { added = closeFleet(env) })
	own := env.SendQueue.CloseWithin(windDown)
	closing.Wait()

	all := append(added, own)
	var total producer.Tally
	for _, closed := range all {
		total = total.Plus(closed.Tally)
	}
	if total.Total() > 0 {
		fmt.Fprintln(out, "Flushed "+report.Tally(total)+".")
	}
	var unaborted []error
	for _, closed := range all {
		unaborted = append(unaborted, reportAbort(closed, out))
	}
	if err := errors.Join(unaborted...); err != nil {
		return err
	}
	if lost := total.Failed + total.Unknown; lost > 0 {
		return errors.New("not known to be stored: " + text.Plural(lost, "record"))
	}
	return nil
}

// recordsToFlush counts the unsettled records, without those that closeFleet abandons.
func recordsToFlush(env *views.Env) int64 {
	records := env.SendQueue.Unsettled()
	if !env.Sandbox {
		records += env.Fleet.Unsettled()
	}
	return records
}

// closeFleet does not flush sample records to a cluster that ends too, and that may have been left unable to store them.
func closeFleet(env *views.Env) []producer.Closing {
	if !env.Sandbox {
		return env.Fleet.Close(windDown)
	}
	ended, end := context.WithCancel(context.Background())
	end()
	env.Fleet.Abandon(ended)
	return nil
}

func reportAbort(closed producer.Closing, out io.Writer) error {
	id := closed.Transaction.ID
	if closed.AbortErr != nil {
		return fmt.Errorf("transaction %s was not aborted, and stays open until it times out: %s",
			id, kafka.Cause(closed.AbortErr))
	}
	if id != "" {
		records := text.Plural(closed.Transaction.Records, "record")
		fmt.Fprintf(out, "Aborted transaction %s, with %s.\n", text.Safe(id), records)
	}
	return nil
}
