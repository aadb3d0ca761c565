package ids

import (
	"slices"
	"strings"
	"unicode"
)

// Own lists the few texts that are likeliest to tell a record from the others in its topic, and to be passed on in a
// record that is made from it. If no field of the value is named like an id, they include its words that have a digit.
func Own(record Record) []string {
	const most, shortest = 6, 3
	var own []string
	inField := false
	for _, id := range Of(record) {
		// Of takes every short text for a shared one, but a topic's first records may well be numbered from 1.
		if (!id.Shared || len(id.Text) < shortest) && len(own) < most {
			own = append(own, id.Text)
		}
		inField = inField || id.Kind == Field
	}
	if inField {
		return own
	}
	start := string(record.Value[:min(len(record.Value), longestID)])
	for word := range strings.FieldsFuncSeq(start, endsWord) {
		if len(own) < most && strings.ContainsAny(word, "0123456789") && !slices.Contains(own, word) {
			own = append(own, word)
		}
	}
	return own
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && r != '.'
}
