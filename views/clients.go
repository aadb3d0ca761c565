package views

import (
	"batchscope/kafka/members"
	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
)

// QueueOf returns the send queue of a producer that batchscope runs, and nil for any other client.
func (e *Env) QueueOf(client event.Client) *producer.SendQueue {
	if !e.Live() {
		return nil
	}
	if client == e.Own {
		return e.SendQueue
	}
	if added := e.Fleet.Producer(client); added != nil {
		return added.Queue
	}
	return nil
}

// Groups lists the consumer groups in which batchscope runs members, or has run some. Consumers is the first.
func (e *Env) Groups() []*members.Group {
	if !e.Live() {
		return nil
	}
	return append([]*members.Group{e.Consumers}, e.Fleet.Groups()...)
}

// RunningIn returns batchscope's running members of a group that read a topic, or nil if there are none.
func (e *Env) RunningIn(group, topic string) *members.Group {
	for _, ours := range e.Groups() {
		if s := ours.Snapshot(); s.Group == group && s.Reads(topic) && s.Running() > 0 {
			return ours
		}
	}
	return nil
}

// PickFault asks which fault to inject into a client, which is a producer that batchscope runs or one of the proxy's.
type PickFault struct{ Client event.Client }

func (PickFault) effect() {}
