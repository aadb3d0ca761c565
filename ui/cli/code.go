package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"batchscope/kafka/export/snippet"
	"batchscope/kafka/format/serde"
)

func (s *shared) codeCommand() *cobra.Command {
	var f produceFlags
	var language string
	var names []string
	for _, known := range snippet.Languages {
		names = append(names, string(known))
	}
	choices := strings.Join(names, ", ")
	command := &cobra.Command{
		Use:   "code TOPIC",
		Short: "Print a program that sends a record with these settings, for another client",
		Long: `Prints code that does what produce would do with the same flags, for Java, Spring Boot,
confluent-kafka in Python, franz-go or kcat. The code reads any secret from the environment.
It connects to nothing, and with no cluster named the code uses localhost:9092.

` + timeHelp,
		Example: `  batchscope code orders --as java --key order-7 --value '{"total":42}' --preset throughput
  batchscope code orders --as python -X partitioner=crc32 -H source=shop`,
		Args: needs("TOPIC"),
		RunE: s.action(func(_ context.Context, args []string) error {
			if !slices.Contains(names, language) {
				return misuse("give --as with one of " + choices)
			}
			return s.runCode(snippet.Language(language), args[0], &f)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&language, "as", "", "the `LANGUAGE`: "+choices)
	flags.StringVar(&f.key, "key", "", "the `KEY` (default: null)")
	flags.StringVar(&f.value, "value", "hello", "the `VALUE`")
	flags.StringVar(&f.valueFile, "value-file", "", "the value is this `FILE`, byte for byte")
	flags.BoolVar(&f.tombstone, "tombstone", false, "the value is null")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "a header as `name=value`, or with a null value as name alone; repeats")
	flags.Int32Var(&f.partition, "partition", 0, "send to partition `N` (default: the partitioner's choice)")
	flags.StringVar(&f.timestamp, "timestamp", "", "the record's `TIME` (default: when the code runs)")
	f.keyFormat.declare(command, "key-format", "the key is written in")
	f.valueFormat.declare(command, "value-format", "the value is written in")
	flags.BoolVar(&f.template, "template", false, "fill, once, "+serde.Placeholders)
	// It fails only for a flag that the command lacks.
	_ = command.RegisterFlagCompletionFunc("as", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (s *shared) runCode(language snippet.Language, topic string, f *produceFlags) error {
	config, err := s.config()
	if err != nil {
		return err
	}
	if f.partition < 0 {
		return misuse("--partition must not be negative")
	}
	err = f.check(s, config.Settings.Producer())
	if err != nil {
		return err
	}
	draft, err := f.draft(s, topic)
	if err != nil {
		return err
	}
	if !f.oneRecord(s) {
		draft.Value.Text = []byte(f.value)
	}
	code, err := snippet.Write(language, draft, config.Settings, config.Brokers)
	if err != nil {
		return usageError{err}
	}
	if s.json {
		return json.NewEncoder(s.Out).Encode(struct {
			Language snippet.Language `json:"language"`
			Code     string           `json:"code"`
		}{language, code})
	}
	_, err = fmt.Fprint(s.Out, code)
	return err
}
