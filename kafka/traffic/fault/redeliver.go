package fault

import (
	"context"
	"errors"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/rival"
)

// redeliver removes a member from its group just before a commit, as a session timeout would. The broker refuses the
// commit, and the member joins again and reads from its last committed offsets. No reply is changed.
//
// Sending old records in a Fetch reply would not do, because clients discard the records below their position.
var redeliver = kind{
	name: event.Redeliver, apis: []string{event.APICommit}, meet: meetRedeliver, writes: true,
	consequence: always("The consumer is removed from its group just before a commit, so the commit fails, " +
		"the group rebalances, and the records since the last commit are processed again."),
}

func meetRedeliver(m meeting) {
	member, commit, due := takeCommit(m)
	if !due {
		return
	}
	ctx, cancel := context.WithTimeout(m.rule.life, answeredWithin)
	defer cancel()
	err := rival.Unseat(ctx, m.injector.cluster, member, commit)

	m.injector.mu.Lock()
	defer m.injector.mu.Unlock()
	// After a failure the fault is still due, and the next commit meets it.
	m.rule.busy, m.rule.Failure = false, kafka.ProblemOf(err)
	switch {
	case err == nil:
		m.rule.countInjection()
		m.call.Fault.Kind = event.Redeliver
	case errors.Is(err, rival.ErrNoProgress):
		m.rule.Failure = event.Problem{
			What: "no commit covered new records once it was due",
			Try:  "Give the application records to read",
		}
	}
}

// takeCommit counts a commit. If the fault is due, it makes the rule busy.
func takeCommit(m meeting) (member rival.Member, commit rival.Commit, due bool) {
	request := m.call.Describe()
	m.injector.mu.Lock()
	defer m.injector.mu.Unlock()
	var joined *membership
	if request.Member != nil && request.Member.ID != "" {
		joined = m.injector.groups.find(m.client, request.Member.Group)
	}
	if joined == nil {
		m.rule.hindered = notAMember
		return member, commit, false
	}
	if !m.isDue() {
		return member, commit, false
	}
	m.rule.busy = true
	return joined.join, rival.Commit{
		MemberID: request.Member.ID, Generation: request.Member.Generation, Offsets: request.Offsets,
		Starts: m.injector.groups.starts(request.Member.Group),
	}, true
}
