package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"batchscope/kafka"
	"batchscope/kafka/consume"
	"batchscope/kafka/decode"
	"batchscope/kafka/filter"
	"batchscope/kafka/jsonl"
	"batchscope/kafka/serde"
	"batchscope/views/kit/report"
	"batchscope/views/kit/text"
)

type consumeFlags struct {
	rangeFlags
	key, grep, jq          string
	keyFormat, valueFormat formatFlag
	keySchema, valueSchema schemaFlags
}

func (s *shared) consumeCommand() *cobra.Command {
	var f consumeFlags
	command := &cobra.Command{
		Use:   "consume TOPIC",
		Short: "Print a topic's records, or search them",
		Long: `Prints each committed record's value on a line, from the start of the topic to
the end that it had when the command began. It joins no group and commits nothing.
-X isolation.level=read_uncommitted adds aborted and open transactions.

` + timeHelp,
		Example: `  batchscope consume orders -b localhost:19092 --last 5
  batchscope consume orders -b localhost:19092 --filter '.value.total > 40' --json`,
		Args: needs("TOPIC"),
		RunE: s.reader(func(ctx context.Context, args []string) error { return s.runConsume(ctx, args[0], &f) }),
	}
	f.declare(command, "records")
	flags := command.Flags()
	flags.StringVar(&f.key, "key", "", "only records with exactly this `KEY`")
	flags.StringVar(&f.grep, "grep", "", "only records with this `TEXT` in the key, the value or a header")
	flags.StringVar(&f.jq, "filter", "", "only records for which this `JQ` is true, over {topic, partition, offset, timestamp, key, value, headers}")
	f.keyFormat.declare(command, "key-format", "keys are read in")
	f.valueFormat.declare(command, "value-format", "values are read in")
	f.keySchema.declareFile(command, "key-", "read keys")
	f.valueSchema.declareFile(command, "", "read values")
	return command
}

func (f *consumeFlags) decoder(s *shared) (d decode.Decoder, err error) {
	d.Key, d.Value = serde.Format(f.keyFormat), serde.Format(f.valueFormat)
	if d.KeySchema, err = f.keySchema.find(s); err == nil {
		d.ValueSchema, err = f.valueSchema.find(s)
	}
	d.Schemas = s.library
	return d, err
}

func (f *consumeFlags) filter(s *shared, topic string, decoder decode.Decoder) (*filter.Filter, error) {
	spec := filter.Spec{Text: f.grep, JQ: f.jq}
	if s.given("key") {
		var err error
		if spec.Key, err = decoder.EncodeKey([]byte(f.key)); err != nil {
			return nil, badFlag("key", err)
		}
	}
	test, err := filter.New(decoder.Search(spec, topic))
	if err != nil {
		return nil, badFlag("filter", err)
	}
	return test, nil
}

func (s *shared) runConsume(ctx context.Context, topic string, f *consumeFlags) error {
	query, err := f.query(s, topic)
	if err != nil {
		return err
	}
	decoder, err := f.decoder(s)
	if err != nil {
		return err
	}
	test, err := f.filter(s, topic, decoder)
	if err != nil {
		return err
	}
	cluster, err := s.connect()
	if err != nil {
		return err
	}
	defer cluster.Close()
	query.Uncommitted = cluster.Config().Settings.Uncommitted()
	printer := recordPrinter{out: s.results(), decoder: decoder, terminal: isTerminal(s.Out), query: query}
	if s.json {
		printer.json = jsonl.NewWriter(printer.out, decoder)
	}
	r := s.newReading()
	progress, err := consume.Records(ctx, cluster, consume.Read[consume.Row]{
		Query: query, Last: f.last, Follow: f.follow, Notify: r.notify,
		Emit: func(rows []consume.Row, progress consume.Progress) error {
			return r.step(progress, len(rows), func() error { return printer.print(rows) })
		},
	}, test)
	notes := printer.notes()
	if progress.HeldBack > 0 && !f.follow {
		notes = append(notes, "not read: "+report.HeldBack(progress.HeldBack))
	}
	return r.finish(ctx, progress, "record", f.follow, err, notes...)
}

type recordPrinter struct {
	out      *bufio.Writer
	json     *jsonl.Writer
	decoder  decode.Decoder
	terminal bool
	query    consume.Query

	nulls, undecoded int64
	firstFailure     error
}

func (p *recordPrinter) print(rows []consume.Row) error {
	for i := range rows {
		row := &rows[i]
		if p.json == nil {
			// The writer keeps its first error for Flush.
			_, _ = p.out.Write(p.line(&row.Record))
			_ = p.out.WriteByte('\n')
			continue
		}
		if err := p.json.Write(&row.Record, p.query.Mention(row.Batch)); err != nil {
			return err
		}
	}
	return p.out.Flush()
}

// line is the value's own bytes for a pipe, and safe text for a terminal.
func (p *recordPrinter) line(record *kafka.Record) []byte {
	value := record.Value
	if value == nil && p.terminal {
		return []byte(report.Null)
	}
	if value == nil {
		p.nulls++
		return nil
	}
	if decoded, err := p.decode(record); err != nil {
		p.undecoded, p.firstFailure = p.undecoded+1, cmp.Or(p.firstFailure, err)
	} else if decoded != nil {
		value = decoded
	}
	if p.terminal {
		return []byte(text.Safe(string(value)))
	}
	return value
}

// decode gives a chosen format's own text, which needs no JSON quotes, and nil for a value that nothing decodes.
func (p *recordPrinter) decode(record *kafka.Record) ([]byte, error) {
	if format := p.decoder.Value; format != "" {
		decoded, err := format.Decode(record.Value)
		return []byte(decoded), err
	}
	field := p.decoder.ValueOf(record.Topic, record.Key, record.Value)
	return field.JSON, field.Err
}

func (p *recordPrinter) notes() (notes []string) {
	if p.nulls > 0 {
		notes = append(notes, text.Plural(p.nulls, "null value")+" printed as an empty line; --json tells null from empty")
	}
	if p.undecoded > 0 {
		notes = append(notes, fmt.Sprintf("%s printed raw; the first: %v", text.Plural(p.undecoded, "value"), p.firstFailure))
	}
	return notes
}
