package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"batchscope/demo"
	"batchscope/demo/lessons"
	"batchscope/kafka"
	"batchscope/kafka/connect"
	"batchscope/kafka/produce"
	"batchscope/kafka/schema"
	"batchscope/state"
	"batchscope/ui/spans"
)

// Screen is the terminal UI, which this package starts and does not import.
type Screen struct {
	Views, Themes []string
	// Check reports a mistake in what the config file says of the UI.
	Check func(state.Config) error
	Run   func(context.Context, Launch) error
}

// Launch is how the terminal UI is to start.
type Launch struct {
	Cluster            *kafka.Cluster
	Embedded           bool
	View, Topic, Theme string
	NoHistory          bool
	Config             state.Config
	Profile            state.Profile
	Tracer             produce.Tracer
	Workshop           lessons.Workshop
	// Warnings are shown at the start.
	Warnings []string
	// Switch is called by a UI that is about to end, so that it is run again on another profile.
	Switch func(profile, theme string)
}

func (s *shared) screenCommand() *cobra.Command {
	var launch Launch
	command := &cobra.Command{
		Use:   "batchscope",
		Short: "Watch records flow through Apache Kafka",
		Long: `batchscope shows a real producer at work, from the serializer to the stored
batch and the group that reads it.

With no command it opens the terminal UI: on the cluster that -b, -F or a profile
names, or else on an embedded one that needs nothing installed.`,
		Example: `  batchscope
  batchscope -b localhost:9092 --view tail --topic orders
  batchscope -F client.properties --read-only`,
		RunE: s.action(func(ctx context.Context, _ []string) error { return s.runScreen(ctx, launch) }),
	}
	flags := command.Flags()
	flags.StringVar(&launch.View, "view", "", "open on this view, by `NAME`: "+strings.Join(s.Screen.Views, ", "))
	flags.StringVar(&launch.Topic, "topic", "", "open on this `TOPIC`")
	s.declareScreenFlags(command, &launch)
	return command
}

func (s *shared) declareScreenFlags(command *cobra.Command, launch *Launch) {
	flags := command.Flags()
	flags.StringVar(&launch.Theme, "theme", "", "colours, by `NAME`: "+strings.Join(s.Screen.Themes, ", ")+" (default $BATCHSCOPE_THEME, else the config's, else auto)")
	flags.StringVar((*string)(&launch.Workshop.Language), "lang", "en", "the lessons' language: `en|ru`")
	flags.BoolVar(&launch.NoHistory, "no-history", false, "keep no history of what the composer sends (or set $BATCHSCOPE_NO_HISTORY)")
}

func checkChoice(flag, value string, choices []string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return badFlag(flag, fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", ")))
}

func (s *shared) runScreen(ctx context.Context, launch Launch) error {
	launch.Theme = cmp.Or(launch.Theme, s.Getenv("BATCHSCOPE_THEME"))
	launch.NoHistory = launch.NoHistory || s.Getenv("BATCHSCOPE_NO_HISTORY") != ""
	var mistake error
	launch.Config, mistake = s.userConfig()
	themes := slices.AppendSeq(slices.Clone(s.Screen.Themes), maps.Keys(launch.Config.Themes))
	_, err := s.config()
	if err = cmp.Or(checkChoice("view", launch.View, s.Screen.Views), checkChoice("theme", launch.Theme, themes), checkLanguage(launch.Workshop.Language), err); err != nil {
		return err
	}
	// A mistake in the config file must not keep someone on call from their cluster.
	if mistake = cmp.Or(mistake, s.Screen.Check(launch.Config)); mistake != nil {
		launch.Warnings = []string{mistake.Error() + ". batchscope goes on without that."}
		s.warn(mistake.Error())
	}
	if s.json || !s.typedAt() || !isTerminal(s.Out) {
		return misuse("the UI needs a terminal. For scripts and pipes there are commands, " +
			"such as topics, produce, consume, batches, lag, check and demo. See `batchscope --help`")
	}
	exporter, warnings, stopTracing := s.exporter(ctx)
	defer stopTracing()
	launch.Warnings = append(launch.Warnings, warnings...)
	return s.showClusters(ctx, launch, exporter)
}

// showClusters runs the UI on one cluster after another. If the next cannot be opened, the last is shown again with the reason.
func (s *shared) showClusters(ctx context.Context, launch Launch, exporter *spans.Exporter) error {
	stop, err := launch.aim(*s.resolved)
	if err != nil {
		return err
	}
	defer func() { stop() }()
	for {
		next := ""
		launch.Switch = func(profile, theme string) { next, launch.Theme = profile, theme }
		launch.Tracer = exporter.Tracer(launch.Cluster)
		err := s.Screen.Run(ctx, launch)
		if next == "" || ctx.Err() != nil {
			return err
		}
		if launch.View, launch.Topic, launch.Warnings, launch.Workshop.First = "", "", nil, nil; err != nil {
			launch.Warnings = []string{err.Error()}
		}
		if stopNext, err := s.switchTo(ctx, &launch, next); err != nil {
			launch.Warnings = append(launch.Warnings, "Still on the same cluster, since "+next+" did not open: "+err.Error())
		} else {
			stop()
			stop = stopNext
		}
	}
}

// switchTo takes nothing along of the flags that named the first cluster, but for --read-only.
func (s *shared) switchTo(ctx context.Context, launch *Launch, name string) (stop func(), err error) {
	profile, err := launch.Config.Profile(name)
	if err != nil {
		return nil, err
	}
	next, err := s.layer(ctx, profile, nil, nil)
	if err != nil {
		return nil, err
	}
	// What could reach the last cluster's brokers must not be used on this one's.
	aimed := *launch
	aimed.Workshop.Nodes = nil
	if stop, err = aimed.aim(next); err == nil {
		*launch = aimed
	}
	return stop, err
}

func (l *Launch) aim(c connection) (stop func(), err error) {
	_, registryErr := schema.NewLibrary(c.Settings)
	if _, err := connect.New(c.Settings); cmp.Or(registryErr, err) != nil {
		return nil, usageError{cmp.Or(registryErr, err)}
	}
	cluster, embedded, stop, err := openOrEmbed(c.Config)
	if err != nil {
		return nil, err
	}
	l.Cluster, l.Embedded, l.Profile, l.Warnings = cluster, embedded != nil, *cmp.Or(c.profile, &state.Profile{}), append(l.Warnings, c.warnings...)
	if warning := c.warningForKeys(); warning != "" {
		l.Warnings = append(l.Warnings, warning)
	}
	if l.Embedded {
		l.Topic, l.Workshop.Nodes = cmp.Or(l.Topic, demo.CourierGPS), embedded.Stagehand
	}
	return stop, nil
}
