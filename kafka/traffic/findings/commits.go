package findings

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

// This file has the evidence on what a consumer reads and commits. The wire does not show what it has processed.

func recordName(s subject, at ledger.GroupOffset) string {
	return partitionName(s.lang, at.TopicPartition) + ", " + offsets(s.lang, at.Offset.Offset, 1)
}

func commitBeforeOutput(s subject) string {
	late := s.Usage.Consumption.Late
	// One output may share an id with an unrelated record by chance. But a crash leaves little time for more, and the
	// records that it has cut off then add to the evidence.
	const enough = 3
	if late.Inputs == 0 || late.Inputs < enough && late.Unanswered < enough {
		return commitBeforeDiscard(s)
	}
	written := "acknowledged"
	if late.Sent {
		written = "sent"
	}
	evidence := fmt.Sprintf("The consumer committed %s before the output with the same id was %s. "+
		"The first was %s: the group %q committed offset %s, and the output to %s was %s %s later. "+
		"A crash in that time loses the output, while the lag shows nothing.",
		text.Plural(late.Inputs, "record"), written, recordName(s, late.First), late.First.Group,
		text.Count(late.Commit), late.Topic, written, text.Duration(late.After))
	if late.Unanswered > 0 {
		evidence += fmt.Sprintf(" When the program ended, it had committed %s for which no output was seen. "+
			"The group will not read %s again.", text.Plural(late.Unanswered, "more record"), pronoun(late.Unanswered))
	}
	return evidence
}

func commitBeforeDiscard(s subject) string {
	held := s.Usage.Consumption.Discarded
	if held.Inputs == 0 {
		return ""
	}
	return fmt.Sprintf("The consumer committed %s while the output with the same id was held back (injected). "+
		"The first was %s: the group %q committed offset %s, and the output to %s was discarded when its "+
		"connection ended. A crash has the same effect, while the lag shows nothing.",
		text.Plural(held.Inputs, "record"), recordName(s, held.First), held.First.Group, text.Count(held.Commit),
		held.Topic)
}

func skippedRecords(s subject) string {
	skips := s.Usage.Consumption.Skips
	// Kafka's console consumer makes up a group for each run, and a client that only borrows a group's name is a tool.
	m := s.Usage.Membership
	if len(skips) == 0 || strings.HasPrefix(skips[0].Group, "console-consumer-") || len(m.Groups) == 0 {
		return ""
	}
	var total int64
	var places []string
	for _, skip := range skips {
		count := skip.Next - skip.Offset.Offset
		total += count
		places = append(places,
			partitionName(s.lang, skip.TopicPartition)+", "+offsets(s.lang, skip.Offset.Offset, int(count)))
	}
	cause := "had no committed offset"
	if skips[0].OutOfRange {
		cause = "had an offset that was no longer in the log"
	}
	return fmt.Sprintf("The group %q %s, and the consumer started at the end of the log. It did not fetch up to %s "+
		"that the log already had: %s.", skips[0].Group, cause, text.Plural(total, "record"), firstPlaces(places))
}

func firstPlaces(places []string) string {
	const most = 3
	if len(places) > most {
		return strings.Join(places[:most], "; ") + "; and " + text.Plural(len(places)-most, "more partition")
	}
	return strings.Join(places, "; ")
}

func readsAborted(s subject) string {
	aborted := s.Usage.Consumption.Aborted
	if aborted.Records == 0 {
		return ""
	}
	return fmt.Sprintf("The consumer uses read_uncommitted, and fetched %s whose transaction was aborted, "+
		"first at %s. The application gets aborted records like any others, but their producer has withdrawn them.",
		text.Plural(aborted.Records, "record"), recordName(s, ledger.GroupOffset{Offset: aborted.First}))
}

func stuck(s subject) string {
	if len(s.Usage.Consumption.Stalls) == 0 {
		return ""
	}
	// A run that commits as it goes makes its last commit in the partition of the record that it then fails on.
	stalls := slices.Clone(s.Usage.Consumption.Stalls)
	slices.SortStableFunc(stalls, func(a, b ledger.Stall) int {
		return cmp.Or(cmp.Compare(b.Returns, a.Returns), cmp.Compare(b.Moved, a.Moved))
	})
	first := stalls[0]
	how := fmt.Sprintf("%s fetched that record and ended without committing past it. The cause may be that record "+
		"or, if several are committed together, a later one", text.Plural(first.Runs, "run"))
	if first.Returns > 0 {
		how = fmt.Sprintf("the consumer went back to that record %s in a row, and did not commit past it",
			times(int64(first.Returns)))
	}
	evidence := fmt.Sprintf("The group %q does not get past %s: %s.",
		first.Group, recordName(s, first.GroupOffset), how)
	evidence += injectedStall(s, first.GroupOffset)
	var others []string
	for _, stall := range stalls[1:] {
		others = append(others, recordName(s, stall.GroupOffset))
	}
	if len(others) > 0 {
		evidence += " It also stays at " + firstPlaces(others) + "."
	}
	return evidence + " To see the record, add your -b or -F to: " + showCommand(first.GroupOffset)
}

// Kafka allows no other characters in a topic's name, and none of them means anything to a shell.
var legalTopic = regexp.MustCompile(`^[\w.][\w.-]*$`)

func showCommand(at ledger.GroupOffset) string {
	topic := at.Topic
	if !legalTopic.MatchString(topic) {
		topic = "TOPIC"
	}
	return fmt.Sprintf("batchscope consume %s --partition %d --from %d --max 1 --json",
		topic, at.Partition, at.Offset.Offset)
}

func commitBackwards(s subject) string {
	back := s.Usage.Consumption.Backwards
	if back.Count == 0 {
		return ""
	}
	why := "It did not go back to read from there, so its commits were out of order"
	if back.Lost {
		why = "Another member had taken the partition over and committed the later offset"
	}
	return fmt.Sprintf("The consumer moved the group %q back %s in %s, from offset %s to %s. %s. "+
		"A member that starts from such a commit reads the records in between again.",
		back.First.Group, timesAndFirst(back.Count), partitionName(s.lang, back.First.TopicPartition),
		text.Count(back.From), text.Count(back.First.Offset.Offset), why)
}

func neverCommits(s subject) string {
	never := s.Usage.Consumption.Uncommitted
	if never.Runs == 0 {
		return ""
	}
	return fmt.Sprintf("The group %q has no committed offset, and none of its consumers has tried to commit one. "+
		"%s each fetched the same records, from %s on. Every start reads them again.",
		never.Group, text.Plural(never.Runs, "run"), recordName(s, never.GroupOffset))
}

func commitOneShort(s subject) string {
	short := s.Usage.Consumption.Short
	if short.Count == 0 {
		return ""
	}
	effect := "Each start will read that record again, and the lag will not reach 0."
	if short.Repeated {
		effect = "The next run fetched that record again, and left the commit where it was."
	}
	return fmt.Sprintf("The commit of the group %q stopped one short of the end of the log %s. In %s, the last record "+
		"and the commit both have offset %s. %s", short.Last.Group, times(int64(short.Count)),
		partitionName(s.lang, short.Last.TopicPartition), text.Count(short.Last.Offset.Offset), effect)
}

func redelivered(s subject) string {
	again := s.Usage.Consumption.Redelivered
	if again.Answered == 0 && again.Polled == 0 {
		return ""
	}
	count, proof := again.Answered, "Each had an output with its id both times."
	if again.Polled > again.Answered {
		count, proof = again.Polled, "The earlier consumer's fetches show that its poll() had returned each of them."
	}
	return fmt.Sprintf("At least %s delivered to the group %q twice, first at %s. %s "+
		"The partition was assigned again, and the committed offset did not cover them.%s",
		were(s.lang, count, "record"), again.First.Group, recordName(s, again.First), proof,
		injectedRepeat(s, again.First.Group))
}

// recoveryNote is no finding, because a correct at-least-once program repeats records after a crash.
func recoveryNote(c *ledger.Client) string {
	again := c.Usage.Consumption.Recovered
	if again.Answered == 0 {
		return ""
	}
	return fmt.Sprintf("At least %s had an output for the second time, first at %s. The earlier consumer ended "+
		"without leaving the group, as in a crash, before its commit. At-least-once delivery allows that. "+
		"If it does harm, skip the ids that are already done, or use a transaction.",
		text.Plural(again.Answered, "record"), recordName(subject{lang: text.English}, again.First))
}
