package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/words/report"
)

// keyedFaults have keys of their own, and come first in the picker.
var keyedFaults = []struct {
	action keymap.Action
	label  string
	fault  event.Fault
}{
	{keymap.LoseAck, "Lose the next reply", event.Fault{Kind: event.LoseAck}},
	{keymap.DropRequest, "Drop the next request", event.Fault{Kind: event.DropRequest}},
	{keymap.DelayReply, "Delay the next reply", event.Fault{Delay: 2 * time.Second}},
	{keymap.AnswerError, "Refuse the next request", event.Fault{Kind: event.AnswerError, Error: "NOT_ENOUGH_REPLICAS"}},
}

func (m *model) faultBindings() []views.Binding {
	var bindings []views.Binding
	for _, keyed := range keyedFaults {
		bindings = append(bindings, views.Bind(keyed.action, func() views.Effect {
			target := m.faultTarget()
			return m.arm(target, target.once(keyed.fault))
		}))
	}
	return bindings
}

func (m *model) pickFault(target faultTarget) views.Effect {
	lang := m.env.Language
	pick := views.Pick{Title: target.title(lang)}
	add := func(label string, run func() views.Effect) {
		pick.Options = append(pick.Options, views.Option{Label: lang.T(label), Run: run})
	}
	offer := func(label, key string, rule fault.Rule) {
		pick.Options = append(pick.Options, views.Option{
			Label: lang.T(label), Detail: rule.String(), Key: key,
			Run: func() views.Effect { return m.arm(target, rule) },
		})
	}
	if m.hasFaultArmed(target) {
		add("Cancel all faults", func() views.Effect { return m.disarm(target) })
	}
	for _, keyed := range keyedFaults {
		key := ""
		// The keys act on the target that the screen shows.
		if target.name == m.faultTarget().name {
			key = m.env.Key(keyed.action)
		}
		offer(keyed.label, key, target.once(keyed.fault))
	}
	lose := event.Fault{Kind: event.LoseAck}
	drop := event.Fault{Kind: event.DropRequest}
	slow := event.Fault{Delay: 200 * time.Millisecond}
	if !target.onlyConsumes() {
		offer("Lose every 10th ack", "", fault.Rule{Fault: lose, Every: 10, API: event.APIProduce})
		offer("Delay the next 10 acks", "", fault.Rule{Fault: slow, Times: 10, API: event.APIProduce})
	}
	if target.mayConsume() && !target.onlyConsumes() {
		offer("Lose the reply to the next Fetch", "", fault.Rule{Fault: lose, Times: 1, API: event.APIFetch})
	}
	if target.mayConsume() {
		offer("Drop the next commit", "", fault.Rule{Fault: drop, Times: 1, API: event.APICommit})
		offer("Drop every heartbeat", "", fault.Rule{Fault: drop, Every: 1, API: "Heartbeat"})
	}
	if target.proxied && !target.onlyConsumes() {
		offer("Hold the output back", "", fault.Once(event.Fault{Kind: event.Hold, Hold: fault.DefaultHold}))
	}
	if target.mayBeInGroup() && m.env.Cluster.CheckWritable() == nil {
		offer("Force a rebalance", "", fault.Once(event.Fault{Kind: event.Rebalance}))
		offer("Deliver records again", "", fault.Once(event.Fault{Kind: event.Redeliver}))
	}
	if target.mayConsume() && !target.sharesRecords() {
		offer("Corrupt a fetched record", "", fault.Once(event.Fault{Kind: event.Corrupt}))
	}
	add("Type another fault", func() views.Effect {
		return views.Ask(pick.Title, target.forms()+".", "", func(typed string) (views.Effect, error) {
			rule, err := target.parse(typed)
			if err = cmp.Or(err, rule.CheckAllowed(m.env.Cluster)); err != nil {
				return nil, err
			}
			return m.arm(target, rule), nil
		})
	})
	if target.client != nil {
		add("Choose a fault for all clients", func() views.Effect { return m.pickFault(faultTarget{proxied: true}) })
	}
	return pick
}

func (m *model) hasFaultArmed(target faultTarget) bool {
	if target.proxied {
		return len(m.env.Proxy.Pending()) > 0
	}
	return !m.queueOf(target).Producer().Status().Fault.Idle()
}

func (m *model) disarm(target faultTarget) views.Effect {
	if target.proxied {
		m.env.Proxy.Disarm()
	} else {
		queue := m.queueOf(target)
		queue.Producer().Arm()
		m.injectionOf(queue).Cancel()
	}
	return views.Notice{Text: "All faults have been cancelled."}
}

func (m *model) arm(target faultTarget, rule fault.Rule) views.Effect {
	if !target.proxied {
		return m.armProducer(target, rule)
	}
	if target.client != nil {
		rule.Client = &target.client.ID
		rule.Program = target.client.Program
	}
	question := fmt.Sprintf("Inject %s for %s?", rule, target)
	return m.env.Confirmed("", question, proxyRisk(target, rule), func() views.Effect {
		m.env.Proxy.Arm(rule)
		if rule.Consequence() == "" {
			return armedNotice(target, rule)
		}
		return views.All{armedNotice(target, rule), m.reportConsumerFault(rule)}
	})
}

func armedNotice(target faultTarget, rule fault.Rule) views.Effect {
	return views.Notice{Text: fmt.Sprintf("The fault %s is armed for %s.", rule, target)}
}

// armProducer asks about the topics that are being written to, and the rule's own or else the chosen one.
// The fault is then injected for no other.
func (m *model) armProducer(target faultTarget, rule fault.Rule) views.Effect {
	const risk = "It affects only batchscope's own connection, but it can leave a record in the topic twice, " +
		"or not at all."
	queue := m.queueOf(target)
	topics := queue.Writing()
	if target.added != nil {
		topics = []string{target.added.Topic()}
	}
	if named := cmp.Or(rule.Topic, m.env.Session.Topic); named != "" && !slices.Contains(topics, named) {
		if len(topics) == 0 || rule.Topic != "" {
			topics = append(topics, named)
		}
	}
	question := fmt.Sprintf("Inject %s into %s requests", rule, rule.API)
	if rule == fault.Once(rule.Fault) && rule.After == 0 {
		question = fmt.Sprintf("Inject %s into the next Produce request", rule)
	}
	atRisk := ""
	if len(topics) > 0 {
		question += " to " + strings.Join(topics, " or ")
		isShared := func(topic string) bool { return !m.env.Session.IsLessonTopic(topic) }
		atRisk = topics[max(0, slices.IndexFunc(topics, isShared))]
	}
	if m.env.Sandbox {
		topics = nil
	}
	return m.env.Confirmed(atRisk, question+"?", risk, func() views.Effect {
		queue.Arm(rule, topics)
		m.env.Session.Watched[m.env.Session.Topic] = queue.Producer().Client()
		return views.All{armedNotice(target, rule), m.reportInjection(target, rule)}
	})
}

// injectionOf returns the watch on the fault of one producer, or with nil on that of the proxy.
func (m *model) injectionOf(queue *producer.SendQueue) *views.Request {
	if m.injections[queue] == nil {
		m.injections[queue] = &views.Request{}
	}
	return m.injections[queue]
}

// reportInjection says what became of the first batch that a fault meets, since under traffic its row soon scrolls
// away. It also says so if the fault is cancelled.
func (m *model) reportInjection(target faultTarget, rule fault.Rule) views.Effect {
	queue := m.queueOf(target)
	injection := m.injectionOf(queue)
	ctx := injection.Renew(m.env.Life)
	armed := event.Now()
	find := func(context.Context) (*ledger.Batch, error) {
		for _, b := range queue.Producer().Snapshot().Batches {
			if b.Faulted() && b.Outcome != event.Pending && b.Last().Sent > armed {
				return b, nil
			}
		}
		return nil, nil
	}
	awaitsBatch := rule.API == event.APIProduce
	poll := kafka.Poll(ctx, 200*time.Millisecond, find)
	return views.React(ctx, poll.Feed, func(found kafka.Reading[*ledger.Batch]) views.Effect {
		// This is asked first, since a fault that is cancelled meanwhile must not look like one that is done.
		done := !m.hasFaultArmed(target)
		if topic := queue.FaultStoppedBy(); topic != "" {
			injection.Cancel()
			said := fmt.Sprintf("The fault %s was cancelled, because you did not confirm it for the topic %s.", rule, topic)
			return views.Notice{Level: views.Result, Text: said}
		}
		var notice views.Effect
		if b := found.Value; b != nil && awaitsBatch {
			awaitsBatch = false
			fate, _ := report.Fate(m.env.Language, b)
			records := text.Plural(b.Records, "record")
			said := fmt.Sprintf("The fault %s was injected into %s for %s. The result: %s.", rule, records, b.TopicPartition, fate)
			notice = views.Notice{Level: views.Result, Text: said, Narrated: b.Topic == m.env.Session.Topic}
		}
		if done && !awaitsBatch {
			injection.Cancel()
		}
		return notice
	})
}
