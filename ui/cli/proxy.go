package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"batchscope/demo/cluster"
	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/proxy"
	"batchscope/state/storage"
)

const defaultProxyPort = 19192

type proxyFlags struct {
	proxy.Options
	faults []string
	client string
	yes    bool
	report reportFlags
	launch Launch
}

func (s *shared) proxyCommand() *cobra.Command {
	var f proxyFlags
	command := &cobra.Command{
		Use:   "proxy [-- COMMAND ARGS]",
		Short: "Watch an application's Kafka traffic and inject faults",
		Long: `Runs a proxy between your application and a Kafka cluster. Set the application's
bootstrap address to the address of the proxy. The proxy uses the cluster that
you specify with -b, -F or a profile, or else starts an embedded cluster.

In a terminal, it opens the Apps screen of the UI. Otherwise, it prints its
address, and prints a report on the clients when it is interrupted.

If you specify a COMMAND, the proxy runs it and prints the report when it exits.
The proxy's address replaces {bootstrap} in the arguments, and is also set in
KAFKA_BOOTSTRAP_SERVERS and SPRING_KAFKA_BOOTSTRAP_SERVERS.`,
		Example: `  batchscope proxy -F client.properties
  batchscope proxy --fault lose-ack --fail-on duplicates \
    -- python app.py {bootstrap}`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && command.ArgsLenAtDash() != 0 {
				return fmt.Errorf("put -- before the command to run, as in: batchscope proxy -- %s", args[0])
			}
			return nil
		},
		RunE: s.action(func(ctx context.Context, args []string) error { return s.runProxy(ctx, &f, args) }),
	}
	flags := command.Flags()
	flags.IntVar(&f.Port, "port", defaultProxyPort,
		"the bootstrap `PORT`; the brokers use the ports after it, and 0 chooses free ports")
	flags.StringVar(&f.Listen, "listen", "",
		"listen on this `HOST`; must be a loopback address if the proxy logs in to the cluster (default 127.0.0.1)")
	flags.StringVar(&f.Advertise, "advertise", "",
		"tell clients to connect to this `HOST` (default: the address that they used to reach the proxy)")
	flags.BoolVar(&f.AllowOtherUsers, "allow-other-users", false,
		"allow all users of this machine to connect, which lets them use the proxy's login")
	flags.StringArrayVar(&f.faults, "fault", nil, "inject a `FAULT`: "+fault.Forms+" (repeatable)")
	flags.StringVar(&f.client, "client", "", "inject faults only for the clients with this `NAME`: a client id, or the name of a local program")
	flags.BoolVar(&f.yes, "yes", false, "allow rebalance, redeliver, corrupt, a hold of a consumer's requests and "+
		"error=OFFSET_OUT_OF_RANGE on the cluster that you specify")
	f.report.declare(command)
	s.declareScreenFlags(command, &f.launch)
	return command
}

func (s *shared) checkProxyFlags(f *proxyFlags) error {
	const highestPort = 65535
	f.Listen = strings.Trim(f.Listen, "[]")
	if _, _, err := net.SplitHostPort(f.Listen); err == nil {
		return badFlag("listen", errors.New("expected a host without a port: set the port with --port"))
	}
	if f.Port < 0 || f.Port > highestPort {
		return badFlag("port", fmt.Errorf("must be from 0 to %d", highestPort))
	}
	for _, typed := range f.faults {
		rule, err := fault.Parse(typed)
		if err != nil {
			return badFlag("fault", err)
		}
		if s.given("client") {
			rule.Client = &f.client
		}
		f.Faults = append(f.Faults, rule)
	}
	return s.checkReportFlags(f.report)
}

func (s *shared) runProxy(ctx context.Context, f *proxyFlags, args []string) error {
	if err := s.checkProxyFlags(f); err != nil {
		return err
	}
	if _, err := s.config(); err != nil {
		return err
	}
	onScreen := len(args) == 0 && s.checkTerminal() == nil
	if onScreen {
		if err := s.prepareScreen(&f.launch, s.Screen.Views); err != nil {
			return err
		}
	}
	launch, events := &f.launch, &journal.Journal{Content: f.launch.record.contents}
	if onScreen {
		events.KeepRecent()
	}
	// An application expects topics to be made on first use, as on Apache Kafka. The company's clients are no part of its report.
	stop, err := launch.connectWith(*s.resolved, events, cluster.Options{CreateTopics: true})
	if err != nil {
		return err
	}
	defer stop()
	if err := checkConsent(f, launch); err != nil {
		return err
	}
	if err := s.useScript(ctx, launch); err != nil {
		return err
	}
	launch.Topic, f.Content, f.Emit = "", events.Content, events.Append
	if !onScreen {
		f.Emit, f.ReportOnly = s.warningOfRefusals(events), !s.given("record")
	}
	if f.Port != 0 && !launch.Embedded {
		s.keepPorts(&f.Options, launch.Cluster)
	}
	if launch.Proxy, err = s.startProxy(ctx, launch.Cluster, f.Options, len(args) > 0); err != nil {
		return err
	}
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	launch.Source.WatchReplication(watching)
	finishRecording, err := s.record(launch.record, launch.Source, launch.recordingHeader())
	if err != nil {
		launch.Proxy.Close(0)
		return err
	}
	failure := s.serveProxy(ctx, launch, onScreen, args)
	launch.Source.AwaitReplication()
	snapshot := events.Snapshot()
	failure = errors.Join(failure, finishRecording())
	if failure != nil {
		s.warn(failure.Error())
	}
	err = s.finishReport(newClientReport(snapshot, true), f.report)
	// With --fail-on the verdict has named them. A person who quits the UI early has not failed a test.
	if len(f.report.failOn) == 0 {
		for _, unused := range snapshot.UnusedFaults {
			s.warn(describeUnused(unused))
		}
	}
	if failure != nil || len(snapshot.UnusedFaults) > 0 && !onScreen {
		return errReported
	}
	return err
}

// checkConsent refuses the faults that could disturb a group or lose records without the user's word.
func checkConsent(f *proxyFlags, launch *Launch) error {
	for _, rule := range f.Faults {
		if err := rule.CheckAllowed(launch.Cluster); err != nil {
			return badFlag("fault", err)
		}
		if consequence := rule.Consequence(); consequence != "" && !launch.Embedded && !f.yes {
			return usageError{fmt.Errorf("the fault %s needs --yes on a cluster that you specify. %s",
				rule, consequence)}
		}
	}
	return nil
}

// keepPorts makes a proxy on a fixed port give each broker the port that it had in the last run.
func (s *shared) keepPorts(options *proxy.Options, cluster *kafka.Cluster) {
	port, address := options.Port, cluster.Address()
	earlier, err := storage.LoadProxyPorts(port, address)
	if err != nil {
		s.warn("failed to load the broker ports of the previous run: " + err.Error())
	}
	options.Ports = earlier
	var warning sync.Once
	options.PortsChanged = func(ports []proxy.BrokerPort) {
		if err := storage.SaveProxyPorts(port, address, ports); err != nil {
			warning.Do(func() { s.warn("failed to save the broker ports for the next run: " + err.Error()) })
		}
	}
}

// startProxy takes a free port for a command if the usual one is taken, since the command is told which it is.
func (s *shared) startProxy(ctx context.Context, cluster *kafka.Cluster, options proxy.Options, forCommand bool) (*proxy.Proxy, error) {
	p, err := proxy.Start(cluster, options)
	if errors.Is(err, syscall.EADDRINUSE) && forCommand && !s.given("port") {
		options.Port, options.Ports, options.PortsChanged = 0, nil, nil
		p, err = proxy.Start(cluster, options)
	}
	switch {
	case errors.Is(err, proxy.ErrLendsLogin):
		return nil, badFlag("listen", err)
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, &kafka.Problem{
			What: "failed to start the proxy: " + err.Error(),
			Try:  "Choose another port with --port, or use --port 0 to choose a free one",
		}
	case err != nil:
		return nil, fmt.Errorf("failed to start the proxy: %w", err)
	}
	if err := p.Reach(ctx); err != nil {
		p.Close(0)
		return nil, err
	}
	if p.Exposed() {
		s.warn("the proxy has no TLS and no login: anyone who can reach this machine can reach the cluster through it")
	}
	return p, nil
}

// serveProxy returns with the proxy closed.
func (s *shared) serveProxy(ctx context.Context, launch *Launch, onScreen bool, args []string) error {
	// What an application wrote just before its end has yet to be passed on.
	const afterCommand = 10 * time.Second
	p := launch.Proxy
	switch {
	case len(args) > 0:
		defer p.Close(afterCommand)
		return s.runApplication(ctx, args, p.Address())
	case onScreen:
		defer p.Close(0)
		launch.View = cmp.Or(launch.View, "apps")
		return s.Screen.Run(ctx, *launch)
	}
	defer p.Close(200 * time.Millisecond)
	fmt.Fprintln(s.Out, p.Address())
	fmt.Fprintf(s.Err, "The proxy is forwarding to %s. Press ctrl+c to stop it and print the report.\n",
		text.Safe(launch.Cluster.Address()))
	<-ctx.Done()
	return nil
}

// warningOfRefusals says each reason at once, and once, since the application may wait for ever.
func (s *shared) warningOfRefusals(events *journal.Journal) func(event.Event) {
	const mostReasons = 100
	told := map[event.Problem]bool{}
	return func(e event.Event) {
		events.Append(e)
		if e.Refusal != nil && !told[e.Refusal.Problem] && len(told) < mostReasons {
			told[e.Refusal.Problem] = true
			s.warn(e.Refusal.String())
		}
	}
}
