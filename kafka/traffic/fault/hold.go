package fault

import (
	"errors"
	"time"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// DefaultHold is longer than the five seconds between the automatic commits of Java and librdkafka, and shorter than
// their request timeouts.
const DefaultHold = 10 * time.Second

// hold keeps requests from the broker for a time. One injection is one such time, and it takes in all the requests
// that the rule selects meanwhile, since a client's output goes to several brokers.
var hold = kind{name: event.Hold, parse: parseHold, meet: meetHold, consequence: holdConsequence}

func holdConsequence(r Rule) string {
	if r.API == event.APIFetch || namesGroup(r.API) {
		return "A consumer whose requests are held for too long loses its partitions, and its group rebalances."
	}
	return ""
}

func parseHold(value string, into *event.Fault) (err error) {
	if value == "" {
		return nil
	}
	if into.Hold, err = time.ParseDuration(value); err != nil || into.Hold <= 0 {
		return errors.New("expected a duration with its unit, such as 10s or 2m")
	}
	return nil
}

func meetHold(m meeting) {
	m.injector.mu.Lock()
	defer m.injector.mu.Unlock()
	rule, call := m.rule, m.call
	if rule.gate == nil {
		if !m.isDue() {
			return
		}
		rule.countInjection()
		rule.gate = wire.NewGate()
		m.inBackground(func() {
			task.Pause(rule.life, rule.Hold)
			m.injector.mu.Lock()
			defer m.injector.mu.Unlock()
			rule.gate.Open()
			rule.gate = nil
		})
	}
	if call.Gate == nil {
		call.Gate = rule.gate
	}
	if call.Fault.Kind == "" {
		call.Fault.Kind, call.Fault.Hold = event.Hold, rule.Hold
	}
}
