package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/wire"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/sending"
	"batchscope/views/words/report"
)

// producerBindings acts on the one producer that all screens share.
func (m *model) producerBindings() []views.Binding {
	faults, steps := m.faultBindings(), m.transactionBindings()
	bindings := []views.Binding{
		m.opener(keymap.Settings, views.Settings).Means("settings", "Change the producer's settings"),
		m.opener(keymap.Compare, views.Compare).Unless(m.env.Session.Topic == "", "choose a topic first"),
		views.Bind(keymap.Presets, m.pickPreset),
		views.Bind(keymap.Faults, func() views.Effect { return m.pickFault(faults) }),
		views.Bind(keymap.Transaction, func() views.Effect { return views.Pick{Title: "Transaction", Options: m.asOptions(steps)} }),
	}
	if m.env.SendQueue.Traffic() != nil {
		bindings = append(bindings, sending.StopTraffic(m.env))
	}
	return slices.Concat(bindings, faults, steps)
}

// inTurn runs a step after the sends that were asked for before it, and reports how it went.
func (m *model) inTurn(step func(context.Context) (string, error)) views.Effect {
	var done string
	wait := m.env.SendQueue.Do(func(ctx context.Context) (err error) {
		done, err = step(ctx)
		return err
	})
	return views.Await(m.env.Life, wait, func(err error) views.Effect {
		if err != nil {
			return views.Fail(err)
		}
		return views.Notice{Level: views.Success, Text: done}
	})
}

func (m *model) pickPreset() views.Effect {
	pick := views.Pick{Title: "Presets"}
	for _, preset := range settings.Presets {
		pick.Options = append(pick.Options, views.Option{Label: preset.Name, Detail: preset.Help, Run: func() views.Effect {
			return m.inTurn(func(ctx context.Context) (string, error) {
				return "Preset " + preset.Name + " is in force: " + preset.Help + ".", m.env.Producer.Configure(ctx, preset.Pairs()...)
			})
		}})
	}
	return pick
}

func (m *model) faultBindings() []views.Binding {
	offer := func(action keymap.Action, fault event.Fault) views.Binding {
		return views.Bind(action, func() views.Effect {
			if target, proxied := m.faultTarget(); proxied {
				return m.armProxy(target, onceFor(target, fault))
			}
			return m.arm(fault)
		})
	}
	return []views.Binding{
		offer(keymap.LoseAck, event.Fault{Kind: event.LoseAck}),
		offer(keymap.DropRequest, event.Fault{Kind: event.DropRequest}),
		offer(keymap.DelayReply, event.Fault{Delay: 2 * time.Second}),
		offer(keymap.AnswerError, event.Fault{Kind: event.AnswerError, Error: "NOT_ENOUGH_REPLICAS"}),
	}
}

func (m *model) pickFault(faults []views.Binding) views.Effect {
	if target, proxied := m.faultTarget(); proxied {
		return m.pickProxyFault(target)
	}
	options := append(m.asOptions(faults), views.Option{Label: "Another fault, typed", Run: func() views.Effect {
		return views.Ask("Fault", wire.FaultForms+". Commas add a delay, or after=N requests.", "", func(typed string) (views.Effect, error) {
			fault, err := wire.ParseFault(typed)
			if err != nil {
				return nil, err
			}
			return m.arm(fault), nil
		})
	}})
	if armed := m.env.Producer.Status().Fault; !armed.Idle() {
		options = slices.Insert(options, 0, views.Option{Label: "Take back " + armed.String(), Run: func() views.Effect {
			m.env.Producer.Arm(event.Fault{})
			m.injection.Cancel()
			return nil
		}})
	}
	return views.Pick{Title: "Fault for the next Produce request", Options: options}
}

// arm asks about the topics that are being written to, or else the chosen one. The fault is then injected for no other.
func (m *model) arm(fault event.Fault) views.Effect {
	const risk = "It affects only batchscope's own connection, but it can leave a record in the topic twice, or not at all."
	topics := m.env.SendQueue.Writing()
	if chosen := m.env.Session.Topic; len(topics) == 0 && chosen != "" {
		topics = []string{chosen}
	}
	question, atRisk := "Inject "+fault.String()+" into the next Produce request?", ""
	if len(topics) > 0 {
		question = "Inject " + fault.String() + " into the next Produce request to " + strings.Join(topics, " or ") + "?"
		atRisk = topics[max(0, slices.IndexFunc(topics, func(topic string) bool { return !m.env.Session.IsLessonTopic(topic) }))]
	}
	if m.env.Sandbox {
		topics = nil
	}
	return m.env.Confirmed(atRisk, question, risk, func() views.Effect {
		m.env.SendQueue.Arm(fault, topics)
		m.env.Session.Watched[m.env.Session.Topic] = m.env.Own
		return views.All{views.Notice{Text: "Armed " + fault.String() + ", for one Produce request of our producer."}, m.reportInjection(fault)}
	})
}

// reportInjection says what became of the batch that a fault meets, since under traffic its row soon scrolls away.
func (m *model) reportInjection(fault event.Fault) views.Effect {
	ctx, armed := m.injection.Renew(m.env.Life), event.Now()
	find := func(context.Context) (*ledger.Batch, error) {
		for _, b := range m.env.Producer.Snapshot().Batches {
			if b.Faulted() && b.Outcome != event.Pending && b.Last().Sent > armed {
				return b, nil
			}
		}
		return nil, nil
	}
	return views.React(ctx, kafka.Poll(ctx, 200*time.Millisecond, find).Feed, func(found kafka.Reading[*ledger.Batch]) views.Effect {
		if topic := m.env.SendQueue.FaultStoppedBy(); topic != "" {
			m.injection.Cancel()
			return views.Notice{Level: views.Result, Text: fmt.Sprintf("%s was taken back, since it was not armed for %s.", fault, topic)}
		}
		b := found.Value
		if b == nil {
			return nil
		}
		m.injection.Cancel()
		fate, _ := report.Fate(m.env.Language, b)
		return views.Notice{Level: views.Result, Text: fmt.Sprintf("%s was injected into %s for %s: %s.", fault, text.Plural(b.Records, "record"), b.TopicPartition, fate)}
	})
}

func (m *model) transactionBindings() []views.Binding {
	own := m.env.Producer
	txn := own.Status().Transaction
	fenced := "this producer is fenced: press " + m.env.Key(keymap.Recover) + " to recover"
	step := func(action keymap.Action, run func(context.Context) (string, error)) views.Binding {
		return views.Bind(action, func() views.Effect { return m.inTurn(run) })
	}
	end := func(action keymap.Action, finish func(context.Context) (producer.Transaction, error), outcome string) views.Binding {
		return step(action, func(ctx context.Context) (string, error) {
			ended, err := finish(ctx)
			return outcome + text.Plural(ended.Records, "record") + ". The next send begins another transaction, until transactional.id is cleared.", err
		}).Unless(txn.State == event.Fenced, fenced)
	}
	return []views.Binding{
		step(keymap.Begin, m.begin).Unless(txn.State == event.Fenced, fenced).Unless(txn.State != event.NoTransaction, "one is open already"),
		end(keymap.Commit, own.Commit, "Committed "),
		end(keymap.Abort, own.Abort, "Aborted "),
		step(keymap.Fence, func(ctx context.Context) (string, error) {
			return "A second producer has taken the transactional id. This one finds out at its next send or commit.", own.StartSecond(ctx)
		}).Unless(txn.ID == "", "begin a transaction first"),
		step(keymap.Recover, func(ctx context.Context) (string, error) {
			return "A new producer holds " + txn.ID + ", with a new epoch.", own.Recover(ctx)
		}).Unless(txn.State != event.Fenced, "this producer is not fenced"),
	}
}

func (m *model) begin(ctx context.Context) (string, error) {
	producer := m.env.Producer
	if !producer.Settings().Chosen(settings.TransactionalID) {
		if err := producer.Configure(ctx, settings.NewTransactionalID()); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("Transaction %s is open. Send to any topics, then %s commits and %s aborts.",
		producer.Settings().Value(settings.TransactionalID), m.env.Key(keymap.Commit), m.env.Key(keymap.Abort)), producer.Begin(ctx)
}
