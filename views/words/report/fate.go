package report

import (
	"fmt"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Copies says how often a batch that was sent more than once is in the log, as far as the replies show.
func Copies(lang text.Language, b *ledger.Batch) string {
	copies := b.Copies()
	repeated := 0
	for _, repeat := range b.Duplicates {
		repeated += repeat.Records
	}
	switch {
	case repeated > 0 && len(copies) == 1:
		return lang.Plural(int64(repeated), "record") + " stored twice, first from " + lang.Count(b.Duplicates[0].First.Offset)
	case len(copies) > 1:
		offsets := make([]string, len(copies))
		for i, offset := range copies {
			offsets[i] = lang.Count(offset)
		}
		times := "twice"
		if len(copies) > 2 {
			times = fmt.Sprintf("%d times", len(copies))
		}
		return fmt.Sprintf("stored %s, at %s", times, strings.Join(offsets, " and "))
	case len(b.Attempts) < 2 || len(copies) == 0:
		return ""
	case b.Unsettled() == 0:
		return lang.T("stored once")
	case b.ProducerID >= 0 && b.Attempts[0].Epoch == b.Last().Epoch:
		return lang.T("stored once (inferred)")
	default:
		return lang.T("may be stored twice")
	}
}

// Fate says what became of a batch, the most telling part first, and then what it met on the way.
func Fate(lang text.Language, b *ledger.Batch) (fate, history string) {
	first, last := &b.Attempts[0], b.Last()
	if len(b.Attempts) > 1 {
		history = text.Dots(Setback(b, first), lang.Plural(int64(len(b.Attempts)-1), "retry"))
	}
	switch {
	case b.Outcome == event.Stored && (len(b.Copies()) > 1 || len(b.Duplicates) > 0):
		return Copies(lang, b), history
	case b.Outcome == event.Stored && history != "":
		return Copies(lang, b) + ", at " + lang.Count(b.Offset), history
	case b.Outcome == event.Stored:
		return "offset " + lang.Count(b.Offset), text.Dots(Throttled(lang, last.Throttle), "round trip "+lang.Duration(last.Ended.Sub(last.Sent)))
	case b.Outcome == event.Unacknowledged && last.Withheld:
		return "lost: " + Setback(b, last), history
	case b.Outcome == event.Unacknowledged:
		return "sent; acks=0 gives no offset", history
	// The words are compared, since the same error is worded otherwise when it was injected.
	case b.Problem.What != "" && last.Error != "" && !strings.Contains(b.Problem.What, Setback(b, last)):
		return b.Outcome.String() + ": " + Setback(b, last), b.Problem.What
	case b.Problem.What != "":
		return b.Outcome.String() + ": " + b.Problem.What, history
	case last.Ended == 0 || last.Error == "":
		return "waiting", history
	case !b.Reported():
		return Setback(b, last), history
	default:
		return Setback(b, last), "will retry"
	}
}
