package fault

import (
	"context"
	"errors"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/rival"
)

// rebalance has one more member join the client's group and leave again. It is due at a fetch or a commit, since those
// show that the client has partitions to lose.
var rebalance = kind{
	name: event.Rebalance, apis: []string{event.APIFetch, event.APICommit}, meet: meetRebalance, writes: true,
	consequence: "A member called " + event.RivalID + " joins the group and leaves again. " +
		"All of the group's members may stop reading meanwhile, and may read uncommitted records again.",
}

func meetRebalance(m meeting) {
	m.injector.mu.Lock()
	defer m.injector.mu.Unlock()
	rule := m.rule
	group := rule.Group
	if named := m.call.Describe().Member; named != nil {
		group = named.Group
	}
	member := m.injector.groups.find(m.client, group)
	if member == nil {
		rule.hindered = notAMember
		return
	}
	if !m.isDue() {
		return
	}
	rule.beginTurn()
	rule.busy, m.call.Fault.Kind = true, event.Rebalance
	like := member.join
	m.inBackground(func() {
		err := rival.Join(rule.life, m.injector.cluster, like)
		m.injector.mu.Lock()
		defer m.injector.mu.Unlock()
		rule.busy, rule.Failure = false, rebalanceFailure(err)
		if err != nil {
			// It is not tried again, since each try disturbs the group.
			rule.failed++
		} else {
			rule.Injected++
		}
	})
}

func rebalanceFailure(err error) event.Problem {
	switch {
	case errors.Is(err, context.Canceled):
		return event.Problem{
			What: "the run ended before the group's members had given up their partitions",
			Try:  "Let the application run until its next heartbeat",
		}
	case errors.Is(err, rival.ErrNothingMoved):
		return event.Problem{What: err.Error(), Try: "Give the topic more partitions, or use redeliver"}
	}
	return kafka.ProblemOf(err)
}
