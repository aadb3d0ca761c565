package picture

import (
	"hash/crc32"
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// groupChange is a rebalance that has settled. Its Moves are only those in the picture's topic.
type groupChange struct {
	name string
	ledger.Rebalance
}

func (g *groupChange) takesAway() bool {
	return slices.ContainsFunc(g.Moves, func(move ledger.Handover) bool { return move.From != "" })
}

// sharesOut reports whether every partition has gone to a member, and not all from nobody to the same one.
func (g *groupChange) sharesOut() bool {
	several := slices.ContainsFunc(g.Moves, func(move ledger.Handover) bool { return move.To != g.Moves[0].To })
	left := slices.ContainsFunc(g.Moves, func(move ledger.Handover) bool { return move.To == "" })
	return (several || g.takesAway()) && !left
}

// leaderChange is a change in a partition's leader or its ISR.
type leaderChange struct {
	ledger.Shift
	simulated bool
}

func (l *leaderChange) worse() bool { return l.LeaderMoved() || len(l.Dropped()) > 0 }

// addPolls lists the changes that polls have shown.
func (t *Timeline) addPolls(history ledger.Cluster) {
	t.addPolledCommits()
	for _, g := range history.Groups() {
		t.addRebalances(g)
	}
	for _, shift := range history.ShiftsIn(t.topic.Name) {
		change := &leaderChange{shift, t.topic.Latest().Poll.Simulated}
		t.steps = append(t.steps, Step{place: place{shift.At, reassign, shift.Partition, 0}, leaders: change})
	}
	last := map[int32][]event.ReplicaEnd{}
	for _, polled := range t.topic.Replicas {
		if p := polled.Poll.Partition; !slices.Equal(last[p], polled.Poll.Ends) {
			last[p] = polled.Poll.Ends
			t.steps = append(t.steps, Step{place: place{polled.At, replicate, p, 0}, ends: polled.Poll})
		}
	}
}

func (t *Timeline) addRebalances(g *ledger.Group) {
	for _, r := range g.Rebalances {
		change := groupChange{g.Name, r}
		change.Moves = nil
		for _, move := range r.Moves {
			if move.Topic == t.topic.Name {
				change.Moves = append(change.Moves, move)
			}
		}
		// The picture has each partition's member from polls, and a rebalance must agree with that.
		if len(change.Moves) > 0 && r.Source != ledger.Requests {
			number := int64(crc32.ChecksumIEEE([]byte(g.Name)))
			settled := place{r.At.Add(r.Seen), rebalance, change.Moves[0].Partition, number}
			t.steps = append(t.steps, Step{place: settled, group: new(change)})
		}
	}
}

// addPolledCommits lists the commits of the groups whose own requests no tap has seen.
func (t *Timeline) addPolledCommits() {
	tapped := map[string]bool{}
	for i := range t.steps {
		if s := &t.steps[i]; s.kind == commit {
			tapped[s.read.group] = true
		}
	}
	for i := 1; i < len(t.topic.Groups); i++ {
		earlier, polled := t.topic.Groups[i-1].Poll.Groups, t.topic.Groups[i]
		for number, g := range polled.Poll.Groups {
			if tapped[g.Name] || polled.At < t.since {
				continue
			}
			var before event.GroupPoll
			at := slices.IndexFunc(earlier, func(other event.GroupPoll) bool { return other.Name == g.Name })
			if at >= 0 {
				before = earlier[at]
			}
			for p, position := range g.Partitions {
				if position.Committed >= 0 && position.Committed != before.In(int32(p)).Committed {
					r := &read{group: g.Name, member: position.Member, next: position.Committed, shared: g.Shared}
					t.steps = append(t.steps, Step{place: place{polled.At, commit, int32(p), int64(number)}, read: r})
				}
			}
		}
	}
}
