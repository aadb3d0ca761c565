package ui

import (
	"context"
	"fmt"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/views"
)

// proxyRisk says what a fault may do to the proxy's clients, for the question that comes before it is armed.
func proxyRisk(target faultTarget, rule fault.Rule) string {
	consequence := rule.Consequence()
	if consequence == "" {
		return "It affects the application itself. Records can be stored twice, out of order or not at all, " +
			"and a group can rebalance."
	}
	group := rule.Group
	if group == "" && target.client != nil {
		group = target.client.Group
	}
	switch {
	case rule.Kind == event.Hold && rule.Group == "":
		// The client may be a producer.
		return consequence
	case group != "":
		return fmt.Sprintf("It affects the group %q. %s", group, consequence)
	case target.client == nil:
		return "It affects whichever consumer comes first. " + consequence
	}
	return consequence
}

// reportConsumerFault says when a fault for a consumer has been injected, or why it could not be.
func (m *model) reportConsumerFault(rule fault.Rule) views.Effect {
	watch, proxy := m.injectionOf(nil), m.env.Proxy
	ctx := watch.Renew(m.env.Life)
	find := func(context.Context) (*fault.Armed, error) {
		for _, armed := range slices.Backward(proxy.Rules()) {
			if armed.Rule == rule {
				return &armed, nil
			}
		}
		return nil, nil
	}
	poll := kafka.Poll(ctx, 200*time.Millisecond, find)
	return views.React(ctx, poll.Feed, func(found kafka.Reading[*fault.Armed]) views.Effect {
		armed := found.Value
		if armed != nil && armed.Injected == 0 && !armed.Done() {
			return nil
		}
		watch.Cancel()
		switch {
		case armed == nil:
			return nil
		case armed.Injected == 0:
			said := fmt.Sprintf("The fault %s was not injected: %s.", rule, armed.Failure)
			return views.Notice{Level: views.Result, Text: said}
		case rule.Kind == event.Corrupt:
			record := armed.Corrupted[0]
			said := fmt.Sprintf("Offset %d of %s is corrupt for the consumer until the fault ends.",
				record.Offset, record.TopicPartition)
			return views.Notice{Level: views.Result, Text: said}
		}
		return views.Notice{Level: views.Result, Text: fmt.Sprintf("The fault %s has been injected.", rule)}
	})
}
