package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"batchscope/kafka/serde"
)

// jsonCodec compiles its schema only when a value is to be checked: reading needs none.
type jsonCodec struct {
	compiled func() (*jsonschema.Schema, error)
}

// compileJSON lets only a local schema refer to files, and none refer to the network.
func compileJSON(sources []source, local bool) jsonCodec {
	return jsonCodec{sync.OnceValues(func() (*jsonschema.Schema, error) {
		compiler := jsonschema.NewCompiler()
		// Confluent's registry takes this draft where a schema names none.
		compiler.DefaultDraft(jsonschema.Draft7)
		if !local {
			compiler.UseLoader(referred(sources))
		}
		main := sources[len(sources)-1]
		document, err := parseJSON([]byte(main.text))
		if err = cmp.Or(err, compiler.AddResource(main.name, document)); err != nil {
			return nil, err
		}
		return compiler.Compile(main.name)
	})}
}

// referred finds a reference by the name that it was registered under, whatever base that has been resolved against.
type referred []source

func (r referred) Load(address string) (dynamic, error) {
	for _, one := range r {
		if address == one.name || strings.HasSuffix(address, "/"+strings.TrimLeft(one.name, "./")) {
			return parseJSON([]byte(one.text))
		}
	}
	return nil, errors.New("it is not among the schema's references")
}

func (jsonCodec) decode(payload []byte) ([]byte, error) { return serde.JSON.AsJSON(payload) }

func (c jsonCodec) encode(asJSON []byte) ([]byte, error) {
	compiled, err := c.compiled()
	if err != nil {
		return nil, fmt.Errorf("the schema cannot be used: %w", err)
	}
	value, _ := parseJSON(asJSON)
	if invalid, is := errors.AsType[*jsonschema.ValidationError](compiled.Validate(value)); is {
		for len(invalid.Causes) > 0 {
			invalid = slices.MaxFunc(invalid.Causes, func(a, b *jsonschema.ValidationError) int { return len(a.InstanceLocation) - len(b.InstanceLocation) })
		}
		return nil, fieldError("."+strings.Join(invalid.InstanceLocation, "."), invalid.BasicOutput().Error.String())
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, asJSON)
	return compact.Bytes(), err
}

func (c jsonCodec) sample() []byte {
	compiled, _ := c.compiled()
	shown, _ := json.Marshal(sampleOf(compiled, nil))
	return shown
}

// sampleOf meets types, choices and lower limits. A pattern is left for the user to meet.
func sampleOf(s *jsonschema.Schema, within []*jsonschema.Schema) dynamic {
	const deepest = 12
	if s == nil || slices.Contains(within, s) || len(within) > deepest {
		return nil
	}
	within = append(within, s)
	kinds := slices.DeleteFunc(cmp.Or(s.Types, new(jsonschema.Types)).ToStrings(), func(kind string) bool { return kind == "null" })
	switch kind := cmp.Or(kinds...); {
	case s.Const != nil:
		return *s.Const
	case s.Enum != nil && len(s.Enum.Values) > 0:
		return s.Enum.Values[0]
	case s.Default != nil:
		return *s.Default
	case kind == "object" || s.Properties != nil:
		members := map[string]dynamic{}
		for name, property := range s.Properties {
			if value := sampleOf(property, within); value != nil || slices.Contains(s.Required, name) {
				members[name] = value
			}
		}
		return members
	case kind == "array":
		items, _ := s.Items.(*jsonschema.Schema)
		return slices.DeleteFunc([]dynamic{sampleOf(cmp.Or(items, s.Items2020), within)}, func(item dynamic) bool { return item == nil })
	case kind == "string" && s.Format != nil:
		return map[string]string{"date-time": time.Now().UTC().Format(time.RFC3339), "date": time.Now().Format(time.DateOnly), "uuid": uuid.NewString(), "email": "a@example.com"}[s.Format.Name]
	case kind == "string":
		return strings.Repeat("x", min(*cmp.Or(s.MinLength, new(0)), 100))
	case kind == "boolean":
		return false
	case kind != "" && s.ExclusiveMinimum != nil:
		return json.Number(new(big.Rat).Add(s.ExclusiveMinimum, big.NewRat(1, 1)).FloatString(0))
	case kind != "":
		least := cmp.Or(s.Minimum, new(big.Rat))
		digits, _ := least.FloatPrec()
		return json.Number(least.FloatString(digits))
	}
	for _, other := range slices.Concat([]*jsonschema.Schema{s.Ref}, s.OneOf, s.AnyOf, s.AllOf) {
		if value := sampleOf(other, within); value != nil {
			return value
		}
	}
	return nil
}
