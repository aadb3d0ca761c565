package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// Survey is the latest of each part that a look at the whole cluster has given. The zero Survey has none.
type Survey struct {
	event.Survey
	// Tallies are the latest, oldest first. They reach back for TallySpan, or as little further as they can.
	Tallies []Polled[event.Tally]
}

// TallySpan is long enough for a group's rate not to depend much on when it happened to commit.
const TallySpan = 3 * UsualCommitInterval

func (s *Survey) take(at event.Time, found *event.Survey) {
	const mostTallies = 8
	s.Survey = found.After(s.Survey)
	if found.Tally == nil {
		return
	}
	s.Tallies = append(slices.Clone(s.Tallies), Polled[event.Tally]{at, found.Tally})
	for len(s.Tallies) > mostTallies || len(s.Tallies) > 2 && at.Sub(s.Tallies[1].At) >= TallySpan {
		s.Tallies = slices.Delete(s.Tallies, 0, 1)
	}
}

// Tallied is the time of the latest tally, or zero.
func (s *Survey) Tallied() event.Time {
	if len(s.Tallies) == 0 {
		return 0
	}
	return s.Tallies[len(s.Tallies)-1].At
}
