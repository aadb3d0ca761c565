package ui

import (
	"batchscope/kafka/fleet"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views"
)

// faultTarget is whose requests a fault is injected into. The zero faultTarget is our own producer.
type faultTarget struct {
	proxied bool
	// client is one of the proxy's clients, or nil for all of them.
	client *ledger.Client
	// added is a producer of the fleet, or nil.
	added *fleet.Producer
	// name is what the screens call that client or producer.
	name string
}

func (t faultTarget) String() string {
	switch {
	case t.name != "":
		return t.name
	case t.proxied:
		return "all clients"
	}
	return "our producer"
}

func (t faultTarget) title(lang text.Language) string {
	switch {
	case t.name != "":
		return lang.Tf("Fault for %s", t.name)
	case t.proxied:
		return lang.T("Fault for all clients")
	}
	return lang.T("Fault for our producer")
}

func (t faultTarget) mayConsume() bool {
	return t.proxied && (t.client == nil || findings.Consumes(t.client))
}

func (t faultTarget) sharesRecords() bool { return t.client != nil && t.client.Usage.Fetched.Shared }

func (t faultTarget) mayBeInGroup() bool {
	return t.mayConsume() && !t.sharesRecords() && (t.client == nil || t.client.Usage.Membership.Joined != nil)
}

func (t faultTarget) onlyConsumes() bool {
	return t.client != nil && findings.Consumes(t.client) && !findings.Produces(t.client)
}

func (t faultTarget) forms() string {
	if t.proxied {
		return fault.Forms
	}
	return fault.ProducerForms
}

func (t faultTarget) parse(typed string) (fault.Rule, error) {
	if t.proxied {
		return fault.Parse(typed)
	}
	return fault.ParseForProducer(typed)
}

// once gives a fault to a consumer's next Fetch, and to any other client's next Produce.
func (t faultTarget) once(f event.Fault) fault.Rule {
	rule := fault.Once(f)
	if t.onlyConsumes() {
		rule.API = event.APIFetch
		if f.Kind == event.AnswerError {
			rule.Error = "KAFKA_STORAGE_ERROR"
		}
	}
	return rule
}

// faultTarget is the proxy's client that the screen shows, or else our own producer.
func (m *model) faultTarget() faultTarget {
	if m.env.Proxy == nil {
		return faultTarget{}
	}
	var shown *ledger.Client
	snapshot := m.env.Source.Snapshot()
	if chooser, is := m.top().view.(views.ClientChooser); is {
		name, chosen := chooser.Client()
		if !chosen {
			return faultTarget{proxied: true}
		}
		shown = snapshot.Client(name)
	} else if place := m.placeName(); place == views.Flow || place == views.Sequence || m.top().name == views.Wire {
		shown = m.env.Watched(snapshot, m.env.Session.Topic)
	}
	if shown == nil || !shown.Usage.Connections.Proxied {
		return faultTarget{}
	}
	return faultTarget{proxied: true, client: shown, name: m.env.Name(shown.Client)}
}

// faultTargetOf takes a producer that batchscope runs, or one of the proxy's clients.
func (m *model) faultTargetOf(client event.Client) faultTarget {
	if client == m.env.Own {
		return faultTarget{}
	}
	if added := m.env.Fleet.Producer(client); added != nil {
		return faultTarget{added: added, name: client.ID}
	}
	return faultTarget{proxied: true, client: m.env.Source.Snapshot().Client(client), name: m.env.Name(client)}
}

// queueOf is for a target that is not proxied.
func (m *model) queueOf(target faultTarget) *producer.SendQueue {
	if target.added != nil {
		return target.added.Queue
	}
	return m.env.SendQueue
}
