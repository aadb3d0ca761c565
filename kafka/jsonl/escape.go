package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
)

// escape is how a string holds a byte: as one or two bytes, lowest first.
type escape struct {
	bytes uint16
	size  uint8
	// doubt marks a byte that may need a \u escape.
	doubt uint8
}

const control, maybeSeparator = 1, 2

var escapes = func() (all [256]escape) {
	for b := range all {
		all[b] = escape{bytes: uint16(b), size: 1}
		if b < ' ' {
			all[b].doubt = control
		}
	}
	for b, letter := range map[byte]uint16{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'} {
		all[b] = escape{bytes: '\\' | letter<<8, size: 2}
	}
	all["\u2028"[0]].doubt = maybeSeparator
	return all
}()

// appendEscaped is appendEncoded for valid UTF-8. Its loop has no branch on the bytes, since in a JSON value every fifth is a quote.
func appendEscaped(out, text []byte) []byte {
	at, doubt := len(out), uint8(0)
	room := slices.Grow(out, 2*len(text))[:at+2*len(text)]
	for _, b := range text {
		e := &escapes[b]
		room[at+1], room[at] = byte(e.bytes>>8), byte(e.bytes)
		at, doubt = at+int(e.size), doubt|e.doubt
	}
	if doubt&control != 0 || doubt != 0 && (bytes.Contains(text, []byte("\u2028")) || bytes.Contains(text, []byte("\u2029"))) {
		return appendEncoded(room[:len(out)], string(text))
	}
	return room[:at]
}

// appendEncoded appends a JSON string without its quotes.
func appendEncoded(out []byte, text string) []byte {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	// A string cannot fail to be encoded.
	_ = encoder.Encode(text)
	return append(out, quoted.Bytes()[1:quoted.Len()-len("\"\n")]...)
}
