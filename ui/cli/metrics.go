package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"batchscope/kafka/export/metrics"
)

func (s *shared) metricsCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "metrics",
		Short: "Serve lag and partition figures to Prometheus",
		Long: `Serves /metrics under Kafka Exporter's names until it is interrupted. Each scrape reads
the cluster anew. The first line of output is the page's URL.`,
		Args: cobra.NoArgs,
		RunE: s.reader(func(ctx context.Context, _ []string) error { return s.runMetrics(ctx, address) }),
	}
	command.Flags().StringVar(&address, "listen", "127.0.0.1:9308", "listen on `HOST:PORT`")
	return command
}

func (s *shared) runMetrics(ctx context.Context, address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return badFlag("listen", errors.New("give HOST:PORT, such as 127.0.0.1:9308"))
	}
	cluster, err := s.connect()
	if err != nil {
		return err
	}
	defer cluster.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		s.warn("the page has no login: anyone who can reach this machine can read the names and figures of topics and groups")
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metrics.Handler(cluster))
	routes.Handle("GET /{$}", http.RedirectHandler("/metrics", http.StatusFound))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { io.Closer(server).Close() })()
	fmt.Fprintf(s.Out, "http://%s/metrics\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
