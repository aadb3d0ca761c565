package infer

import (
	"slices"
	"strings"
	"unicode"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/ids"
)

func wordsOf(topic string) []string {
	return strings.FieldsFunc(strings.ToLower(topic), func(r rune) bool { return !unicode.IsLetter(r) })
}

// isHomeOf reports whether a topic is named after a thing alone, apart from the words that it shares with another
// topic. shop.orders is the home of "order" beside shop.payments, and shop.paid-orders is not.
func isHomeOf(thing, topic, other string) bool {
	common := append(wordsOf(other), "v", "events", "event", "topic")
	own := slices.DeleteFunc(wordsOf(topic), func(word string) bool { return slices.Contains(common, word) })
	return len(own) == 1 && ids.IsAbout(own[0], thing)
}

// isNamedAfterAnother reports whether the name of a topic of failures points to another topic than the source.
func (s *sample) isNamedAfterAnother(failures, source *topic) bool {
	namesIt := func(t *topic) bool { return strings.HasPrefix(stemOf(failures.name)+" ", stemOf(t.name)+" ") }
	return !namesIt(source) && slices.ContainsFunc(s.topics, func(t *topic) bool {
		return !t.holdsFailures() && len(t.readers) > 0 && namesIt(t)
	})
}

// stemOf is a topic's name without the words for retries and dead letters: "orders" for orders-retry-5s.
func stemOf(topic string) string {
	return strings.Join(slices.DeleteFunc(wordsOf(topic), func(word string) bool {
		return deadletter.RoleByName(word) != deadletter.Ordinary ||
			slices.Contains([]string{"dead", "letter", "letters", "queue", "ms", "s", "m", "min", "h"}, word)
	}), " ")
}
