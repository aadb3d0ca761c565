package ledger

import (
	"cmp"
	"maps"
	"slices"

	"batchscope/kafka/traffic/event"
)

// A service is a program. An instance is one run of it, and has one Kafka client for each client id that it uses.
//
// On this machine, the process tells them apart. For any other client, the ledger has only its host and client id, and
// takes it for a new instance when it has closed all of its connections and then asks for a first member id, producer id
// or client instance id.

// Instance says which running program a client belongs to.
type Instance struct {
	// Service is the name of the program if that is known, and otherwise that of the client's group or its client id.
	Service string
	// Name tells the instance from the service's others, such as "pid 4711" or "10.0.0.7 run 2".
	Name string
	// Count is how many ended instances this one stands for. It is 1 until there are too many to keep apart.
	Count int
	// Sharing is how many clients were seen to use its host and client id at once, if their processes are not known.
	Sharing int
	// Ended is when its last client closed its last connection, or zero.
	Ended event.Time
	// Abrupt means that it ended in a group or a transaction, as a program that crashes does.
	Abrupt bool
	// Restarted means that another instance of its service began after it had ended.
	Restarted bool

	// run counts the lives of a client whose process is not known, from 1.
	run int
}

// The latest ended instances of a client are kept apart. Earlier ones are added up.
const mostEndedInstances = 8

// absence is a time in which a client had no connection.
type absence struct {
	left, back event.Time
	// These are of its Connections before.
	opened         int64
	returnedBefore bool
}

// clientOf finds the client that an event is about, and begins a new one if the event shows that it is new.
func (s *State) clientOf(e *event.Event) *client {
	c := s.clients[e.Client]
	switch {
	case c == nil:
		c = newClient(e.Client)
		c.Usage.FirstSeen = e.At
		c.Instance = Instance{Count: 1, run: 1}
		s.add(c, e.At)
	case c.absence == nil || e.Request == nil:
	case c.PID == 0 && c.isRestartedBy(e.Request):
		s.ended = append(s.ended, c)
		delete(s.clients, e.Client)
		c = c.restart()
		s.add(c, e.At)
	case e.Request.Produce != nil || e.Request.Fetch != nil || e.Request.Member != nil:
		c.absence = nil
	}
	return c
}

// isRestartedBy reports whether a request shows that a client which has been away is a new one.
func (c *client) isRestartedBy(request *event.Request) bool {
	// A client that has met an error may also ask for new ids, and then goes on with its retries.
	return request.Begins && !c.account.expectsRetry(c.absence.left)
}

// expectsRetry reports whether one of the latest runs failed or was unanswered just when its client left.
func (a *account) expectsRetry(left event.Time) bool {
	return slices.ContainsFunc(a.runs, func(r run) bool {
		last := &r.tries[len(r.tries)-1]
		return last.producer.ID >= 0 && !r.transactional && (last.ended == 0 || last.mayBeRetried() && last.ended >= left)
	})
}

// restart ends a client at its absence, and returns the new one, which has the connections that were opened since.
func (c *client) restart() *client {
	next, was := newClient(c.Client.Client), &c.Usage.Connections
	next.Instance = Instance{Count: 1, run: c.Instance.run + 1}
	next.Software, next.Usage.Versions = c.Software, c.Usage.Versions
	next.Usage.Opening.Handshake = c.Usage.Opening.Handshake
	next.Usage.FirstSeen, next.LastSeen = c.absence.back, c.LastSeen
	next.Usage.Connections = Connections{Proxied: was.Proxied, Followed: true, Opened: was.Opened - c.absence.opened, Open: was.Open}
	next.connections, next.inFlight, next.requests = c.connections, c.inFlight, c.requests
	next.knownTopics, next.partitionCounts = maps.Clone(c.knownTopics), maps.Clone(c.partitionCounts)
	since := slices.IndexFunc(c.Requests, func(r *Request) bool { return max(r.Sent, r.Ended) >= c.absence.back })
	if since > 0 {
		next.Requests, c.Requests = slices.Clone(c.Requests[since:]), c.Requests[:since]
	}

	// The replies to the old client's Produce requests may still come, and can no longer be followed.
	maps.DeleteFunc(next.inFlight, func(_ event.RequestID, flight inFlight) bool { return len(flight.attempts) > 0 })
	c.account.abandon(c.absence.left)
	was.Opened, was.Open, was.Left, was.Returned = c.absence.opened, 0, c.absence.left, c.absence.returnedBefore
	c.connections, c.inFlight = map[int64]connection{}, map[event.RequestID]inFlight{}
	c.LastSeen, c.absence = was.Left, nil
	return next
}

// abandon ends the tries that are in flight.
func (a *account) abandon(at event.Time) {
	for i := range a.runs {
		for j := range a.runs[i].tries {
			if t := &a.runs[i].tries[j]; t.ended == 0 {
				t.ended, t.setback = at, &Setback{Error: "the client closed the connection first"}
				t.outcome = cmp.Or(t.outcome, unanswered)
			}
		}
	}
}

// add takes in a new client, and makes room for it.
func (s *State) add(c *client, now event.Time) {
	if s.clients == nil {
		s.clients, s.successions = map[event.Client]*client{}, successions{}
	}
	s.mergeEnded(c.InAnyInstance(), mostEndedInstances, now)
	if len(s.clients)+len(s.ended) >= mostClients {
		all := s.allClients()
		for i := 1; i < len(all); i++ {
			if name := all[i].InAnyInstance(); name == all[i-1].InAnyInstance() {
				s.mergeEnded(name, 0, now)
			}
		}
	}
	if all := s.allClients(); len(all) >= mostClients {
		s.remove(slices.MinFunc(all, firstToForget))
		s.forgotten++
	}
	s.clients[c.Client.Client] = c

	all := s.allClients()
	kept := max(fewestKept, min(mostKept, keptByAll/len(all)))
	for _, other := range all {
		other.keep(kept, s.judgeOf(other, now))
	}
}

// firstToForget puts our own clients last, since they do not say their settings again.
func firstToForget(a, b *client) int {
	return cmp.Or(cmp.Compare(b.Host, "")-cmp.Compare(a.Host, ""), cmp.Compare(a.LastSeen, b.LastSeen))
}

func (s *State) remove(c *client) {
	if s.clients[c.Client.Client] == c {
		delete(s.clients, c.Client.Client)
	}
	s.ended = slices.DeleteFunc(s.ended, func(other *client) bool { return other == c })
}

// mergeEnded adds up a client's ended instances, apart from the latest few.
func (s *State) mergeEnded(name event.Client, apart int, now event.Time) {
	ended := slices.DeleteFunc(s.allClients(), func(c *client) bool {
		return c.InAnyInstance() != name || c.Usage.Connections.Left == 0 || len(c.inFlight) > 0
	})
	if len(ended) <= apart+1 {
		return
	}
	sum := ended[0]
	s.remove(sum)
	s.ended = append(s.ended, sum)
	sum.account.retire(sum.account.sent, 0, s.judgeOf(sum, now))
	for _, c := range ended[1 : len(ended)-apart] {
		s.remove(c)
		c.account.retire(c.account.sent, 0, s.judgeOf(c, now))
		s.absent.rename(c.Client.Client, sum.Client.Client)
		sum.absorb(c)
	}
}

// allClients lists the clients in the order of a snapshot.
func (s *State) allClients() []*client {
	all := slices.AppendSeq(slices.Clone(s.ended), maps.Values(s.clients))
	slices.SortFunc(all, func(a, b *client) int {
		return cmp.Or(
			a.InAnyInstance().Compare(b.InAnyInstance()), cmp.Compare(a.Instance.run, b.Instance.run),
			cmp.Compare(a.Usage.FirstSeen, b.Usage.FirstSeen), cmp.Compare(a.PID, b.PID),
		)
	})
	return all
}

// noteIdentities counts the members and producers that are active at once under one client's name.
func (c *client) noteIdentities(request *Request) {
	if c.PID != 0 || !c.Usage.Connections.Followed {
		return
	}
	known := c.connections[request.Connection]
	conn := known
	if member := request.Member; member != nil && member.ID != "" && request.API != event.APITxnCommit {
		conn.member = member.ID
	}
	if batches := request.Batches(); len(batches) > 0 && batches[0].ProducerID >= 0 {
		conn.broker, conn.producer, conn.numbered = request.Broker, batches[0].ProducerID, true
	}
	if conn == known {
		return
	}
	c.changeConnection(request.Connection, func(changed *connection) { *changed = conn })
	// A producer has one connection to each broker. One that is idle may still have an earlier producer id.
	members, producers := map[string]bool{}, map[int64]bool{}
	for _, other := range c.connections {
		if other.member != "" {
			members[other.member] = true
		}
		if other.numbered && other.broker == conn.broker {
			producers[other.producer] = true
		}
	}
	c.Instance.Sharing = max(c.Instance.Sharing, len(members), len(producers))
}
