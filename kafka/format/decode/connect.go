package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"batchscope/kafka/format/serde"
)

// connectSchema is the part of a schema in Kafka Connect's JSON envelope that says where the decimals are.
type connectSchema struct {
	Name       string `json:"name"`
	Parameters struct {
		Scale json.Number `json:"scale"`
	} `json:"parameters"`
	// Field is the name that it has in its struct.
	Field  string           `json:"field"`
	Fields []*connectSchema `json:"fields"`
	Items  *connectSchema   `json:"items"`
	Keys   *connectSchema   `json:"keys"`
	Values *connectSchema   `json:"values"`
}

const (
	connectDecimal       = "org.apache.kafka.connect.data.Decimal"
	variableScaleDecimal = "io.debezium.data.VariableScaleDecimal"
)

// mayHoldDecimals is a quick test of any bytes, such as those of a whole batch.
func mayHoldDecimals(data []byte) bool {
	return bytes.Contains(data, []byte(`payload"`)) && bytes.Contains(data, []byte("Decimal"))
}

// mayBeEnvelope rules out most values by their first few bytes.
func mayBeEnvelope(data []byte) bool {
	const space = " \t\r\n"
	rest, isObject := bytes.CutPrefix(bytes.TrimLeft(data, space), []byte("{"))
	rest = bytes.TrimLeft(rest, space)
	return isObject && (bytes.HasPrefix(rest, []byte(`"schema"`)) || bytes.HasPrefix(rest, []byte(`"payload"`))) &&
		mayHoldDecimals(data)
}

// WithDecimals rewrites the decimals in the payload of Kafka Connect's JSON envelope as numbers.
// It gives any other data as it is, and false.
func WithDecimals(data []byte) (readable []byte, changed bool) {
	if !mayBeEnvelope(data) || !json.Valid(data) {
		return data, false
	}
	text := string(data)
	r := rewriter{stored: text, room: serde.RoomFor(data)}
	r.value(parseConnectSchema(gjson.Get(text, "schema").Raw), gjson.Get(text, "payload"), 0)
	if r.out == nil || len(r.out) > r.room {
		return data, false
	}
	return append(r.out, text[r.copied:]...), true
}

type parsedSchema struct {
	text   string
	schema *connectSchema
}

// latestSchema saves parsing the same schema again for each record of a topic.
var latestSchema atomic.Pointer[parsedSchema]

// parseConnectSchema gives nil for what is not a schema.
func parseConnectSchema(text string) *connectSchema {
	if latest := latestSchema.Load(); latest != nil && latest.text == text {
		return latest.schema
	}
	var schema *connectSchema
	if json.Unmarshal([]byte(text), &schema) != nil {
		return nil
	}
	latestSchema.Store(&parsedSchema{text, schema})
	return schema
}

// field tries the member's own place first, since Connect writes a struct's fields in the order of its schema.
func (s *connectSchema) field(name string, place int) *connectSchema {
	for i := range s.Fields {
		if field := s.Fields[(place+i)%len(s.Fields)]; field != nil && field.Field == name {
			return field
		}
	}
	return nil
}

// rewriter copies an envelope up to each value that it replaces.
type rewriter struct {
	stored       string
	out          []byte
	copied, room int
}

func (r *rewriter) value(schema *connectSchema, value gjson.Result, depth int) {
	if schema == nil || depth > serde.DeepestValue || len(r.out) > r.room {
		return
	}
	if readable, ok := schema.readable(value); ok {
		r.out = append(append(r.out, r.stored[r.copied:value.Index]...), readable...)
		r.copied = value.Index + len(value.Raw)
		return
	}
	if value.Type != gjson.JSON {
		return
	}
	place := 0
	value.ForEach(func(name, member gjson.Result) bool {
		switch {
		case schema.Items != nil:
			r.value(schema.Items, member, depth+1)
		case schema.Values != nil && value.IsArray():
			// A map whose keys are not strings is a list of pairs.
			r.value(schema.Keys, member.Get("0"), depth+1)
			r.value(schema.Values, member.Get("1"), depth+1)
		case schema.Values != nil:
			r.value(schema.Values, member, depth+1)
		default:
			r.value(schema.field(name.Str, place), member, depth+1)
		}
		place++
		return true
	})
}

// readable gives the JSON for a decimal. It reports false for a value that is to stay as it is stored.
func (s *connectSchema) readable(value gjson.Result) ([]byte, bool) {
	switch s.Name {
	case connectDecimal:
		return readDecimal(value, string(s.Parameters.Scale))
	case variableScaleDecimal:
		return readDecimal(value.Get("value"), value.Get("scale").Raw)
	}
	return nil, false
}

// readDecimal leaves a number alone, which is what Connect writes with decimal.format=NUMERIC.
func readDecimal(value gjson.Result, writtenScale string) ([]byte, bool) {
	scale, scaleErr := strconv.ParseInt(writtenScale, 10, 32)
	unscaled, err := base64.StdEncoding.DecodeString(value.Str)
	if scaleErr != nil || err != nil || len(unscaled) == 0 {
		return nil, false
	}
	return serde.AppendDecimal(nil, unscaled, scale, int(scale))
}
