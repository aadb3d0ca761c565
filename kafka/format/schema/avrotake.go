package schema

import (
	"bytes"
	"encoding/json"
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

	"batchscope/kafka/format/serde"
)

// takeScalar turns a JSON scalar into what the encoder takes. It does not fit if any of it would be lost.
func (t *avroType) takeScalar(value dynamic) (taken dynamic, fits bool) {
	number, isNumber := value.(json.Number)
	text, isText := value.(string)
	switch {
	case strings.HasSuffix(t.logical, "decimal"):
		return t.takeDecimal(string(number) + text)
	case t.layout() != "" && isText:
		return t.takeTime(text)
	case t.logical == "uuid" && t.Type == "fixed":
		id, err := uuid.Parse(text)
		return [16]byte(id), err == nil
	case t.logical == "uuid":
		// Java reads only the form with hyphens, and not the others that the library accepts.
		id, err := uuid.Parse(text)
		return text, err == nil && strings.EqualFold(text, id.String())
	case t.logical == "duration":
		return takeDuration(value)
	}
	switch t.Type {
	case "null":
		return nil, value == nil
	case "boolean":
		return value, value == true || value == false
	case "int", "long":
		n, err := strconv.ParseInt(string(number), 10, t.bits())
		outsideTheDay := t.layout() == clockLayout && (n < 0 || n >= int64(24*time.Hour/t.timeUnit()))
		return n, err == nil && !outsideTheDay
	case "float", "double":
		n, err := strconv.ParseFloat(string(number)+text, t.bits())
		fits = isNumber && serde.CheckFloat(string(number), t.bits()) == nil || math.IsNaN(n) || math.IsInf(n, 0)
		return n, err == nil && fits
	case "bytes", "fixed":
		data, err := charmap.ISO8859_1.NewEncoder().String(text)
		return []byte(data), isText && err == nil && (t.Type == "bytes" || len(data) == t.Size)
	}
	return text, isText && (t.Type == "string" || slices.Contains(t.Symbols, text))
}

// bits is the size of a number type.
func (t *avroType) bits() int {
	if t.Type == "int" || t.Type == "float" {
		return 32
	}
	return 64
}

func (t *avroType) isFloat() bool { return t.Type == "float" || t.Type == "double" }

// converts reports whether a value that fits the type would reach its readers as something other than what was
// written: text as a number or as bytes, or a number as a float that only comes close to it.
func (t *avroType) converts(value dynamic) bool {
	switch value := value.(type) {
	case string:
		return t.isFloat() || t.logical != "uuid" && (t.Type == "bytes" || t.Type == "fixed")
	case json.Number:
		single, _ := strconv.ParseFloat(string(value), 32)
		double, _ := strconv.ParseFloat(string(value), 64)
		return t.Type == "float" && single != double || t.isFloat() && serde.IsRounded(string(value), t.bits())
	}
	return false
}

// timeUnit is what the stored number of a time or a timestamp counts.
func (t *avroType) timeUnit() time.Duration {
	switch {
	case strings.HasSuffix(t.logical, "millis"):
		return time.Millisecond
	case strings.HasSuffix(t.logical, "micros"):
		return time.Microsecond
	}
	return time.Nanosecond
}

// The time package drops the digits of a second after the ninth.
var finerThanNanoseconds = regexp.MustCompile(`[.,]\d{9}0*[1-9]`)

func (t *avroType) takeTime(text string) (taken dynamic, fits bool) {
	at, err := time.Parse(t.layout(), text)
	fits = err == nil && at.Equal(at.Truncate(t.timeUnit())) && !finerThanNanoseconds.MatchString(text)
	switch {
	case t.layout() == clockLayout:
		return at.Sub(at.Truncate(24 * time.Hour)), fits
	case strings.HasSuffix(t.logical, "nanos"):
		// A long holds the nanoseconds of the years from 1677 to 2262.
		return at.UnixNano(), fits && at.Equal(time.Unix(0, at.UnixNano()))
	}
	return at, fits
}

func takeDuration(value dynamic) (duration avro.Duration, fits bool) {
	written, _ := json.Marshal(value)
	decoder := json.NewDecoder(bytes.NewReader(written))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&duration)
	return duration, value != nil && err == nil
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
