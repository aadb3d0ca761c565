// Package command words what is on screen as the batchscope command that repeats it.
package command

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// line is a command's words, each quoted for the shell.
type line []string

var needsNoQuotes = regexp.MustCompile(`^[A-Za-z0-9_./:,@+-][A-Za-z0-9_./:,@+=-]*$`)

func visible(r rune) bool { return unicode.IsPrint(r) && r != utf8.RuneError }

// quote uses $'…' for a word with bytes that a terminal or a clipboard would act on or change. No word can hold a NUL.
func quote(word string) string {
	if needsNoQuotes.MatchString(word) {
		return word
	}
	if !strings.ContainsFunc(word, func(r rune) bool { return !visible(r) }) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var quoted strings.Builder
	for word != "" {
		r, size := utf8.DecodeRuneInString(word)
		switch {
		case r == '\n':
			quoted.WriteString(`\n`)
		case visible(r) && !strings.ContainsRune(`'\!`, r):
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

func (l *line) add(words ...string) {
	for _, word := range words {
		*l = append(*l, quote(word))
	}
}

func (l *line) addIfSet(flag, value string) {
	if value != "" {
		l.add(flag, value)
	}
}

// with puts the command's name and its topics to the flags.
func (l line) with(name string, topics ...string) string {
	whole := line{"batchscope", name}
	if strings.Contains(" "+strings.Join(topics, " "), " -") {
		whole = append(append(whole, l...), "--")
		whole.add(topics...)
	} else {
		whole.add(topics...)
		whole = append(whole, l...)
	}
	return strings.Join(whole, " ")
}
