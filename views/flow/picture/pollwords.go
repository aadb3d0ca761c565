package picture

import (
	"slices"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/state/stats"
)

func (g *groupChange) sentence() string {
	start := text.Tf("The group %q", g.after.Name)
	if who := g.joinedAndLeft(); who != "" {
		start = text.Tf("Consumer %s. Its group, %s,", who, g.after.Name)
	}
	return text.Tf("%s rebalances, sharing out the partitions anew: %s (polled).", start, g.moves())
}

// joinedAndLeft is the change in its members, or "".
func (g *groupChange) joinedAndLeft() string {
	var changes []string
	note := func(these, those []string, verb string) {
		if only := slices.DeleteFunc(slices.Clone(these), func(member string) bool { return slices.Contains(those, member) }); len(only) > 0 {
			changes = append(changes, strings.Join(only, ", ")+verb)
		}
	}
	note(g.after.Members, g.members, text.T(" joined"))
	note(g.members, g.after.Members, text.T(" left"))
	return strings.Join(changes, text.T(", and "))
}

func (g *groupChange) moves() string {
	var order []string
	partitions := map[string][]int32{}
	for _, p := range g.moved() {
		from, to := g.from(p), g.after.In(p).Member
		move := text.Tf("from %s to %s", from, to)
		if from == "" {
			move = text.Tf("to %s", to)
		} else if to == "" {
			move = text.T("away from ") + from
		} else if to == from {
			move = text.T("still with ") + to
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
	known := text.T(" (polled)")
	if l.simulated {
		known = text.T(" (simulated)")
	}
	switch {
	case l.after.Leader < 0:
		return text.T("has no leader") + known
	case l.before.Leader != l.after.Leader:
		return text.Tf("has a new leader, broker %d%s", l.after.Leader, known)
	}
	shift := stats.Shift{Before: kafka.Partition{ISR: l.before.ISR}, After: kafka.Partition{ISR: l.after.ISR}}
	if dropped := shift.Dropped(); len(dropped) > 0 {
		return text.Tf("has dropped %s from its in-sync replicas", brokerList(dropped)) + known
	}
	return text.Tf("has %s back among its in-sync replicas", brokerList(shift.Rejoined())) + known
}

func brokerList(ids []int32) string {
	if len(ids) == 1 {
		return text.Tf("broker %d", ids[0])
	}
	return text.T("brokers ") + strings.ReplaceAll(text.IDs("", ids), " ", ", ")
}

func (s *Step) replicated() string {
	all := s.ends.Ends
	if len(all) > 0 && all[0].End > 0 && !slices.ContainsFunc(all, func(e event.ReplicaEnd) bool { return e.End != all[0].End }) {
		return text.Tf("Every replica of p%d now has all its records, up to offset %s (polled), so acks=all has nothing to wait for.", s.partition, text.Count(all[0].End-1))
	}
	var ends []string
	for _, end := range s.ends.Ends {
		if end.End < 0 {
			ends = append(ends, text.Tf("broker %d gives no answer", end.Broker))
		} else {
			ends = append(ends, text.Tf("broker %d has all before offset %s", end.Broker, text.Count(end.End)))
		}
	}
	return text.Tf("Each copy of p%d was polled: %s.", s.partition, strings.Join(ends, ", "))
}
