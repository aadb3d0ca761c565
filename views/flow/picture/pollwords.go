package picture

import (
	"slices"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/state/stats"
)

func (g *groupChange) sentence(lang text.Language) string {
	start := lang.Tf("The group %q", g.after.Name)
	if who := g.joinedAndLeft(lang); who != "" {
		start = lang.Tf("Consumer %s. Its group, %s,", who, g.after.Name)
	}
	return lang.Tf("%s rebalances, sharing out the partitions anew: %s (polled).", start, g.moves(lang))
}

// joinedAndLeft is the change in its members, or "".
func (g *groupChange) joinedAndLeft(lang text.Language) string {
	var changes []string
	note := func(these, those []string, verb string) {
		if only := slices.DeleteFunc(slices.Clone(these), func(member string) bool { return slices.Contains(those, member) }); len(only) > 0 {
			changes = append(changes, strings.Join(only, ", ")+verb)
		}
	}
	note(g.after.Members, g.members, lang.T(" joined"))
	note(g.members, g.after.Members, lang.T(" left"))
	return strings.Join(changes, lang.T(", and "))
}

func (g *groupChange) moves(lang text.Language) string {
	var order []string
	partitions := map[string][]int32{}
	for _, p := range g.moved() {
		from, to := g.from(p), g.after.In(p).Member
		move := lang.Tf("from %s to %s", from, to)
		if from == "" {
			move = lang.Tf("to %s", to)
		} else if to == "" {
			move = lang.T("away from ") + from
		} else if to == from {
			move = lang.T("still with ") + to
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

func (l *leaderChange) words(lang text.Language) string {
	known := lang.T(" (polled)")
	if l.simulated {
		known = lang.T(" (simulated)")
	}
	switch {
	case l.after.Leader < 0:
		return lang.T("has no leader") + known
	case l.before.Leader != l.after.Leader:
		return lang.Tf("has a new leader, broker %d%s", l.after.Leader, known)
	}
	shift := stats.Shift{Before: kafka.Partition{ISR: l.before.ISR}, After: kafka.Partition{ISR: l.after.ISR}}
	if dropped := shift.Dropped(); len(dropped) > 0 {
		return lang.Tf("has dropped %s from its in-sync replicas", brokerList(lang, dropped)) + known
	}
	return lang.Tf("has %s back among its in-sync replicas", brokerList(lang, shift.Rejoined())) + known
}

func brokerList(lang text.Language, ids []int32) string {
	if len(ids) == 1 {
		return lang.Tf("broker %d", ids[0])
	}
	return lang.T("brokers ") + strings.ReplaceAll(text.IDs("", ids), " ", ", ")
}

func (s *Step) replicated(lang text.Language) string {
	all := s.ends.Ends
	if len(all) > 0 && all[0].End > 0 && !slices.ContainsFunc(all, func(e event.ReplicaEnd) bool { return e.End != all[0].End }) {
		return lang.Tf("Every replica of p%d now has all its records, up to offset %s (polled), so acks=all has nothing to wait for.", s.partition, lang.Count(all[0].End-1))
	}
	var ends []string
	for _, end := range s.ends.Ends {
		if end.End < 0 {
			ends = append(ends, lang.Tf("broker %d gives no answer", end.Broker))
		} else {
			ends = append(ends, lang.Tf("broker %d has all before offset %s", end.Broker, lang.Count(end.End)))
		}
	}
	return lang.Tf("Each copy of p%d was polled: %s.", s.partition, strings.Join(ends, ", "))
}
