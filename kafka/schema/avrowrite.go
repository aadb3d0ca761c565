package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/avro"
	"golang.org/x/text/encoding/charmap"
)

func parseJSON(text []byte) (value dynamic, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func (c avroCodec) encode(asJSON []byte) ([]byte, error) {
	value, err := parseJSON(asJSON)
	if err == nil {
		value, err = c.root.take("", value)
	}
	if err != nil {
		return nil, err
	}
	payload, err := c.binary.Encode(value)
	if mismatch, is := errors.AsType[*avro.SemanticError](err); is && mismatch.Err != nil {
		return nil, fieldError("."+mismatch.Field, mismatch.Err.Error())
	}
	return payload, err
}

func fieldError(path, problem string) error {
	return fmt.Errorf("at %s: %s", cmp.Or(path, "."), problem)
}

// take turns JSON into what the encoder takes. The encoder alone would pass over a misspelt field, and guess at a union's branch.
func (t *avroType) take(path string, value dynamic) (taken dynamic, err error) {
	items, isList := value.([]dynamic)
	members, isObject := value.(map[string]dynamic)
	switch {
	case t.Type == "union":
		return t.takeBranch(path, value)
	case t.Type == "array" && isList:
		items = slices.Clone(items)
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = t.inner[0].take(fmt.Sprintf("%s[%d]", path, i), items[i])
		}
		return items, err
	case isObject && (t.Type == "map" || t.Type == "record" || t.Type == "error"):
		return t.takeMembers(path, members)
	}
	if taken, fits := t.takeScalar(value); fits {
		return taken, nil
	}
	given, _ := json.Marshal(value)
	return nil, fieldError(path, fmt.Sprintf("%.40s is not %s", given, t.wanted()))
}

func (t *avroType) wanted() string {
	switch {
	case t.Type == "enum":
		return "one of " + strings.Join(t.Symbols, ", ")
	case t.Type == "union":
		names := make([]string, len(t.inner))
		for i, branch := range t.inner {
			names[i] = branch.name
		}
		return "one of " + strings.Join(names, ", ")
	case t.LogicalType == "decimal":
		return fmt.Sprintf("a decimal of %d digits, %d of them after the point", t.Precision, t.Scale)
	case t.LogicalType != "":
		return fmt.Sprintf("of type %s, such as %s", t.LogicalType, t.sample(nil))
	}
	return "of type " + t.name
}

func (t *avroType) takeMembers(path string, members map[string]dynamic) (_ dynamic, err error) {
	taken, names := map[string]dynamic{}, make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = field.Name
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		at := slices.Index(names, name)
		if at < 0 && t.Type != "map" {
			return nil, fieldError(path+"."+name, "the schema has no such field: it has "+strings.Join(names, ", "))
		}
		if taken[name], err = t.inner[max(at, 0)].take(path+"."+name, members[name]); err != nil {
			return nil, err
		}
	}
	for _, field := range t.Fields {
		if _, given := members[field.Name]; !given && !field.HasDefault {
			return nil, fieldError(path+"."+field.Name, "the field is missing, and has no default")
		}
	}
	return taken, nil
}

// takeBranch takes a value with its branch's name, or bare for the first branch that it fits.
func (t *avroType) takeBranch(path string, value dynamic) (dynamic, error) {
	candidates := t.inner
	if branch, inner := t.branch(value); branch != nil {
		candidates, value = []*avroType{branch}, inner
	} else if value != nil {
		candidates = t.filled()
	}
	for _, branch := range candidates {
		switch taken, err := branch.take(path, value); {
		case err == nil && branch.Type == "null":
			return nil, nil
		case err == nil:
			return map[string]dynamic{branch.name: taken}, nil
		case len(candidates) == 1:
			return nil, err
		}
	}
	return nil, fieldError(path, "the value is not "+t.wanted())
}

func (t *avroType) takeScalar(value dynamic) (taken dynamic, fits bool) {
	number, isNumber := value.(json.Number)
	text, isText := value.(string)
	switch {
	case strings.HasSuffix(t.LogicalType, "decimal"):
		return t.takeDecimal(string(number) + text)
	case t.layout() != "" && isText:
		at, err := time.Parse(t.layout(), text)
		// Finer digits than the type has would be lost.
		unit := map[string]time.Duration{"millis": time.Millisecond, "micros": time.Microsecond}[t.LogicalType[strings.Index(t.LogicalType, "-m")+1:]]
		if fits = err == nil && at.Equal(at.Truncate(unit)); t.layout() == clockLayout {
			return at.Sub(at.Truncate(24 * time.Hour)), fits
		}
		return at, fits
	case t.LogicalType == "uuid" && t.Type == "fixed":
		id, err := uuid.Parse(text)
		return [16]byte(id), err == nil
	case t.LogicalType == "duration":
		var duration avro.Duration
		written, _ := json.Marshal(value)
		decoder := json.NewDecoder(bytes.NewReader(written))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&duration)
		return duration, value != nil && err == nil
	}
	switch t.Type {
	case "null":
		return nil, value == nil
	case "boolean":
		return value, value == true || value == false
	case "int", "long":
		n, err := strconv.ParseInt(string(number), 10, map[string]int{"int": 32, "long": 64}[t.Type])
		return n, err == nil
	case "float", "double":
		n, err := strconv.ParseFloat(string(number)+text, map[string]int{"float": 32, "double": 64}[t.Type])
		return n, err == nil && (isNumber || math.IsNaN(n) || math.IsInf(n, 0))
	case "bytes", "fixed":
		data, err := charmap.ISO8859_1.NewEncoder().String(text)
		return []byte(data), isText && err == nil && (t.Type == "bytes" || len(data) == t.Size)
	}
	return text, isText && (t.Type == "string" || slices.Contains(t.Symbols, text))
}

// A long exponent would make a number of any size.
var decimalForm = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d{1,3})?$`)

func (t *avroType) takeDecimal(written string) (*big.Rat, bool) {
	if !decimalForm.MatchString(written) {
		return nil, false
	}
	value, _ := new(big.Rat).SetString(written)
	after, _ := value.FloatPrec()
	digits := strings.TrimLeft(strings.Replace(value.FloatString(t.Scale), ".", "", 1), "-0")
	return value, t.LogicalType != "decimal" || after <= t.Scale && len(digits) <= t.Precision
}

func (c avroCodec) sample() []byte { return []byte(c.root.sample(nil)) }

// sample leaves a union null and a list empty where it would lead back into a record that it is within.
func (t *avroType) sample(within []*avroType) string {
	const deepest = 8
	recurs := func(inner *avroType) bool { return slices.Contains(within, inner) || len(within) > deepest }
	switch {
	case t.layout() != "":
		return strconv.Quote(time.Now().UTC().Truncate(time.Second).Format(t.layout()))
	case strings.HasSuffix(t.LogicalType, "decimal"):
		return new(big.Rat).FloatString(t.Scale)
	case t.LogicalType == "uuid":
		return strconv.Quote(uuid.NewString())
	case t.LogicalType == "duration":
		return `{"months":0,"days":0,"milliseconds":0}`
	}
	switch t.Type {
	case "record", "error":
		var fields []string
		for i := 0; i < len(t.Fields) && !slices.Contains(within, t); i++ {
			fields = append(fields, strconv.Quote(t.Fields[i].Name)+":"+t.inner[i].sample(append(within, t)))
		}
		return "{" + strings.Join(fields, ",") + "}"
	case "union":
		if filled := slices.DeleteFunc(t.filled(), recurs); len(filled) > 0 {
			return filled[0].sample(within)
		}
		return "null"
	case "array", "map":
		element := ""
		if !recurs(t.inner[0]) {
			element = map[string]string{"map": `"key":`}[t.Type] + t.inner[0].sample(within)
		}
		return fmt.Sprintf(map[string]string{"array": "[%s]", "map": "{%s}"}[t.Type], element)
	case "enum":
		return strconv.Quote(cmp.Or(t.Symbols...))
	case "fixed":
		return strconv.Quote(strings.Repeat("0", t.Size))
	}
	return cmp.Or(map[string]string{"null": "null", "boolean": "false", "string": `""`, "bytes": `""`}[t.Type], "0")
}
