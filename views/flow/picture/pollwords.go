package picture

import (
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
)

func (g *groupChange) sentence(lang text.Language) string {
	start := lang.Tf("The group %q", g.name)
	if who := g.joinedAndLeft(lang); who != "" {
		start = lang.Tf("Consumer %s. Its group, %s,", who, g.name)
	}
	return lang.Tf("%s rebalances, sharing out the partitions anew: %s (polled).", start, g.moves(lang))
}

// joinedAndLeft is the change in its members, or "".
func (g *groupChange) joinedAndLeft(lang text.Language) string {
	var changes []string
	if len(g.Joined) > 0 {
		changes = append(changes, strings.Join(g.Joined, ", ")+lang.T(" joined"))
	}
	if len(g.Left) > 0 {
		changes = append(changes, strings.Join(g.Left, ", ")+lang.T(" left"))
	}
	return strings.Join(changes, lang.T(", and "))
}

func (g *groupChange) moves(lang text.Language) string {
	var order []string
	partitions := map[string][]int32{}
	for _, handover := range g.Moves {
		from, to := handover.From, handover.To
		move := lang.Tf("from %s to %s", from, to)
		if from == "" {
			move = lang.Tf("to %s", to)
		} else if to == "" {
			move = lang.T("away from ") + from
		}
		if partitions[move] == nil {
			order = append(order, move)
		}
		partitions[move] = append(partitions[move], handover.Partition)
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
	case l.After.Leader < 0:
		return lang.T("has no leader") + known
	case l.LeaderMoved():
		return lang.Tf("has a new leader, broker %d%s", l.After.Leader, known)
	}
	if dropped := l.Dropped(); len(dropped) > 0 {
		return lang.Tf("has dropped %s from its in-sync replicas", brokerList(lang, dropped)) + known
	}
	return lang.Tf("has %s back among its in-sync replicas", brokerList(lang, l.Rejoined())) + known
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
