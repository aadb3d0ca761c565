package filter

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"unicode/utf8"
)

// This file checks JSON as encoding/json does, and adds its wanted parts to a Tree in the same pass.
// The libraries that can do both take at least twice as long. Each function returns the place after what it read, or invalid.

const invalid = -1

func (t *Tree) addJSON(data []byte) bool {
	const deepest = 100
	end := t.scanValue(data, skipSpace(data, 0), t.next, deepest)
	return end != invalid && skipSpace(data, end) == len(data)
}

// scanValue only checks the value if w is nil. levels is how many more objects and arrays may be opened.
func (t *Tree) scanValue(data []byte, at int, w *want, levels int) (end int) {
	if at >= len(data) {
		return invalid
	}
	found, escaped := number, false
	switch data[at] {
	case '{':
		return t.scanContainer(data, at, object, w, levels)
	case '[':
		return t.scanContainer(data, at, array, w, levels)
	case '"':
		found = text
		end, escaped = scanString(data, at)
	case 't':
		found, end = yes, scanWord(data, at, "true")
	case 'f':
		found, end = no, scanWord(data, at, "false")
	case 'n':
		found, end = null, scanWord(data, at, "null")
	default:
		end = scanNumber(data, at)
	}
	if w == nil || end == invalid {
		return end
	}
	t.next = w
	n := t.add(found)
	switch found {
	case number:
		n.setNumber(data[at:end])
	case text:
		n.text = data[at+1 : end-1]
		if escaped || !utf8.Valid(n.text) {
			n.text = unquote(data[at:end])
		}
	}
	return end
}

func (t *Tree) scanContainer(data []byte, at int, k kind, w *want, levels int) (end int) {
	if levels == 0 {
		return invalid
	}
	if w != nil {
		t.next = w
		t.begin(k)
	}
	if k == object {
		end = t.scanMembers(data, skipSpace(data, at+1), w, levels-1)
	} else {
		end = t.scanItems(data, skipSpace(data, at+1), w, levels-1)
	}
	if w != nil {
		t.End()
	}
	return end
}

func (t *Tree) scanMembers(data []byte, at int, w *want, levels int) int {
	if has(data, at, '}') {
		return at + 1
	}
	for has(data, at, '"') {
		// Most names are short, and need no call.
		end, escaped := at+len(`""`)+plainSize(data, at+1), false
		if !has(data, end-1, '"') {
			end, escaped = scanString(data, at)
		}
		if end == invalid {
			break
		}
		var member *want
		if w != nil {
			name := data[at+1 : end-1]
			if escaped {
				name = unquote(data[at:end])
			}
			for _, candidate := range w.members {
				if candidate.name == string(name) {
					member = candidate
				}
			}
		}
		at = skipSpace(data, end)
		if !has(data, at, ':') {
			break
		}
		end = t.scanValue(data, skipSpace(data, at+1), member, levels)
		if end == invalid {
			break
		}
		at = skipSpace(data, end)
		if !has(data, at, ',') {
			return scanWord(data, at, "}")
		}
		at = skipSpace(data, at+1)
	}
	return invalid
}

func (t *Tree) scanItems(data []byte, at int, w *want, levels int) int {
	if has(data, at, ']') {
		return at + 1
	}
	if w != nil {
		w = w.items
	}
	for {
		end := t.scanValue(data, at, w, levels)
		if end == invalid {
			return invalid
		}
		at = skipSpace(data, end)
		if !has(data, at, ',') {
			return scanWord(data, at, "]")
		}
		at = skipSpace(data, at+1)
	}
}

func has(data []byte, at int, b byte) bool { return uint(at) < uint(len(data)) && data[at] == b }

func skipSpace(data []byte, at int) int {
	for uint(at) < uint(len(data)) && data[at] <= ' ' && (data[at] == ' ' || data[at] == '\n' || data[at] == '\t' || data[at] == '\r') {
		at++
	}
	return at
}

func scanWord(data []byte, at int, word string) int {
	if end := at + len(word); end <= len(data) && string(data[at:end]) == word {
		return end
	}
	return invalid
}

func scanNumber(data []byte, at int) int {
	if data[at] == '-' {
		at++
	}
	if has(data, at, '0') {
		at++
	} else {
		at = scanDigits(data, at)
	}
	if has(data, at, '.') {
		at = scanDigits(data, at+1)
	}
	if has(data, at, 'e') || has(data, at, 'E') {
		at++
		if has(data, at, '+') || has(data, at, '-') {
			at++
		}
		at = scanDigits(data, at)
	}
	return at
}

func scanDigits(data []byte, from int) int {
	at := from
	for uint(at) < uint(len(data)) && data[at]-'0' <= 9 {
		at++
	}
	if at == from {
		return invalid
	}
	return at
}

// plainSize counts up to eight bytes that come before any quote, backslash or control character. Near the end it gives 0.
func plainSize(data []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if at+8 > len(data) {
		return 0
	}
	word := binary.LittleEndian.Uint64(data[at : at+8])
	// With its second bit flipped, a quote follows the control characters.
	return bits.TrailingZeros64((((word^ones*2)-ones*0x21)|((word^ones*'\\')-ones))&^word&highs) / 8
}

func scanString(data []byte, at int) (end int, escaped bool) {
	for at++; ; {
		size := plainSize(data, at)
		at += size
		if size == 8 {
			continue
		}
		if uint(at) >= uint(len(data)) {
			return invalid, false
		}
		switch b := data[at]; {
		case b == '"':
			return at + 1, escaped
		case b == '\\':
			size := escapeSize(data[at:])
			if size == 0 {
				return invalid, false
			}
			at, escaped = at+size, true
		case b < ' ':
			return invalid, false
		default:
			at++
		}
	}
}

// escapeSize is 0 unless data begins with a whole escape.
func escapeSize(data []byte) int {
	const long = len(`\u0000`)
	switch {
	case len(data) < 2:
		return 0
	case bytes.IndexByte([]byte(`"\/bfnrt`), data[1]) >= 0:
		return 2
	case data[1] != 'u' || len(data) < long:
		return 0
	}
	for _, digit := range data[2:long] {
		if digit-'0' > 9 && (digit|0x20)-'a' > 5 {
			return 0
		}
	}
	return long
}

// unquote leaves the rare strings to the library, for its way with halves of surrogate pairs and with bytes that are not UTF-8.
func unquote(quoted []byte) []byte {
	var unquoted string
	// scanString has checked it.
	_ = json.Unmarshal(quoted, &unquoted)
	return []byte(unquoted)
}
