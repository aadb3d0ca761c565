package findings

import (
	"fmt"
	"slices"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// injectedFaults says what the faults hold, rebalance, redeliver and corrupt have done to a client.
func injectedFaults(c *ledger.Client) string {
	in := &c.Usage.Injected
	var words []string
	if in.Held > 0 {
		held := "hold: " + text.Plural(in.Held, "request") + " held back"
		if in.Discarded > 0 {
			held += ", " + text.Count(in.Discarded) + " discarded"
		}
		words = append(words, held)
	}
	if in.Rebalances > 0 {
		words = append(words, "rebalance: "+event.RivalID+" joined the group "+times(in.Rebalances))
	}
	if in.Redeliveries > 0 {
		words = append(words, "redeliver: removed from the group before "+text.Plural(in.Redeliveries, "commit"))
	}
	isCorrupt := func(i ledger.Injection) bool { return i.Kind == event.Corrupt }
	if at := slices.IndexFunc(in.Latest, isCorrupt); at >= 0 {
		record := in.Latest[at].Record
		corrupted := fmt.Sprintf("corrupt: %s, %s",
			partitionName(text.English, record.TopicPartition), offsets(text.English, record.Offset, 1))
		if in.Corrupted > 1 {
			corrupted += ", and " + text.Plural(in.Corrupted-1, "more record")
		}
		words = append(words, corrupted)
	}
	return text.Dots(words...)
}

// injectedInto finds the latest injection of a kind that met any member of a group, and that fits. It may return nil.
func injectedInto(s subject, group string, kind event.FaultKind, fits func(ledger.Injection) bool) *ledger.Injection {
	var latest *ledger.Injection
	for _, c := range s.all.Clients {
		for _, in := range c.Usage.Injected.Latest {
			if in.Kind == kind && in.Group == group && fits(in) && (latest == nil || in.At > latest.At) {
				latest = &in
			}
		}
	}
	return latest
}

// wasInjected reports whether a fault of a kind met a member of a group while the client was running, or before.
func wasInjected(s subject, group string, kind event.FaultKind) bool {
	return injectedInto(s, group, kind, func(in ledger.Injection) bool { return in.At <= s.LastSeen }) != nil
}

// injectedStall names the fault that keeps a group at an offset, in a sentence that follows another. It may return "".
func injectedStall(s subject, at ledger.GroupOffset) string {
	isAhead := func(in ledger.Injection) bool {
		return in.Record.TopicPartition == at.TopicPartition && in.Record.Offset >= at.Offset.Offset
	}
	if in := injectedInto(s, at.Group, event.Corrupt, isAhead); in != nil {
		return fmt.Sprintf(" The value at offset %s was corrupted on its way to the consumer (injected), "+
			"and is intact in the log.", text.Count(in.Record.Offset))
	}
	return injectedRepeat(s, at.Group)
}

// injectedRepeat names the fault that made a group read records again, in a sentence that follows another.
// It may return "".
func injectedRepeat(s subject, group string) string {
	switch {
	case wasInjected(s, group, event.Redeliver):
		return " A member was removed from the group just before its commit (injected)."
	case wasInjected(s, group, event.Rebalance):
		return " The group was made to rebalance (injected)."
	}
	return ""
}
