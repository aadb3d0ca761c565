package findings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
		original := offsets(s.lang, i.First.Offset, i.Records)
		if i.First.Partition != i.Retry.Partition {
			original = placeOf(s.lang, i.First, i.Records)
		}
		return s.lang.Tf("%s (first stored at %s)", placeOf(s.lang, i.Retry, i.Records), original)
	})
	return s.lang.Tf("%s stored twice: %s. %s, and the client retried. Consumers will read both copies.",
		were(s.lang, tally.Least, "record"), where, capital(setback(s.lang, tally.Incidents[0].First)))
}

func reordered(s subject) string {
	tally := s.Verdict.Reordered
	if tally.Least == 0 {
		return ""
	}
	where := listed(tally, func(i ledger.Incident) string {
		return placeOf(s.lang, i.Retry, i.Records) + " (sent before offset " + text.Count(i.Later.Offset) + ")"
	})
	return fmt.Sprintf("%s stored out of order: %s. %s, and later requests were stored before the retry. "+
		"Consumers will not read the records in the order in which they were sent.",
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
		sentences = append(sentences, "In total, "+were(s.lang, all, "record")+" lost.")
	}
	if use := s.Usage.Connections; use.Unconfirmed > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"A connection ended before its last acks=0 requests were known to be accepted. "+
				"This happened %s on broker %d (%s). "+
				"A broker rejects such a request by closing the connection, so up to %s may be lost.",
			timesAndFirst(use.Unconfirmed), use.FirstUnconfirmed.Broker, use.FirstUnconfirmed.Cause,
			text.Plural(s.Verdict.Doubts[ledger.ConnectionClosed], "record")))
	}
	return strings.Join(sentences, " ")
}

// describeLoss describes incidents that are all of one kind.
func describeLoss(lang text.Language, part ledger.Tally) string {
	first := part.Incidents[0]
	records := were(lang, part.Least, "record")
	if first.Kind == ledger.Truncated {
		where := listed(part, func(i ledger.Incident) string { return placeOf(lang, i.First, i.Records) })
		return fmt.Sprintf("%s stored and then lost when the leader changed: %s. "+
			"Broker %d had stored %s, but the new leader's log ended at offset %s.",
			records, where, first.First.Broker, pronoun(part.Least), text.Count(first.Cut.Offset))
	}
	ending := "No retry stored " + pronoun(part.Least)
	if first.Kind == ledger.Dropped {
		ending = "With acks=0 the client gets no reply, so it did not notice"
	}
	return fmt.Sprintf("%s never stored%s. %s. %s.",
		records, inPartitions(lang, part), capital(lastSetback(first.First)), ending)
}

// inPartitions ends a sentence with the partitions that some records were sent to, and the count for each.
func inPartitions(lang text.Language, tally ledger.Tally) string {
	const shown = 3
	counts := map[event.TopicPartition]int64{}
	for _, incident := range tally.Incidents {
		counts[incident.First.TopicPartition] += int64(incident.Records)
	}
	partitions := slices.SortedFunc(maps.Keys(counts), event.TopicPartition.Compare)
	if len(partitions) == 1 {
		return " in " + partitionName(lang, partitions[0])
	}
	var items []string
	rest := tally.Least
	for _, tp := range partitions[:min(shown, len(partitions))] {
		items = append(items, text.Count(counts[tp])+" in "+partitionName(lang, tp))
		rest -= counts[tp]
	}
	if rest > 0 {
		items = append(items, "and "+text.Count(rest)+" elsewhere")
	}
	return ": " + strings.Join(items, "; ")
}

// listed describes the first few incidents, and counts the records of the rest.
func listed(tally ledger.Tally, describe func(ledger.Incident) string) string {
	const shown = 3
	episodes, more := tally.Episodes(shown)
	var items []string
	for _, incident := range episodes {
		items = append(items, describe(incident))
	}
	if more > 0 {
		items = append(items, "and "+text.Plural(more, "more record"))
	}
	return strings.Join(items, "; ")
}

// setback says why a try did not end with a prompt acknowledgement.
func setback(lang text.Language, try ledger.Try) string {
	switch {
	case try.Fault.Kind == event.LoseAck:
		return lang.T("the acknowledgement was lost (injected)")
	case try.Fault.Kind == event.DropRequest:
		return "the request was dropped (injected)"
	case try.Fault.Kind == event.Hold && try.Withheld:
		return "the request was held back, and discarded when its connection ended (injected)"
	case try.Fault.FollowsAppend() && try.Offset >= 0:
		return "the request failed with " + try.Fault.Error + " after the broker had stored it (injected)"
	case try.Fault.FollowsAppend():
		return "the request failed with " + try.Fault.Error + " (injected)"
	case try.Fault.Kind == event.AnswerError:
		return "the request was rejected with " + try.Fault.Error + " (injected)"
	case try.Answered && try.Error != "":
		return "the request failed with " + try.Error
	case try.Fault.Kind == event.Hold:
		return "the request was held back before it reached the broker (injected)"
	case try.Fault.Delay > 0:
		return "the acknowledgement was delayed by " + lang.Duration(try.Fault.Delay) + " (injected)"
	case try.Withheld && try.Error != "":
		return "the request could not be forwarded to the broker (" + try.Error + ")"
	case try.Error != "":
		return "no acknowledgement reached the client (" + try.Error + ")"
	case try.Offset < 0:
		return "the request was not forwarded to the broker"
	}
	return "the acknowledgement was ignored because it arrived late or while another request was failing"
}
