package serde

import (
	"bytes"
	"encoding/json"
)

var byteOrderMark = []byte("\ufeff")

// Standard mends what common libraries write and JSON does not allow: .NET's byte-order mark, and the bare NaN and Infinity of
// Python and Gson, which become text. It gives any other data as it is, and false.
func Standard(data []byte) (standard []byte, mended bool) {
	standard, mended = bytes.CutPrefix(data, byteOrderMark)
	start := bytes.TrimLeft(standard, " \t\r\n")
	if len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return data, false
	}
	if bytes.Contains(standard, []byte("NaN")) || bytes.Contains(standard, []byte("Infinity")) {
		quoted := quoteNonNumbers(standard)
		standard, mended = quoted, mended || len(quoted) > len(standard)
	}
	if !mended || !json.Valid(standard) {
		return data, false
	}
	return standard, true
}

func quoteNonNumbers(text []byte) (out []byte) {
	for inString := false; len(text) > 0; {
		size := 1
		switch {
		case inString && text[0] == '\\':
			size = min(2, len(text))
		case text[0] == '"':
			inString = !inString
		case !inString:
			if word := nonNumberAt(text); word != "" {
				out, text = append(out, `"`+word+`"`...), text[len(word):]
				continue
			}
		}
		out, text = append(out, text[:size]...), text[size:]
	}
	return out
}

func nonNumberAt(text []byte) string {
	for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
		if len(text) >= len(word) && string(text[:len(word)]) == word {
			return word
		}
	}
	return ""
}
