package text

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pelletier/go-toml/v2"
)

//go:embed ru.toml
var russianFile []byte

// catalog has the Russian for English phrases, and the three forms that each noun takes after a number.
type catalog struct {
	Phrases map[string]string
	// Causes has the parts that the kafka layer builds its errors from.
	Causes map[string]string
	Nouns  map[string][3]string
}

var russian = sync.OnceValue(func() (c catalog) {
	if err := toml.Unmarshal(russianFile, &c); err != nil {
		panic(err)
	}
	return c
})

// Like the time zone, the language is the process's own: it has one screen.
var inRussian atomic.Bool

// UseRussian chooses the language of T, Tf, Plural and the units. Only what a lesson shows is translated.
func UseRussian(on bool) { inRussian.Store(on) }

// InRussian reports what UseRussian has chosen.
func InRussian() bool { return inRussian.Load() }

// T translates a phrase. One that the catalog lacks stays in English.
func T(english string) string {
	if !inRussian.Load() {
		return english
	}
	if translated, known := russian().Phrases[english]; known {
		return translated
	}
	return english
}

// Tf is fmt.Sprintf with a translated format.
func Tf(format string, args ...any) string {
	if !inRussian.Load() {
		return fmt.Sprintf(format, args...)
	}
	return fmt.Sprintf(T(format), args...)
}

// Cause translates the parts of an error that the catalog has.
func Cause[S ~string](english S) string {
	words := string(english)
	if inRussian.Load() {
		for part, translated := range russian().Causes {
			words = strings.ReplaceAll(words, part, translated)
		}
	}
	return words
}

func russianNoun(n int64, noun string) (form string, known bool) {
	forms, known := russian().Nouns[noun]
	switch last, teens := max(n, -n)%10, max(n, -n)%100/10 == 1; {
	case last == 1 && !teens:
		return forms[0], known
	case last >= 2 && last <= 4 && !teens:
		return forms[1], known
	}
	return forms[2], known
}

// separated writes thousands as Russian does, where a comma would be a decimal point.
func separated(digits string) string {
	if inRussian.Load() {
		return strings.ReplaceAll(digits, ",", " ")
	}
	return digits
}
