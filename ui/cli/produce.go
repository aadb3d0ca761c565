package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/live"
	"batchscope/kafka/traffic/recording"
	"batchscope/state/storage"
	"batchscope/views/words/report"
)

type produceFlags struct {
	record                         recordFlags
	key, value, valueFile, input   string
	tombstone                      bool
	headers, faults                []string
	partition                      int32
	timestamp                      string
	keySchema, valueSchema         schemaFlags
	keyFormat, valueFormat         formatFlag
	keepPartitions, keepTimestamps bool
	template, originHeaders        bool
	separator                      string
	seed                           uint64
	count                          int64
	rate                           float64
	trace, abort, dryRun           bool
	allowUncommitted               bool
}

func (s *shared) produceCommand() *cobra.Command {
	var f produceFlags
	command := &cobra.Command{
		Use:   "produce TOPIC",
		Short: "Send records and show the result of each",
		Long: `Sends one record with the value that you specify. If you specify no value, it
sends each line of standard input as the value of a record.

It prints a receipt for each record, and exits with code 1 unless every record
is known to be stored. With acks=0, it is enough that the records were sent.

It never creates a topic. With -X transactional.id=NAME, all records are sent in
one transaction.

` + timeHelp,
		Example: `  # Send JSON with a key and a header, and show its path to the broker.
  batchscope produce playground -b localhost:19092 \
    --key courier-15 --value '{"lat":56.8}' -H source=app --trace

  # Lose the acknowledgement, so that the retry stores a duplicate.
  batchscope produce playground -b localhost:19092 \
    --value A --fault lose-ack -X enable.idempotence=false --trace

  # Send three generated records.
  batchscope produce playground -b localhost:19092 \
    --template --key 'k{{int 1 9}}' --value '{{uuid}}' --count 3`,
		Args: needs("TOPIC"),
		RunE: s.endingWithin(windDown+afterWindDown, func(ctx context.Context, args []string) error { return s.runProduce(ctx, args[0], &f) }),
	}
	flags := command.Flags()
	flags.StringVar(&f.key, "key", "", "the record's `KEY` (default: null)")
	flags.StringVar(&f.value, "value", "", "the record's `VALUE`")
	flags.StringVar(&f.valueFile, "value-file", "", "use the exact contents of `FILE` as the value")
	flags.BoolVar(&f.tombstone, "tombstone", false, "send a tombstone, which is a record with a null value")
	flags.StringVar(&f.input, "input", "",
		"send the JSON records in `FILE`, as written by consume --json or kcat -J; use - for standard input")
	flags.StringArrayVarP(&f.headers, "header", "H", nil,
		"add a header as `name=value`; a name alone gives a null value (repeatable)")
	flags.Int32Var(&f.partition, "partition", 0, "send to partition `N` (default: chosen by the partitioner)")
	flags.StringVar(&f.timestamp, "timestamp", "", "set the record's timestamp to `TIME` (default: now)")
	f.keyFormat.declare(command, "key-format", "serialize the key")
	f.valueFormat.declare(command, "value-format", "serialize values")
	f.keySchema.declareFile(command, "key-", "serialize the JSON key")
	f.keySchema.declareSubject(command, "key-", "serialize the JSON key")
	f.valueSchema.declareFile(command, "", "serialize JSON values")
	f.valueSchema.declareSubject(command, "", "serialize JSON values")
	flags.BoolVar(&f.keepPartitions, "keep-partitions", false,
		"with --input, send each record to its original partition")
	flags.BoolVar(&f.keepTimestamps, "keep-timestamps", false, "with --input, keep each record's original timestamp")
	flags.BoolVar(&f.template, "template", false, "fill in placeholders: "+serde.Placeholders)
	flags.Uint64Var(&f.seed, "seed", 0,
		"with --template, use the random seed `N`, so that each run generates the same values")
	flags.StringVarP(&f.separator, "key-separator", "K", "",
		"split each line into key and value at the first `SEPARATOR`, which can contain \\t or \\xNN")
	flags.BoolVar(&f.originHeaders, "origin-headers", false,
		"with --input, add headers with each record's original topic, partition and offset")
	flags.BoolVar(&f.allowUncommitted, "allow-uncommitted", false,
		"with --input, also send records that are marked as part of an aborted or open transaction")
	flags.Int64Var(&f.count, "count", 1, "send the record `N` times; 0 sends until interrupted")
	flags.Float64Var(&f.rate, "rate", 0, "send at most `N` records per second")
	flags.BoolVar(&f.trace, "trace", false,
		"print each step of each record's path to the broker, with the time that it took")
	flags.StringArrayVar(&f.faults, "fault", nil, "inject a `FAULT`: "+fault.ProducerForms+" (repeatable)")
	flags.BoolVar(&f.abort, "abort", false, "abort the transaction instead of committing it")
	f.record.declare(command)
	flags.BoolVar(&f.dryRun, "dry-run", false, "validate the records without sending them")
	return command
}

// oneRecord reports whether the flags give the value, so that no lines are read.
func (f *produceFlags) oneRecord(s *shared) bool {
	return s.given("value") || s.given("value-file") || f.tombstone
}

func (f *produceFlags) check(s *shared, config settings.Producer) error {
	var sources []string
	for _, name := range []string{"value", "value-file", "tombstone", "input"} {
		if s.given(name) {
			sources = append(sources, "--"+name)
		}
	}
	fromInput := s.given("input")
	switch {
	case len(sources) > 1:
		return misuse(strings.Join(sources, " and ") + " cannot be used together, because each of them sets the value")
	case (f.keepPartitions || f.keepTimestamps) && !fromInput:
		return misuse("--keep-partitions and --keep-timestamps require --input")
	case f.keepPartitions && s.given("partition"):
		return misuse("--keep-partitions cannot be used with --partition")
	case f.keepTimestamps && s.given("timestamp"):
		return misuse("--keep-timestamps cannot be used with --timestamp")
	case fromInput && (s.given("key") || f.keyFormat != "" || f.valueFormat != "" || f.keySchema != schemaFlags{} || f.valueSchema != schemaFlags{}):
		return misuse("--input cannot be used with --key or with the format and schema flags, " +
			"because it already contains the bytes of each key and value")
	case s.given("count") && !f.oneRecord(s):
		return misuse("--count requires --value, --value-file or --tombstone")
	case s.given("seed") && !f.template:
		return misuse("--seed requires --template")
	case f.originHeaders && !fromInput:
		return misuse("--origin-headers requires --input")
	case f.allowUncommitted && !fromInput:
		return misuse("--allow-uncommitted requires --input")
	case s.given("key-separator") && (len(sources) > 0 || f.separator == ""):
		return misuse("-K splits the lines of standard input, " +
			"so it requires a separator and cannot be used with --value, --value-file, --tombstone or --input")
	case f.count < 0 || f.partition < 0 || !(f.rate >= 0):
		return misuse("--count, --partition and --rate must not be negative")
	case f.abort && config.TransactionalID == "":
		return misuse("--abort requires a transaction: add -X transactional.id=NAME")
	}
	return nil
}

// draft is what the flags say of every record.
func (f *produceFlags) draft(s *shared, topic string) (draft producer.Draft, err error) {
	draft = producer.Draft{Topic: topic, Templated: f.template}
	draft.Key.Format, draft.Value.Format = cmp.Or(serde.Format(f.keyFormat), serde.String), cmp.Or(serde.Format(f.valueFormat), serde.String)
	if err := cmp.Or(f.keySchema.serialize(s, &draft.Key), f.valueSchema.serialize(s, &draft.Value)); err != nil {
		return draft, err
	}
	if s.given("key") {
		draft.Key.Text = append([]byte{}, f.key...)
	}
	if s.given("value") {
		draft.Value.Text = append([]byte{}, f.value...)
	}
	if s.given("value-file") {
		if draft.Value.Text, err = storage.ReadValueFile(f.valueFile); err != nil {
			return draft, badFlag("value-file", err)
		}
	}
	draft.Headers = parseHeaders(f.headers)
	if s.given("partition") {
		draft.Partition = &f.partition
	}
	if s.given("timestamp") {
		if draft.Time, err = report.ParseTimestamp(f.timestamp, time.Now()); err != nil {
			return draft, badFlag("timestamp", err)
		}
	}
	return draft, checkTimeUnit("timestamp", f.timestamp)
}

// parseHeaders reads each name=value. A name alone has a null value.
func parseHeaders(pairs []string) (headers []batch.Header) {
	for _, pair := range pairs {
		name, value, hasValue := strings.Cut(pair, "=")
		header := batch.Header{Key: name}
		if hasValue {
			header.Value = append([]byte{}, value...)
		}
		headers = append(headers, header)
	}
	return headers
}

func (f *produceFlags) parseFaults(topic string) ([]fault.Rule, error) {
	var rules []fault.Rule
	for _, typed := range f.faults {
		rule, err := fault.ParseForProducer(typed)
		if err != nil {
			return nil, err
		}
		if rule.Topic != "" && rule.Topic != topic {
			return nil, fmt.Errorf("%s would never be injected, because the records are sent to %s", rule, topic)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func (s *shared) runProduce(ctx context.Context, topic string, f *produceFlags) (err error) {
	config, err := s.config()
	if err != nil {
		return err
	}
	if err := f.check(s, config.Settings.Producer()); err != nil {
		return err
	}
	faults, err := f.parseFaults(topic)
	if err != nil {
		return badFlag("fault", err)
	}
	draft, err := f.draft(s, topic)
	if err != nil {
		return err
	}
	source, err := f.source(s, draft)
	if err != nil {
		return err
	}
	if config.Brokers == nil && f.dryRun {
		return s.dryRun(ctx, source, config.Settings.Producer(), nil)
	}
	cluster, err := s.connect()
	if err != nil {
		return err
	}
	defer cluster.Close()
	if !f.dryRun {
		if err := cluster.CheckWritable(); err != nil {
			return err
		}
	}
	target, err := cluster.Topic(ctx, topic)
	if err == nil && draft.Partition != nil {
		err = target.CheckPartition(*draft.Partition)
	}
	if err != nil {
		return err
	}
	for _, rule := range faults {
		if rule.Partition == nil {
			continue
		}
		if err := target.CheckPartition(*rule.Partition); err != nil {
			return fmt.Errorf("--fault: %w", err)
		}
	}
	if f.dryRun {
		return s.dryRun(ctx, source, config.Settings.Producer(), &target)
	}
	if source.repeatable {
		if _, err := s.check(ctx, source, config.Settings.Producer(), &target); err != nil {
			s.warn(err.Error() + ". Nothing was sent")
			return errReported
		}
	}
	exporter, _, stopTracing := s.exporter(ctx)
	defer stopTracing()
	events := &journal.Journal{Content: f.record.contents}
	finishRecording, err := s.record(f.record, live.New(cluster, events), recording.Header{Topic: topic, Client: producer.ClientOf(cluster)})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(finishRecording(), err) }()
	producer := producer.New(cluster, config.Settings, events)
	producer.Tracer = exporter.Tracer(cluster, report.SpanStages)
	defer producer.Close()
	if err := producer.Prepare(ctx, topic); err != nil {
		return err
	}
	producer.Arm(faults...)
	source.all = withOwnBytes(source.all)
	err = s.newRun(cluster, producer, f, source).send(ctx)
	if throttle := producer.Snapshot().Throttle; throttle.For > 0 {
		s.warn(kafka.Throttle{Broker: throttle.Broker, For: throttle.For}.Error())
	}
	return err
}

func (s *shared) dryRun(ctx context.Context, source messageSource, config settings.Producer, target *kafka.Topic) error {
	if source.endless {
		return misuse("--dry-run cannot be used with --count 0, which never ends: specify a positive count")
	}
	count, err := s.check(ctx, source, config, target)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.Err, "%s checked; nothing was sent\n", text.Plural(count, "record"))
	return nil
}
