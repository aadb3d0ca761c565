package picture

import (
	"slices"
	"sort"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views/kit/tokens"
)

// Steps are made for this many of a producer's latest batches, and for this many earlier ones that had trouble.
const latestBatches, troubledBatches = 200, 20

// Subject says what a picture is about.
type Subject struct {
	Topic string
	// Own is our producer, and Marks finds the records that the user sent with it by hand.
	// ShowOwn draws it even if it has not written to the topic.
	Own     event.Client
	Marks   tokens.Marks
	ShowOwn bool
	// Name, if it is set, says what to call a producer.
	Name func(event.Client) string
	// Embedded means that the brokers run in this process, and report on their replicas.
	Embedded bool
	// Since leaves out the user's earlier actions on brokers and clients, though not their effect.
	Since event.Time
}

// Timeline is what a snapshot contains of one topic, as steps in their true order.
type Timeline struct {
	Subject
	snapshot ledger.Snapshot
	at       event.Time
	topic    *ledger.Topic
	writers  []*writer
	steps    []Step
	// logs has each partition's batches in order of offset, including those that only a former leader has.
	logs map[int32][]*entry
	// replicas has the states that each partition's replicas have been in, oldest first.
	replicas map[int32][]*replicaState
	// labelled counts the topic's records that have been given a label.
	labelled int64
}

// NewTimeline lists the steps.
func NewTimeline(snapshot ledger.Snapshot, subject Subject) *Timeline {
	t := &Timeline{
		Subject:  subject,
		snapshot: snapshot,
		at:       snapshot.At,
		topic:    snapshot.Topic(subject.Topic),
		writers:  findWriters(snapshot, subject),
		logs:     map[int32][]*entry{},
		replicas: map[int32][]*replicaState{},
		labelled: snapshot.Labelled(subject.Topic),
	}
	t.Embedded = t.Embedded || slices.ContainsFunc(t.topic.Replicas, isReport)
	reads := t.latestReads()
	const stepsOfABatch = 7
	expected := len(reads)
	for _, w := range t.writers {
		expected += stepsOfABatch * len(w.stepped)
	}
	t.steps = make([]Step, 0, expected)
	signs := t.findSigns(reads)
	stored := t.readLogs(signs)
	for partition, of := range signs {
		t.replicas[partition] = t.replicate(partition, of)
	}
	for _, w := range t.writers {
		t.addBatches(w, stored)
		t.addWaits(w)
	}
	t.addReads(reads)
	t.addRebalances()
	t.addInterventions()
	t.addInjections()
	slices.SortFunc(t.steps, func(a, b Step) int { return a.compare(b.place) })
	return t
}

func (t *Timeline) addWaits(w *writer) {
	for _, wait := range w.Waits {
		if wait.Topic == t.Topic && wait.At >= w.since {
			at := place{wait.At, gather, wait.Partition, int64(wait.Records), w.who}
			t.steps = append(t.steps, Step{place: at, writer: w, wait: wait})
		}
	}
}

func (t *Timeline) addBatches(w *writer, stored map[attemptID]*entry) {
	for _, b := range w.stepped {
		for attempt := range b.Attempts {
			t.addAttempt(w, b, attempt, stored[attemptID{b, attempt}])
		}
	}
}

func (t *Timeline) addAttempt(w *writer, b *ledger.Batch, index int, stored *entry) {
	attempt := &b.Attempts[index]
	add := func(at event.Time, k kind) {
		t.steps = append(t.steps, Step{place: w.place(at, k, b, index), Batch: b, writer: w, attempt: index, entry: stored})
	}
	add(attempt.Sent, send)
	switch {
	case stored != nil && stored.attempt == index:
		add(stored.known.at, store)
	case stored != nil:
		add(attempt.Ended, recognize)
	}
	switch {
	case attempt.Ended == 0:
	case attempt.Answered && attempt.Error == "":
		add(attempt.Ended, ack)
	case attempt.Answered:
		add(attempt.Ended, refuse)
	case attempt.Error != "" || attempt.Withheld:
		add(attempt.Ended, lose)
	}
	if attempt == b.Last() && b.Problem.What != "" {
		add(max(attempt.Ended, b.Settled), fail)
	}
}

// place is that of a step in one attempt at a batch.
func (w *writer) place(at event.Time, k kind, b *ledger.Batch, attempt int) place {
	const attemptBits = 20
	return place{at, k, b.Partition, b.Number<<attemptBits + int64(attempt), w.who}
}

// addInterventions lists what the user has done to brokers, and to the clients that are in the picture.
func (t *Timeline) addInterventions() {
	for i := range t.snapshot.Conditions {
		change := &t.snapshot.Conditions[i]
		step := Step{place: place{change.At, intervene, noPartition, int64(change.Broker), checksum(change.Client.ID)}}
		step.condition = change
		if change.Broker == ledger.NoBroker {
			step.writer = t.writerOf(change.Client)
		}
		inPicture := change.Broker != ledger.NoBroker || step.writer != nil || t.isMemberEvent(change)
		if inPicture && change.At >= t.Since {
			t.steps = append(t.steps, step)
		}
	}
}

// isMemberEvent reports whether a change is news about a member. The pace with which one starts is not.
func (t *Timeline) isMemberEvent(change *ledger.ConditionChange) bool {
	firstSeen := t.snapshot.Client(change.Client).Usage.FirstSeen
	starts := change.Before.State == event.Stopped || firstSeen == 0 || firstSeen > change.At
	return !starts && t.hasHadMember(change.Client.ID)
}

// writerOf finds a client in its latest life, or returns nil.
func (t *Timeline) writerOf(client event.Client) *writer {
	for _, w := range slices.Backward(t.writers) {
		if w.Client.Client == client {
			return w
		}
	}
	return nil
}

// batchRate counts the batches of the last second.
func (t *Timeline) batchRate() int { return len(t.sentWithin(time.Second)) }

// sentWithin lists the batches that first left in the given time before the timeline's end.
func (t *Timeline) sentWithin(span time.Duration) (sent []batchID) {
	for _, w := range t.writers {
		for _, b := range slices.Backward(w.batches) {
			if t.at.Sub(b.Attempts[0].Sent) > span {
				break
			}
			sent = append(sent, batchID{w.who, b.Number})
		}
	}
	return sent
}

// upTo counts the steps at or before a place.
func (t *Timeline) upTo(p place) int {
	return sort.Search(len(t.steps), func(i int) bool { return t.steps[i].compare(p) > 0 })
}

// stepAt returns nil if there is no step at a place.
func (t *Timeline) stepAt(p place) *Step {
	if at := t.upTo(p); at > 0 && t.steps[at-1].place == p {
		return &t.steps[at-1]
	}
	return nil
}

// polledAt is the last poll by a moment, or else the first with no time. Its Poll is nil if there is none.
func polledAt[T any](polls []ledger.Polled[T], at event.Time) ledger.Polled[T] {
	if len(polls) == 0 {
		return ledger.Polled[T]{}
	}
	after := sort.Search(len(polls), func(i int) bool { return polls[i].At > at })
	if after == 0 {
		return ledger.Polled[T]{Poll: polls[0].Poll}
	}
	return polls[after-1]
}
