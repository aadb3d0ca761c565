// Package ledger folds events into a snapshot of what each client has done, and of the topics that were polled.
//
// It has no clock and does no I/O, so the same events always give the same snapshot, live or replayed.
package ledger

import (
	"cmp"
	"maps"
	"slices"

	"batchscope/kafka/traffic/event"
)

const (
	// Each client keeps so many batches and so many requests. With many clients, each keeps fewer.
	mostKept, fewestKept, keptByAll = 2000, 50, 12_000
	mostClients, mostTopics         = 256, 32
)

// State is the fold of some events. The zero State is that of none.
type State struct {
	clients        map[event.Client]*client
	topics         map[string]*Topic
	events, missed int64
	// forgotten counts the clients that were dropped to bound the memory.
	forgotten int
	refusals  []Refusals
	cluster   Cluster
	tapped    tappedGroups
	// These are replaced and never changed, so snapshots and clones share them.
	absent       absentTopics
	sizeLimits   []event.SizeLimit
	unusedFaults []event.UnusedFault
}

// Fold applies events in order to the zero State.
func Fold(events ...event.Event) *State {
	s := &State{}
	for i := range events {
		s.Apply(&events[i])
	}
	return s
}

// Apply takes in the next event. One that refers to something unknown, as at the start of a recording that began late, is passed over.
func (s *State) Apply(e *event.Event) {
	s.events++
	switch {
	case e.Gap != nil:
		s.missed += e.Gap.Events
	case e.Refusal != nil:
		s.refused(e)
	case e.Stop != nil:
		for _, c := range s.clients {
			c.Usage.Connections.stop(e.At)
		}
	case e.UnusedFault != nil:
		s.unusedFaults = keepLast(slices.Clip(s.unusedFaults), fewestKept, *e.UnusedFault)
	case e.SizeLimit != nil:
		s.sizeLimits = keepLast(slices.Clip(s.sizeLimits), mostKept, *e.SizeLimit)
	case e.Unconfirmed != nil:
		s.client(e.Client).Usage.Incidents.countUnconfirmed(*e.Unconfirmed)
	case e.Topic != nil:
		s.topic(e.Topic.Topic, e.At).takePoll(e.At, e.Topic)
		s.cluster.takeTopicPoll(e.At, e.Topic)
	case e.Cluster != nil:
		s.cluster.takeClusterPoll(e.At, e.Cluster)
	case e.Ends != nil:
		s.cluster.takeEndsPoll(e.At, e.Ends)
	case e.GroupListing != nil:
		s.takeGroupListing(e.At, e.GroupListing)
	case e.Replicas != nil:
		s.topic(e.Replicas.Topic, e.At).takeReplicas(e.At, e.Replicas)
	case e.Groups != nil:
		s.takeGroupsPoll(e.At, e.Groups)
	case e.Stored != nil:
		s.topic(e.Stored.Topic, e.At).takeStored(e.At, e.Stored)
	default:
		c := s.client(e.Client)
		c.kept = max(fewestKept, min(mostKept, keptByAll/len(s.clients)))
		if e.Reply != nil {
			s.absent.take(e, c.inFlight[e.Reply.RequestID].request)
		}
		s.takeTapped(e, c)
		c.apply(e)
	}
}

func (s *State) client(name event.Client) *client {
	if c := s.clients[name]; c != nil {
		return c
	}
	if s.clients == nil {
		s.clients = map[event.Client]*client{}
	}
	if len(s.clients) == mostClients {
		// Our own clients go last, since they do not say their settings again.
		delete(s.clients, slices.MinFunc(slices.Collect(maps.Values(s.clients)), func(a, b *client) int {
			return cmp.Or(cmp.Compare(b.Host, "")-cmp.Compare(a.Host, ""), cmp.Compare(a.LastSeen, b.LastSeen), byName(a.Client.Client, b.Client.Client))
		}).Client.Client)
		s.forgotten++
	}
	s.clients[name] = newClient(name)
	return s.clients[name]
}

func byName(a, b event.Client) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.ID, b.ID))
}

// topic returns a copy to change, since snapshots share the one before.
func (s *State) topic(name string, at event.Time) *Topic {
	if s.topics == nil {
		s.topics = map[string]*Topic{}
	}
	next := &Topic{Name: name}
	if known := s.topics[name]; known != nil {
		*next = *known
	} else if len(s.topics) == mostTopics {
		delete(s.topics, slices.MinFunc(slices.Collect(maps.Values(s.topics)), func(a, b *Topic) int {
			return cmp.Or(cmp.Compare(a.touched, b.touched), cmp.Compare(a.Name, b.Name))
		}).Name)
	}
	next.touched, s.topics[name] = at, next
	return next
}

// Clone returns a state that can go on apart from this one.
func (s *State) Clone() *State {
	clone := *s
	clone.clients, clone.topics = maps.Clone(s.clients), maps.Clone(s.topics)
	clone.tapped = s.tapped.clone()
	for name, c := range clone.clients {
		clone.clients[name] = c.clone()
	}
	return &clone
}

// Snapshot is the state at one moment. Nothing in it changes later, and nobody may change it.
type Snapshot struct {
	At event.Time
	// Clients are in order of host and id, so our own come first.
	Clients []*Client
	Topics  map[string]*Topic
	Cluster Cluster
	// Events counts those that have been folded.
	Events int64
	// Missed counts the events that were dropped before they could be folded, and ForgottenClients the clients that no longer fit.
	Missed           int64
	ForgottenClients int
	// Refusals are the proxy's, the latest last.
	Refusals []Refusals
	// Missing has the topics that clients were told do not exist, and that have not appeared since.
	Missing []MissingTopic
	// SizeLimits has the limits of the topics that refused a batch as too large, the latest last.
	SizeLimits []event.SizeLimit
	// UnusedFaults is filled when a run of the proxy ends.
	UnusedFaults []event.UnusedFault
}

// Snapshot describes the state. now decides only what the rates are taken over.
func (s *State) Snapshot(now event.Time) Snapshot {
	snapshot := Snapshot{
		At: now, Topics: maps.Clone(s.topics), Events: s.events, Missed: s.missed, ForgottenClients: s.forgotten,
		Refusals: s.refusals, Missing: s.absent.missing, SizeLimits: s.sizeLimits, UnusedFaults: s.unusedFaults,
	}
	snapshot.Cluster = s.cluster
	for _, name := range slices.SortedFunc(maps.Keys(s.clients), byName) {
		snapshot.Clients = append(snapshot.Clients, s.clients[name].snapshot(now))
	}
	return snapshot
}

// Client finds a client. One that has not been seen has done nothing.
func (s Snapshot) Client(name event.Client) *Client {
	for _, c := range s.Clients {
		if c.Client == name {
			return c
		}
	}
	return &Client{Client: name}
}

// Topic finds a topic. One that has not been polled has no partitions.
func (s Snapshot) Topic(name string) *Topic { return cmp.Or(s.Topics[name], &Topic{Name: name}) }

// Batch finds a client's batch by the id in its Accumulated. It gives nil once the batch is no longer kept.
func (s *State) Batch(name event.Client, id int64) *Batch {
	for _, b := range slices.Backward(s.client(name).Batches) {
		if b.ID == id {
			return b
		}
	}
	return nil
}

// Setup lists the requests, other than Produce, that a client has begun since a moment.
func (s *State) Setup(name event.Client, since event.Time) (setup []*Request) {
	for _, request := range slices.Backward(s.client(name).Requests) {
		if request.Sent < since && request.API != Connect {
			break
		}
		if request.Sent >= since && request.API != event.APIProduce {
			setup = append(setup, request)
		}
	}
	slices.Reverse(setup)
	return setup
}

// keepLast appends to a list that holds at most so many.
func keepLast[T any](list []T, most int, next T) []T {
	return append(list[max(0, len(list)+1-most):], next)
}
