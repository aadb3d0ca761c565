package process

import (
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// markVariable has a value of its own for each command. Descendants inherit it, so it shows whose they are even after
// they have left the process group and lost their parent.
const markVariable = "BATCHSCOPE_TEST_PROCESS"

// action is what a signal does to a process.
type action int

const (
	terminate action = iota
	freeze
	thaw
	kill
)

// family is the processes of one command: its process group, those that carry its mark, and their descendants.
type family struct {
	mark  string
	began time.Time

	mu sync.Mutex
	// group is 0 once the group has been seen empty, since its id may then be given to a stranger.
	group int
	// members has the start of each process, which tells it from a later one with the same id.
	members map[int32]time.Time
	over    bool
}

func newFamily(leader int, mark string, began time.Time) *family {
	f := &family{mark: mark, began: began, group: leader, members: map[int32]time.Time{}}
	if started, found := startOf(int32(leader)); found {
		f.members[int32(leader)] = started
	}
	return f
}

// alive reports whether any process is left. It searches for more only when those that it knows have ended.
func (f *family) alive() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.forgetEnded()
	if len(f.members) == 0 {
		f.search()
	}
	// A process may start a child and end during a search, so that neither is found.
	if len(f.members) == 0 && f.group != 0 {
		f.search()
	}
	f.over = len(f.members) == 0
	return !f.over
}

// signal sends one signal to each process.
func (f *family) signal(what action) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.over {
		return nil
	}
	// The search comes first if the signal may end a parent, which is all that shows whose some processes are.
	if what == terminate {
		f.search()
	}
	err := signalGroup(f.group, what)
	if what == freeze {
		f.search()
	}
	return errors.Join(err, f.signalOutsiders(what))
}

// kill does not wait for the processes to end.
func (f *family) kill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.over {
		return
	}
	// Freezing stops their work at once, and keeps the parents there for the search. A process that cannot be
	// signalled shows by not ending.
	_ = signalGroup(f.group, freeze)
	f.search()
	_ = signalGroup(f.group, kill)
	_ = f.signalOutsiders(kill)
}

// signalOutsiders signals the members that are not in the group.
func (f *family) signalOutsiders(what action) error {
	var failures []error
	for pid := range f.members {
		if !inGroup(pid, f.group) {
			failures = append(failures, signalOne(pid, what))
		}
	}
	return errors.Join(failures...)
}

func (f *family) forgetEnded() {
	maps.DeleteFunc(f.members, func(pid int32, started time.Time) bool {
		now, found := startOf(pid)
		return !found || now.Sub(started).Abs() > startPrecision || isZombie(pid)
	})
	if !groupExists(f.group) {
		f.group = 0
	}
}

// search looks through all processes for members.
func (f *family) search() {
	f.forgetEnded()
	// Without the list, the group can still be signalled.
	pids, _ := process.Pids()
	others := map[int32]time.Time{}
	for _, pid := range pids {
		if _, known := f.members[pid]; known || int(pid) == os.Getpid() {
			continue
		}
		started, found := startOf(pid)
		switch {
		case !found:
		case inGroup(pid, f.group):
			f.add(pid, started)
		case started.Before(f.began.Add(-startPrecision - time.Second)):
		case f.isMarked(pid):
			f.add(pid, started)
		default:
			others[pid] = started
		}
	}
	f.addDescendants(others)
}

func (f *family) add(pid int32, started time.Time) {
	if !isZombie(pid) {
		f.members[pid] = started
	}
}

func (f *family) isMarked(pid int32) bool {
	variables, err := (&process.Process{Pid: pid}).Environ()
	return err == nil && slices.Contains(variables, f.mark)
}

// addDescendants moves the members' descendants out of others.
func (f *family) addDescendants(others map[int32]time.Time) {
	for before := -1; before != len(others); {
		before = len(others)
		for pid, started := range others {
			parent, err := (&process.Process{Pid: pid}).Ppid()
			parentStarted, isMember := f.members[parent]
			// On Windows, an orphan keeps the id of its parent, which a later process may have.
			if err == nil && isMember && !started.Before(parentStarted.Add(-startPrecision)) {
				f.add(pid, started)
				delete(others, pid)
			}
		}
	}
}

func startOf(pid int32) (started time.Time, found bool) {
	millis, err := (&process.Process{Pid: pid}).CreateTime()
	return time.UnixMilli(millis), err == nil
}
