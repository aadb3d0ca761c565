package journeytext

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/journey"
	"batchscope/kafka/text"
)

// Covered says which topics and times were searched.
func Covered(lang text.Language, j journey.Journey) string {
	return covered(lang, j, func(t time.Time) string { return text.Clock(t.Local()) })
}

func covered(lang text.Language, j journey.Journey, timeOf func(time.Time) string) string {
	const mostNamed = 4
	topics := lang.Plural(int64(len(j.Topics)), "topic")
	if len(j.Topics) > 0 && len(j.Topics) <= mostNamed {
		topics += " (" + listOf(lang, j.Topics) + ")"
	}
	from := lang.T("the start of each log")
	if !j.Query.From.IsZero() {
		from = timeOf(j.Query.From)
	}
	switch {
	case j.Searched:
		return lang.Tf("The search covered %s from %s to %s.", topics, from, timeOf(j.Until))
	case j.Topics == nil:
		return lang.T("No topic has been searched yet.")
	case j.Err != nil:
		return lang.Tf("The search of %s from %s is partial: it read %s of %s.",
			topics, from, lang.Count(j.Scanned), lang.Plural(j.Total, "offset"))
	}
	return lang.Tf("The search of %s from %s has read %s of %s.",
		topics, from, lang.Count(j.Scanned), lang.Plural(j.Total, "offset"))
}

// Warnings has a sentence for each thing that the search has left out. Topics that were left out for one reason
// share a sentence, which names the first few.
func Warnings(lang text.Language, j journey.Journey) []string {
	return warnings(lang, j, func(topics []string) string { return listOf(lang, topics) })
}

// FullWarnings is Warnings in English with every topic named, for a report.
func FullWarnings(j journey.Journey) []string {
	return warnings(text.English, j, func(topics []string) string { return strings.Join(topics, ", ") })
}

func warnings(lang text.Language, j journey.Journey, list func([]string) string) (all []string) {
	cause := func(err error) string { return lang.Cause(strings.TrimSuffix(kafka.Brief(err), ".")) }
	for _, same := range byCause(j.Unread) {
		var topics []string
		for _, unread := range same {
			topics = append(topics, unread.Topic)
		}
		all = append(all, lang.Tf("%s could not be read to the end: %s.", list(topics), cause(same[0].Err)))
	}
	var failed, opaque undecoded
	for _, one := range j.Undecoded {
		if one.Err != nil {
			failed.add(one)
		} else {
			opaque.add(one)
		}
	}
	if failed.records > 0 {
		all = append(all, lang.Tf("%s in %s could not be decoded, and may hold the id. The first is %s.",
			lang.Plural(failed.records, "record"), list(failed.topics), lang.Cause(failed.first.Error())))
	}
	if opaque.records > 0 {
		advice := lang.T("To decode it, add -X schema.registry.url=URL, or choose a format.")
		all = append(all,
			lang.Tf("No schema or format is known for binary data in %s of %s, so only its text was searched.",
				lang.Plural(opaque.records, "record"), list(opaque.topics))+" "+advice)
	}
	if len(j.Trimmed) > 0 {
		all = append(all, lang.Tf("Older records of %s have been deleted, so the search began later there.",
			list(j.Trimmed)))
	}
	if j.Omitted > 0 {
		all = append(all, lang.Tf("Only the oldest %s of %s with the id are listed.",
			lang.Count(int64(len(j.Hops))), lang.Plural(int64(len(j.Hops))+j.Omitted, "record")))
	}
	if at := slices.IndexFunc(j.Hops, func(hop journey.Hop) bool { return hop.GroupsErr != nil }); at >= 0 {
		all = append(all, lang.Tf("Some groups may be missing: %s.", cause(j.Hops[at].GroupsErr)))
	}
	if j.Stalled != nil {
		all = append(all, lang.Tf("New records are not being read: %s.", cause(j.Stalled)))
	}
	if j.Throttle != nil && !j.Searched {
		all = append(all, lang.Tf("The search is slowed: %s.", cause(j.Throttle)))
	}
	return all
}

// byCause puts together the topics that have failed with the same error code, or else with the same words.
func byCause(unread []journey.Unread) (groups [][]journey.Unread) {
	indexes := map[string]int{}
	for _, one := range unread {
		cause := cmp.Or(kafka.ErrorCode(one.Err), kafka.Brief(one.Err))
		if _, known := indexes[cause]; !known {
			indexes[cause], groups = len(groups), append(groups, nil)
		}
		groups[indexes[cause]] = append(groups[indexes[cause]], one)
	}
	return groups
}

// undecoded adds up the topics with records that were not decoded.
type undecoded struct {
	topics  []string
	records int64
	first   error
}

func (u *undecoded) add(one journey.Undecoded) {
	u.topics, u.records, u.first = append(u.topics, one.Topic), u.records+one.Records, cmp.Or(u.first, one.Err)
}
