package journal

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// What a journal keeps of the past, for a user who asks for it after the fact.
const (
	KeptFor   = 5 * time.Minute
	keptBytes = 12 << 20
)

// recent is the latest events, and of the earlier ones those that still hold.
type recent struct {
	events []event.Event
	bytes  int
	// settings has each producer's last start that has left events.
	settings map[event.Client]event.Event
	// survey has the parts of the surveys that have left events.
	survey event.Survey
}

// KeepRecent makes the journal keep its latest events from now on.
func (j *Journal) KeepRecent() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.recent = &recent{settings: map[event.Client]event.Event{}}
}

func (r *recent) add(e event.Event) {
	r.events, r.bytes = append(r.events, e), r.bytes+e.Size()
	for len(r.events) > 1 && (r.bytes > keptBytes || e.At.Sub(r.events[0].At) > KeptFor) {
		oldest := &r.events[0]
		if oldest.Settings != nil {
			r.settings[oldest.Client] = *oldest
		}
		if oldest.Survey != nil {
			r.survey = oldest.Survey.After(r.survey)
		}
		r.bytes -= oldest.Size()
		*oldest, r.events = event.Event{}, r.events[1:]
	}
}

// Recent lists the events of the last minutes: fewer at high rates. The settings and the survey that
// were in force come first.
func (j *Journal) Recent() []event.Event {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.recent.list()
}

func (r *recent) list() []event.Event {
	if r == nil || len(r.events) == 0 {
		return nil
	}
	standing := slices.SortedFunc(maps.Values(r.settings), func(a, b event.Event) int { return cmp.Compare(a.At, b.At) })
	if r.survey != (event.Survey{}) {
		// Offsets of an earlier time must not pass for those of this one.
		survey := r.survey
		survey.Tally = nil
		standing = append(standing, event.Event{Survey: &survey})
	}
	for i := range standing {
		standing[i].At = r.events[0].At
	}
	return append(standing, r.events...)
}
