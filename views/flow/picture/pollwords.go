package picture

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/event"
	"batchscope/state/stats"
	"batchscope/views/kit/text"
)

func (g *groupChange) sentence() string {
	start := "The group " + strconv.Quote(g.after.Name)
	if who := g.joinedAndLeft(); who != "" {
		start = "Consumer " + who + ". Its group, " + g.after.Name + ","
	}
	return start + " rebalances, sharing out the partitions anew: " + g.moves() + " (polled)."
}

// joinedAndLeft is the change in its members, or "".
func (g *groupChange) joinedAndLeft() string {
	var changes []string
	note := func(these, those []string, verb string) {
		if only := slices.DeleteFunc(slices.Clone(these), func(member string) bool { return slices.Contains(those, member) }); len(only) > 0 {
			changes = append(changes, strings.Join(only, ", ")+verb)
		}
	}
	note(g.after.Members, g.members, " joined")
	note(g.members, g.after.Members, " left")
	return strings.Join(changes, ", and ")
}

func (g *groupChange) moves() string {
	var order []string
	partitions := map[string][]int32{}
	for _, p := range g.moved() {
		from, to := g.from(p), g.after.In(p).Member
		move := "from " + from + " to " + to
		if from == "" {
			move = "to " + to
		} else if to == "" {
			move = "away from " + from
		} else if to == from {
			move = "still with " + to
		}
		if partitions[move] == nil {
			order = append(order, move)
		}
		partitions[move] = append(partitions[move], p)
	}
	for i, move := range order {
		order[i] = text.IDs("p", partitions[move]) + " " + move
	}
	return strings.Join(order, "; ")
}

func (l *leaderChange) words() string {
	known := " (polled)"
	if l.simulated {
		known = " (simulated)"
	}
	switch {
	case l.after.Leader < 0:
		return "has no leader" + known
	case l.before.Leader != l.after.Leader:
		return fmt.Sprintf("has a new leader, broker %d%s", l.after.Leader, known)
	}
	shift := stats.Shift{Before: kafka.Partition{ISR: l.before.ISR}, After: kafka.Partition{ISR: l.after.ISR}}
	if dropped := shift.Dropped(); len(dropped) > 0 {
		return "has dropped " + brokerList(dropped) + " from its in-sync replicas" + known
	}
	return "has " + brokerList(shift.Rejoined()) + " back among its in-sync replicas" + known
}

func brokerList(ids []int32) string {
	if len(ids) == 1 {
		return fmt.Sprint("broker ", ids[0])
	}
	return "brokers " + strings.ReplaceAll(text.IDs("", ids), " ", ", ")
}

func (s *Step) replicated() string {
	all := s.ends.Ends
	if len(all) > 0 && all[0].End > 0 && !slices.ContainsFunc(all, func(e event.ReplicaEnd) bool { return e.End != all[0].End }) {
		return fmt.Sprintf("Every replica of p%d now has all its records, up to offset %s (polled), so acks=all has nothing to wait for.", s.partition, text.Count(all[0].End-1))
	}
	var ends []string
	for _, end := range s.ends.Ends {
		if end.End < 0 {
			ends = append(ends, fmt.Sprintf("broker %d gives no answer", end.Broker))
		} else {
			ends = append(ends, fmt.Sprintf("broker %d has all before offset %s", end.Broker, text.Count(end.End)))
		}
	}
	return fmt.Sprintf("Each copy of p%d was polled: %s.", s.partition, strings.Join(ends, ", "))
}
