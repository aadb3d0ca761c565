package schema

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/avro"
	"golang.org/x/text/encoding/charmap"
)

func (c avroCodec) encode(asJSON []byte) ([]byte, error) {
	value, err := parseJSON(asJSON)
	if err != nil {
		return nil, err
	}
	value, wrong := fitter{}.take(c.root, value)
	if wrong != nil {
		return nil, wrong
	}
	payload, err := c.binary.Encode(value)
	if mismatch, is := errors.AsType[*avro.SemanticError](err); is && mismatch.Err != nil {
		return nil, fieldError("."+mismatch.Field, mismatch.Err.Error())
	}
	if err == nil && c.unprefixed {
		_, prefix := binary.Varint(payload)
		payload = payload[prefix:]
	}
	return payload, err
}

// fitter remembers how each object fitted each record type. Unions of records that hold each other would otherwise try it twice at each level.
type fitter map[objectAs]fitted

type objectAs struct {
	object uintptr
	as     *avroType
}

type fitted struct {
	taken dynamic
	wrong *misfit
}

// take turns JSON into what the encoder takes. The encoder alone would pass over a misspelt field, and guess at a union's branch.
func (f fitter) take(t *avroType, value dynamic) (taken dynamic, wrong *misfit) {
	items, isList := value.([]dynamic)
	members, isObject := value.(map[string]dynamic)
	switch {
	case t.Type == "union":
		return f.takeBranch(t, value)
	case t.Type == "array" && isList:
		items = slices.Clone(items)
		for i := range items {
			items[i], wrong = f.take(t.inner[0], items[i])
			if wrong != nil {
				return nil, wrong.within(fmt.Sprintf("[%d]", i))
			}
		}
		return items, nil
	case isObject && (t.Type == "map" || t.Type == "record" || t.Type == "error"):
		key := objectAs{reflect.ValueOf(members).Pointer(), t}
		known, tried := f[key]
		if !tried {
			known.taken, known.wrong = f.takeMembers(t, members)
			f[key] = known
		}
		return known.taken, known.wrong
	}
	if taken, fits := t.takeScalar(value); fits {
		return taken, nil
	}
	return nil, &misfit{problem: func() string {
		given, _ := json.Marshal(value)
		return fmt.Sprintf("%.40s is not %s", given, t.wanted())
	}}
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
	case t.logical == "decimal":
		return fmt.Sprintf("a decimal of %d digits, %d of them after the point", t.Precision, t.Scale)
	case t.logical != "":
		return fmt.Sprintf("of type %s, such as %s", t.logical, newSampler().avro(t, nil))
	}
	return "of type " + t.name
}

func (f fitter) takeMembers(t *avroType, members map[string]dynamic) (_ dynamic, wrong *misfit) {
	taken, names := map[string]dynamic{}, make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = field.Name
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		at := slices.Index(names, name)
		if at < 0 && t.Type != "map" {
			return nil, misfitf("the schema has no such field: it has %s", strings.Join(names, ", ")).within("." + name)
		}
		taken[name], wrong = f.take(t.inner[max(at, 0)], members[name])
		if wrong != nil {
			return nil, wrong.within("." + name)
		}
	}
	for _, field := range t.Fields {
		if _, given := members[field.Name]; !given && !field.HasDefault {
			return nil, misfitf("the field is missing, and has no default").within("." + field.Name)
		}
	}
	return taken, nil
}

// takeBranch takes a value with its branch's name, or bare for the first branch that it fits.
func (f fitter) takeBranch(t *avroType, value dynamic) (dynamic, *misfit) {
	candidates := t.inner
	if branch, inner := t.branch(value); branch != nil {
		candidates, value = []*avroType{branch}, inner
	} else if value != nil {
		candidates = t.filled
	}
	for _, branch := range candidates {
		switch taken, wrong := f.take(branch, value); {
		case wrong == nil && branch.Type == "null":
			return nil, nil
		case wrong == nil:
			return map[string]dynamic{branch.name: taken}, nil
		case len(candidates) == 1:
			return nil, wrong
		}
	}
	return nil, &misfit{problem: func() string { return "the value is not " + t.wanted() }}
}

func (t *avroType) takeScalar(value dynamic) (taken dynamic, fits bool) {
	number, isNumber := value.(json.Number)
	text, isText := value.(string)
	switch {
	case strings.HasSuffix(t.logical, "decimal"):
		return t.takeDecimal(string(number) + text)
	case t.layout() != "" && isText:
		at, err := time.Parse(t.layout(), text)
		// Finer digits than the type has would be lost.
		unit := map[string]time.Duration{"millis": time.Millisecond, "micros": time.Microsecond}[t.logical[strings.Index(t.logical, "-m")+1:]]
		fits = err == nil && at.Equal(at.Truncate(unit))
		if t.layout() == clockLayout {
			return at.Sub(at.Truncate(24 * time.Hour)), fits
		}
		return at, fits
	case t.logical == "uuid" && t.Type == "fixed":
		id, err := uuid.Parse(text)
		return [16]byte(id), err == nil
	case t.logical == "duration":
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
	if len(written) > mostDigits || !decimalForm.MatchString(written) {
		return nil, false
	}
	value, _ := new(big.Rat).SetString(written)
	after, _ := value.FloatPrec()
	digits := strings.TrimLeft(strings.Replace(value.FloatString(t.Scale), ".", "", 1), "-0")
	return value, t.logical != "decimal" || after <= t.Scale && len(digits) <= t.Precision
}
