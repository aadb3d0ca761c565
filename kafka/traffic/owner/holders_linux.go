package owner

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/procfs"
)

// Linux tells which process has a socket only through the list of each process's open files. A process with thousands of
// connections must not have that list read for each of them.

// holderSearch finds the process that has a socket open. Other users' processes cannot be read.
type holderSearch struct {
	mu sync.Mutex
	// recent has the processes that were last found, the latest first, each with the descriptor of that socket.
	recent []descriptor
	// passed has the process of each socket that a search has come across, by the target of its link.
	passed map[string]int
}

type descriptor struct{ pid, number int }

var holders holderSearch

// find returns 0 if no process has the socket.
func (h *holderSearch) find(inode uint64) int {
	const mostRecent, mostPassed = 8, 20_000
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.passed == nil || len(h.passed) > mostPassed {
		h.passed = map[string]int{}
	}
	target := fmt.Sprintf("socket:[%d]", inode)
	if pid, known := h.passed[target]; known {
		delete(h.passed, target)
		return pid
	}
	found, isOpen := h.search(target)
	if isOpen {
		others := slices.DeleteFunc(h.recent, func(d descriptor) bool { return d.pid == found.pid })
		h.recent = slices.Insert(others[:min(len(others), mostRecent-1)], 0, found)
	}
	return found.pid
}

// search tries the likeliest places first: the next descriptors of the recent processes, then all of theirs, and then
// those of every process from the newest on.
func (h *holderSearch) search(target string) (descriptor, bool) {
	const nearby = 8
	for _, last := range h.recent {
		for number := last.number; number < last.number+nearby; number++ {
			if d := (descriptor{last.pid, number}); h.leadsTo(d, target) {
				return d, true
			}
		}
	}
	for _, last := range h.recent {
		if d, found := h.searchProcess(last.pid, target); found {
			return d, true
		}
	}
	// If /proc cannot be read, no process is found.
	all, _ := procfs.AllProcs()
	slices.SortFunc(all, func(a, b procfs.Proc) int { return cmp.Compare(b.PID, a.PID) })
	for _, p := range all {
		if d, found := h.searchProcess(p.PID, target); found {
			return d, true
		}
	}
	return descriptor{}, false
}

func (h *holderSearch) searchProcess(pid int, target string) (descriptor, bool) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return descriptor{}, false
	}
	numbers, _ := p.FileDescriptors()
	for _, number := range slices.Backward(numbers) {
		if d := (descriptor{pid, int(number)}); h.leadsTo(d, target) {
			return d, true
		}
	}
	return descriptor{}, false
}

func (h *holderSearch) leadsTo(d descriptor, target string) bool {
	link, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", d.pid, d.number))
	if link != target && strings.HasPrefix(link, "socket:") {
		h.passed[link] = d.pid
	}
	return link == target
}
