package fault

import (
	"time"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// answeredWithin limits how long a request waits while a fault acts on its group.
const answeredWithin = 10 * time.Second

// meeting is a request that a rule selects, for a kind that does its own counting. Such a kind lasts longer than one
// request, or learns only later whether it can be injected. The injector's lock guards the rule's progress.
type meeting struct {
	injector *Injector
	rule     *Armed
	client   event.Client
	call     *wire.Call
}

// isDue counts the request, and reports whether the fault is to be injected now. It needs the injector's lock.
// A request that has met another fault is counted, and the fault then waits for the next one.
func (m meeting) isDue() bool {
	rule := m.rule
	return rule.life.Err() == nil && !rule.isSpent() && !rule.busy && rule.count() && m.call.Fault.Kind == ""
}

// inBackground runs work that must end soon after the rule's life does. Injector.EndFaults waits for it.
func (m meeting) inBackground(work func()) {
	m.injector.working.Go(func() {
		defer task.Guard()
		work()
	})
}
