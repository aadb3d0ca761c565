package jsonl

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"slices"
	"unicode/utf8"

	"batchscope/kafka/format/serde"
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

// unescape reads a string from after its opening quote, into text, which must be as long as data.
// It gives the sizes that it wrote and read. The second is 0 if the string is not whole and sound.
func unescape(text, data []byte) (size, read int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for at := 0; at < len(data); {
		// Eight bytes at once: the lowest bit of stops marks the first quote, backslash or control character.
		if at+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[at:])
			binary.LittleEndian.PutUint64(text[size:], word)
			stops := (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & highs
			if stops == 0 {
				at, size = at+8, size+8
				continue
			}
			plain := bits.TrailingZeros64(stops) / 8
			at, size = at+plain, size+plain
		}
		switch b := data[at]; {
		case b == '\\' && at+1 < len(data) && data[at+1] == '"':
			text[size] = '"'
			at, size = at+2, size+1
		case b == '"':
			return size, at + 1
		case b != '\\' && b >= ' ':
			text[size] = b
			at, size = at+1, size+1
		default:
			r, escapeSize := serde.ReadEscape(data[at:])
			// An escaped replacement character may stand for lost bytes, which Parse decides.
			if escapeSize == 0 || r == utf8.RuneError {
				return 0, 0
			}
			at, size = at+escapeSize, size+utf8.EncodeRune(text[size:], r)
		}
	}
	return 0, 0
}
