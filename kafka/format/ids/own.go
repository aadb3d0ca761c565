package ids

import (
	"slices"
	"strings"
	"unicode"
)

// Own lists the few texts that are likeliest to tell a record from the others in its topic, and to be passed on in a
// record that is made from it. If no field of the value is named like an id, they include its words that have a digit.
// They are in lower case, and one such as processed-order-17 is followed by its core, order-17.
func Own(record Record) []string {
	const most = 6
	var texts []string
	inField := false
	for _, id := range Of(record) {
		if !id.Shared || isEarlyNumber(id, record.Topic) {
			texts = append(texts, id.Text)
		}
		inField = inField || id.Kind == Field
	}
	if !inField {
		texts = append(texts, numberedWords(record)...)
	}
	var own []string
	for _, text := range texts[:min(len(texts), most)] {
		text = strings.ToLower(text)
		for _, form := range []string{text, coreOf(text)} {
			if len(own) < most && !slices.Contains(own, form) {
				own = append(own, form)
			}
		}
	}
	return own
}

// isEarlyNumber reports whether Of takes an id for a shared one only because it is short. A topic's first records may
// well be numbered from 1.
func isEarlyNumber(id ID, topic string) bool {
	const shortest = 3
	if len(id.Text) >= shortest {
		return false
	}
	thing, _ := thingOf(id.Name)
	return !IsShared(thing) || IsAbout(topic, thing)
}

// numberedWords lists the words at the start of a value that have a digit. In JSON, a bare number is more often an
// amount or a count, so it is taken only from a field that is named after a thing, as in {"order": 17}.
func numberedWords(record Record) (words []string) {
	start := strings.TrimSpace(string(record.Value[:min(len(record.Value), longestID)]))
	isJSON := strings.HasPrefix(start, "{") || strings.HasPrefix(start, `[{`)
	previous := ""
	for word := range strings.FieldsFuncSeq(start, endsWord) {
		if strings.ContainsAny(word, digits) {
			name := strings.ToLower(previous)
			if !isJSON || strings.ContainsFunc(word, unicode.IsLetter) || IsCommon(name) || IsAbout(record.Topic, name) {
				words = append(words, word)
			}
		}
		previous = word
	}
	return words
}

const digits, joiners = "0123456789", "-_."

// coreOf keeps the parts of a text from the first with a digit to the last, and the part that names them.
func coreOf(text string) string {
	first, last := strings.IndexAny(text, digits), strings.LastIndexAny(text, digits)
	if first < 0 {
		return text
	}
	if after := strings.IndexAny(text[last:], joiners); after >= 0 {
		text = text[:last+after]
	}
	// The name is either joined to the number, as in order17, or is the part before it.
	return text[strings.LastIndexAny(text[:max(0, first-1)], joiners)+1:]
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(joiners, r)
}
