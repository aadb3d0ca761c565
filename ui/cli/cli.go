// Package cli is the command line: a second face on the kafka layer that the screens use.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"batchscope/kafka"
	"batchscope/kafka/settings"
	"batchscope/ui/text"
)

// The exit codes.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

const brokersVariable = "BATCHSCOPE_BROKERS"

// App is the program's surroundings.
type App struct {
	Version  string
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
	Screen   Screen
}

// shared holds the flags that every command takes.
type shared struct {
	App
	brokers  string
	pairs    []string
	preset   string
	readOnly bool
	json     bool
	// command is set once it has accepted its arguments. Any earlier error is wrong usage.
	command *cobra.Command
}

// usageError is a mistake in the arguments or settings.
type usageError struct{ error }

func misuse(message string) error { return usageError{errors.New(message)} }

func badFlag(name string, err error) error { return usageError{fmt.Errorf("--%s: %w", name, err)} }

// errReported ends a command that has already said what failed.
var errReported = errors.New("failed in part")

// Run runs a command line and returns its exit code.
func (app App) Run(ctx context.Context, args []string) int {
	s := &shared{App: app}
	root := s.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	switch {
	// Whoever closed the pipe has all that they wanted.
	case err == nil, errors.Is(err, syscall.EPIPE):
		return exitDone
	case errors.Is(err, errReported):
		return exitFailed
	case s.command == nil:
		// Cobra sets its suggestions on lines of their own.
		s.warn(strings.Join(strings.Fields(strings.Replace(err.Error(), "\n\n", ". ", 1)), " "))
		fmt.Fprintf(s.Err, "See `%s --help`.\n", command.CommandPath())
		return exitUsage
	case misused:
		s.warn(err.Error())
		return exitUsage
	case ctx.Err() != nil:
		s.warn("interrupted")
		return exitFailed
	default:
		s.warn(err.Error())
		return exitFailed
	}
}

func (s *shared) rootCommand() *cobra.Command {
	root := s.screenCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage = s.Version, true, true
	root.SetVersionTemplate("batchscope {{.Version}}\n")
	root.SetIn(s.In)
	root.SetOut(s.Out)
	root.SetErr(s.Err)
	flags := root.PersistentFlags()
	flags.StringVarP(&s.brokers, "brokers", "b", "", "bootstrap `HOST:PORT,...` (default $"+brokersVariable+")")
	flags.StringArrayVarP(&s.pairs, "set", "X", nil, "a client setting by Kafka's name, as `key=value`; repeats")
	flags.StringVar(&s.preset, "preset", "", "producer settings by `NAME`: lowest-latency, throughput, safe or exactly-once")
	flags.BoolVar(&s.readOnly, "read-only", false, "refuse every write")
	flags.BoolVar(&s.json, "json", false, "print one JSON object a line")
	root.AddCommand(s.demoCommand(), s.topicsCommand(), s.partitionCommand(), s.produceCommand(),
		s.consumeCommand(), s.batchesCommand(), s.lagCommand(), s.compareCommand())
	return root
}

// action makes a command's RunE.
func (s *shared) action(run func(context.Context, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s.command = command
		return run(command.Context(), args)
	}
}

func (s *shared) given(flag string) bool { return s.command.Flags().Changed(flag) }

// needs checks that a command got its one argument.
func needs(name string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s, and got %d", command.Name(), name, len(args))
		}
		return nil
	}
}

// warn writes a line to stderr. It may hold text from a broker.
func (s *shared) warn(message string) { fmt.Fprintln(s.Err, "batchscope:", text.Safe(message)) }

// settings applies the preset, then -X, then more.
func (s *shared) settings(more ...string) (settings.Settings, error) {
	var pairs []string
	if s.preset != "" {
		preset, err := settings.FindPreset(s.preset)
		if err != nil {
			return settings.Settings{}, usageError{err}
		}
		pairs = preset.Pairs()
	}
	chosen, err := settings.Settings{}.With(append(append(pairs, s.pairs...), more...)...)
	if err != nil {
		return chosen, usageError{err}
	}
	return chosen, nil
}

// config has no brokers if no cluster is named.
func (s *shared) config() (kafka.Config, error) {
	chosen, err := s.settings()
	if err != nil {
		return kafka.Config{}, err
	}
	config := kafka.Config{Settings: chosen, ReadOnly: s.readOnly}
	list := s.brokers
	// An empty -b, as from an unset shell variable, must not fall back on another cluster.
	if !s.given("brokers") {
		if list = chosen.Value(settings.Bootstrap); list == "" {
			list = s.Getenv(brokersVariable)
		}
		if list == "" {
			return config, nil
		}
	}
	if config.Brokers, err = settings.ParseBrokers(list); err != nil {
		return config, usageError{err}
	}
	return config, nil
}

var errNoCluster = misuse("no cluster is named. Give -b HOST:PORT or set " + brokersVariable +
	"; `batchscope demo` starts a cluster to try, on 127.0.0.1:19092")

// connect opens the named cluster. The caller closes it.
func (s *shared) connect() (*kafka.Cluster, error) {
	config, err := s.config()
	if err != nil {
		return nil, err
	}
	if config.Brokers == nil {
		return nil, errNoCluster
	}
	return kafka.Open(config)
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

func (s *shared) typedAt() bool {
	file, ok := s.In.(*os.File)
	return ok && isTerminal(file)
}
