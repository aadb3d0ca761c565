package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/views/words/journeytext"
	"batchscope/views/words/report"
)

type journeyFlags struct {
	// formats holds only the flags that decode keys and values.
	formats                   consumeFlags
	from                      string
	mermaid, markdown, follow bool
}

func (s *shared) journeyCommand() *cobra.Command {
	var f journeyFlags
	command := &cobra.Command{
		Use:   "journey ID [TOPIC...]",
		Short: "Follow an id through the topics, and say where it stopped",
		Long: `Lists the records that hold an id, oldest first, with the groups that have
committed past each one, and says where the id has stopped. It searches the
named topics, or else all topics that are not internal. It does not join a
consumer group or commit offsets.

The id must be a whole word in a key, a value or a header: 4701 finds
order-4701, but not pay-4701dcda. Records are decoded by their schemas.

A record of an aborted or open transaction is marked as such. With --json it is
left out, unless you add -X isolation.level=read_uncommitted.

It exits with code 1 if no record is found, if a topic could not be read to its
end, or if the records with the id are more than ` + text.Count(journey.MostHops) + ` or exceed ` +
			text.Size(journey.MostHopBytes) + `.
A record that could not be decoded only causes a warning.

` + timeHelp,
		Example: `  batchscope journey order-7 -b localhost:19092
  batchscope journey order-7 orders payments -b localhost:19092 --from -3d
  batchscope journey order-7 -b localhost:19092 --markdown`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("journey requires the argument ID")
			}
			return nil
		},
		ValidArgsFunction: s.completeAfterID,
		RunE: s.reader(
			func(ctx context.Context, args []string) error { return s.runJourney(ctx, args, &f) },
		),
	}
	flags := command.Flags()
	flags.StringVar(&f.from, "from", "-1h", "search the records from this `TIME` on, or all of them with start")
	flags.BoolVar(&f.follow, "follow", false, "keep printing records with the id as they arrive")
	flags.BoolVar(&f.mermaid, "mermaid", false, "print the journey as a Mermaid flowchart")
	flags.BoolVar(&f.markdown, "markdown", false, "print the journey as a Markdown report, for a ticket")
	command.MarkFlagsMutuallyExclusive("follow", "markdown", "mermaid")
	f.formats.keyFormat.declare(command, "key-format", "decode keys")
	f.formats.valueFormat.declare(command, "value-format", "decode values")
	f.formats.keySchema.declareFile(command, "key-", "decode keys")
	f.formats.valueSchema.declareFile(command, "", "decode values")
	return command
}

func (s *shared) completeAfterID(
	command *cobra.Command, args []string, typed string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return s.onCluster(topicNames)(command, args, typed)
}

func (f *journeyFlags) query(s *shared, args []string) (query journey.Query, err error) {
	query = journey.Query{ID: args[0], Topics: args[1:]}
	if s.json && (f.mermaid || f.markdown) {
		return query, misuse("--json cannot be used together with --mermaid or --markdown")
	}
	if err := journey.CheckID(query.ID); err != nil {
		return query, usageError{err}
	}
	if from := strings.ToLower(strings.TrimSpace(f.from)); from != "start" && from != "beginning" {
		if query.From, err = text.ParseTime(f.from, time.Now()); err != nil {
			return query, badFlag("from", fmt.Errorf("expected start or a time: %w", err))
		}
		if err := checkTimeUnit("from", f.from); err != nil {
			return query, err
		}
		if query.From.After(time.Now()) {
			return query, badFlag("from", errors.New("that time is in the future"))
		}
	}
	decoder, err := f.formats.decoder(s)
	query.Decoder = func(string) decode.Decoder { return decoder }
	return query, err
}

func (s *shared) runJourney(ctx context.Context, args []string, f *journeyFlags) error {
	query, err := f.query(s, args)
	if err != nil {
		return err
	}
	cluster, err := s.connect()
	if err != nil {
		return err
	}
	defer cluster.Close()
	ctx, stop := s.whileRead(ctx)
	defer stop(nil)
	printer := s.newJourneyPrinter(f, s.repeatJourney(query, cluster))
	feed := journey.Watch(ctx, cluster, query)
	found := s.awaitJourney(ctx, feed, journey.Journey{Query: query})
	if errors.Is(context.Cause(ctx), errReaderGone) {
		return nil
	}
	if found.Err != nil && len(found.Hops) == 0 {
		return cmp.Or(ctx.Err(), found.Err)
	}
	if err := printer.print(found); err != nil {
		return err
	}
	for f.follow && found.Err == nil {
		next, running := feed.Next(ctx)
		if !running {
			break
		}
		if found = next; isJourneyReady(found) {
			if err := printer.printNews(found); err != nil {
				return err
			}
		}
	}
	if found.Err != nil {
		return cmp.Or(ctx.Err(), found.Err)
	}
	if printer.count(found) == 0 || len(found.Unread) > 0 || found.Omitted > 0 {
		return errReported
	}
	return nil
}

// isJourneyReady reports whether there is nothing more to wait for before a journey is printed.
func isJourneyReady(j journey.Journey) bool { return j.Settled || j.Stalled != nil || j.Err != nil }

// awaitJourney shows the progress of the search until it is ready. Its Err is set if it has not reached its end.
func (s *shared) awaitJourney(
	ctx context.Context,
	feed *kafka.Feed[journey.Journey],
	found journey.Journey,
) journey.Journey {
	meter := s.newMeter()
	defer meter.clear()
	for !isJourneyReady(found) {
		next, running := feed.Next(ctx)
		if !running {
			found.Err = journey.ErrStopped
			return found
		}
		found = next
		meter.show(func() string {
			scan := report.Scan(reader.Progress{Scanned: found.Scanned, Total: found.Total})
			hits := int64(len(found.Hops)) + found.Omitted
			return text.Dots(scan+" in "+text.Plural(len(found.Topics), "topic"), text.Count(hits)+" found")
		})
	}
	if !found.Searched {
		found.Err = cmp.Or(found.Err, found.Stalled)
	}
	return found
}

// repeatJourney is the command that repeats a search. It names the cluster even if the environment did so here.
func (s *shared) repeatJourney(query journey.Query, cluster *kafka.Cluster) journeytext.Command {
	typed := func(flag string) string {
		if !s.given(flag) {
			return ""
		}
		return s.command.Flag(flag).Value.String()
	}
	config := cluster.Config()
	command := journeytext.Command{
		Query: query, ConnectionFile: s.resolved.file, ReadOnly: config.ReadOnly, Settings: config.Settings,
		Key:   journeytext.Reading{Format: typed("key-format"), SchemaFile: typed("key-schema")},
		Value: journeytext.Reading{Format: typed("value-format"), SchemaFile: typed("schema")},
	}
	if s.resolved.profile != nil {
		command.Profile = s.resolved.profile.Name
	}
	if !config.Settings.FromFile(settings.Bootstrap) {
		command.Brokers = cluster.Address()
	}
	return command
}
