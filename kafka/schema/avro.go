package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/twmb/avro"
	"golang.org/x/text/encoding/charmap"
)

// dynamic is what the Avro, JSON and JSON Schema libraries work on: nil, a scalar, or a slice or map of these.
type dynamic = any

// avroType is a schema's node with its names resolved, so a recursive schema is a cycle.
type avroType struct {
	*avro.SchemaNode
	// name is what a union calls it.
	name string
	// inner is a record's fields' types, a union's branches, or an array's or a map's one element.
	inner []*avroType
}

type avroCodec struct {
	binary *avro.Schema
	root   *avroType
}

func compileAvro(sources []source) (c avroCodec, err error) {
	var cache avro.SchemaCache
	named := map[string]*avroType{}
	for _, one := range sources {
		if c.binary, err = cache.Parse(one.text); err != nil {
			return c, err
		}
		c.root = resolve(c.binary.Root(), "", named)
	}
	return c, nil
}

func resolve(node *avro.SchemaNode, namespace string, named map[string]*avroType) *avroType {
	t := &avroType{SchemaNode: node, name: node.Type}
	switch node.Type {
	case "record", "error", "enum", "fixed":
		if t.name = strings.TrimPrefix(node.Namespace+"."+node.Name, "."); strings.Contains(node.Name, ".") {
			t.name = node.Name
		}
		named[t.name] = t
		for i := range node.Fields {
			t.inner = append(t.inner, resolve(&node.Fields[i].Type, t.name[:max(0, strings.LastIndex(t.name, "."))], named))
		}
	case "array", "map":
		t.inner = []*avroType{resolve(cmp.Or(node.Items, node.Values), namespace, named)}
	case "union":
		for i := range node.Branches {
			t.inner = append(t.inner, resolve(&node.Branches[i], namespace, named))
		}
	default:
		return cmp.Or(named[namespace+"."+node.Type], named[node.Type], t)
	}
	return t
}

// branch finds the one that a value such as {"int": 141} names.
func (t *avroType) branch(value dynamic) (*avroType, dynamic) {
	if tagged, _ := value.(map[string]dynamic); len(tagged) == 1 {
		for _, branch := range t.inner {
			if inner, names := tagged[branch.name]; names {
				return branch, inner
			}
		}
	}
	return nil, value
}

func (t *avroType) filled() []*avroType {
	return slices.DeleteFunc(slices.Clone(t.inner), func(branch *avroType) bool { return branch.Type == "null" })
}

func (c avroCodec) decode(payload []byte) ([]byte, error) {
	var value dynamic
	rest, err := c.binary.Decode(payload, &value, avro.TaggedUnions())
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "avro: "))
	} else if len(rest) > 0 {
		return nil, fmt.Errorf("bytes are left over: %d", len(rest))
	}
	var shown shower
	shown.show(c.root, value)
	return shown.Bytes(), shown.err
}

// shower writes JSON with a record's fields in their order, and logical types as people read them.
type shower struct {
	bytes.Buffer
	err error
}

func (s *shower) text(text string) {
	if !utf8.ValidString(text) {
		s.err = errors.New("a string in it is not UTF-8")
	}
	encoder := json.NewEncoder(s)
	encoder.SetEscapeHTML(false)
	s.err = cmp.Or(s.err, encoder.Encode(text))
	s.Truncate(s.Len() - len("\n"))
}

func (s *shower) list(open, end string, count int, item func(int)) {
	s.WriteString(open)
	for i := range count {
		if i > 0 {
			s.WriteByte(',')
		}
		item(i)
	}
	s.WriteString(end)
}

func (s *shower) member(name string, t *avroType, value dynamic) {
	s.text(name)
	s.WriteByte(':')
	s.show(t, value)
}

func (s *shower) show(t *avroType, value dynamic) {
	items, _ := value.([]dynamic)
	members, _ := value.(map[string]dynamic)
	switch {
	case value == nil:
		s.WriteString("null")
	case t.Type == "union":
		branch, inner := t.branch(value)
		// The branch's name is left out only where the value could not be taken for another's.
		if mistaken, _ := t.branch(inner); branch == nil {
			s.err = errors.New("a union's branch is not known")
		} else if len(t.filled()) == 1 && mistaken == nil {
			s.show(branch, inner)
		} else {
			s.list("{", "}", 1, func(int) { s.member(branch.name, branch, inner) })
		}
	case t.Type == "array":
		s.list("[", "]", len(items), func(i int) { s.show(t.inner[0], items[i]) })
	case t.Type == "map":
		names := slices.Sorted(maps.Keys(members))
		s.list("{", "}", len(names), func(i int) { s.member(names[i], t.inner[0], members[names[i]]) })
	case members != nil:
		s.list("{", "}", len(t.Fields), func(i int) { s.member(t.Fields[i].Name, t.inner[i], members[t.Fields[i].Name]) })
	default:
		s.scalar(t, value)
	}
}

const clockLayout, localLayout = "15:04:05.999999", "2006-01-02T15:04:05.999999999"

func (s *shower) scalar(t *avroType, value dynamic) {
	switch value := value.(type) {
	case string:
		s.text(value)
	case []byte:
		// As in Avro's own JSON, each byte is the character with its number.
		text, _ := charmap.ISO8859_1.NewDecoder().Bytes(value)
		s.text(string(text))
	case [16]byte:
		s.text(uuid.UUID(value).String())
	case *big.Rat:
		digits, _ := value.FloatPrec()
		s.WriteString(value.FloatString(max(digits, t.Scale)))
	case float32:
		s.float(float64(value), 32)
	case float64:
		s.float(value, 64)
	case avro.Duration:
		fmt.Fprintf(s, `{"months":%d,"days":%d,"milliseconds":%d}`, value.Months, value.Days, value.Milliseconds)
	case time.Duration:
		if value < 0 || value >= 24*time.Hour {
			fmt.Fprint(s, map[string]int64{"time-millis": value.Milliseconds(), "time-micros": value.Microseconds()}[t.LogicalType])
		} else {
			s.text(time.Time{}.Add(value).Format(clockLayout))
		}
	case time.Time:
		s.moment(t, value.UTC())
	default:
		fmt.Fprint(s, value)
	}
}

func (s *shower) float(value float64, bits int) {
	text := strconv.FormatFloat(value, 'g', -1, bits)
	if word := map[string]string{"NaN": "NaN", "+Inf": "Infinity", "-Inf": "-Infinity"}[text]; word != "" {
		s.text(word)
	} else {
		s.WriteString(text)
	}
}

// moment keeps the stored number for a year that has no four digits, as with the largest long for "never".
func (s *shower) moment(t *avroType, at time.Time) {
	const lastYear, secondsADay = 9999, 86400
	switch far := at.Year() < 0 || at.Year() > lastYear; {
	case far && t.LogicalType == "date":
		fmt.Fprint(s, at.Unix()/secondsADay)
	case far && strings.HasSuffix(t.LogicalType, "millis"):
		fmt.Fprint(s, at.UnixMilli())
	case far:
		fmt.Fprint(s, at.UnixMicro())
	default:
		s.text(at.Format(t.layout()))
	}
}

func (t *avroType) layout() string {
	switch kind, _, _ := strings.Cut(t.LogicalType, "-"); kind {
	case "date":
		return time.DateOnly
	case "local":
		return localLayout
	case "timestamp":
		return time.RFC3339Nano
	case "time":
		return clockLayout
	}
	return ""
}
