package picture

import (
	"cmp"
	"fmt"
	"time"

	"batchscope/kafka/text"
	"batchscope/themes"
	"batchscope/views/words/report"
)

// Problem is the last thing that went wrong in a few words, or nil once it is dismissed.
func (f Frame) Problem() themes.Line {
	s := f.problem
	if s == nil {
		return nil
	}
	sign := "✗ "
	var words string
	switch s.kind {
	case appear:
		words = fmt.Sprintf("p%d: a transaction was aborted", s.partition)
	case rebalance:
		sign, words = "! ", s.group.after.Name+" rebalanced: "+cmp.Or(s.group.joinedAndLeft(), s.group.moves())
	case reassign:
		sign, words = "! ", fmt.Sprintf("p%d %s", s.partition, s.leaders.words())
	case recognize:
		sign, words = "✓ ", fmt.Sprintf("p%d %s was sent again, and stored once, at %s", s.partition, label(s.Batch), text.Count(s.entry.base))
	default:
		words = fmt.Sprintf("p%d %s %s", s.partition, label(s.Batch), s.setback())
	}
	if f.cursor.compare(s.place) < 0 {
		sign += "later: "
	}
	return themes.Line{s.role().Of(sign + words), themes.Muted.Of(" · " + s.at.Local().Format(time.TimeOnly))}
}

func (s *Step) setback() string {
	switch {
	case s.kind == store && s.entry.repeated > 0:
		return "repeats " + text.Plural(s.entry.repeated, "record") + ", stored before from " + text.Count(s.entry.duplicateOf)
	case s.kind == store && s.entry.duplicateOf >= 0:
		return "is stored twice, at " + text.Count(s.entry.duplicateOf) + " and " + text.Count(s.entry.base)
	case s.kind == store:
		return "is stored out of order, at " + text.Count(s.entry.base)
	case s.kind == ack:
		return "was " + report.Throttled(s.try().Throttle)
	case s.kind == fail:
		return "was given up: " + s.Batch.Problem.What
	}
	return "failed an attempt: " + report.Setback(s.Batch, s.try())
}
