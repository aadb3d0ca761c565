package serde

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"
)

// jsonWriter writes a binary format's values as JSON, in their stored order.
type jsonWriter struct {
	out         []byte
	room, depth int
}

func (w *jsonWriter) raw(text string) { w.out = append(w.out, text...) }

// within writes what a list, a map or a tag holds.
func (w *jsonWriter) within(open, end string, write func() error) error {
	if w.depth == DeepestValue {
		return ErrTooDeep
	}
	w.depth++
	defer func() { w.depth-- }()
	w.raw(open)
	if err := write(); err != nil {
		return err
	}
	w.raw(end)
	return nil
}

// members writes a list's values, or a map's keys and values, while more holds.
func (w *jsonWriter) members(isMap bool, more func(done int) bool, value func() error) error {
	open, end := "[", "]"
	if isMap {
		open, end = "{", "}"
	}
	return w.within(open, end, func() (err error) {
		for done := 0; err == nil && more(done); done++ {
			if done > 0 {
				w.raw(",")
			}
			if isMap {
				err = w.name(value)
			}
			if err == nil {
				err = value()
			}
			if len(w.out) > w.room {
				err = ErrTooLarge
			}
		}
		return err
	})
}

// name makes text of a key that is not.
func (w *jsonWriter) name(value func() error) error {
	start := len(w.out)
	if err := value(); err != nil {
		return err
	}
	if w.out[start] != '"' {
		written := bytes.Clone(w.out[start:])
		w.out = w.out[:start]
		w.text(written)
	}
	w.raw(":")
	return nil
}

// text writes base64 for bytes that are not UTF-8, which JSON cannot hold.
func (w *jsonWriter) text(data []byte) {
	if !utf8.Valid(data) {
		w.binary(data)
		return
	}
	buffer := bytes.NewBuffer(w.out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	// A string cannot fail to be encoded.
	_ = encoder.Encode(string(data))
	w.out = bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func (w *jsonWriter) textOrJSON(data []byte) {
	if standard, _ := Standard(data); Guess(standard) == JSON {
		w.out = append(w.out, standard...)
	} else {
		w.text(data)
	}
}

func (w *jsonWriter) binary(data []byte) {
	w.out = append(base64.StdEncoding.AppendEncode(append(w.out, '"'), data), '"')
}

func (w *jsonWriter) time(at time.Time) { w.raw(`"` + at.UTC().Format(time.RFC3339Nano) + `"`) }

func (w *jsonWriter) float(number float64, bits int) {
	switch {
	case math.IsNaN(number):
		w.raw(`"NaN"`)
	case math.IsInf(number, 1):
		w.raw(`"Infinity"`)
	case math.IsInf(number, -1):
		w.raw(`"-Infinity"`)
	case number != 0 && (math.Abs(number) < 1e-6 || math.Abs(number) >= 1e21):
		w.out = strconv.AppendFloat(w.out, number, 'e', -1, bits)
	default:
		w.out = strconv.AppendFloat(w.out, number, 'f', -1, bits)
	}
}

func nothingFollows(left int) error {
	if left > 0 {
		return fmt.Errorf("%d more bytes follow its first value", left)
	}
	return nil
}
