package journeytext

import (
	"encoding/hex"
	"strings"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
)

// Note is what a hop's transaction and headers say of it: that it was aborted, is a retry or a failure, or has
// the id by chance. It may be "".
func Note(lang text.Language, hop journey.Hop) string {
	var transaction, reason string
	switch hop.Outcome {
	case reader.Aborted:
		transaction = lang.T("its transaction was aborted")
	case reader.Open:
		transaction = lang.T("its transaction is still open")
	case reader.NoTransaction, reader.Committed:
	}
	if hop.Incidental() {
		return text.Dots(transaction, lang.Tf("probably unrelated: the id is only in %s", listOf(lang, hop.FoundIn)))
	}
	retries := deadletter.RetryCount(hop.Headers)
	if retries.Number == 0 {
		retries = deadletter.Count{}
	}
	if hop.Letter != nil {
		reason = hop.Letter.Reason()
	}
	if hop.Role() == deadletter.DeadLetters {
		return text.Dots(transaction, reason, retries.String())
	}
	return text.Dots(transaction, retries.String(), reason)
}

// Readers has a clause for each of a hop's groups, in their order, or a single one that says why there are none.
// It is empty until the groups are known.
func Readers(lang text.Language, hop journey.Hop) []string {
	switch {
	case hop.Outcome == reader.Aborted:
		return []string{lang.T("consumers with read_committed skip this record")}
	case hop.HasNoReaders():
		return []string{lang.T("no group reads this topic")}
	case hop.GroupsKnown && len(hop.Groups) == 0:
		return []string{lang.T("the groups of this topic are not known")}
	}
	var clauses []string
	for _, p := range hop.Groups {
		clauses = append(clauses, passage(lang, p))
	}
	return clauses
}

func passage(lang text.Language, p journey.Passage) string {
	name := nameOf(lang, p)
	switch {
	case !p.Known:
		return lang.Tf("the position of %s is not known", name)
	case p.Passed && p.Share:
		return lang.Tf("the share group %s has moved past it", p.Group)
	case p.Passed:
		return lang.Tf("%s has committed past it", p.Group)
	case p.Deleted:
		return lang.Tf("it was deleted before %s committed past it", name)
	case p.NoCommit:
		return lang.Tf("%s has no commit in this partition", name)
	case p.Share:
		return lang.Tf("the share group %s has not moved past it", name)
	case p.Held:
		return lang.Tf("%s waits behind an open transaction", name)
	case p.Ahead > 0:
		return lang.Tf("%s has %s to read before it gets here", name, lang.Plural(p.Ahead, "offset"))
	}
	return lang.Tf("%s has not committed past it", name)
}

func nameOf(lang text.Language, p journey.Passage) string {
	if p.Stopped {
		return lang.Tf("%s (stopped)", p.Group)
	}
	return p.Group
}

// Key is a hop's key as short text: decoded if it can be, and in hex if it is binary. It is "" for a null key.
func Key(hop journey.Hop) string {
	const longest = 60
	key := plainKey(hop)
	shown := string(key[:min(len(key), 4*longest)])
	if filter.IsBinary(key) {
		shown = "0x" + hex.EncodeToString([]byte(shown))
	}
	if runes := []rune(shown); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return shown
}

func groupsOf(lang text.Language, passages []journey.Passage) string {
	var names []string
	for _, p := range passages {
		names = append(names, nameOf(lang, p))
	}
	return listOf(lang, names)
}

func topicsOf(lang text.Language, hops []journey.Hop) string {
	var names []string
	for _, hop := range hops {
		names = append(names, hop.Topic)
	}
	return listOf(lang, names)
}

// listOf joins some names, and only counts those after the third.
func listOf(lang text.Language, names []string) string {
	const mostNamed = 3
	switch last := len(names) - 1; {
	case last < 1:
		return strings.Join(names, "")
	case last > mostNamed:
		return lang.Tf("%s and %s more", strings.Join(names[:mostNamed], ", "), lang.Count(int64(len(names)-mostNamed)))
	default:
		return lang.Tf("%s and %s", strings.Join(names[:last], ", "), names[last])
	}
}
