package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/jsonl"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/views/words/report"
)

type consumeFlags struct {
	rangeFlags
	key, grep, jq, layout  string
	pattern                string
	most                   int64
	timeout                time.Duration
	keyFormat, valueFormat readingFormatFlag
	keySchema, valueSchema schemaFlags
	// began means that the cluster has described the topics.
	began bool
}

func (s *shared) consumeCommand() *cobra.Command {
	var f consumeFlags
	command := &cobra.Command{
		Use:   "consume TOPIC...",
		Short: "Print or search the records in a topic",
		Long: `Prints the value of each committed record, one per line. It reads from the start
of the topic to the end that the topic had when the command started. It does not
join a consumer group or commit offsets. To include aborted and open
transactions, add -X isolation.level=read_uncommitted.

--topic-pattern reads every topic whose whole name matches a regular expression.
With --follow, a matching topic that is created later is read from its
beginning. To see the topic of each record, use --json, or %t in --format.

With both --max and --timeout, it waits for new records, and exits with code 1
if too few arrive in time. It also exits with code 1 if a record cannot be read
or decoded, or if --filter fails on every record.

` + timeHelp,
		Example: `  batchscope consume orders -b localhost:19092 --last 5 --json
  batchscope consume orders -b localhost:19092 --filter '.value.total > 40'
  batchscope consume --topic-pattern 'orders.*' -b localhost:19092 --json
  batchscope consume orders payments -b localhost:19092 --max 3 --timeout 10s \
    --format '%t %p %o %k\n'`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 && !command.Flags().Changed("topic-pattern") {
				return errors.New("consume requires at least one TOPIC argument, or --topic-pattern")
			}
			return nil
		},
		RunE: s.reader(func(ctx context.Context, args []string) error { return s.runConsume(ctx, args, &f) }),
	}
	f.declare(command, "records")
	flags := command.Flags()
	flags.StringVar(&f.pattern, "topic-pattern", "",
		"read all topics whose whole name matches this `REGEXP`; TOPIC may then be omitted")
	flags.StringVar(&f.key, "key", "", "print only records with exactly this `KEY`")
	flags.StringVar(&f.grep, "grep", "", "print only records that contain `TEXT` in the key, the value or a header")
	flags.StringVar(&f.jq, "filter", "", "print only records for which this `JQ` expression is true; "+
		"its input is {topic, partition, offset, timestamp, key, value, headers}")
	flags.Int64Var(&f.most, "max", 0, "stop after `N` matching records")
	flags.DurationVar(&f.timeout, "timeout", 0, "stop after this `DURATION`, such as 30s")
	flags.StringVarP(&f.layout, "format", "f", "",
		"print each record in this `FORMAT`, with kcat's tokens: "+formatTokenHelp)
	f.keyFormat.declare(command, "key-format", "decode keys")
	f.valueFormat.declare(command, "value-format", "decode values")
	f.keySchema.declareFile(command, "key-", "decode keys")
	f.valueSchema.declareFile(command, "", "decode values")
	return command
}

func (f *consumeFlags) decoder(s *shared) (d decode.Decoder, err error) {
	d.Key, d.Value = serde.Format(f.keyFormat.formatFlag), serde.Format(f.valueFormat.formatFlag)
	if d.KeySchema, err = f.keySchema.find(s); err == nil {
		d.ValueSchema, err = f.valueSchema.find(s)
	}
	d.Schemas = s.library
	return d, err
}

func (f *consumeFlags) filter(s *shared, topics []string, decoder decode.Decoder) (*filter.Filter, error) {
	spec := filter.Spec{Text: f.grep, JQ: f.jq}
	if s.given("key") {
		var err error
		if spec.Key, err = decoder.EncodeKey([]byte(f.key)); err != nil {
			return nil, badFlag("key", err)
		}
	}
	test, err := filter.New(decoder.Search(spec, topics...))
	if err != nil {
		return nil, badFlag("filter", err)
	}
	return test, nil
}

func (f *consumeFlags) check(s *shared) (layout []formatPart, err error) {
	switch {
	case s.given("max") && f.most < 1:
		return nil, badFlag("max", errors.New("must be at least 1"))
	case s.given("timeout") && f.timeout <= 0:
		return nil, badFlag("timeout", errors.New("must be a positive duration, such as 30s"))
	case s.given("format") && s.json:
		return nil, misuse("--format (-f) and --json cannot be used together")
	}
	f.follow = f.follow || f.most > 0 && f.timeout > 0 && !s.given("until")
	layout, err = parseFormat(f.layout)
	if s.given("format") && (err != nil || len(layout) == 0) {
		return nil, badFlag("format", cmp.Or(err, errors.New("the format is empty")))
	}
	return layout, nil
}

// These errors end a read early, but do not mean that it failed.
var (
	errEnough = errors.New("enough records have arrived")
	errTimeUp = errors.New("the timeout has expired")
)

func (s *shared) runConsume(ctx context.Context, topics []string, f *consumeFlags) error {
	layout, err := f.check(s)
	if err != nil {
		return err
	}
	query, err := f.query(s, topics...)
	if err != nil {
		return err
	}
	if s.given("topic-pattern") {
		if query.Pattern, err = reader.ParsePattern(f.pattern); err != nil {
			return badFlag("topic-pattern", err)
		}
	}
	decoder, err := f.decoder(s)
	if err != nil {
		return err
	}
	test, err := f.filter(s, query.DecodedTopics(), decoder)
	if err != nil {
		return err
	}
	cluster, err := s.connect()
	if err != nil {
		return err
	}
	defer cluster.Close()
	query.Uncommitted = cluster.Config().Settings.Uncommitted()
	printer := recordPrinter{out: s.results(), decoder: decoder, terminal: isTerminal(s.Out), query: query, layout: layout}
	// A pipe gets each value's own bytes.
	printer.decoder.KeepContainers, printer.decoder.KeepEnvelopes = !printer.terminal, !printer.terminal
	if s.json {
		printer.json = jsonl.NewWriter(printer.out, decoder)
		printer.json.Undecoded = printer.countUndecoded
	}
	ctx, stop := s.whileRead(ctx)
	defer stop(nil)
	if f.timeout > 0 {
		defer time.AfterFunc(f.timeout, func() { stop(errTimeUp) }).Stop()
	}
	r, printed := s.newReading(), int64(0)
	var matched *matchedTopics
	if query.Pattern != nil {
		if matched, err = s.matchTopics(ctx, cluster, query, f.follow); err != nil {
			return f.finish(ctx, r, reader.Progress{}, err, nil)
		}
	}
	progress, err := reader.Records(ctx, cluster, reader.Read[reader.Row]{
		Query: query, Last: f.last, Follow: f.follow, Notify: r.notify,
		Emit: func(rows []reader.Row, progress reader.Progress) error {
			f.began = true
			if matched != nil {
				matched.note(r, rows)
			}
			enough := f.most > 0 && printed+int64(len(rows)) >= f.most
			if enough {
				rows = rows[:f.most-printed]
			}
			printed += int64(len(rows))
			if err := r.step(progress, len(rows), func() error { return printer.print(rows) }); err != nil || !enough {
				return err
			}
			return errEnough
		},
	}, test)
	progress.Hits = printed
	if matched != nil {
		progress.Partitions += len(matched.added)
	}
	notes := printer.notes()
	if progress.HeldBack > 0 && printed != cmp.Or(f.most, -1) && (!f.follow || f.most > 0) {
		notes = append(notes, "not read: "+report.HeldBack(progress.HeldBack))
	}
	r.undecoded = printer.failed.fields > 0
	return f.finish(ctx, r, progress, err, notes)
}

// finish fails if the time ran out before the end of the log, or before --max records had arrived.
func (f *consumeFlags) finish(ctx context.Context, r *reading, progress reader.Progress, err error, notes []string) error {
	timeUp := err != nil && errors.Is(context.Cause(ctx), errTimeUp)
	var short error
	switch {
	case errors.Is(err, errEnough):
		err = nil
	case timeUp && !f.began:
		return fmt.Errorf("the cluster did not return metadata for the topics within %s", f.timeout)
	case f.timeout > 0 && progress.Hits < f.most && (timeUp || err == nil):
		err, short = nil, fmt.Errorf("received %d of %s within %s",
			progress.Hits, text.Plural(f.most, "record"), f.timeout)
	case timeUp && progress.Scanned < progress.Total:
		err, short = nil, fmt.Errorf("timed out after %s, before the end of the log", f.timeout)
	case timeUp:
		err = nil
	}
	failure := r.finish(ctx, progress, "record", f.follow, err, notes...)
	if short != nil {
		return short
	}
	return failure
}
