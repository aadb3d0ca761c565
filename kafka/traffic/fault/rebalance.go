package fault

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/rival"
	"batchscope/kafka/traffic/starts"
)

// rebalance has one more member join the client's group and leave again. It is due at a fetch or a commit, since those
// show that the client has partitions to lose.
var rebalance = kind{
	name: event.Rebalance, apis: []string{event.APIFetch, event.APICommit}, meet: meetRebalance, writes: true,
	consequence: always("A member called " + event.RivalID + " joins the group and leaves again. " +
		"All of the group's members may stop reading meanwhile, and may read uncommitted records again. " +
		"Where the group has no committed offset, the offset at which it started is committed first."),
}

var (
	unknownGroup = event.Problem{
		What: "the fetched topics did not show which group to rebalance",
		Try:  "Add group= with the consumer's group.id",
	}
	unknownStart = event.Problem{
		What: "a partition had no committed offset and was never fetched, so a rebalance could have skipped records",
		Try:  "Let the consumer fetch from all of its partitions",
	}
)

func meetRebalance(m meeting) {
	member, offsets, due := takeRebalance(m)
	if !due {
		return
	}
	// The request waits for this, so that a commit of the client's own comes after it.
	like := member.join
	committer := event.Member{Group: like.Group(), ID: member.id, Generation: member.generation}
	rule := m.rule
	ctx, cancel := context.WithTimeout(rule.life, answeredWithin)
	defer cancel()
	err := starts.Commit(ctx, m.injector.cluster, committer, offsets)

	m.injector.mu.Lock()
	defer m.injector.mu.Unlock()
	if err = cmp.Or(rule.life.Err(), err); err != nil {
		rule.busy, rule.Failure = false, rebalanceFailure(err)
		if !isGroupChanging(err) {
			rule.beginTurn()
			rule.failed++
		}
		return
	}
	rule.beginTurn()
	m.call.Fault.Kind = event.Rebalance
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

// takeRebalance counts a request. If the fault is due, it makes the rule busy, and returns the group's start offsets.
func takeRebalance(m meeting) (member membership, offsets map[event.TopicPartition]int64, due bool) {
	m.injector.mu.Lock()
	defer m.injector.mu.Unlock()
	groups := m.injector.groups
	found, problem := membershipOf(m)
	switch {
	case found == nil:
		m.rule.hindered = problem
	case groups.awaitsStart(found.join.Group()):
		m.rule.hindered = unknownStart
	case m.isDue():
		m.rule.busy = true
		return *found, groups.starts(found.join.Group()), true
	}
	return member, nil, false
}

// membershipOf finds the group that a request is for, or says why it cannot. It needs the injector's lock.
func membershipOf(m meeting) (*membership, event.Problem) {
	request, group := m.call.Describe(), m.rule.Group
	if request.Member != nil {
		group = request.Member.Group
	}
	joined := m.injector.groups[m.client]
	switch {
	case group != "" || len(joined) == 0:
		return m.injector.groups.find(m.client, group), notAMember
	case len(joined) == 1 && m.rule.Topic == "":
		return joined[0], event.Problem{}
	}
	var readers []*membership
	for _, one := range joined {
		isRead := func(from event.Offset) bool { return m.rule.selects(from.TopicPartition) && one.topics[from.Topic] }
		// A Fetch in a session may name none of its partitions.
		if one.topics[m.rule.Topic] || slices.ContainsFunc(request.Offsets, isRead) {
			readers = append(readers, one)
		}
	}
	if len(readers) != 1 {
		return nil, unknownGroup
	}
	return readers[0], event.Problem{}
}

// isGroupChanging reports whether a commit was refused only for the moment. The fault then stays due.
func isGroupChanging(err error) bool {
	return slices.ContainsFunc([]error{
		kerr.RebalanceInProgress, kerr.IllegalGeneration, kerr.UnknownMemberID, kerr.StaleMemberEpoch,
		kerr.FencedMemberEpoch, kerr.UnstableOffsetCommit,
	}, func(passing error) bool { return errors.Is(err, passing) })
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
