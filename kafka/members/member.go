package members

import (
	"slices"
	"time"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/traffic/event"
)

// State is where a member stands with its group.
type State string

// The states.
const (
	Joining State = "joining"
	Joined  State = "joined"
	// Overdue means that it took longer than max.poll.interval.ms, and is out of the group until it polls again.
	Overdue State = "overdue"
	Left    State = "left"
	Crashed State = "crashed"
)

// Member is one of our consumers at one moment.
type Member struct {
	Name, ClientID string
	State          State
	// Condition is what the user has last asked of it. State may follow a moment later.
	Condition event.Condition
	Paused    bool
	// Work is how long it takes over each record.
	Work     time.Duration
	Polls    int64
	LastPoll time.Time
	// Holding counts the records that it has polled and not yet processed.
	Holding   int
	Processed int64
	// Uncommitted means that it has processed records since its last commit.
	Uncommitted bool
	// Commits counts its commits that have succeeded, apart from those in transactions.
	Commits int64
	// InHand is the record that a share group's member has yet to answer for, or nil.
	InHand *Delivery
	// Overruns counts the times that it has been Overdue.
	Overruns int
	// Trouble is its latest failure, until a commit succeeds or it is given partitions.
	Trouble error
	Ended   time.Time
	// ids holds each member id that the coordinator has given it.
	ids []string
	// shares means that it is in a share group, where it does not learn its id.
	shares bool
}

// Is reports whether the coordinator means this member. Another batchscope's members have the same client ids,
// so that is trusted only until the member knows its own id.
func (m Member) Is(memberID, clientID string) bool {
	return slices.Contains(m.ids, memberID) || (m.State == Joining || m.shares) && clientID == m.ClientID
}

// member is guarded by its Group's lock.
type member struct {
	Member
	owner           *Group
	transactionalID string
	wake            chan struct{}
	// fate is Left or Crashed once the user has asked for its end.
	fate State
	// answer is what the user has said of the record in hand.
	answer settings.Acknowledgement
	// inForce is the settings of its present session in the group, and nil between two sessions.
	inForce *settings.Consumer
}

func (m *member) alive() bool { return m.Ended.IsZero() }

func (m *member) locked(fn func()) {
	m.owner.mu.Lock()
	defer m.owner.mu.Unlock()
	fn()
}

// run is the member's whole life: one session in the group after another.
func (m *member) run() {
	for s := m.nextSession(); s != nil; s = m.nextSession() {
		err := s.run()
		m.locked(func() {
			m.inForce, m.Holding = nil, 0
			if err != nil {
				m.Trouble, m.fate = err, Left
			}
			m.owner.wakeAll()
		})
	}
	m.locked(func() {
		m.State = m.fate
		m.Ended = time.Now()
		m.report()
	})
}

// nextSession waits for the members that still have earlier settings, since a group refuses a second assignor.
func (m *member) nextSession() (next *memberSession) {
	for ended := false; ; <-m.wake {
		m.locked(func() {
			t := m.owner
			config := t.config
			ended = m.fate != ""
			if !ended && !slices.ContainsFunc(t.members, func(other *member) bool { return other.inForce != nil && *other.inForce != config }) {
				m.inForce, m.State, m.LastPoll, m.shares = &config, Joining, time.Now(), config.Share
				next = newSession(m, config)
			}
		})
		if ended || next != nil {
			return next
		}
	}
}
