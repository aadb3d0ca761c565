package deadletter

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Role is what a topic is for.
type Role int

// The roles.
const (
	Ordinary Role = iota
	Retries
	DeadLetters
)

var hump = regexp.MustCompile(`([a-z])([A-Z])`)

// RoleByName guesses a topic's role from the words of its name, as in orders.DLT, dlq-orders, ordersDeadLetter or
// orders-retry-1000.
func RoleByName(topic string) Role {
	spaced := strings.ToLower(hump.ReplaceAllString(topic, "$1 $2"))
	words := strings.FieldsFunc(spaced, func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
	}
	switch {
	case has("dlq", "dlt", "deadletter", "deadletters", "deadletterqueue"), has("dead") && has("letter", "letters"):
		return DeadLetters
	case has("retry", "retries"):
		return Retries
	}
	return Ordinary
}
