package serde

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON writes each of the characters as a backslash and the letter at the same place.
const escapedCharacters, escapeLetters = "\"\\/\b\f\n\r\t", `"\/bfnrt`

// ShortEscape gives the two bytes that JSON may write for r, or nil if it has only the \u form.
func ShortEscape(r rune) []byte {
	if at := strings.IndexRune(escapedCharacters, r); at >= 0 {
		return []byte{'\\', escapeLetters[at]}
	}
	return nil
}

// ReadEscape reads the JSON escape that text begins with. The size is 0 if there is none, or only half of a surrogate pair.
func ReadEscape(text []byte) (r rune, size int) {
	const unitSize = len(`\u0000`)
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	if text[1] != 'u' {
		if at := strings.IndexByte(escapeLetters, text[1]); at >= 0 {
			return rune(escapedCharacters[at]), 2
		}
		return 0, 0
	}
	first := readCodeUnit(text)
	if first < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(first) {
		return first, unitSize
	}
	r = utf16.DecodeRune(first, readCodeUnit(text[unitSize:]))
	if r == utf8.RuneError {
		return 0, 0
	}
	return r, 2 * unitSize
}

func readCodeUnit(text []byte) rune {
	var unit [2]byte
	if len(text) < len(`\u0000`) || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(unit[:], text[2:6]); err != nil {
		return -1
	}
	return rune(unit[0])<<8 | rune(unit[1])
}

// AppendUnescaped appends JSON text with every escape replaced by its character. The result is for searching, and need not be JSON.
func AppendUnescaped(out, text []byte) []byte {
	return appendReplacing(out, text, func(rune) bool { return true })
}

// Readable gives JSON text of the same meaning, with escapes only for quotes, backslashes and characters that cannot be seen.
func Readable(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	// Emoji and several scripts are written with these two.
	const joiner, nonJoiner = '\u200d', '\u200c'
	return appendReplacing(make([]byte, 0, len(text)), text, func(r rune) bool {
		return r != '"' && r != '\\' && unicode.IsGraphic(r) || r == joiner || r == nonJoiner
	})
}

func appendReplacing(out, text []byte, replaces func(rune) bool) []byte {
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 {
			return append(out, text...)
		}
		r, size := ReadEscape(text[at:])
		end := at + max(size, 1)
		if size > 0 && replaces(r) {
			out = utf8.AppendRune(append(out, text[:at]...), r)
		} else {
			out = append(out, text[:end]...)
		}
		text = text[end:]
	}
}
