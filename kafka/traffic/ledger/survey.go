package ledger

import "batchscope/kafka/traffic/event"

// Survey is the latest of each part that a look at the whole cluster has given. The zero Survey has none.
type Survey struct {
	event.Survey
	// Tallied is the time of Tally. Earlier is the tally before it, whose Poll is nil if there was none.
	Tallied event.Time
	Earlier Polled[event.Tally]
}

func (s *Survey) take(at event.Time, found *event.Survey) {
	if found.Tally != nil {
		s.Earlier, s.Tallied = Polled[event.Tally]{s.Tallied, s.Tally}, at
	}
	s.Survey = found.After(s.Survey)
}
