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
