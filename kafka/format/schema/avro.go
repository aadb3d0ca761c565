package schema

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/twmb/avro"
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
	// filled is a union's branches without null.
	filled []*avroType
	// logical is the logical type, or "" if it has none that fits its type: Avro says to pass over those.
	logical string
}

type avroCodec struct {
	binary *avro.Schema
	root   *avroType
	// unprefixed is for the schema "bytes" in a registry's framing, where Confluent's serializers write no length.
	unprefixed bool
}

func resolve(node *avro.SchemaNode, namespace string, named map[string]*avroType) *avroType {
	t := &avroType{SchemaNode: node, name: node.Type, logical: logicalType(node)}
	switch node.Type {
	case "record", "error", "enum", "fixed":
		t.name = strings.TrimPrefix(node.Namespace+"."+node.Name, ".")
		if strings.Contains(node.Name, ".") {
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
		t.filled = slices.DeleteFunc(slices.Clone(t.inner), func(branch *avroType) bool { return branch.Type == "null" })
	default:
		return cmp.Or(named[namespace+"."+node.Type], named[node.Type], t)
	}
	return t
}

func logicalType(node *avro.SchemaNode) string {
	fits := false
	switch node.LogicalType {
	case "date", "time-millis":
		fits = node.Type == "int"
	case "time-micros", "timestamp-millis", "timestamp-micros", "timestamp-nanos", "local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos":
		fits = node.Type == "long"
	case "decimal":
		fits = (node.Type == "bytes" || node.Type == "fixed") && node.Scale >= 0 && node.Scale <= mostDigits
	case "big-decimal":
		fits = node.Type == "bytes"
	case "uuid":
		fits = node.Type == "string" || node.Type == "fixed" && node.Size == 16
	case "duration":
		fits = node.Type == "fixed" && node.Size == 12
	}
	if !fits {
		return ""
	}
	return node.LogicalType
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

const clockLayout, localLayout = "15:04:05.999999", "2006-01-02T15:04:05.999999999"

func (t *avroType) layout() string {
	switch kind, _, _ := strings.Cut(t.logical, "-"); kind {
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
