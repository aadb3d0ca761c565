package snippet

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// visible is false for whatever a terminal, a clipboard or an editor could act on or change.
func visible(r rune) bool { return unicode.IsPrint(r) && r != utf8.RuneError }

func allVisible(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !visible(r) })
}

// quoting is one language's kind of string literal.
type quoting struct {
	prefix, quote string
	// asciiOnly escapes every other character, and raw escapes none.
	asciiOnly, raw bool
	// escape is given one character, or one byte that is not UTF-8.
	escape func(character string) string
}

var shortEscapes = map[rune]string{'\n': `\n`, '\r': `\r`, '\t': `\t`, '\\': `\\`}

// pieces gives the text as literals to be joined, each of about width characters.
func (q quoting) pieces(text string, width int) (literals []string) {
	var piece strings.Builder
	for used := 0; text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		written := text[:size]
		switch {
		case q.raw:
		case shortEscapes[r] != "":
			written = shortEscapes[r]
		case written == q.quote:
			written = `\` + written
		case !visible(r), q.asciiOnly && r > unicode.MaxASCII:
			written = q.escape(written)
		}
		piece.WriteString(written)
		text, used = text[size:], used+utf8.RuneCountInString(written)
		// A piece ends after a comma or a space if one comes near its end.
		if text != "" && (used >= width || used >= width-12 && strings.ContainsRune(", \n", r)) {
			literals, used = append(literals, q.prefix+q.quote+piece.String()+q.quote), 0
			piece.Reset()
		}
	}
	return append(literals, q.prefix+q.quote+piece.String()+q.quote)
}

// whole gives the text as one literal.
func (q quoting) whole(text string) string { return q.pieces(text, 1<<30)[0] }

// wrapped gives pieces of a line each. A text that nobody would read has long ones, since compilers limit their number.
func (q quoting) wrapped(text string) []string {
	const line, readable = 52, 4096
	if len(text) > readable {
		return q.pieces(text, readable)
	}
	if whole := q.whole(text); utf8.RuneCountInString(whole) <= line+2 {
		return []string{whole}
	}
	return q.pieces(text, line)
}

func eachByte(format string) func(string) string {
	return func(character string) (escaped string) {
		for _, b := range []byte(character) {
			escaped += fmt.Sprintf(format, b)
		}
		return escaped
	}
}

// byCodePoint suits Python, Go and YAML. Only Go is given bytes that are not UTF-8.
func byCodePoint(character string) string {
	switch r, size := utf8.DecodeRuneInString(character); {
	case size == 1:
		return fmt.Sprintf(`\x%02x`, character[0])
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	default:
		return fmt.Sprintf(`\U%08x`, r)
	}
}

// javaString is ASCII, since Java 17 reads a source file in the locale's encoding.
var javaString = quoting{quote: `"`, asciiOnly: true, escape: func(character string) (escaped string) {
	for _, unit := range utf16.Encode([]rune(character)) {
		escaped += fmt.Sprintf(`\u%04x`, unit)
	}
	return escaped
}}

var doubleQuoted = quoting{quote: `"`, escape: byCodePoint}

func pythonQuoting(text string, binary bool) quoting {
	q := doubleQuoted
	if binary {
		q.prefix, q.asciiOnly, q.escape = "b", true, eachByte(`\x%02x`)
	}
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		q.quote = "'"
	}
	return q
}

func goQuoting(text string) quoting {
	if strings.ContainsAny(text, `"\`) && !strings.Contains(text, "`") && allVisible(text) {
		return quoting{quote: "`", raw: true}
	}
	return doubleQuoted
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:,@+-][\w./:,@+=-]*$`)

// shellWord uses $'…' only for a word that is not all visible. No word can hold a NUL.
func shellWord(word string) string {
	switch {
	case needsNoQuotes.MatchString(word):
		return word
	case allVisible(word):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return "$" + shellEscapes(word)
}

// shellEscapes quotes a text for $'…' and for printf's format, which read the same escapes.
// They are octal, since some shells read more than two digits after \x.
func shellEscapes(text string) string {
	quoted := quoting{escape: eachByte(`\%03o`)}.whole(text)
	return "'" + strings.NewReplacer("'", `\047`, "!", `\041`).Replace(quoted) + "'"
}
