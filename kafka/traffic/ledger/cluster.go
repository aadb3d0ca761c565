package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// LongestGap is the longest time between two polls in which a topic or a group still counts as watched.
const LongestGap = 30 * time.Second

// Cluster is the history that polls have shown: rates, groups, leaders and brokers. The zero Cluster has none.
//
// Its maps and slices are replaced and never changed, so a copy of it is a snapshot.
type Cluster struct {
	// Since is when the watch on the leaders of all topics began. It is zero if only some topics are polled.
	Since event.Time
	// Shifts and Presences are oldest first. ForgottenShifts counts those that were dropped to bound the memory.
	Shifts          []Shift
	Presences       []Presence
	ForgottenShifts int
	// Survey is zero unless the map has been shown.
	Survey Survey

	groups  map[string]*Group
	tapped  map[string]tappedCourses
	leaders map[string]*topicLeaders
	ends    map[string]topicEnds
	// lastEnds names the topics of the last EndsPoll.
	lastEnds []string
}

// Sample is a figure at one poll.
type Sample struct {
	At    event.Time
	Value float64
}

// Values drops the samples' times.
func Values(samples []Sample) []float64 {
	values := make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = sample.Value
	}
	return values
}

// Cluster is the present history. It costs much less than a Snapshot.
func (s *State) Cluster() Cluster { return s.cluster }

// copyOf returns a map that may be changed.
func copyOf[K comparable, V any](shared map[K]V) map[K]V {
	if shared == nil {
		return map[K]V{}
	}
	return maps.Clone(shared)
}

// dropOldest bounds a map by deleting the entries that were touched longest ago, but none that were touched now.
func dropOldest[V any](entries map[string]V, most int, now event.Time, touched func(V) event.Time) {
	if len(entries) <= most {
		return
	}
	oldestFirst := slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		return cmp.Or(cmp.Compare(touched(entries[a]), touched(entries[b])), cmp.Compare(a, b))
	})
	for _, name := range oldestFirst[:len(entries)-most] {
		if touched(entries[name]) < now {
			delete(entries, name)
		}
	}
}
