package findings

import (
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

// tallyOf returns the part of a client's verdict that a finding reports. counted is false for other findings.
func tallyOf(id ID, c *ledger.Client) (tally ledger.Tally, counted bool) {
	switch id {
	case Duplicates:
		return c.Verdict.Duplicated, true
	case Reordered:
		return c.Verdict.Reordered, true
	case Lost:
		return c.Verdict.Lost, true
	}
	return tally, false
}

// Doubt gives the range in which the count behind a finding lies, and says why it is not exact. It returns "" if it is.
func Doubt(id ID, c *ledger.Client) string {
	tally, counted := tallyOf(id, c)
	if !counted || tally.Possible() == 0 {
		return ""
	}
	between := "Between " + text.Count(tally.Least) + " and " + text.Plural(tally.Most, "record")
	if tally.Least == 0 {
		between = "Up to " + text.Plural(tally.Most, "record")
	}
	switch {
	case id == Lost:
		return between + " may be lost: " + whyLossIsInDoubt(c) + "."
	case id == Reordered:
		return between + " may be out of order, since it is not known which try stored them first. " +
			"An idempotent producer keeps the order."
	case c.Verdict.Indistinct:
		return between + " may be in the log twice. Its records look the same, so its retries cannot be counted. " +
			"Give each record its own id."
	}
	return between + " may be in the log twice, since it retried a request whose outcome the broker did not give. " +
		"An idempotent producer stores each record once."
}

var lossDoubts = []string{
	ledger.Unanswered:       " had no answer from the broker, and no retry",
	ledger.NotRetriedYet:    " failed, and had not been sent again so far",
	ledger.LeaderLost:       " may not have reached the followers before their leader went away",
	ledger.ConnectionClosed: " went with acks=0 over a connection that then broke",
	ledger.Unrecognized:     " failed, and a retry could not be told from other records",
}

func whyLossIsInDoubt(c *ledger.Client) string {
	var reasons []string
	for doubt, records := range c.Verdict.Doubts {
		if records > 0 {
			reasons = append(reasons, text.Count(records)+lossDoubts[doubt])
		}
	}
	return strings.Join(reasons, "; ")
}
