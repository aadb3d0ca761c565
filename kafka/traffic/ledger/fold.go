// Package ledger folds events into the one account of what has happened: what each client has sent, what was stored,
// acknowledged, fetched, committed and truncated, and what the polls of the cluster have shown.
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
	// Each client keeps at most mostKept batches, and as many requests. With many clients, each keeps fewer.
	mostKept, fewestKept, keptByAll = 2000, 50, 12_000
	mostClients, mostTopics         = 256, 32
)

// State is the fold of some events. The zero State is that of none.
type State struct {
	// clients has the latest life of each client. ended has the earlier ones, and those that stand for several instances.
	clients     map[event.Client]*client
	ended       []*client
	successions successions
	// reads are the latest, oldest first. Snapshots share them, so the list is only added to.
	reads          []Read
	topics         map[string]*Topic
	events, missed int64
	// forgotten counts the clients that were dropped to bound the memory.
	forgotten  int
	refusals   []Refusals
	cluster    Cluster
	tapped     tappedGroups
	labels     labels
	ownerships ownerships
	progress   progress
	outputs    outputs
	// These are replaced and never changed, so snapshots and clones share them.
	absent       absentTopics
	sizeLimits   []event.SizeLimit
	versions     *event.Versions
	unusedFaults []event.UnusedFault
	conditions   []ConditionChange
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
	if s.labels == nil {
		s.labels = labels{}
	}
	switch {
	case e.Gap != nil:
		s.missed += e.Gap.Events
		// A missing fetch or commit would look like a consumer's mistake.
		s.progress, s.outputs = progress{visits: s.progress.visits}, outputs{}
	case e.Mark != nil:
		// It is for the player of a recording.
	case e.Refusal != nil:
		s.refused(e)
	case e.Stop != nil:
		for _, c := range s.allClients() {
			c.Usage.Connections.stop(e.At)
		}
	case e.UnusedFault != nil:
		s.unusedFaults = keepLast(slices.Clip(s.unusedFaults), fewestKept, *e.UnusedFault)
	case e.SizeLimit != nil:
		s.sizeLimits = keepLast(slices.Clip(s.sizeLimits), mostKept, *e.SizeLimit)
	case e.Versions != nil:
		s.versions = e.Versions
	case e.Broker != nil:
		s.takeCondition(ConditionChange{At: e.At, Broker: e.Broker.ID, After: e.Broker.Condition})
	case e.Condition != nil:
		s.takeCondition(ConditionChange{At: e.At, Broker: NoBroker, Client: e.Client, After: *e.Condition})
		s.takeMemberCondition(e)
	case e.Logs != nil:
		s.successions.takeLogs(e.At, e.Logs)
	case e.Topic != nil:
		s.topic(e.Topic.Topic, e.At).takePoll(e.At, e.Topic)
		s.cluster.takeTopicPoll(e.At, e.Topic)
		s.labels.takePoll(e.Topic)
	case e.Cluster != nil:
		s.cluster.takeClusterPoll(e.At, e.Cluster)
	case e.Ends != nil:
		s.cluster.takeEndsPoll(e.At, e.Ends)
	case e.Survey != nil:
		s.cluster.Survey.take(e.At, e.Survey)
	case e.GroupListing != nil:
		s.takeGroupListing(e.At, e.GroupListing)
		s.takePolledMembers(e.At, e.GroupListing)
	case e.Replicas != nil:
		// The embedded cluster reports on all of its topics, which must not displace those that are followed.
		if e.Replicas.Report == nil || s.topics[e.Replicas.Topic] != nil {
			s.topic(e.Replicas.Topic, e.At).takeReplicas(e.At, e.Replicas)
		}
	case e.Groups != nil:
		s.takeGroupsPoll(e.At, e.Groups)
	case e.Stored != nil:
		s.topic(e.Stored.Topic, e.At).takeStored(e.At, e.Stored)
		s.placeAttempts(e.Stored)
	default:
		c := s.clientOf(e)
		if e.Reply != nil {
			s.absent.take(e, c.inFlight[e.Reply.RequestID].request)
		}
		s.takeTapped(e, c)
		s.takeOwnership(e, c)
		c.apply(e, s)
	}
}

// judgeOf gives the circumstances of a client at a time.
func (s *State) judgeOf(c *client, now event.Time) judge {
	use := &c.Usage.Connections
	// Without a comparison of records, a retry is recognized only if its batch is the same.
	blind := s.missed > 0 || !c.Reports && !c.matched
	return judge{now: now, gone: use.HaveEnded(), unreachable: use.Stopped != 0, blind: blind}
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
	clone.ownerships = s.ownerships.clone()
	clone.progress, clone.outputs = s.progress.clone(), s.outputs.clone()
	clone.labels = maps.Clone(s.labels)
	clone.ended, clone.reads = slices.Clone(s.ended), slices.Clip(s.reads)
	var terms map[*term]*term
	clone.successions, terms = s.successions.clone()
	for name, c := range clone.clients {
		clone.clients[name] = c.clone(terms)
	}
	for i, c := range clone.ended {
		clone.ended[i] = c.clone(terms)
	}
	return &clone
}

// Snapshot is the state at one moment. Nothing in it changes later, and nobody may change it.
type Snapshot struct {
	At event.Time
	// Clients are in order of host, program and client id, so our own come first. The instances of each are in order of time.
	Clients []*Client
	// Reads are the latest fetches and commits of the clients that were tapped, oldest first.
	Reads   []Read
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
	// Conditions are the latest changes, oldest first.
	Conditions []ConditionChange

	labels   labels
	versions *event.Versions
}

// Snapshot describes the state. now decides what the rates are taken over, and how long retries have been awaited.
func (s *State) Snapshot(now event.Time) Snapshot {
	snapshot := Snapshot{
		At: now, Topics: maps.Clone(s.topics), Events: s.events, Missed: s.missed, ForgottenClients: s.forgotten,
		Refusals: s.refusals, Missing: s.absent.missing, SizeLimits: s.sizeLimits, UnusedFaults: s.unusedFaults,
	}
	snapshot.Cluster = s.cluster
	snapshot.Conditions = s.conditions
	snapshot.versions = s.versions
	snapshot.labels = maps.Clone(s.labels)
	snapshot.Reads = slices.Clip(s.reads)
	for _, c := range s.allClients() {
		snapshot.Clients = append(snapshot.Clients, c.snapshot(s.judgeOf(c, now)))
	}
	snapshot.Clients = withoutStrays(snapshot.Clients)
	describeInstances(snapshot.Clients)
	s.progress.describeStandstills(snapshot.Clients)
	s.outputs.countUnanswered(snapshot.Clients)
	return snapshot
}

// Client finds a client in its latest life. One that has not been seen has done nothing.
func (s Snapshot) Client(name event.Client) *Client {
	for _, c := range slices.Backward(s.Clients) {
		if c.Client == name {
			return c
		}
	}
	return &Client{Client: name}
}

// Topic finds a topic. One that has not been polled has no partitions.
func (s Snapshot) Topic(name string) *Topic { return cmp.Or(s.Topics[name], &Topic{Name: name}) }

func (s *State) known(name event.Client) *client { return cmp.Or(s.clients[name], &client{}) }

// Batch finds a client's batch by the id in its Accumulated. It gives nil once the batch is no longer kept.
func (s *State) Batch(name event.Client, id int64) *Batch {
	c := s.known(name)
	for _, b := range slices.Backward(c.Batches) {
		if b.ID != id {
			continue
		}
		found := []*Batch{b}
		if len(b.Attempts) > 1 {
			verdict, _ := c.account.judge(s.judgeOf(c, c.LastSeen))
			mark(found, verdict)
		}
		return found[0]
	}
	return nil
}

// Setup lists the requests, other than Produce, that a client has begun since a moment.
func (s *State) Setup(name event.Client, since event.Time) (setup []*Request) {
	for _, request := range slices.Backward(s.known(name).Requests) {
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

// keepLast appends to a list, and drops its oldest items so that it has at most N.
func keepLast[T any](list []T, most int, next T) []T {
	return append(list[max(0, len(list)+1-most):], next)
}
