package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Besides Markdown's own signs, these begin HTML, entities, formulas, and links that need no brackets.
var markdownSigns = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#$@]|://|(?i:www)\\.")

// GitHub finds mentions and issue numbers after it has removed the backslashes, but does not look for them in code.
var references = regexp.MustCompile(`(@[A-Za-z0-9][A-Za-z0-9-]*|#[0-9]+)+`)

// InMarkdown keeps text from a user or a broker from being read as markup in a line of Markdown, or in a cell of a
// table. It writes @team and #123 as code, so that they notify nobody.
func InMarkdown(outside string) string {
	var written strings.Builder
	safe, done := Safe(outside), 0
	for _, at := range references.FindAllStringIndex(safe, -1) {
		written.WriteString(escapeMarkdown(safe[done:at[0]]) + "`" + safe[at[0]:at[1]] + "`")
		done = at[1]
	}
	return written.String() + escapeMarkdown(safe[done:])
}

func escapeMarkdown(safe string) string {
	return markdownSigns.ReplaceAllStringFunc(safe, func(match string) string {
		word := len(match) - len(strings.TrimLeft(match, "wW"))
		return match[:word] + `\` + match[word:]
	})
}

var mermaidSigns = regexp.MustCompile(`[!-'*+/:-@\[-^` + "`" + `{-~]`)

// InMermaid writes as codes all signs that could end a statement, or begin a directive or HTML.
func InMermaid(outside string) string {
	asCode := func(sign string) string { return fmt.Sprintf("#%d;", sign[0]) }
	return mermaidSigns.ReplaceAllStringFunc(Safe(outside), asCode)
}

var needsNoQuotes = regexp.MustCompile(`^[A-Za-z0-9_./:,@+-][A-Za-z0-9_./:,@+=-]*$`)

func isPlainInShell(r rune) bool { return unicode.IsPrint(r) && r != utf8.RuneError }

// InShell quotes a word of a command line. It uses $'…' for a word with bytes that a terminal or a clipboard would act
// on or change. No word can hold a NUL.
func InShell(word string) string {
	if needsNoQuotes.MatchString(word) {
		return word
	}
	if !strings.ContainsFunc(word, func(r rune) bool { return !isPlainInShell(r) }) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var quoted strings.Builder
	for word != "" {
		r, size := utf8.DecodeRuneInString(word)
		switch {
		case r == '\n':
			quoted.WriteString(`\n`)
		case isPlainInShell(r) && !strings.ContainsRune(`'\!`, r):
			quoted.WriteRune(r)
		default:
			// Octal, since some shells read more than two digits after \x.
			for _, b := range []byte(word[:size]) {
				fmt.Fprintf(&quoted, `\%03o`, b)
			}
		}
		word = word[size:]
	}
	return "$'" + quoted.String() + "'"
}
