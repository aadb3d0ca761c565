package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"batchscope/demo"
	"batchscope/kafka"
)

// Screen is the terminal UI, which this package starts and does not import.
type Screen struct {
	Views, Themes []string
	Run           func(context.Context, Launch) error
}

// Launch is how the terminal UI is to start.
type Launch struct {
	Cluster            *kafka.Cluster
	Embedded           bool
	View, Topic, Theme string
	NoHistory          bool
}

func (s *shared) screenCommand() *cobra.Command {
	var launch Launch
	command := &cobra.Command{
		Use:   "batchscope",
		Short: "Watch records flow through Apache Kafka",
		Long: `batchscope shows a real producer at work, from the serializer to the stored
batch and the group that reads it.

With no command it opens the terminal UI: on the cluster that -b names, or else
on an embedded one that needs nothing installed.`,
		Example: `  batchscope
  batchscope -b localhost:9092 --view tail --topic orders`,
		RunE: s.action(func(ctx context.Context, _ []string) error { return s.runScreen(ctx, launch) }),
	}
	flags := command.Flags()
	flags.StringVar(&launch.View, "view", "", "open on this view, by `NAME`: "+strings.Join(s.Screen.Views, ", "))
	flags.StringVar(&launch.Topic, "topic", "", "open on this `TOPIC`")
	flags.StringVar(&launch.Theme, "theme", "", "colours, by `NAME`: "+strings.Join(s.Screen.Themes, ", ")+" (default $BATCHSCOPE_THEME, else auto)")
	flags.BoolVar(&launch.NoHistory, "no-history", false, "keep no history of what the composer sends (or set $BATCHSCOPE_NO_HISTORY)")
	return command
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
	config, err := s.config()
	if err = cmp.Or(checkChoice("view", launch.View, s.Screen.Views), checkChoice("theme", launch.Theme, s.Screen.Themes), err); err != nil {
		return err
	}
	if s.json || !s.typedAt() || !isTerminal(s.Out) {
		return misuse("the UI needs a terminal. For scripts and pipes there are commands: " +
			"topics, partition, produce, consume, batches, lag, compare and demo. See `batchscope --help`")
	}
	if launch.Embedded = config.Brokers == nil; launch.Embedded {
		embedded, err := demo.Start(0)
		if err != nil {
			return fmt.Errorf("the embedded cluster did not start: %w", err)
		}
		defer embedded.Close()
		config.Brokers, launch.Topic = embedded.Addresses, cmp.Or(launch.Topic, demo.CourierGPS)
	}
	if launch.Cluster, err = kafka.Open(config); err != nil {
		return err
	}
	defer launch.Cluster.Close()
	return s.Screen.Run(ctx, launch)
}

func (s *shared) demoCommand() *cobra.Command {
	var port int
	command := &cobra.Command{
		Use:   "demo",
		Short: "Serve the embedded cluster to other clients",
		Long: `Serves the embedded three-broker cluster on loopback until it is interrupted.
The first line of output is its bootstrap addresses. Its data is kept in memory.`,
		Args: cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error { return s.runDemo(ctx, port) }),
	}
	command.Flags().IntVar(&port, "port", 19092, "the first of three `PORT`s in a row; 0 picks free ones")
	return command
}

func (s *shared) runDemo(ctx context.Context, port int) error {
	const highestFirstPort = 65533
	if port < 0 || port > highestFirstPort {
		return badFlag("port", fmt.Errorf("give a number from 0 to %d", highestFirstPort))
	}
	cluster, err := demo.Start(port)
	if err != nil {
		return &kafka.Problem{What: "the embedded cluster did not start: " + err.Error(), Try: "Choose other ports with --port, or free ones with --port 0"}
	}
	defer cluster.Close()
	if err := cluster.AwaitTraffic(ctx); err != nil {
		return err
	}
	fmt.Fprintln(s.Out, strings.Join(cluster.Addresses, ","))
	fmt.Fprintf(s.Err, "Serving until ctrl+c. In another terminal: batchscope -b %s\n", cluster.Addresses[0])
	<-ctx.Done()
	return nil
}
