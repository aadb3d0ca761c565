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
		Short: "Send records, and say what became of each",
		Long: `Sends one record, or with no value flag each line of stdin as a value. It prints a
receipt for each, and exits 1 if any is not known to be stored (acks=0 aside).
It never creates a topic. With -X transactional.id the whole run is one transaction.

` + timeHelp,
		Example: `  batchscope produce courier-gps -b localhost:19092 --key courier-15 --value '{"lat":56.8}' --trace
  batchscope produce playground -b localhost:19092 --value A --fault lose-ack -X enable.idempotence=false --trace
  batchscope produce playground -b localhost:19092 --template --key 'k{{int 1 9}}' --value '{{uuid}}' --count 3`,
		Args: needs("TOPIC"),
		RunE: s.endingWithin(windDown+afterWindDown, func(ctx context.Context, args []string) error { return s.runProduce(ctx, args[0], &f) }),
	}
	flags := command.Flags()
	flags.StringVar(&f.key, "key", "", "the `KEY` (default: null)")
	flags.StringVar(&f.value, "value", "", "the `VALUE`")
	flags.StringVar(&f.valueFile, "value-file", "", "the value is this `FILE`, byte for byte")
	flags.BoolVar(&f.tombstone, "tombstone", false, "the value is null")
	flags.StringVar(&f.input, "input", "", "send the records of this `FILE`, or of stdin for -, as consume --json or kcat -J writes them")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "a header as `name=value`, or with a null value as name alone; repeats")
	flags.Int32Var(&f.partition, "partition", 0, "send to partition `N` (default: the partitioner's choice)")
	flags.StringVar(&f.timestamp, "timestamp", "", "the record's `TIME` (default: now)")
	f.keyFormat.declare(command, "key-format", "the key is written in")
	f.valueFormat.declare(command, "value-format", "values are written in")
	f.keySchema.declareFile(command, "key-", "write the key, given as JSON,")
	f.keySchema.declareSubject(command, "key-", "write the key, given as JSON,")
	f.valueSchema.declareFile(command, "", "write values, given as JSON,")
	f.valueSchema.declareSubject(command, "", "write values, given as JSON,")
	flags.BoolVar(&f.keepPartitions, "keep-partitions", false, "with --input, send each record to the partition that it names")
	flags.BoolVar(&f.keepTimestamps, "keep-timestamps", false, "with --input, keep each record's timestamp")
	flags.BoolVar(&f.template, "template", false, "fill "+serde.Placeholders)
	flags.Uint64Var(&f.seed, "seed", 0, "with --template, draw the same values for the same `N`")
	flags.StringVarP(&f.separator, "key-separator", "K", "", "split each line into key and value at the first `SEPARATOR`, which may have \\t or \\xNN")
	flags.BoolVar(&f.originHeaders, "origin-headers", false, "with --input, add headers that name the topic, partition and offset of each record")
	flags.BoolVar(&f.allowUncommitted, "allow-uncommitted", false,
		"with --input, also send records that are marked as part of an aborted or open transaction")
	flags.Int64Var(&f.count, "count", 1, "send the record `N` times; 0 sends until interrupted")
	flags.Float64Var(&f.rate, "rate", 0, "send at most `N` records a second")
	flags.BoolVar(&f.trace, "trace", false, "print each record's path, with measured times")
	flags.StringArrayVar(&f.faults, "fault", nil, "inject a `FAULT`: "+fault.ProducerForms+"; repeats")
	flags.BoolVar(&f.abort, "abort", false, "abort the transaction in place of committing it")
	f.record.declare(command)
	flags.BoolVar(&f.dryRun, "dry-run", false, "check the records and send nothing")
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
		return misuse(strings.Join(sources, " and ") + " each give the value: choose one")
	case (f.keepPartitions || f.keepTimestamps) && !fromInput:
		return misuse("--keep-partitions and --keep-timestamps go with --input")
	case f.keepPartitions && s.given("partition"), f.keepTimestamps && s.given("timestamp"):
		return misuse("a record's own partition or timestamp cannot be both kept and given")
	case fromInput && (s.given("key") || f.keyFormat != "" || f.valueFormat != "" || f.keySchema != schemaFlags{} || f.valueSchema != schemaFlags{}):
		return misuse("--input holds each record's key and value as bytes: leave out --key, the formats and the schemas")
	case s.given("count") && !f.oneRecord(s):
		return misuse("--count goes with --value, --value-file or --tombstone")
	case s.given("seed") && !f.template:
		return misuse("--seed goes with --template")
	case f.originHeaders && !fromInput:
		return misuse("--origin-headers goes with --input")
	case f.allowUncommitted && !fromInput:
		return misuse("--allow-uncommitted goes with --input")
	case s.given("key-separator") && (len(sources) > 0 || f.separator == ""):
		return misuse("-K splits the lines of stdin: give a separator, and leave out --value, --value-file, --tombstone and --input")
	case f.count < 0 || f.partition < 0 || !(f.rate >= 0):
		return misuse("--count, --partition and --rate must not be negative")
	case f.abort && config.TransactionalID == "":
		return misuse("--abort needs a transaction: add -X transactional.id=NAME")
	}
	return nil
}

// draft is what the flags say of every record.
func (f *produceFlags) draft(s *shared, topic string) (draft producer.Draft, err error) {
	draft = producer.Draft{Topic: topic, Templated: f.template}
	draft.Key.Format, draft.Value.Format = cmp.Or(serde.Format(f.keyFormat), serde.String), cmp.Or(serde.Format(f.valueFormat), serde.String)
	for field, flags := range map[*producer.Field]*schemaFlags{&draft.Key: &f.keySchema, &draft.Value: &f.valueSchema} {
		if found, err := flags.find(s); err != nil {
			return draft, err
		} else if found != nil {
			field.Serializer = found
		}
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
	for _, pair := range f.headers {
		name, value, hasValue := strings.Cut(pair, "=")
		header := batch.Header{Key: name}
		if hasValue {
			header.Value = append([]byte{}, value...)
		}
		draft.Headers = append(draft.Headers, header)
	}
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

func (f *produceFlags) parseFaults(topic string) ([]fault.Rule, error) {
	var rules []fault.Rule
	for _, typed := range f.faults {
		rule, err := fault.ParseForProducer(typed)
		if err != nil {
			return nil, err
		}
		if rule.Topic != "" && rule.Topic != topic {
			return nil, fmt.Errorf("%s would never be injected, since the records go to %s", rule, topic)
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
		return misuse("--count 0 has no end to check: give a count")
	}
	count, err := s.check(ctx, source, config, target)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.Err, "%s checked; nothing was sent\n", text.Plural(count, "record"))
	return nil
}
