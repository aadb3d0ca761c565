package findings

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// The ledger decides which records were duplicated, reordered or lost. This file puts its verdict into words.

func duplicates(s subject) string {
	tally := s.Verdict.Duplicated
	if tally.Least == 0 {
		return ""
	}
	where := listed(tally, func(i ledger.Incident) string {
		first := s.lang.Offsets(i.First.Offset, i.First.Offset+int64(i.Records)-1)
		if i.First.Partition != i.Retry.Partition {
			first = fmt.Sprintf("p%d %s", i.First.Partition, first)
		}
		return placeOf(s.lang, i.Retry, i.Records) + s.lang.T(" (also at ") + first + ")"
	})
	return s.lang.Tf("%s stored twice: %s. %s, and the client retried.",
		were(s.lang, tally.Least, "record"), where, capital(setback(s.lang, tally.Incidents[0].First)))
}

func reordered(s subject) string {
	tally := s.Verdict.Reordered
	if tally.Least == 0 {
		return ""
	}
	where := listed(tally, func(i ledger.Incident) string {
		return placeOf(s.lang, i.Retry, i.Records) + " (behind " + text.Count(i.Later.Offset) + ")"
	})
	return fmt.Sprintf("%s stored behind records that were sent later: %s. %s, and later requests were stored before the retry.",
		were(s.lang, tally.Least, "record"), where, capital(setback(s.lang, tally.Incidents[0].First)))
}

// lossesOf returns the part of a client's lost records that one kind of incident accounts for.
func lossesOf(c *ledger.Client, kind ledger.IncidentKind) ledger.Tally {
	var part ledger.Tally
	for _, incident := range c.Verdict.Lost.Incidents {
		if incident.Kind == kind {
			part.Least += int64(incident.Records)
			part.Incidents = append(part.Incidents, incident)
		}
	}
	return part
}

func lost(s subject) string {
	var sentences []string
	worded, kinds := int64(0), 0
	for _, kind := range []ledger.IncidentKind{ledger.Truncated, ledger.NeverStored, ledger.Dropped} {
		if part := lossesOf(s.Client, kind); part.Least > 0 {
			sentences = append(sentences, describeLoss(s.lang, part))
			worded += part.Least
			kinds++
		}
	}
	if all := s.Verdict.Lost.Least; kinds > 1 || worded < all {
		sentences = append(sentences, "In all, "+were(s.lang, all, "record")+" lost.")
	}
	if use := s.Usage.Connections; use.Unconfirmed > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"A connection ended %s before its last acks=0 requests were known to be accepted, first to broker %d: %s. "+
				"A broker refuses such a request by closing the connection, so up to %s may be lost.",
			times(use.Unconfirmed), use.FirstUnconfirmed.Broker, use.FirstUnconfirmed.Cause,
			text.Plural(s.Verdict.Doubts[ledger.ConnectionClosed], "record")))
	}
	return strings.Join(sentences, " ")
}

// describeLoss is given incidents of one kind.
func describeLoss(lang text.Language, part ledger.Tally) string {
	first, records := part.Incidents[0], were(lang, part.Least, "record")
	if first.Kind == ledger.Truncated {
		where := listed(part, func(i ledger.Incident) string { return placeOf(lang, i.First, i.Records) })
		return fmt.Sprintf("%s stored and then lost in a change of leader: %s. Broker %d had them, but the next leader's log ended at offset %s.",
			records, where, first.First.Broker, text.Count(first.Cut.Offset))
	}
	where := listed(part, func(i ledger.Incident) string { return text.Count(i.Records) + " for " + i.First.String() })
	ending := "no retry stored them"
	if first.Kind == ledger.Dropped {
		ending = "with acks=0 the client was not told"
	}
	return fmt.Sprintf("%s never stored: %s. %s, and %s.", records, where, capital(lastSetback(first.First)), ending)
}

// listed words the first few incidents.
func listed(tally ledger.Tally, word func(ledger.Incident) string) string {
	const shown = 3
	episodes, more := tally.Episodes(shown)
	var words []string
	for _, incident := range episodes {
		words = append(words, word(incident))
	}
	if more > 0 {
		words = append(words, "and "+text.Plural(more, "more record"))
	}
	return strings.Join(words, ", ")
}

func placeOf(lang text.Language, try ledger.Try, records int) string {
	return try.String() + " " + offsets(lang, try.Offset, records)
}

func offsets(lang text.Language, first int64, records int) string {
	if records == 1 {
		return lang.T("offset ") + lang.Count(first)
	}
	return lang.T("offsets ") + lang.Offsets(first, first+int64(records)-1)
}

// setback says why a try did not end the matter.
func setback(lang text.Language, try ledger.Try) string {
	switch {
	case try.Fault.Kind == event.LoseAck:
		return lang.T("the ack was lost (injected)")
	case try.Fault.Kind == event.DropRequest:
		return "the request was dropped (injected)"
	case try.Fault.FollowsAppend() && try.Offset >= 0:
		return "the request was answered with " + try.Fault.Error + " after the broker had stored it (injected)"
	case try.Fault.FollowsAppend():
		return "the request was answered with " + try.Fault.Error + " (injected)"
	case try.Fault.Kind == event.AnswerError:
		return "the request was refused with " + try.Fault.Error + " (injected)"
	case try.Answered && try.Error != "":
		return "the request was refused with " + try.Error
	case try.Fault.Delay > 0:
		return "the ack was " + lang.Duration(try.Fault.Delay) + " late (injected)"
	case try.Withheld && try.Error != "":
		return "the request could not be passed on: " + try.Error
	case try.Error != "":
		return "no ack reached the client: " + try.Error
	case try.Offset < 0:
		return "the request was not passed on"
	}
	return "the client did not use the ack, which came late or beside another request's failure"
}

func were(lang text.Language, n int64, noun string) string {
	if n == 1 {
		return lang.Tf("%s was", lang.Plural(n, noun))
	}
	return lang.Tf("%s were", lang.Plural(n, noun))
}

func times(n int64) string {
	if n == 1 {
		return "once"
	}
	return text.Count(n) + " times"
}

func capital(sentence string) string {
	_, size := utf8.DecodeRuneInString(sentence)
	return strings.ToUpper(sentence[:size]) + sentence[size:]
}
