// Package owner finds the user and the process at the client's end of a connection on this machine.
package owner

import (
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"batchscope/kafka/traffic/event"
)

// Owner is who holds the client's end of a connection. The zero Owner is not known.
type Owner struct {
	// Known means that the socket was found, and SameUser that it belongs to the user who runs batchscope.
	Known, SameUser bool
	// Process is zero for a process that cannot be read, for batchscope itself, and for a program that only forwards
	// the connections of others.
	Process event.Process
}

// These programs open connections on behalf of clients elsewhere, so their processes say nothing about those clients.
var forwarders = []string{
	"ssh", "sshd", "sshd-session", "socat", "nc", "ncat", "kubectl", "docker-proxy", "com.docker.backend", "vpnkit",
	"slirp4netns", "rootlesskit", "pasta", "gvproxy", "haproxy", "nginx", "envoy", "stunnel", "toxiproxy-server",
}

// Of looks up a connection that was accepted. The client must still have it open, so call Of before the first reply.
func Of(accepted net.Conn) Owner {
	client, isTCP := accepted.RemoteAddr().(*net.TCPAddr)
	if !isTCP {
		return Owner{}
	}
	server := accepted.LocalAddr().(*net.TCPAddr)
	if !client.IP.IsLoopback() && !client.IP.Equal(server.IP) {
		return Owner{}
	}
	found, pid := find(client, server)
	if pid == 0 || int(pid) == os.Getpid() {
		return found
	}
	if program := names.of(pid); program != "" && !slices.Contains(forwarders, program) {
		found.Process = event.Process{Program: event.Text(program), PID: pid}
	}
	return found
}

// nameCache keeps the name of a process the same for all of its connections, even if it changes its title or its folder.
type nameCache struct {
	mu    sync.Mutex
	known map[int32]namedProcess
}

type namedProcess struct {
	program string
	// started tells it from a later process with the same id.
	started time.Time
}

var names nameCache

// of returns "" for a process that cannot be read.
func (c *nameCache) of(pid int32) string {
	// The start of a process is worked out from the time of boot, which is known only to a second.
	const mostKnown, sameStartWithin = 4096, 2 * time.Second
	running := &process.Process{Pid: pid}
	millis, err := running.CreateTime()
	if err != nil {
		return ""
	}
	started := time.UnixMilli(millis)
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, seen := c.known[pid]; seen && known.started.Sub(started).Abs() < sameStartWithin {
		return known.program
	}
	arguments, err := running.CmdlineSlice()
	if err != nil || len(arguments) == 0 {
		return ""
	}
	// Some programs write a title over their arguments, as in "sidekiq 7.2 shop [3 of 10 busy]".
	if _, err := os.Stat(arguments[0]); err != nil {
		arguments[0], _, _ = strings.Cut(arguments[0], " ")
	}
	// Without the folder, the name is only less telling.
	folder, _ := running.Cwd()
	if c.known == nil || len(c.known) == mostKnown {
		c.known = map[int32]namedProcess{}
	}
	c.known[pid] = namedProcess{programOf(arguments, folder), started}
	return c.known[pid].program
}
