// Package text words bytes, numbers and times for people, and reads the times that they type.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe makes s inert on a terminal. Control characters, invisible ones and bytes
// that are not UTF-8 become visible escapes, such as \n, \x1b and \u202e.
func Safe(s string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(s); {
		if s[at] >= ' ' && s[at] <= '~' {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		if escape := escapeFor(r, s[at:at+size]); escape != "" {
			out.WriteString(s[copied:at])
			out.WriteString(escape)
			copied = at + size
		}
		at += size
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

func escapeFor(r rune, encoded string) string {
	// Emoji and several scripts are spelled with these two.
	const joiner, nonJoiner = '\u200d', '\u200c'
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case len(encoded) == 1:
		return fmt.Sprintf(`\x%02x`, encoded[0])
	case unicode.IsGraphic(r) || r == joiner || r == nonJoiner:
		return ""
	case r > 0xffff:
		return fmt.Sprintf(`\U%08x`, r)
	default:
		return fmt.Sprintf(`\u%04x`, r)
	}
}
