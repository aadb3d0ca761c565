package ui

import (
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/proxy"
	"batchscope/views"
)

// faultTarget is the proxy's client that the screen shows, or nil for all of them. ok is false where a fault is for our own producer.
func (m *model) faultTarget() (target *ledger.Client, ok bool) {
	if m.env.Proxy == nil {
		return nil, false
	}
	snapshot := m.env.Source.Snapshot()
	if chooser, is := m.top().view.(views.ClientChooser); is {
		name, chosen := chooser.Client()
		if !chosen {
			return nil, true
		}
		target = snapshot.Client(name)
	} else if slices.Contains([]views.Name{views.Flow, views.Sequence}, m.stack[0].name) || m.top().name == views.Wire {
		target = m.env.Watched(snapshot, m.env.Session.Topic)
	}
	return target, target != nil && target.Usage.Connections.Proxied
}

func whom(target *ledger.Client) string {
	if target == nil {
		return "all clients"
	}
	return target.Client.Name()
}

// onceFor gives a key's fault to a consumer's next Fetch, and to any other client's next Produce.
func onceFor(target *ledger.Client, fault event.Fault) proxy.Rule {
	rule := proxy.Once(fault)
	if target != nil && findings.Consumes(target) && !findings.Produces(target) {
		rule.API = event.APIFetch
		if fault.Kind == event.AnswerError {
			rule.Error = "KAFKA_STORAGE_ERROR"
		}
	}
	return rule
}

func (m *model) pickProxyFault(target *ledger.Client) views.Effect {
	pick := views.Pick{Title: "Fault for " + whom(target)}
	if slices.ContainsFunc(m.env.Proxy.Rules(), func(rule proxy.Armed) bool { return !rule.Done() }) {
		pick.Options = append(pick.Options, views.Option{Label: "Take back all faults", Run: func() views.Effect {
			m.env.Proxy.Disarm()
			return views.Notice{Text: "No fault is armed now."}
		}})
	}
	offer := func(label string, rule proxy.Rule) {
		pick.Options = append(pick.Options, views.Option{Label: label, Detail: rule.String(), Run: func() views.Effect { return m.armProxy(target, rule) }})
	}
	lose, drop := event.Fault{Kind: event.LoseAck}, event.Fault{Kind: event.DropRequest}
	if target == nil || findings.Produces(target) || !findings.Consumes(target) {
		offer("Lose the next ack", proxy.Once(lose))
		offer("Lose every 10th ack", proxy.Rule{Fault: lose, Every: 10, API: event.APIProduce})
		offer("Drop the next request", proxy.Once(drop))
		offer("Delay the next 10 acks", proxy.Rule{Fault: event.Fault{Delay: 200 * time.Millisecond}, Times: 10, API: event.APIProduce})
		offer("Refuse the next request", proxy.Once(event.Fault{Kind: event.AnswerError, Error: "NOT_ENOUGH_REPLICAS"}))
	}
	if target == nil || findings.Consumes(target) {
		offer("Lose the next fetch's reply", proxy.Rule{Fault: lose, Times: 1, API: event.APIFetch})
		offer("Drop the next commit", proxy.Rule{Fault: drop, Times: 1, API: event.APICommit})
		offer("Drop every heartbeat", proxy.Rule{Fault: drop, Every: 1, API: "Heartbeat"})
	}
	pick.Options = append(pick.Options, views.Option{Label: "Another fault, typed", Run: func() views.Effect {
		return views.Ask("Fault for "+whom(target), proxy.RuleForms+".", "", func(typed string) (views.Effect, error) {
			rule, err := proxy.ParseRule(typed)
			if err != nil {
				return nil, err
			}
			return m.armProxy(target, rule), nil
		})
	}})
	if target != nil {
		pick.Options = append(pick.Options, views.Option{Label: "A fault for all clients", Run: func() views.Effect { return m.pickProxyFault(nil) }})
	}
	return pick
}

func (m *model) armProxy(target *ledger.Client, rule proxy.Rule) views.Effect {
	const risk = "It affects the application itself. Records can be stored twice, out of order or not at all, and a group can rebalance."
	if target != nil {
		rule.Client = &target.ID
	}
	return m.env.Confirmed("", "Inject "+rule.String()+" for "+whom(target)+"?", risk, func() views.Effect {
		m.env.Proxy.Arm(rule)
		return views.Notice{Text: "Armed " + rule.String() + " for " + whom(target) + "."}
	})
}
