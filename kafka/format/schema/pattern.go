package schema

import (
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// backtracking is a pattern with a lookaround or a backreference, which Go's own engine lacks. It can take any time, so that counts as steps.
type backtracking struct {
	*regexp2.Regexp
	of *validator
}

const longestMatch, stepTime = time.Second, 5 * time.Microsecond

var (
	// Confluent's validator runs patterns on Java's engine, which has these names for classes.
	javaClasses = strings.NewReplacer(`\p{Alpha}`, `[:alpha:]`, `\p{Alnum}`, `[:alnum:]`, `\p{Digit}`, `[:digit:]`, `\p{XDigit}`, `[:xdigit:]`, `\p{Upper}`, `[:upper:]`,
		`\p{Lower}`, `[:lower:]`, `\p{Space}`, `[:space:]`, `\p{Punct}`, `[:punct:]`, `\p{Print}`, `[:print:]`, `\p{Graph}`, `[:graph:]`, `\p{ASCII}`, `[:ascii:]`, `\p{Is`, `\p{`)
	classOrEscape = regexp.MustCompile(`\[(?:\\.|[^\]\\])*\]|\\p\{\w+\}|\\.`)
)

func fromJava(pattern string) string {
	return classOrEscape.ReplaceAllStringFunc(pattern, func(part string) string {
		if ours := javaClasses.Replace(part); ours == part || part[0] == '[' {
			return ours
		}
		return "[" + javaClasses.Replace(part) + "]"
	})
}

func (v *validator) compilePattern(pattern string) (jsonschema.Regexp, error) {
	pattern = fromJava(pattern)
	if linear, err := regexp.Compile(pattern); err == nil {
		return linear, nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = longestMatch
	return backtracking{compiled, v}, nil
}

// MatchString is called with the validator's lock held, or while it is compiled.
func (b backtracking) MatchString(text string) bool {
	if b.of.stepsLeft < 0 {
		return false
	}
	began := time.Now()
	matches, err := b.Regexp.MatchString(text)
	b.of.stepsLeft -= int(time.Since(began) / stepTime)
	if err != nil {
		b.of.stepsLeft = -1
	}
	return matches
}
