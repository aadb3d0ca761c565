// Package journeytext puts a journey into words, and writes it as text, JSON, Markdown and Mermaid. The sentences
// hold names and reasons as they were read, so a caller makes them safe. The writers do that themselves.
package journeytext

import (
	"errors"
	"slices"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
)

// Ending says in one sentence where the id has stopped, and why if that is known.
func Ending(lang text.Language, j journey.Journey) string {
	var clauses []string
	switch records := int64(len(j.Hops)) + j.Omitted; {
	case !j.Searched:
		clauses = unfinished(lang, j)
	case len(j.Hops) == 0:
		clauses = []string{nothingFound(lang, j)}
	case records > journey.MostHops:
		clauses = []string{lang.Tf("With %s, this id is too common to say where it stopped",
			lang.Plural(records, "record"))}
	case j.Omitted > 0:
		clauses = []string{lang.Tf("The records with this id exceed the limit of %s, so it is not known where it stopped",
			lang.Size(journey.MostHopBytes))}
	default:
		clauses = newStory(lang, j).clauses()
	}
	switch {
	case !j.Searched:
	case len(j.Unread) > 0:
		clauses = append(clauses, lang.T("it may also be in records that could not be read"))
	case len(j.Undecoded) > 0:
		clauses = append(clauses, lang.T("it may also be in records that could not be decoded"))
	}
	return strings.Join(clauses, "; ") + "."
}

func unfinished(lang text.Language, j journey.Journey) []string {
	clauses := []string{lang.T("The search is still running")}
	if errors.Is(j.Err, journey.ErrStopped) {
		clauses[0] = lang.T("The search was stopped before its end")
	} else if j.Err != nil {
		return []string{lang.Tf("The search failed: %s", lang.Cause(kafka.Brief(j.Err)))}
	}
	if last := j.Ending().Last; len(last) > 0 {
		clauses = append(clauses, lang.Tf("the latest record so far is in %s", topicsOf(lang, last)))
	}
	return clauses
}

func nothingFound(lang text.Language, j journey.Journey) string {
	if j.Query.From.IsZero() {
		return lang.T("No record with this id was found; check that it is a whole word, or try another id")
	}
	return lang.T("No record with this id was found; search from an earlier time, or try another id")
}

// story words the ending of a search that has found something.
type story struct {
	lang text.Language
	journey.Ending
	// settled means that the groups can be spoken of.
	settled bool
	// nothingLater means that all records could be searched, and that none is listed below the one in Last.
	nothingLater bool
}

func newStory(lang text.Language, j journey.Journey) story {
	s := story{lang: lang, Ending: j.Ending(), settled: j.Settled}
	if bottom := j.Hops[len(j.Hops)-1]; j.Complete() && len(s.Last) == 1 {
		s.nothingLater = bottom.TopicPartition == s.Last[0].TopicPartition && bottom.Offset == s.Last[0].Offset
	}
	return s
}

func (s story) clauses() []string {
	// More would no longer be read as a sentence, and the list of hops has them all.
	const mostClauses = 3
	if len(s.Last) == 0 {
		return s.noArrival()
	}
	var clauses []string
	// told has the topics whose groups the first clauses have spoken of.
	var told []journey.Hop
	switch {
	case len(s.Dead) > 0:
		clauses = s.deadLetters()
		if s.WentOn {
			s.Unconsumed = without(s.Unconsumed, s.Last)
		}
	case len(s.Last) > 1:
		clauses = []string{s.lang.Tf("It reached %s with equal timestamps, which do not show where it ended",
			topicsOf(s.lang, s.Last))}
	case s.settled && slices.ContainsFunc(s.Unconsumed, inTopic(s.Last[0].Topic)):
		// Which branch was the slowest does not matter, so all that have run to their end are named together.
		clauses = []string{s.lang.Tf("It reached %s, the end of its path: no group reads from there",
			topicsOf(s.lang, s.Unconsumed))}
		clauses, told = append(clauses, s.retry(s.Last[0])...), s.Unconsumed
	default:
		clauses, told = s.lastHop(s.Last[0]), s.Last
	}
	clauses = slices.Concat(clauses[:1], s.failure(), s.transactions(), clauses[1:], s.revival())
	if s.settled {
		clauses = append(clauses, s.branches(told)...)
	}
	return clauses[:min(len(clauses), mostClauses)]
}

func (s story) noArrival() []string {
	if len(s.Uncommitted) == 0 {
		return []string{
			s.lang.T("The id is only in headers such as offsets and stack traces, which is probably a coincidence"),
		}
	}
	hop := s.Uncommitted[len(s.Uncommitted)-1]
	if hop.Outcome == reader.Open {
		return []string{s.lang.Tf("It was written to %s in a transaction that is still open", hop.Topic)}
	}
	return []string{s.lang.Tf("It was written to %s, but that transaction was aborted", hop.Topic)}
}

func (s story) deadLetters() []string {
	dead := s.Dead[len(s.Dead)-1]
	first := s.lang.Tf("It ended in the dead-letter topic %s", dead.Topic)
	if s.WentOn {
		first = s.lang.Tf("It reached the dead-letter topic %s", dead.Topic)
	}
	clauses := []string{first + reasonOf(dead)}
	if others := s.Dead[:len(s.Dead)-1]; len(others) > 0 {
		clauses = append(clauses, s.lang.Tf("it is also a dead letter in %s", topicsOf(s.lang, others)))
	}
	if s.WentOn {
		clauses = append(clauses, s.lang.Tf("a later record is in %s", topicsOf(s.lang, s.Last)))
	}
	return clauses
}

// reasonOf is the reason of a failure in parentheses, or "".
func reasonOf(hop journey.Hop) string {
	if hop.Letter == nil || hop.Letter.Reason() == "" {
		return ""
	}
	return " (" + strings.TrimSuffix(hop.Letter.Reason(), ".") + ")"
}

func (s story) lastHop(hop journey.Hop) []string {
	lang := s.lang
	// An earlier record of the id in the same topic may be the one that a group is stuck at.
	waiting := hop
	if at := slices.IndexFunc(s.Behind, inTopic(hop.Topic)); at >= 0 && len(behind(hop)) == 0 {
		waiting = s.Behind[at]
	}
	var passed []string
	for _, p := range waiting.Groups {
		if p.Passed {
			passed = append(passed, p.Group)
		}
	}
	var clauses []string
	switch {
	case !s.settled:
		clauses = []string{lang.Tf("It has reached %s", hop.Topic)}
	case len(behind(waiting)) > 0:
		clauses = []string{waits(lang, waiting)}
		if len(passed) > 0 {
			clauses = append(clauses, lang.Tf("%s committed past it", listOf(lang, passed)))
		}
	case len(passed) > 0 && !s.nothingLater:
		clauses = []string{lang.Tf("It reached %s, where %s committed past it", hop.Topic, listOf(lang, passed))}
	case len(passed) > 0:
		clauses = []string{lang.Tf("It was last seen in %s, where %s committed past it, and no later record has the id",
			hop.Topic, listOf(lang, passed))}
	default:
		clauses = []string{
			lang.Tf("It was last seen in %s, where the positions of the groups are not known", hop.Topic),
		}
	}
	return slices.Insert(clauses, 1, s.retry(hop)...)
}

func (s story) retry(hop journey.Hop) []string {
	if reason := reasonOf(hop); reason != "" && hop.Role() == deadletter.Retries {
		return []string{s.lang.T("this is a retry after a failure") + reason}
	}
	return nil
}

// failure says what the headers show where the name of the topic does not tell whether it is for dead letters.
func (s story) failure() []string {
	if len(s.Failed) == 0 || len(s.Dead) > 0 {
		return nil
	}
	hop := s.Failed[len(s.Failed)-1]
	return []string{s.lang.Tf("the record in %s has the headers of a failure", hop.Topic) + reasonOf(hop)}
}

func (s story) transactions() (clauses []string) {
	for _, hop := range slices.Backward(s.Uncommitted) {
		if hop.Outcome == reader.Open {
			clauses = append(clauses, s.lang.Tf("a write to %s is in a transaction that is still open", hop.Topic))
		} else {
			clauses = append(clauses, s.lang.Tf("a write to %s was aborted", hop.Topic))
		}
	}
	return clauses
}

func (s story) revival() []string {
	if len(s.Revived) == 0 {
		return nil
	}
	last := s.Revived[len(s.Revived)-1]
	return []string{s.lang.Tf("it was a dead letter in %s%s before it was written to %s again",
		last.Letter.Topic, reasonOf(last.Letter), last.Topic)}
}

// branches speaks of the other topics in which the id has stopped.
func (s story) branches(told []journey.Hop) (clauses []string) {
	for _, hop := range without(s.Behind, told) {
		// A running group may have written the next hop, and only not have committed yet.
		groups := behind(hop)
		switch names := groupsOf(s.lang, groups); {
		case groups[0].Stopped && !groups[0].Deleted:
			clauses = append(clauses, s.lang.Tf("it also waits in %s for %s", hop.Topic, names))
		case len(groups) == 1:
			clauses = append(clauses, s.lang.Tf("in %s, %s has not committed past it", hop.Topic, names))
		default:
			clauses = append(clauses, s.lang.Tf("in %s, %s have not committed past it", hop.Topic, names))
		}
	}
	switch ends := without(s.Unconsumed, told); {
	case len(ends) == 0:
		return clauses
	case len(s.Last) > 1 && len(s.Dead) == 0:
		return append(clauses, s.lang.Tf("no group reads %s", topicsOf(s.lang, ends)))
	default:
		return append(clauses, s.lang.Tf("it is also in %s, which no group reads", topicsOf(s.lang, ends)))
	}
}

// without leaves out the hops that are in the topics of others.
func without(hops, others []journey.Hop) []journey.Hop {
	return slices.DeleteFunc(slices.Clone(hops), func(hop journey.Hop) bool {
		return slices.ContainsFunc(others, inTopic(hop.Topic))
	})
}

func inTopic(topic string) func(journey.Hop) bool {
	return func(hop journey.Hop) bool { return hop.Topic == topic }
}
