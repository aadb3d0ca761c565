// Package members runs real group members to experiment with: they can be
// slowed, paused and crashed, and what they process twice or never is counted.
package members

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/wire"
)

// ClientPrefix begins each member's client id, so that whoever looks at the group knows where it came from.
const ClientPrefix = "batchscope-"

// Each member is a client with its own connections.
const mostMembers = 32

// Group is our members of one group. Only Close blocks.
type Group struct {
	cluster *kafka.Cluster
	options Options
	// events may be nil.
	events  *journal.Journal
	dial    wire.DialFunc
	running sync.WaitGroup
	// severed ends every connection, when there is no time left to leave in order.
	severed context.Context
	sever   context.CancelFunc

	mu           sync.Mutex
	group, topic string
	settings     settings.Settings
	// config is settings resolved, which the members compare with their own for each record.
	config   settings.Consumer
	members  []*member
	added    int
	tracking tracking
	// closed is set when Close begins. A member that started later would never be told to leave.
	closed bool
}

// Options is what differs between one Group and another, apart from the settings.
type Options struct {
	// Name names the nth member that is added, counted from 1. The default gives c1, with the client id batchscope-c1.
	Name func(n int) (name, clientID string)
	// PartitionFetchBytes is max.partition.fetch.bytes, or 0 for the client's default.
	PartitionFetchBytes int32
	// AcceptsRange offers the range assignor after the chosen one. Most libraries have it among their defaults, so
	// their consumers can then join the group.
	AcceptsRange bool
	// Service, if not nil, gives the members records to write.
	Service *Service
}

func defaultName(n int) (name, clientID string) {
	name = fmt.Sprint("c", n)
	return name, ClientPrefix + name
}

// New makes a Group with no members. They report to events, which may be nil.
func New(cluster *kafka.Cluster, chosen settings.Settings, events *journal.Journal) *Group {
	return NewWith(cluster, chosen, events, Options{})
}

// NewWith is New with options.
func NewWith(cluster *kafka.Cluster, chosen settings.Settings, events *journal.Journal, options Options) *Group {
	if options.Name == nil {
		options.Name = defaultName
	}
	t := &Group{
		cluster: cluster, options: options, events: events, dial: cluster.Dial,
		settings: chosen, config: chosen.Consumer(),
	}
	if events != nil {
		t.dial = (&wire.Decoder{Content: events.Content}).WatchDials(cluster.Dial, events.Append)
	}
	t.severed, t.sever = context.WithCancel(context.Background())
	return t
}

// SetTarget chooses the group and the topic, and starts the counts afresh.
func (t *Group) SetTarget(group, topic string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.ContainsFunc(t.members, (*member).alive) {
		return fmt.Errorf("our consumers in group %s are still running: remove them first", t.group)
	}
	t.group, t.topic, t.members, t.added = group, topic, nil, 0
	t.tracking = tracking{accounts: map[int32]*account{}}
	return nil
}

// Add starts a member that takes the given time to process each record, and returns its name.
func (t *Group) Add(work time.Duration) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.checkJoining(); err != nil {
		return "", err
	}
	if at := slices.IndexFunc(t.members, func(m *member) bool { return !m.alive() }); len(t.members) == mostMembers && at >= 0 {
		t.members = slices.Delete(t.members, at, at+1)
	}
	if len(t.members) == mostMembers {
		return "", fmt.Errorf("at most %d consumers can run at once: remove one first", mostMembers)
	}
	t.added++
	name, clientID := t.options.Name(t.added)
	t.members = append(t.members, t.start(Member{Name: name, ClientID: clientID, Work: work}))
	return name, nil
}

// checkJoining needs the lock.
func (t *Group) checkJoining() error {
	if t.closed {
		return errors.New("no consumer can be added, because batchscope is closing its consumers")
	}
	if err := cmp.Or(t.cluster.CheckWritable(), t.checkOutput(t.settings)); err != nil {
		return err
	}
	if t.group == "" {
		return errors.New("no group has been chosen")
	}
	return nil
}

// start needs the lock.
func (t *Group) start(described Member) *member {
	m := &member{Member: described, owner: t, wake: make(chan struct{}, 1)}
	m.State = Joining
	m.transactionalID = m.ClientID + "-" + strings.ToLower(rand.Text()[:8])
	m.report()
	t.tracking.disturb()
	t.running.Go(func() {
		defer task.Guard()
		m.run()
	})
	return m
}

func (t *Group) checkOutput(chosen settings.Settings) error {
	config := chosen.Consumer()
	if err := t.options.Service.check(config); err != nil {
		return err
	}
	if config.Commit == settings.CommitInTransaction && config.OutputTopic == t.topic {
		return fmt.Errorf("%s must differ from the input topic, or the consumers would copy their own copies forever",
			settings.OutputTopic)
	}
	return nil
}

// change alters a running member, and wakes it to notice.
func (t *Group) change(name string, alter func(*member)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, m := range t.members {
		if m.Name == name && m.alive() {
			alter(m)
			m.report()
		}
	}
	t.wakeAll()
}

func (t *Group) wakeAll() {
	for _, m := range t.members {
		select {
		case m.wake <- struct{}{}:
		default:
		}
	}
}

// Remove makes a member process the records that it has polled, commit, and leave the group.
func (t *Group) Remove(name string) { t.change(name, (*member).dismiss) }

// Crash ends a member between two records, without committing or leaving the group.
func (t *Group) Crash(name string) { t.change(name, func(m *member) { m.fate = Crashed }) }

// SetPaused stops a member as a hung application stops: it sends heartbeats, and neither processes nor polls.
func (t *Group) SetPaused(name string, paused bool) {
	t.change(name, func(m *member) { m.Paused = paused })
}

// SetWork sets how long a member takes to process each record.
func (t *Group) SetWork(name string, work time.Duration) {
	t.change(name, func(m *member) { m.Work = work })
}

// Configure applies name=value pairs. The members leave in order, and join again once all have left.
func (t *Group) Configure(pairs ...string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	chosen, err := t.settings.With(pairs...)
	if err = cmp.Or(err, t.checkOutput(chosen)); err != nil {
		return err
	}
	if chosen.Consumer().Share != t.settings.Consumer().Share {
		if slices.ContainsFunc(t.members, (*member).alive) {
			return errors.New("cannot switch to or from a share group while our consumers are running: remove them first")
		}
		t.group, t.members = "", nil
	}
	t.settings = chosen
	t.config = chosen.Consumer()
	t.wakeAll()
	return nil
}

// RemoveAll makes every member leave, and waits for that as long as ctx allows.
func (t *Group) RemoveAll(ctx context.Context) {
	t.Dismiss()
	for t.Snapshot().Running() > 0 && task.Pause(ctx, 50*time.Millisecond) {
	}
}

// Dismiss makes every member leave, and does not wait.
func (t *Group) Dismiss() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, m := range t.members {
		m.dismiss()
	}
	t.wakeAll()
}

// Close makes every member leave, for as long as ctx allows, and cuts off those that have not.
func (t *Group) Close(ctx context.Context) {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	t.Dismiss()
	defer t.sever()
	defer context.AfterFunc(ctx, t.sever)()
	t.running.Wait()
}
