package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"batchscope/demo"
	"batchscope/kafka"
)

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
	cluster, err := demo.Start(demo.Options{Port: port})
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
