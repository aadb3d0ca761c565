package picture

import (
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// read is a consumer's fetch or commit in one partition.
type read struct {
	shared        bool
	group, member string
	// A fetch gave the offsets from from up to next. A commit has only next.
	from, next int64
	// took is zero for a commit that a poll showed.
	took time.Duration
}

// addReads lists the fetches and commits that a tap saw.
func (t *Timeline) addReads(clients []*ledger.Client) {
	for number, c := range clients {
		if !slices.Contains(c.Reads, t.topic.Name) {
			continue
		}
		add := func(request *ledger.Request, k kind, partition int32, from, next int64) {
			r := &read{group: c.Group, member: c.ID, from: from, next: next, took: max(time.Microsecond, request.Ended.Sub(request.Sent))}
			t.steps = append(t.steps, Step{place: place{request.Ended, k, partition, int64(number)}, read: r})
		}
		// Batchscope's own reading has no group, and is not part of the picture.
		for _, request := range c.Requests {
			switch {
			case c.Group == "" || request.Ended == 0 || request.Ended < t.since || request.Reply.Lost != "":
			case request.API == event.APIFetch:
				for _, p := range request.Reply.Partitions {
					if p.Topic == t.topic.Name && p.Error == "" && p.Next > p.Offset {
						add(request, fetch, p.Partition, p.Offset, p.Next)
					}
				}
			case request.API == event.APICommit && request.Error() == "":
				for _, o := range request.Offsets {
					if o.Topic == t.topic.Name {
						add(request, commit, o.Partition, 0, o.Offset)
					}
				}
			}
		}
	}
}

// groupChange is a group in two polls between which partitions changed hands.
type groupChange struct {
	before, after *event.GroupPoll
	// earlier is the change before, if it may be the first half of the same rebalance.
	earlier *groupChange
	// members are those of the last poll in which every partition had one.
	members []string
}

// from is the member that last had a partition, or "".
func (g *groupChange) from(p int32) string {
	if member := g.before.In(p).Member; member != "" || g.earlier == nil {
		return member
	}
	return g.earlier.from(p)
}

// moved lists those partitions.
func (g *groupChange) moved() (partitions []int32) {
	for p := range int32(max(len(g.before.Partitions), len(g.after.Partitions))) {
		if !g.after.Shared && g.before.In(p).Member != g.after.In(p).Member {
			partitions = append(partitions, p)
		}
	}
	return partitions
}

func (g *groupChange) takesAway() bool {
	return slices.ContainsFunc(g.moved(), func(p int32) bool { return g.from(p) != "" })
}

// leaderChange is a partition in two polls between which its leader or its ISR changed.
type leaderChange struct {
	before, after *event.PartitionPoll
	simulated     bool
}

func (l *leaderChange) worse() bool {
	return l.before.Leader != l.after.Leader || len(l.after.ISR) < len(l.before.ISR)
}

func (t *Timeline) addPolls() {
	t.addGroupChanges()
	for i := 1; i < len(t.topic.Polls); i++ {
		before, after := t.topic.Polls[i-1].Poll, t.topic.Polls[i]
		for p := range min(len(before.Partitions), len(after.Poll.Partitions)) {
			if was, is := &before.Partitions[p], &after.Poll.Partitions[p]; was.Leader != is.Leader || len(was.ISR) != len(is.ISR) {
				t.steps = append(t.steps, Step{place: place{after.At, reassign, int32(p), 0}, leaders: &leaderChange{was, is, after.Poll.Simulated}})
			}
		}
	}
	last := map[int32][]event.ReplicaEnd{}
	for _, polled := range t.topic.Replicas {
		if p := polled.Poll.Partition; !slices.Equal(last[p], polled.Poll.Ends) {
			last[p] = polled.Poll.Ends
			t.steps = append(t.steps, Step{place: place{polled.At, replicate, p, 0}, ends: polled.Poll})
		}
	}
}

func (t *Timeline) addGroupChanges() {
	tapped := map[string]bool{}
	for i := range t.steps {
		if s := &t.steps[i]; s.kind == commit {
			tapped[s.read.group] = true
		}
	}
	changes, settled := map[string]Step{}, map[string][]string{}
	for i := 1; i < len(t.topic.Groups); i++ {
		polled := t.topic.Groups[i]
		for number := range polled.Poll.Groups {
			change := &groupChange{before: &event.GroupPoll{}, after: &polled.Poll.Groups[number]}
			earlier := t.topic.Groups[i-1].Poll.Groups
			if at := slices.IndexFunc(earlier, func(g event.GroupPoll) bool { return g.Name == change.after.Name }); at >= 0 {
				change.before = &earlier[at]
			}
			if change.before.State == "Stable" && !slices.ContainsFunc(change.before.Partitions, func(p event.Position) bool { return p.Member == "" }) || change.before.State == "Empty" {
				settled[change.after.Name] = change.before.Members
			}
			change.members = settled[change.after.Name]
			if moved := change.moved(); len(moved) > 0 {
				if last := changes[change.after.Name]; polled.At.Sub(last.at) < shownFor {
					change.earlier = last.group
				}
				changes[change.after.Name] = Step{place: place{polled.At, rebalance, moved[0], int64(number)}, group: change}
				t.steps = append(t.steps, changes[change.after.Name])
			}
			for p, position := range change.after.Partitions {
				if !tapped[change.after.Name] && polled.At >= t.since && position.Committed >= 0 && position.Committed != change.before.In(int32(p)).Committed {
					r := &read{group: change.after.Name, member: position.Member, next: position.Committed, shared: change.after.Shared}
					t.steps = append(t.steps, Step{place: place{polled.At, commit, int32(p), int64(number)}, read: r})
				}
			}
		}
	}
}
