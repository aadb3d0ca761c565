package sandbox

import (
	"slices"
	"time"

	"batchscope/kafka/fleet"
	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/membership"
	"batchscope/views/actions/sending"
)

// producerActions is what the keys do with one producer.
type producerActions struct {
	// toggle starts or stops the sending.
	toggle                                 views.Binding
	sendOne, faster, slower, crash, remove func() views.Effect
	down                                   bool
}

func stopSending(run func() views.Effect) views.Binding {
	return views.Bind(keymap.Traffic, run).Means("stop sending", "Stop sending records")
}

func startSending(run func() views.Effect, down bool) views.Binding {
	if down {
		return views.Bind(keymap.Traffic, run).Means("start again", "Start this producer again")
	}
	return views.Bind(keymap.Traffic, run).Means("start sending", "Start sending records")
}

func (s sandbox) producerBindings(client event.Client) []views.Binding {
	if ofMember := s.serviceBindings(client); ofMember != nil {
		return ofMember
	}
	queue := s.env.QueueOf(client)
	if queue == nil {
		all := s.bindProducer(client, nil, producerActions{toggle: stopSending(nil)})
		return slices.Concat(s.proxyFaults(client), s.openClient(client), s.unavailable(all))
	}
	var actions producerActions
	if client == s.env.Own {
		actions = s.ownActions()
	} else {
		actions = s.fleetActions(s.env.Fleet.Producer(client))
	}
	return slices.Concat(s.bindProducer(client, queue, actions), s.openClient(client))
}

func (s sandbox) bindProducer(client event.Client, queue *producer.SendQueue, do producerActions) []views.Binding {
	running := func(action keymap.Action, run func() views.Effect) views.Binding {
		return s.acting(views.Bind(action, run)).Unless(do.down, isDown)
	}
	openSettings := func() views.Effect { return views.OpenSettings{Producer: client} }
	// A producer that is being removed can be crashed while it waits for its flush.
	flushing := do.down && queue.Unsettled() > 0
	return []views.Binding{
		s.acting(do.toggle),
		s.acting(views.Bind(keymap.Settings, openSettings)).Means("settings", "Change this producer's settings"),
		s.acting(views.Bind(keymap.Crash, do.crash)).Unless(do.down && !flushing, isDown).
			Means("crash", "Crash this producer: its buffered records are lost"),
		running(keymap.Delete, do.remove).Means("remove", "Remove this producer, after it has flushed its records"),
		running(keymap.Faster, do.faster).Means("faster", "Make this producer send faster"),
		running(keymap.Slower, do.slower).Means("slower", "Make this producer send more slowly").Quietly(),
		running(keymap.Send, do.sendOne).Means("send once", "Send once, now").Quietly(),
		s.acting(faultBinding(client)),
		s.acting(sending.Presets(s.env, queue)).Means("presets", "Apply a preset of settings to this producer").Quietly(),
	}
}

func faultBinding(client event.Client) views.Binding {
	pick := func() views.Effect { return views.PickFault{Client: client} }
	return views.Bind(keymap.Faults, pick).Means("fault", "Inject a fault into this client's requests")
}

// proxyFaults is empty unless the client's connections pass through the proxy.
func (s sandbox) proxyFaults(client event.Client) []views.Binding {
	if s.env.Proxy == nil || !s.env.Source.Snapshot().Client(client).Usage.Connections.Proxied {
		return nil
	}
	return []views.Binding{s.acting(faultBinding(client))}
}

func (s sandbox) openClient(client event.Client) []views.Binding {
	apps := func() views.Effect {
		s.env.Session.App = client
		return views.Open{View: views.Apps}
	}
	sequence := func() views.Effect { return views.Open{View: views.Sequence} }
	return []views.Binding{
		views.Bind(keymap.ShowApps, apps).Means("apps", "Open this client in Apps"),
		views.Bind(keymap.ShowSequence, sequence).Means("sequence", "Show the topic's requests in Sequence"),
	}
}

// ProducerControls starts, stops and paces a producer from a screen that is about it.
func ProducerControls(env *views.Env, client event.Client) []views.Binding {
	p := env.Fleet.Producer(client)
	if p == nil {
		return nil
	}
	s := sandbox{env: env, topic: p.Topic()}
	wanted := []keymap.Action{keymap.Traffic, keymap.Faster, keymap.Slower, keymap.Faults}
	return slices.DeleteFunc(s.bindProducer(client, p.Queue, s.fleetActions(p)), func(b views.Binding) bool {
		return !slices.Contains(wanted, b.Action)
	})
}

func (s sandbox) fleetActions(p *fleet.Producer) producerActions {
	status := p.Status()
	actions := producerActions{
		down:   status.Down(),
		toggle: startSending(func() views.Effect { return s.startProducer(p) }, status.Down()),
		faster: func() views.Effect { return s.stepPeriod(p, -1) },
		slower: func() views.Effect { return s.stepPeriod(p, 1) },
		crash:  func() views.Effect { return s.crashProducer(p.Queue, p.Crash) },
		remove: func() views.Effect { return s.removeProducer(p.Queue, p.Remove) },
		sendOne: func() views.Effect {
			return s.confirmSendingOnce(func() views.Effect { return s.reportFailure(p.SendRound()) })
		},
	}
	if status.State == event.Running {
		actions.toggle = stopSending(func() views.Effect {
			p.Pause()
			return nil
		})
	}
	return actions
}

func (s sandbox) ownActions() producerActions {
	env := s.env
	down := event.Condition{State: env.Producer.State()}.Down()
	traffic := sending.TrafficBindings(env, s.topic)
	actions := producerActions{
		down:    down,
		toggle:  startSending(traffic[0].Run, down),
		faster:  traffic[1].Run,
		slower:  traffic[2].Run,
		sendOne: func() views.Effect { return s.confirmSendingOnce(s.sendOwnSample) },
		crash:   func() views.Effect { return s.crashProducer(env.SendQueue, env.SendQueue.Crash) },
		remove:  func() views.Effect { return s.removeProducer(env.SendQueue, env.SendQueue.Stop) },
	}
	if env.SendQueue.Traffic() != nil {
		actions.toggle = stopSending(traffic[0].Run)
	}
	return actions
}

func (s sandbox) sendOwnSample() views.Effect {
	source, err := producer.NewSource(producer.SampleDraft(s.topic), 0)
	if err != nil {
		return views.Fail(err)
	}
	serialized, receipts := s.env.SendQueue.SendSerialized(s.topic, source.Next)
	return s.reportFailure(func() error {
		if err := serialized(); err != nil {
			return err
		}
		return receipts()[0].Err
	})
}

func (s sandbox) confirmSendingOnce(send func() views.Effect) views.Effect {
	lang := s.env.Language
	return s.env.Confirmed(s.topic, lang.Tf("Send sample data to %s once?", s.topic), lang.T(readByConsumers), send)
}

const readByConsumers = "The records are made up, and the topic's consumers will read them."

func (s sandbox) startProducer(p *fleet.Producer) views.Effect {
	lang := s.env.Language
	question := lang.Tf("Let %s send records to %s, until you stop it?", p.Client().ID, p.Topic())
	return s.env.Confirmed(p.Topic(), question, lang.T(readByConsumers), func() views.Effect {
		p.Start()
		return nil
	})
}

// periods are the times that a producer can wait between two sends.
var periods = []time.Duration{
	10 * time.Millisecond, 20 * time.Millisecond, 50 * time.Millisecond, 100 * time.Millisecond,
	200 * time.Millisecond, 500 * time.Millisecond, time.Second, 2 * time.Second, 5 * time.Second,
}

func (s sandbox) stepPeriod(p *fleet.Producer, by int) views.Effect {
	lang := s.env.Language
	every := membership.StepPace(periods, p.Status().Every, by)
	p.SetEvery(every)
	return views.Notice{Text: lang.Tf("%s sends once every %s.", p.Client().ID, lang.Duration(every))}
}

// crashProducer asks only if the crash would affect others, by leaving a transaction open.
func (s sandbox) crashProducer(queue *producer.SendQueue, crash func() (wait func() error)) views.Effect {
	lang := s.env.Language
	run := func() views.Effect { return s.reportFailure(crash()) }
	if queue.Producer().Status().Transaction.ID == "" {
		return run()
	}
	question := lang.Tf("Crash %s, which uses transactions?", s.env.Name(queue.Producer().Client()))
	detail := lang.T("If a transaction is open, it blocks read_committed consumers until it times out.")
	return s.env.Confirmed(s.topic, question, detail, run)
}

// removeProducer says so if the flush has to wait, because the picture does not change until it is over.
func (s sandbox) removeProducer(queue *producer.SendQueue, remove func() (wait func() error)) views.Effect {
	const patience = time.Second
	name := s.env.Name(queue.Producer().Client())
	var waiting views.Request
	ctx := waiting.Renew(s.env.Life)
	return views.All{
		views.Await(s.env.Life, remove(), func(err error) views.Effect {
			waiting.Cancel()
			return views.Fail(err)
		}),
		views.After(ctx, patience, func() views.Effect {
			lang := s.env.Language
			return views.Notice{Text: lang.Tf("The flush of %s is still waiting for acknowledgements.", name)}
		}),
	}
}
