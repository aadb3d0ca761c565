package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"batchscope/demo/cluster"
	"batchscope/kafka/admin/connect"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/live"
	"batchscope/kafka/traffic/recording"
	"batchscope/kafka/traffic/survey"
	"batchscope/views/words/maptext"
)

// Without --for, the command watches for at least shortestWatch, and then until the figures are known
// or longestWatch is over.
const shortestWatch, longestWatch = 5 * time.Second, 20 * time.Second

type mapFlags struct {
	infer, mermaid bool
	watchFor       time.Duration
	focus          []string
}

func (s *shared) mapCommand() *cobra.Command {
	var f mapFlags
	command := &cobra.Command{
		Use:   "map [RECORDING]",
		Short: "Show the map of services and topics, and the bottleneck",
		Long: `Prints the services and topics of a cluster with their rates and lag, and names
the reader that holds the system back. It watches the cluster for 5 to 20
seconds to measure the rates. With no cluster specified, it shows the sample
services of the embedded cluster.

A cluster knows its consumer groups, but not its producers. To see who writes,
run your services behind "batchscope proxy --record FILE", and pass that file
to this command. You can also add --infer, which reads a sample of recent
records and joins two topics if the same ids appear in one and then in the
other.

The command exits with code 1 if something could not be asked or read, so that
arrows or figures may be missing.`,
		Example: `  batchscope map -b localhost:19092
  batchscope map -b localhost:19092 --infer --mermaid
  batchscope map run.jsonl --json`,
		Args:              mayHave("RECORDING"),
		ValidArgsFunction: completeOneFile,
		RunE:              s.reader(func(ctx context.Context, args []string) error { return s.runMap(ctx, args, f) }),
	}
	flags := command.Flags()
	flags.BoolVar(&f.infer, "infer", false, "read a sample of records to find out which topic feeds which")
	flags.BoolVar(&f.mermaid, "mermaid", false, "print the map as a Mermaid flowchart")
	flags.DurationVar(&f.watchFor, "for", 0,
		"watch the cluster for this `DURATION`; 0 prints the map at once, without rates (default 5s to 20s)")
	flags.StringSliceVar(&f.focus, "focus", nil, "on a large cluster, watch and sample the topics `TOPIC,...` first")
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc("focus", s.onCluster(topicNames))
	return command
}

func completeOneFile(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

func (s *shared) runMap(ctx context.Context, args []string, f mapFlags) (err error) {
	var g *graph.Graph
	switch {
	case f.mermaid && s.json:
		return misuse("--mermaid and --json cannot be used together")
	case f.watchFor < 0:
		return badFlag("for", errors.New("must not be negative"))
	case len(args) == 0:
		g, err = s.mapCluster(ctx, f)
	case f.infer || s.given("for") || s.given("focus"):
		return misuse("--infer, --for and --focus need a cluster, and cannot be used with a recording")
	default:
		g, err = mapRecording(ctx, args[0])
	}
	if err != nil {
		return err
	}
	out := s.results()
	switch {
	case s.json:
		err = maptext.WriteJSON(out, g)
	case f.mermaid:
		err = maptext.WriteMermaid(out, g)
	default:
		err = writeMap(out, terminalWidth(s.Out), g)
	}
	err = cmp.Or(err, out.Flush())
	if len(g.Arrows) == 0 {
		s.warn("no service was found to read or write a topic")
	}
	gaps := slices.Clone(g.Gaps)
	if g.Inference.Problem != "" {
		gaps = append(gaps, "the records could not be sampled: "+g.Inference.Problem)
	}
	if links := g.Inference.Last; links != nil && links.Unsampled > 0 {
		gaps = append(gaps, "the limit on the sample left out "+text.Plural(links.Unsampled, "topic"))
	}
	for _, gap := range gaps {
		s.warn("the map may be incomplete: " + gap)
	}
	if err == nil && len(gaps) > 0 {
		return errReported
	}
	return err
}

// mapRecording gives the map at the end of a recording.
func mapRecording(ctx context.Context, path string) (*graph.Graph, error) {
	file, err := recording.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer io.Closer(file).Close()
	snapshot, damage := file.Fold(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	g := (&graph.Builder{Own: file.Client}).Build(snapshot)
	g.Loaded, g.Gaps = true, append(g.Gaps, file.Warnings...)
	if damage != nil {
		g.Gaps = append(g.Gaps, damage.Error())
	}
	return g, nil
}

func (s *shared) mapCluster(ctx context.Context, f mapFlags) (*graph.Graph, error) {
	config, err := s.config()
	if err != nil {
		return nil, err
	}
	events := &journal.Journal{}
	opened, embedded, stop, err := openOrEmbed(config, cluster.Options{Journal: events})
	if err != nil {
		return nil, err
	}
	defer stop()
	schemas, registryErr := schema.NewLibrary(opened.Config().Settings)
	worker, connectErr := connect.New(opened.Config().Settings)
	if err := cmp.Or(registryErr, connectErr); err != nil {
		return nil, usageError{err}
	}
	if embedded != nil {
		s.warn("no cluster is specified, so this is the map of the embedded cluster")
		err = embedded.AwaitTraffic(ctx)
	} else {
		_, err = opened.Metadata(ctx)
	}
	if err != nil {
		return nil, err
	}
	var focus []graph.ID
	for _, topic := range f.focus {
		if _, err := opened.Topic(ctx, topic); err != nil {
			return nil, err
		}
		focus = append(focus, graph.ID{Kind: graph.Topic, Name: topic})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	source := live.New(opened, events)
	watcher := survey.Watch(ctx, survey.Sources{
		Snapshots: source, Own: producer.ClientOf(opened), Cluster: opened, Polls: source.Polls, Connect: worker,
	})
	watcher.Focus(focus)
	if f.infer {
		watcher.Infer(ctx, func(string) decode.Decoder { return decode.Decoder{Schemas: schemas} })
	}
	if s.given("for") {
		return s.watchMap(ctx, watcher, f.watchFor, f.watchFor)
	}
	return s.watchMap(ctx, watcher, shortestWatch, longestWatch)
}

// watchMap returns the first graph after the shortest time that has all its figures, or else the one after the longest.
func (s *shared) watchMap(
	ctx context.Context, watcher *survey.Watcher, shortest, longest time.Duration,
) (*graph.Graph, error) {
	meter := s.newMeter()
	defer meter.clear()
	began := time.Now()
	// lastSurvey is when the final survey was asked for. It gives the figures of all that was not watched.
	var lastSurvey event.Time
	for {
		g, ok := watcher.Next(ctx)
		if !ok {
			return nil, ctx.Err()
		}
		watched := time.Since(began)
		meter.show(func() string {
			if g.Inference.Running {
				return maptext.Inference(text.English, g.Inference)
			}
			return "Measuring rates for " + text.Duration(watched.Round(time.Second))
		})
		switch {
		case !g.Loaded || g.Pending || g.Inference.Running:
		case watched < shortest || watched < longest && !g.IsMeasured():
		case longest == 0 || g.IsMeasured() || lastSurvey != 0 && g.Surveyed > lastSurvey:
			return g, nil
		case lastSurvey == 0:
			lastSurvey = event.Now()
			watcher.Refresh()
		}
	}
}
