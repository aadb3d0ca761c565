package text

import (
	"fmt"
	"strings"
)

// Language translates phrases and writes figures. The zero value is English.
type Language struct{ catalog *Catalog }

// English is the language in which the code is written, and which the commands always use.
var English Language

// Catalog defines a language other than English. The keys of its maps are in English.
type Catalog struct {
	// Phrases translates whole phrases and formats.
	Phrases map[string]string
	// Causes translates parts of error messages.
	Causes map[string]string
	// Nouns has the forms that each noun takes after a number, and NounForm gives the index of the form for n.
	Nouns    map[string][]string
	NounForm func(n int64) int
	// ThousandsSeparator stands between the groups of digits in a number.
	ThousandsSeparator string
}

// NewLanguage returns the language that a catalog defines.
func NewLanguage(catalog Catalog) Language { return Language{&catalog} }

// T translates a phrase. A phrase that the catalog lacks stays in English.
func (l Language) T(english string) string {
	if l.catalog == nil {
		return english
	}
	if translated, known := l.catalog.Phrases[english]; known {
		return translated
	}
	return english
}

// Tf is fmt.Sprintf with a translated format.
func (l Language) Tf(format string, args ...any) string {
	// Passing the format on unchanged lets go vet check the arguments of every call.
	if l.catalog == nil {
		return fmt.Sprintf(format, args...)
	}
	return fmt.Sprintf(l.T(format), args...)
}

// Cause translates those parts of an error message that the catalog has.
func (l Language) Cause(message string) string {
	if l.catalog == nil {
		return message
	}
	for part, translated := range l.catalog.Causes {
		message = strings.ReplaceAll(message, part, translated)
	}
	return message
}

// noun gives the form that a noun takes after the number n.
func (l Language) noun(n int64, english string) string {
	if l.catalog != nil {
		if forms, known := l.catalog.Nouns[english]; known {
			return forms[l.catalog.NounForm(n)]
		}
	}
	switch {
	case n == 1:
		return english
	case strings.HasSuffix(english, "ch"):
		return english + "es"
	case strings.HasSuffix(english, "ry"):
		return strings.TrimSuffix(english, "y") + "ies"
	default:
		return english + "s"
	}
}

func (l Language) thousandsSeparator() string {
	if l.catalog == nil {
		return ","
	}
	return l.catalog.ThousandsSeparator
}
