package stats

import (
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
)

// Handover is a partition changing hands. From and To are client ids, and "" for nobody.
type Handover struct {
	kafka.TopicPartition
	From, To string
}

// Rebalance is a change in a group, from one settled assignment to the next, as polling saw it.
type Rebalance struct {
	// At is when it was first seen.
	At time.Time
	// Joined and Left are client ids.
	Joined, Left []string
	Moves        []Handover
	// Stayed counts the partitions that have the same member as before.
	Stayed int
	// Settled is false while it goes on. Seen is how long it was seen to, and AtMost adds the gaps between looks.
	Settled      bool
	Seen, AtMost time.Duration
	// Unwatched means that no screen was on the group when it began, so only its result is known.
	Unwatched bool
}

// Rebalances is a timeline for each group that has been watched.
type Rebalances struct {
	groups map[string]*groupWatch
}

type groupWatch struct {
	// before is the last settled assignment, seen at calmAt. lookedAt is the last look of any kind.
	before           assignment
	calmAt, lookedAt time.Time
	timeline         []Rebalance
}

// assignment is by member id, since client ids can repeat.
type assignment struct {
	clients map[string]string
	owners  map[kafka.TopicPartition]string
}

func assignmentOf(g groups.Group) assignment {
	a := assignment{map[string]string{}, map[kafka.TopicPartition]string{}}
	for _, m := range g.Members {
		a.clients[m.ID] = m.ClientID
		// A share group's partitions have no one owner.
		if g.Protocol == groups.Share {
			continue
		}
		for _, tp := range m.Assigned {
			a.owners[tp] = m.ID
		}
	}
	return a
}

const (
	keptEvents = 100
	// A longer gap between two looks means that the screen was elsewhere.
	unwatchedAfter = 5 * time.Second
)

// Observe takes a look at some groups.
func (r *Rebalances) Observe(at time.Time, observed []groups.Group) {
	const remembered = time.Hour
	if r.groups == nil {
		r.groups = map[string]*groupWatch{}
	}
	for _, g := range observed {
		switch w := r.groups[g.Name]; {
		case g.Err != nil || g.OnlyListed:
		case w == nil:
			r.groups[g.Name] = &groupWatch{before: assignmentOf(g), calmAt: at, lookedAt: at}
		case at.After(w.lookedAt):
			w.observe(at, g)
		}
	}
	maps.DeleteFunc(r.groups, func(_ string, w *groupWatch) bool { return at.Sub(w.lookedAt) > remembered })
}

// Expect starts the timeline of a group that does not exist yet, so that its first member is seen to join.
func (r *Rebalances) Expect(at time.Time, name string) {
	r.Observe(at, []groups.Group{{Name: name, State: "Empty"}})
}

// Of is a group's timeline, oldest first.
func (r *Rebalances) Of(group string) []Rebalance {
	if w := r.groups[group]; w != nil {
		return w.timeline
	}
	return nil
}

func (w *groupWatch) observe(at time.Time, g groups.Group) {
	now, previousLook := assignmentOf(g), w.lookedAt
	w.lookedAt = at
	if last := len(w.timeline) - 1; last < 0 || w.timeline[last].Settled {
		if calm(g) && maps.Equal(now.clients, w.before.clients) && maps.Equal(now.owners, w.before.owners) {
			w.calmAt = at
			return
		}
		w.timeline = append(w.timeline[max(0, len(w.timeline)+1-keptEvents):], Rebalance{At: at})
	}
	event := &w.timeline[len(w.timeline)-1]
	event.Unwatched = event.Unwatched || at.Sub(previousLook) > unwatchedAfter
	event.Joined, event.Left = now.clientsNotIn(w.before), w.before.clientsNotIn(now)
	event.Seen, event.AtMost = at.Sub(event.At), at.Sub(w.calmAt)
	if !calm(g) || w.betweenRounds(g, now) && event.Seen < time.Minute {
		return
	}
	event.Settled = true
	event.Moves, event.Stayed = w.before.handoversTo(now)
	w.before, w.calmAt = now, at
}

func calm(g groups.Group) bool {
	return g.State == "Stable" && len(g.Members) > 0 || g.State == "Empty" || g.State == "Dead"
}

// betweenRounds tells the pause in a cooperative rebalance, when the group is stable and a partition is on its way, from the end.
func (w *groupWatch) betweenRounds(g groups.Group, now assignment) bool {
	return slices.ContainsFunc(g.Partitions, func(l groups.Lag) bool {
		wanted := slices.ContainsFunc(g.Members, func(m groups.Member) bool { return slices.Contains(m.Subscribed, l.Topic) })
		return wanted && l.Err == nil && w.before.owners[l.TopicPartition] != "" && now.owners[l.TopicPartition] == ""
	})
}

func (a assignment) clientsNotIn(other assignment) (clients []string) {
	for id, client := range a.clients {
		if _, both := other.clients[id]; !both {
			clients = append(clients, client)
		}
	}
	slices.Sort(clients)
	return clients
}

func (a assignment) handoversTo(next assignment) (moves []Handover, stayed int) {
	all := maps.Clone(a.owners)
	maps.Copy(all, next.owners)
	for _, tp := range slices.SortedFunc(maps.Keys(all), kafka.TopicPartition.Compare) {
		if from, to := a.owners[tp], next.owners[tp]; from == to {
			stayed++
		} else {
			moves = append(moves, Handover{tp, a.clients[from], next.clients[to]})
		}
	}
	return moves, stayed
}
