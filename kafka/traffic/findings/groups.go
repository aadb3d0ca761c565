package findings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

func commitPerRecord(s subject) string {
	const enough = 20
	m := s.Usage.Membership
	if m.Single < enough || share(m.Single, m.Commits) < 0.5 {
		return ""
	}
	return fmt.Sprintf("%s of its %s moved on by one record, while it had already fetched more.", text.Count(m.Single), text.Plural(m.Commits, "commit"))
}

func rebalanceLoop(s subject) string {
	// Twice the default max.poll.interval.ms, for each turn.
	const enough, apart = 3, 10 * time.Minute
	m := s.Usage.Membership
	if len(m.Latest) < enough {
		return ""
	}
	last := m.Latest[len(m.Latest)-1]
	if last.At.Sub(m.Latest[len(m.Latest)-enough].At) > (enough-1)*apart {
		return ""
	}
	evidence := fmt.Sprintf("It was out of the group %q and joined again %s, with no restart. ", last.Group, times(m.Rejoins))
	switch {
	case last.Evicted != "":
		evidence += "The coordinator had dropped it (" + last.Evicted + ")."
	case last.TimedOut:
		evidence += "It gave up its membership when a heartbeat went unanswered."
	case last.Reason != "":
		evidence += fmt.Sprintf("It left saying %q.", last.Reason)
	default:
		evidence += "It left by itself, and gave no reason."
	}
	return evidence
}

// openTransactions lists the ids of those that are left behind, or that are past half their timeout.
func openTransactions(s subject) []string {
	const defaultTimeout = time.Minute
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Usage.Transactions)), func(id string) bool {
		t := s.Usage.Transactions[id]
		// The same transactional id under another client id ends it too.
		taken := slices.ContainsFunc(s.all.Clients, func(c *ledger.Client) bool { return c != s.Client && c.Usage.Ended[id] > t.First.Sent })
		return taken || s.Usage.Connections.Left == 0 && s.all.At.Sub(t.First.Sent) < cmp.Or(t.Timeout, defaultTimeout)/2
	})
}

func openTransaction(s subject) string {
	ids := openTransactions(s)
	if len(ids) == 0 {
		return ""
	}
	t := s.Usage.Transactions[ids[0]]
	state := "has had no end for " + text.Duration(s.all.At.Sub(t.First.Sent).Round(time.Second))
	if s.Usage.Connections.Left != 0 {
		state = "was left open when the client disconnected"
	}
	evidence := fmt.Sprintf("Transaction %q, with %s, %s. read_committed consumers stop at %s until it ends",
		ids[0], text.Plural(t.Records, "record"), state, placeOf(s.lang, t.First, 1))
	if t.Timeout > 0 {
		evidence += ", or its timeout of " + text.Duration(t.Timeout) + " aborts it"
	}
	if len(ids) > 1 {
		return evidence + ". " + text.Count(len(ids)-1) + " more are open."
	}
	return evidence + "."
}
