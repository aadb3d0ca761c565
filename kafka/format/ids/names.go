package ids

import (
	"strings"
	"unicode"
)

// ranksByThing says how well the id of each kind of thing follows a record. Any other has fieldRank.
var ranksByThing = byThing(map[rank]string{
	traceRank:       "trace",
	correlationRank: "correlation corr request req conversation saga",
	ownRank:         "aggregate",
	messageRank:     "event message msg causation idempotency",
	sharedRank: "customer user account client member buyer seller merchant vendor supplier owner author actor " +
		"store shop warehouse courier driver product item sku category campaign session device phone card",
	constantRank: "tenant org organization organisation company app application service producer consumer " +
		"instance host node server cluster broker region zone country currency language locale env environment " +
		"schema type version format task thread process worker connector source channel group partition " +
		"status state span parent tx",
})

func byThing(lists map[rank]string) map[string]rank {
	ranks := map[string]rank{}
	for r, things := range lists {
		for thing := range strings.FieldsSeq(things) {
			ranks[thing] = r
		}
	}
	return ranks
}

// rankOfName judges the name of a field or header. A field that is only called id is that of the object around it,
// whose name is parent, or the record's own if parent is "".
func rankOfName(name, parent, topic string) (_ rank, isID bool) {
	thing, isID := thingOf(name)
	if !isID {
		return 0, false
	}
	if thing == "" {
		_, thing = cutLastWord(parent)
		thing = singular(thing)
	}
	r, known := ranksByThing[thing]
	switch {
	case thing == "":
		return ownRank, true
	case known && r != sharedRank:
		return r, true
	case isAbout(topic, thing):
		return ownRank, true
	case known:
		return r, true
	}
	return fieldRank, true
}

// thingOf gives "order" for orderId, ORDER_NO and x-order-uuid, and "" for id.
func thingOf(name string) (thing string, isID bool) {
	rest, last := cutLastWord(name)
	_, previous := cutLastWord(rest)
	switch last {
	case "id", "ids", "uuid", "guid", "ulid", "uid", "identifier", "ref", "reference":
		return previous, true
	case "number", "no", "nr", "num":
		return previous, previous != "" && !isCounted(previous)
	case "key":
		return previous, previous == "idempotency" || previous == "correlation" || previous == "business"
	case "correlation":
		return last, true
	}
	// Names such as orderid have no mark between their words, and neither do paid and valid.
	thing, ends := strings.CutSuffix(last, "id")
	if _, known := ranksByThing[thing]; ends && (known || isCommonThing(thing)) {
		return thing, true
	}
	return "", false
}

// isCounted tells the things whose number is a position, and not an id.
func isCounted(thing string) bool {
	switch thing {
	case "line", "page", "row", "sequence", "seq", "attempt", "retry", "house", "street", "step", "part", "is", "has":
		return true
	}
	return ranksByThing[thing] == constantRank
}

func isCommonThing(thing string) bool {
	switch thing {
	case "order", "payment", "invoice", "shipment", "transaction", "booking", "ticket", "job", "entity":
		return true
	}
	return false
}

// isAbout reports whether a word of a topic's name is the thing, as in shop.orders.v1 or order-events.
func isAbout(topic, thing string) bool {
	if !strings.Contains(topic, strings.TrimSuffix(thing, "y")) {
		return false
	}
	// A name's first words are often those of a team or a system, as in shop.orders.
	words := strings.FieldsFunc(topic, func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		isPrefix := i < len(words)-1 && word == thing && strings.HasSuffix(words[i+1], "s") &&
			ranksByThing[singular(words[i+1])] != messageRank
		if singular(word) == thing && (!isPrefix || ranksByThing[thing] != sharedRank) {
			return true
		}
	}
	return false
}

func singular(word string) string {
	if stem, found := strings.CutSuffix(word, "ies"); found {
		return stem + "y"
	}
	if strings.HasSuffix(word, "ss") || strings.HasSuffix(word, "us") {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

// cutLastWord splits order_id, order-id, orderId and OrderID before their last word, which it gives in lower case.
func cutLastWord(name string) (rest, word string) {
	isUpper := func(b byte) bool { return b >= 'A' && b <= 'Z' }
	isSeparator := func(b byte) bool { return strings.IndexByte("-_. $@:/", b) >= 0 }
	end := len(name)
	for end > 0 && isSeparator(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && !isSeparator(name[start-1]) {
		start--
		if start > 0 && isUpper(name[start]) && !isUpper(name[start-1]) {
			break
		}
		// The last capital of B3TraceId or APIKey begins a word, but IDs is one word.
		if isUpper(name[start]) && start+1 < end && !isUpper(name[start+1]) && name[start+1:end] != "s" {
			break
		}
	}
	return name[:start], strings.ToLower(name[start:end])
}
