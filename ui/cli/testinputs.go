package cli

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"batchscope/kafka/batch"
	"batchscope/kafka/delivery"
	"batchscope/kafka/delivery/process"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/producer"
)

// inputFlags say what the inputs of a test contain.
type inputFlags struct {
	key, value             string
	headers                []string
	keySchema, valueSchema schemaFlags
	keyFormat, valueFormat formatFlag
	registry               bool
}

func (f *inputFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.key, "key", "{{id}}", "the `KEY` of each input")
	flags.StringVar(&f.value, "value", "", "the `VALUE` of each input; {{id}} is the input's 12-digit number, "+
		"and the placeholders of produce --template also work (default "+defaultInputValue+")")
	flags.StringArrayVarP(&f.headers, "header", "H", nil,
		"add a header as `name=value`; a name alone gives a null value (repeatable)")
	f.keyFormat.declare(command, "key-format", "serialize keys")
	f.valueFormat.declare(command, "value-format", "serialize values")
	f.keySchema.declareFile(command, "key-", "serialize JSON keys")
	f.keySchema.declareSubject(command, "key-", "serialize JSON keys")
	f.valueSchema.declareFile(command, "", "serialize JSON values")
	f.valueSchema.declareSubject(command, "", "serialize JSON values")
	flags.BoolVar(&f.registry, "registry", false, "start an embedded Schema Registry with the schema of --schema, "+
		"and give its URL to the service in $SCHEMA_REGISTRY_URL; "+registryPlaceholder+" in an argument does the same")
}

const defaultInputValue = `{"id":"{{id}}"}`

var idPlaceholder = regexp.MustCompile(`\{\{\s*id\s*\}\}`)

// testInputs makes the inputs of a test, from any goroutine.
type testInputs struct {
	// service is the command to test, which has been told of the registry if there is one.
	service process.Command
	close   func()
	// caveat, if set, is a likely reason for a service not to understand the inputs.
	caveat string

	mu     sync.Mutex
	draft  producer.Draft
	source *producer.Source
}

// prepare finds the schemas, and makes one input to show any mistake in the flags.
func (f *inputFlags) prepare(s *shared, topic string, service process.Command) (*testInputs, error) {
	draft := producer.Draft{Topic: topic, Templated: true, Headers: parseHeaders(f.headers)}
	draft.Key = producer.Field{Text: []byte(f.key), Format: cmp.Or(serde.Format(f.keyFormat), serde.String)}
	draft.Value = producer.Field{Text: []byte(f.value), Format: cmp.Or(serde.Format(f.valueFormat), serde.String)}
	if !s.given("value") {
		draft.Value.Text = []byte(defaultInputValue)
	}
	if err := checkCarriesID(draft); err != nil {
		return nil, err
	}
	inputs := &testInputs{service: service, draft: draft, close: func() {}}
	err := f.useSchemas(s, inputs)
	if err == nil {
		err = inputs.try(s)
	}
	if err != nil {
		inputs.close()
		return nil, err
	}
	return inputs, nil
}

func checkCarriesID(draft producer.Draft) error {
	texts := [][]byte{draft.Key.Text, draft.Value.Text}
	for _, header := range draft.Headers {
		texts = append(texts, header.Value)
	}
	if _, redefined := serde.NamedIn(texts...)["id"]; redefined {
		return misuse("{{id}} is the input's number, so no other value can be named id. Choose another name")
	}
	if !slices.ContainsFunc(texts, idPlaceholder.Match) {
		return misuse("the inputs cannot be told apart: put {{id}} in --key, --value or a header, " +
			"in a place that your service copies to its output")
	}
	return nil
}

// try makes an input that is never sent, and then starts the counter anew.
func (in *testInputs) try(s *shared) error {
	const sampleID = "100000000000"
	// A draft with no text has no mistake.
	in.source, _ = producer.NewSource(producer.Draft{}, 0)
	_, err := in.next(sampleID)
	in.source, _ = producer.NewSource(producer.Draft{}, 0)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, serde.ErrNoSuchPlaceholder):
		// The usual advice gives id as an example of a name to define.
		const advice = "{{id}} or a placeholder that `batchscope produce --help` lists"
		return misuse(strings.Replace(err.Error(), serde.Placeholders, advice, 1))
	case in.draft.Value.Serializer != nil && !s.given("value"):
		return misuse(err.Error() + ". Use --value to give JSON that fits the schema and contains {{id}}")
	}
	return usageError{err}
}

func (in *testInputs) next(id string) (delivery.Input, error) {
	fill := func(template []byte) []byte {
		if len(template) == 0 {
			return template
		}
		return idPlaceholder.ReplaceAllLiteral(template, []byte(id))
	}
	draft := in.draft
	draft.Key.Text, draft.Value.Text, draft.Headers = fill(draft.Key.Text), fill(draft.Value.Text), nil
	for _, header := range in.draft.Headers {
		draft.Headers = append(draft.Headers, batch.Header{Key: header.Key, Value: fill(header.Value)})
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if err := in.source.Load(draft); err != nil {
		return delivery.Input{}, err
	}
	message, err := in.source.Next()
	if err != nil {
		return delivery.Input{}, err
	}
	input := delivery.Input{Key: message.Key, Value: message.Value}
	for _, header := range message.Headers {
		input.Headers = append(input.Headers, delivery.Header{Name: header.Key, Value: header.Value})
	}
	return input, nil
}
