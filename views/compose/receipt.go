package compose

import (
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/themes"
	"batchscope/views/words/report"
)

// sendSteps says what became of a send, and claims no more than was observed.
func (v *view) sendSteps(send *state.Send, cells int, roomy bool) []step {
	lang := v.env.Language
	switch {
	case send.Refusal != nil:
		return []step{failed(lang.T("The record was not sent.")), cause(lang, send.Refusal)}
	case send.Pending():
		return v.pendingSteps()
	}
	steps := receiptSteps(lang, send, v.following.foundOf(send))
	if send.Receipt.Err != nil && v.env.Producer.Status().Transaction.State == event.Fenced {
		keys := v.env.Key(keymap.Recover)
		if v.Typing() {
			keys = v.env.Key(keymap.Back) + " " + keys
		}
		steps = append(steps, planned(essential, lang.Tf("To start a new producer, press %s.", keys)))
	}
	if !send.Stored() || v.following.send != send {
		return steps
	}
	if v.following.foundOf(send).replaced {
		return steps
	}
	steps = append(steps, v.logSteps(send.Receipt, cells, roomy)...)
	steps = append(steps, groupSteps(lang, v.following.groups, send.Receipt)...)
	if v.followsOnward() {
		steps = append(steps, v.following.onward.steps(lang, cells)...)
	}
	return steps
}

func cause(lang text.Language, err error) step {
	return step{weight: essential, text: lang.Cause(err.Error())}
}

func (v *view) pendingSteps() []step {
	lang := v.env.Language
	var pending int64
	for _, send := range v.env.Session.Outbox.Sends {
		if send.Pending() {
			pending++
		}
	}
	waiting := lang.Tf("%s on the way", lang.Plural(max(1, pending), "record"))
	steps := []step{{weight: essential, sign: themes.Accent.Of("…"), role: themes.Accent, text: waiting}}
	if trouble := v.env.Producer.Status().Trouble; trouble != nil {
		return append(steps, warned(essential, lang.Tf("The producer is retrying: %s", lang.Cause(kafka.Brief(trouble)))))
	}
	if linger := v.env.Producer.Settings().Producer().Linger; linger >= time.Second {
		return append(steps, remark(major, lang.Tf(
			"Because of linger.ms, the producer waits up to %s for more records.", lang.Duration(linger))))
	}
	return steps
}

// receiptSteps follows a record from its serializers to the broker's answer.
func receiptSteps(lang text.Language, send *state.Send, found found) []step {
	receipt := send.Receipt
	switch receipt.Outcome {
	case event.Failed:
		steps := []step{failed(lang.T("The record was not stored.")), cause(lang, receipt.Err)}
		return append(steps, troubleSteps(lang, receipt)...)
	case event.Unknown:
		doubt := warned(essential, lang.T("The record may or may not be stored."))
		doubt.sign.Text = "?"
		return append([]step{doubt, cause(lang, receipt.Err)}, troubleSteps(lang, receipt)...)
	}
	steps := []step{done(minor, contentWords(lang, send.Content))}
	if send.Content.ValueSample.Size < 0 {
		steps = append(steps, remark(useful, lang.T("It is a tombstone.")))
	}
	steps = append(steps, done(useful, partitionWords(lang, receipt)))
	if receipt.Outcome == event.Unacknowledged {
		steps = append(steps, warned(essential, lang.T(
			"It was sent with acks=0, so the broker does not reply. Whether it was stored is unknown.")))
		return append(steps, troubleSteps(lang, receipt)...)
	}
	stored := done(essential, lang.Tf("Stored at offset %d.", receipt.Offset))
	stored.role = themes.Strong
	if found.replaced {
		steps = append(steps,
			failed(lang.Tf("It was stored at offset %d, but the log now has another record there.", receipt.Offset)),
			remark(major, lang.T("A record is lost if its leader fails before a follower has copied it.")))
	} else {
		steps = append(steps, stored, remark(useful, replicaWords(lang, send, found)))
	}
	if receipt.Transactional {
		steps = append(steps, warned(major, lang.T(
			"It was sent in a transaction. With read_committed, consumers see it only if that commits.")))
	}
	return append(steps, troubleSteps(lang, receipt)...)
}

func partitionWords(lang text.Language, receipt *producer.Receipt) string {
	var choice event.Choice
	if receipt.Trace != nil {
		choice = receipt.Trace.Choice
	}
	switch {
	case choice.Count == 1 && choice.Rule == event.ByHash:
		return lang.T("The topic has only partition 0.")
	case choice.Rule == event.ByHash:
		return lang.Tf("Its key hashes to partition %d.", receipt.Partition)
	case choice.Rule == event.AsAsked:
		return lang.Tf("You chose partition %d.", receipt.Partition)
	case choice.Rule == event.Fixed:
		return lang.Tf("The partitioner setting names partition %d.", receipt.Partition)
	case choice.Rule == event.RoundRobin:
		return lang.Tf("It was the turn of partition %d.", receipt.Partition)
	}
	return lang.Tf("With no key to hash, the producer picked partition %d.", receipt.Partition)
}

// replicaWords says how many copies of a stored record there are, as far as acks and the polls of the ISR tell.
func replicaWords(lang text.Language, send *state.Send, found found) string {
	acks := send.Acks
	if trace := send.Receipt.Trace; trace != nil && trace.Batch != nil {
		acks = trace.Batch.Acks
	}
	var seen kafka.Partition
	if id := send.Receipt.Partition; id < send.Topic.Count() {
		seen = send.Topic.Partitions[id]
	}
	holders := lang.Count(int64(len(found.partition.ISR)))
	if len(found.partition.ISR) < len(found.partition.Replicas) {
		// A replica may have copied the record before it left the ISR.
		holders = lang.Tf("at least %s", holders)
	}
	replicas := lang.Count(int64(len(found.partition.Replicas)))
	switch {
	case len(seen.Replicas) == 1 || len(found.partition.Replicas) == 1:
		return lang.T("There is one copy, because the partition has only one replica.")
	case len(found.partition.ISR) > 0 && acks == "1":
		return lang.Tf("With acks=1, only the leader confirmed it. It is now on %s of %s brokers.", holders, replicas)
	case len(found.partition.ISR) > 0:
		return lang.Tf("It is on %s of %s brokers: every in-sync replica has it.", holders, replicas)
	case acks == "1":
		return lang.T("With acks=1, only the leader confirmed it. The followers may not have it yet.")
	}
	return lang.T("With acks=all, every in-sync replica has it.")
}

// troubleSteps tells of the first attempt that went wrong, and of what the retries have left in the log.
func troubleSteps(lang text.Language, receipt *producer.Receipt) (steps []step) {
	if receipt.Trace == nil || receipt.Trace.Batch == nil {
		return nil
	}
	b := receipt.Trace.Batch
	if len(b.Attempts) > 1 || b.Faulted() && b.Attempts[0].Withheld {
		steps = append(steps, warned(major, lang.Tf("The first attempt failed: %s.", report.Setback(b, &b.Attempts[0]))))
	}
	if copies := report.Copies(lang, b); copies != "" {
		attempts := lang.Plural(int64(receipt.Attempts), "attempt")
		steps = append(steps, warned(essential, lang.Tf("The result of %s: %s.", attempts, copies)))
	}
	return steps
}

func copiesOf(lang text.Language, receipt *producer.Receipt) string {
	if receipt.Trace == nil || receipt.Trace.Batch == nil {
		return ""
	}
	return report.Copies(lang, receipt.Trace.Batch)
}

// groupSteps says of each group that reads the topic whether its commit has passed a stored record.
func groupSteps(lang text.Language, reading kafka.Reading[groups.Listing], receipt *producer.Receipt) []step {
	// The groups beyond this many are counted.
	const mostNamed = 20
	switch {
	case reading.Err != nil:
		return []step{warned(major, lang.Tf("The groups could not be checked: %s", lang.Cause(kafka.Brief(reading.Err))))}
	case reading.At.IsZero():
		return []step{awaited(major, lang.T("Checking the groups…"))}
	}
	var behind, passed []step
	for _, group := range reading.Value.Groups {
		switch place, reads := group.In(receipt.TopicPartition); {
		case !reads:
		case place.Committed > receipt.Offset:
			passed = append(passed, done(major, lang.Tf("%s has committed past it.", group.Name)))
		default:
			behind = append(behind, awaited(major, behindWords(lang, group, place, receipt.Offset)))
		}
	}
	steps := slices.Concat(behind, passed)
	if len(steps) > mostNamed {
		steps = append(steps[:mostNamed], remark(major, lang.Tf("In all, %d of %d groups have committed past it.",
			len(passed), len(passed)+len(behind))))
	}
	if err := reading.Value.Incomplete; err != nil {
		steps = append(steps, warned(major, lang.Tf("Some groups may be missing: %s", lang.Cause(kafka.Brief(err)))))
	} else if len(steps) == 0 {
		steps = append(steps, awaited(major, lang.T("No group reads this topic.")))
	}
	if len(passed) > 0 {
		steps = append(steps, remark(useful, lang.T("A commit does not prove that the record was processed.")))
	}
	return steps
}

func behindWords(lang text.Language, group groups.Group, place groups.Lag, offset int64) string {
	switch {
	case place.Committed < 0 && group.Err != nil, place.NoStartOffset:
		return lang.Tf("The position of %s is unknown.", group.Name)
	case len(group.Members) == 0 && group.Err == nil:
		return lang.Tf("%s has not committed it, and has no running consumer.", group.Name)
	case place.Committed >= 0 && place.Committed < offset:
		return lang.Tf("%s has not committed it yet (%s to go).",
			group.Name, lang.Plural(offset-place.Committed, "offset"))
	}
	return lang.Tf("%s has not committed it yet.", group.Name)
}
