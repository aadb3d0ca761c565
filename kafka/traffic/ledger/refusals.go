package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// Refusals is how often the proxy has refused something for one reason.
type Refusals struct {
	event.Refusal
	// Client and At are of the last time. The client has no id if it never made a request.
	Client event.Client
	At     event.Time
	Count  int64
}

func (s *State) refused(e *event.Event) {
	const mostReasons = 16
	next := Refusals{*e.Refusal, e.Client, e.At, 1}
	others := slices.Clone(s.refusals)
	if at := slices.IndexFunc(others, func(r Refusals) bool { return r.Problem == next.Problem }); at >= 0 {
		next.Count += others[at].Count
		others = slices.Delete(others, at, at+1)
	}
	s.refusals = keepLast(others, mostReasons, next)
}
