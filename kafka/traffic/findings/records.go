package findings

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// DuplicatesOf counts a client's extra copies in the log. That is not known if its records cannot be told from its retries.
func DuplicatesOf(c *ledger.Client) (records int64, known bool) {
	i := &c.Usage.Incidents
	return i.Duplicated.Records, !i.InDoubt && i.Ambiguous == 0 || i.Duplicated.Records == 0 && i.Ambiguous == 0
}

// PossibleDuplicates counts the copies that may be in the log beyond those that are certain.
func PossibleDuplicates(c *ledger.Client) int64 {
	i := &c.Usage.Incidents
	if i.InDoubt {
		return i.Unsettled + i.Ambiguous + i.Duplicated.Records
	}
	return i.Unsettled + i.Ambiguous
}

func duplicates(s subject) string {
	tally := s.Usage.Incidents.Duplicated
	if tally.Records == 0 || s.Usage.Incidents.InDoubt {
		return ""
	}
	where := listed(tally, func(i event.Incident) string {
		first := s.lang.Offsets(i.First.Offset, i.First.Offset+int64(i.Records)-1)
		if i.First.Partition != i.Retry.Partition {
			first = fmt.Sprintf("p%d %s", i.First.Partition, first)
		}
		return placeOf(s.lang, i.Retry, i.Records) + s.lang.T(" (also at ") + first + ")"
	})
	return s.lang.Tf("%s stored twice: %s. %s, and the client retried.", were(s.lang, tally.Records, "record"), where, capital(setback(s.lang, tally.First[0].First)))
}

func reordered(s subject) string {
	tally := s.Usage.Incidents.Reordered
	if tally.Records == 0 {
		return ""
	}
	where := listed(tally, func(i event.Incident) string {
		return placeOf(s.lang, i.Retry, i.Records) + " (behind " + text.Count(i.Later.Offset) + ")"
	})
	return fmt.Sprintf("%s stored behind records that were sent later: %s. %s, and later requests were stored before the retry.",
		were(s.lang, tally.Records, "record"), where, capital(setback(s.lang, tally.First[0].First)))
}

func lost(s subject) string {
	var sentences []string
	incidents := &s.Usage.Incidents
	if tally := incidents.Lost; tally.Records > 0 {
		where := listed(tally, func(i event.Incident) string {
			return text.Count(i.Records) + " for " + i.First.String()
		})
		sentences = append(sentences, fmt.Sprintf("%s never stored: %s. %s, and with acks=0 the client was not told.",
			were(s.lang, tally.Records, "record"), where, capital(setback(s.lang, tally.First[0].First))))
	}
	if first := incidents.FirstUnconfirmed; incidents.Unconfirmed > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"A connection ended %s before its last acks=0 requests were known to be accepted, first to broker %d: %s. "+
				"A broker refuses such a request by closing the connection. The number of lost records cannot be seen.",
			times(incidents.Unconfirmed), first.Broker, first.Cause))
	}
	return strings.Join(sentences, " ")
}

// listed words the first few incidents.
func listed(tally ledger.Tally, word func(event.Incident) string) string {
	const shown = 3
	var words []string
	for _, incident := range tally.First[:min(shown, len(tally.First))] {
		words = append(words, word(incident))
	}
	if more := tally.Beyond(shown); more > 0 {
		words = append(words, "and "+text.Plural(more, "more record"))
	}
	return strings.Join(words, ", ")
}

func placeOf(lang text.Language, try event.Try, records int) string {
	return try.String() + " " + offsets(lang, try.Offset, records)
}

func offsets(lang text.Language, first int64, records int) string {
	if records == 1 {
		return lang.T("offset ") + lang.Count(first)
	}
	return lang.T("offsets ") + lang.Offsets(first, first+int64(records)-1)
}

// setback says why a try did not end the matter.
func setback(lang text.Language, try event.Try) string {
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
