package picture

import (
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// injection is a fault that the proxy has injected into a consumer.
type injection struct {
	*ledger.Injection
	clientID string
}

// addInjections lists the faults that have met the topic's consumers.
func (t *Timeline) addInjections() {
	for _, c := range t.snapshot.Clients {
		for i := range c.Usage.Injected.Latest {
			in := &c.Usage.Injected.Latest[i]
			elsewhere := in.Kind == event.Corrupt && in.Record.Topic != t.Topic
			if in.At >= t.Since && !elsewhere && slices.Contains(c.Reads, t.Topic) {
				at := place{in.At, inject, noPartition, in.Record.Offset, checksum(c.ID)}
				t.steps = append(t.steps, Step{place: at, injection: &injection{in, c.ID}})
			}
		}
	}
}

func (n narrator) injected(in *injection) string {
	lang, name := n.lang, memberName(in.clientID)
	switch in.Kind {
	case event.Rebalance:
		return lang.Tf("An injected fault adds a member to group %q for a moment, to force a rebalance.", in.Group)
	case event.Redeliver:
		return lang.Tf("An injected fault removes %s from group %q before its commit, so its records will be read again.",
			name, in.Group)
	}
	return lang.Tf("An injected fault gives %s a corrupt value for offset %s in p%d. The log is not changed.",
		name, lang.Count(in.Record.Offset), in.Record.Partition)
}

// heldBack explains a batch that an injected fault is keeping from its broker, or returns "".
func (f Frame) heldBack(l *lane) string {
	s := l.inFlight()
	if s == nil || !s.isHeld() {
		return ""
	}
	return f.lang.Tf("An injected fault holds %s back in the proxy, so the broker does not have it yet.",
		f.narrator().label(s))
}

// isHeld reports whether the step is the sending of a request that waited in the proxy.
func (s *Step) isHeld() bool { return s.kind == send && s.try().Fault.Kind == event.Hold }
