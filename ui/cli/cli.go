// Package cli is the command line: a second interface to the kafka layer that the screens use.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/text"
	"batchscope/state/configfile"
	"batchscope/ui/terminal"
)

// The exit codes.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// App is the program's surroundings.
type App struct {
	Version  string
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
	Screen   Screen
	// ConfigPath is where the config file is, unless $BATCHSCOPE_CONFIG says otherwise.
	ConfigPath string
}

// shared holds the flags that every command takes.
type shared struct {
	App
	brokers, file, profile, logPath string
	pairs                           []string
	preset                          string
	readOnly                        bool
	json                            bool
	// command is set once it has accepted its arguments. Any earlier error is wrong usage.
	command          *cobra.Command
	userConfig       func() (configfile.Config, error)
	resolved         *connection
	noDefaultProfile bool
	library          *schema.Library
	// childErr takes the output of a command that batchscope runs.
	childErr io.Writer
	// piped means that another program reads Out.
	piped bool
	// log is nil without --log.
	log     *slog.Logger
	logFile io.Closer
}

// usageError is a mistake in the arguments or settings.
type usageError struct{ error }

func misuse(message string) error { return usageError{errors.New(message)} }

func badFlag(name string, err error) error { return usageError{fmt.Errorf("--%s: %w", name, err)} }

// errReported ends a command that has already said what failed.
var errReported = errors.New("failed in part")

// Run runs a command line and returns its exit code.
func (app App) Run(ctx context.Context, args []string) int {
	out, messages := terminal.NewOutput(ctx, app.Out), terminal.NewOutput(ctx, app.Err)
	var childErr io.Writer = messages
	if file, ok := app.Err.(*os.File); ok {
		childErr = file
	}
	piped := isPipe(app.Out)
	app.Out, app.Err = out, messages
	// After a signal a slow reader gets this long, counted from the signal, to take the rest.
	const readerTime, moment = 2 * time.Second, 200 * time.Millisecond
	var signalled atomic.Pointer[time.Time]
	defer context.AfterFunc(ctx, func() { signalled.Store(new(time.Now())) })()
	s := &shared{App: app, childErr: childErr, piped: piped}
	code := s.run(ctx, args, out)
	left := max(moment, readerTime-time.Since(*cmp.Or(signalled.Load(), new(time.Now()))))
	if err := out.Drain(left); err != nil {
		s.warn(err.Error())
		code = cmp.Or(code, exitFailed)
	}
	// There is nowhere left to report this.
	_ = messages.Drain(moment)
	return code
}

func (s *shared) run(ctx context.Context, args []string, out *terminal.Output) int {
	s.userConfig = sync.OnceValues(func() (configfile.Config, error) {
		return configfile.ReadConfig(cmp.Or(s.Getenv("BATCHSCOPE_CONFIG"), s.ConfigPath))
	})
	defer func() {
		if s.logFile != nil {
			s.logFile.Close()
		}
	}()
	root := s.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	switch {
	// Whoever closed the pipe has all that they wanted.
	case err == nil, errors.Is(err, syscall.EPIPE) && out.Err() != nil:
		return exitDone
	case errors.Is(err, errUnconfirmed):
		s.warn(err.Error())
		return exitUsage
	case errors.Is(err, errReported):
		return exitFailed
	case s.command == nil:
		s.warn(describeUsageError(err))
		fmt.Fprintf(s.Err, "Run `%s --help` for usage.\n", command.CommandPath())
		return exitUsage
	case misused:
		s.warn(err.Error())
		return exitUsage
	case ctx.Err() != nil:
		s.warn(strings.Join(append([]string{"interrupted"}, besidesInterrupt(err)...), ": "))
		return exitFailed
	default:
		s.warn(err.Error())
		return exitFailed
	}
}

// besidesInterrupt lists what else went wrong, such as a transaction that was left open.
func besidesInterrupt(err error) (failures []string) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range joined.Unwrap() {
			failures = append(failures, besidesInterrupt(one)...)
		}
	} else if !errors.Is(err, context.Canceled) {
		failures = []string{err.Error()}
	}
	return failures
}

func (s *shared) rootCommand() *cobra.Command {
	root := s.screenCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage = s.Version, true, true
	root.SetIn(s.In)
	root.SetOut(s.Out)
	root.SetErr(s.Err)
	flags := root.PersistentFlags()
	flags.StringVarP(&s.brokers, "brokers", "b", "",
		"connect to the brokers at `HOST:PORT,...` (default $"+brokersVariable+")")
	flags.StringVarP(&s.file, "config", "F", "", "read connection settings from `FILE`: Java properties, "+
		"a kcat .conf, a Java framework's properties or YAML, .env or appsettings.json")
	flags.StringVar(&s.profile, "profile", "",
		"connect with the profile `NAME` from the config file (default $BATCHSCOPE_PROFILE, then default_profile)")
	flags.StringVar(&s.logPath, "log", "", "append a debug log to `FILE`")
	flags.StringArrayVarP(&s.pairs, "set", "X", nil,
		"set a Kafka client setting as `key=value`, such as acks=1 (repeatable)")
	flags.StringVar(&s.preset, "preset", "",
		"use the producer preset `NAME`: lowest-latency, throughput, safe or exactly-once")
	flags.BoolVar(&s.readOnly, "read-only", false, "never write to the cluster")
	flags.BoolVar(&s.json, "json", false, "print results as JSON, one object per line")
	addGroup(root, "Send and read records",
		s.produceCommand(), s.consumeCommand(), s.journeyCommand(), s.batchesCommand(), s.partitionCommand(),
		s.compareCommand(), s.codeCommand())
	addGroup(root, "Inspect and manage a cluster",
		s.mapCommand(), s.topicsCommand(), s.brokersCommand(), s.groupsCommand(), s.lagCommand(),
		s.transactionsCommand(), s.checkCommand(), s.metricsCommand())
	addGroup(root, "Watch and test your own applications",
		s.proxyCommand(), s.testCommand(), s.reportCommand(), s.replayCommand())
	addGroup(root, "Learn Kafka", s.lessonCommand(), s.demoCommand())
	formatHelp(root)
	root.SetFlagErrorFunc(explainFlagError)
	s.addCompletions(root)
	return root
}

// action makes a command's RunE.
func (s *shared) action(run func(context.Context, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s.command = command
		if err := refuseBlanks(command, args); err != nil {
			return err
		}
		if s.logPath != "" {
			file, err := os.OpenFile(s.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
			if err != nil {
				return badFlag("log", err)
			}
			s.log, s.logFile = slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug})), file
			s.log.Info("start", "command", command.CommandPath(), "version", s.Version)
		}
		return run(command.Context(), args)
	}
}

func (s *shared) given(flag string) bool { return s.command.Flags().Changed(flag) }

// warn writes a line to stderr. It may contain text from a broker.
func (s *shared) warn(message string) {
	fmt.Fprintln(s.Err, "batchscope:", text.Safe(message))
	if s.log != nil {
		s.log.Warn(message)
	}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(file.Fd())
}

// isPipe also counts a socket, which some shells use for a pipe.
func isPipe(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

func (s *shared) typedAt() bool {
	file, ok := s.In.(*os.File)
	return ok && isTerminal(file)
}
