package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// sampler makes a value to start from. It counts the values that it may still make, and then leaves the rest empty.
type sampler struct{ left int }

func newSampler() *sampler { return &sampler{mostSampled} }

func (b *sampler) spend(values int) bool {
	b.left -= min(values, mostSampled+1)
	return b.left >= 0
}

func (c avroCodec) sample() []byte { return []byte(newSampler().avro(c.root, nil)) }

// avro leaves a union null and a list empty where it would lead back into a record that it is within.
func (b *sampler) avro(t *avroType, within []*avroType) string {
	const deepest = 8
	recurs := func(inner *avroType) bool { return slices.Contains(within, inner) || len(within) > deepest }
	switch {
	case !b.spend(1 + t.Size/100 + t.Scale/100):
		return "null"
	case t.layout() != "":
		return strconv.Quote(time.Now().UTC().Truncate(time.Second).Format(t.layout()))
	case strings.HasSuffix(t.logical, "decimal"):
		return new(big.Rat).FloatString(t.Scale)
	case t.logical == "uuid":
		return strconv.Quote(uuid.NewString())
	case t.logical == "duration":
		return `{"months":0,"days":0,"milliseconds":0}`
	}
	switch t.Type {
	case "record", "error":
		var fields []string
		for i := 0; i < len(t.Fields) && !slices.Contains(within, t) && b.left > 0; i++ {
			fields = append(fields, strconv.Quote(t.Fields[i].Name)+":"+b.avro(t.inner[i], append(within, t)))
		}
		return "{" + strings.Join(fields, ",") + "}"
	case "union":
		if filled := slices.DeleteFunc(slices.Clone(t.filled), recurs); len(filled) > 0 {
			return b.avro(filled[0], within)
		}
		return "null"
	case "array", "map":
		element := ""
		if !recurs(t.inner[0]) {
			element = map[string]string{"map": `"key":`}[t.Type] + b.avro(t.inner[0], within)
		}
		return fmt.Sprintf(map[string]string{"array": "[%s]", "map": "{%s}"}[t.Type], element)
	case "enum":
		return strconv.Quote(cmp.Or(t.Symbols...))
	case "fixed":
		return strconv.Quote(strings.Repeat("0", t.Size))
	}
	return cmp.Or(map[string]string{"null": "null", "boolean": "false", "string": `""`, "bytes": `""`}[t.Type], "0")
}

func (c jsonCodec) sample() []byte {
	var root *jsonschema.Schema
	if compiled, err := c.compiled(); err == nil {
		root = compiled.root
	}
	shown, _ := json.Marshal(newSampler().json(root, nil))
	return shown
}

// json meets types, choices and lower limits. A pattern is left for the user to meet.
func (b *sampler) json(s *jsonschema.Schema, within []*jsonschema.Schema) dynamic {
	const deepest = 12
	if s == nil || slices.Contains(within, s) || len(within) > deepest || !b.spend(1) {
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
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			if value := b.json(s.Properties[name], within); value != nil || slices.Contains(s.Required, name) {
				members[name] = value
			}
		}
		return members
	case kind == "array":
		items, _ := s.Items.(*jsonschema.Schema)
		return slices.DeleteFunc([]dynamic{b.json(cmp.Or(items, s.Items2020), within)}, func(item dynamic) bool { return item == nil })
	case kind == "string" && s.Format != nil && s.Format.Name != "":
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
		if value := b.json(other, within); value != nil {
			return value
		}
	}
	return nil
}

func (c protoCodec) sample() []byte {
	message := dynamicpb.NewMessage(c.MessageDescriptor)
	newSampler().protobuf(message, nil)
	if shown, err := c.show(message); err == nil {
		return shown
	}
	return []byte("{}")
}

// protobuf sets every field, but for all except the first of a oneof, and for a message that would lead back to one that it is within.
func (b *sampler) protobuf(message protoreflect.Message, within []protoreflect.FullName) {
	const deepest = 6
	within = append(within, message.Descriptor().FullName())
	for i := range message.Descriptor().Fields().Len() {
		field := message.Descriptor().Fields().Get(i)
		inner, choice := field.Message(), field.ContainingOneof()
		switch {
		case !b.spend(1) || field.IsMap() || choice != nil && message.WhichOneof(choice) != nil:
		case inner == nil && field.IsList():
			message.Mutable(field).List().Append(message.Mutable(field).List().NewElement())
		case inner == nil:
			message.Set(field, field.Default())
		case slices.Contains(within, inner.FullName()) || len(within) > deepest || inner.FullName().Parent() == "google.protobuf" && inner.Name() != "Timestamp":
		case field.IsList():
			b.protobuf(message.Mutable(field).List().AppendMutable().Message(), within)
		default:
			b.protobuf(message.Mutable(field).Message(), within)
		}
	}
}
