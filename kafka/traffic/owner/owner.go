// Package owner finds the user and the process at the client's end of a connection on this machine.
package owner

import (
	"net"
	"os"
	"slices"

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
	running := &process.Process{Pid: pid}
	arguments, err := running.CmdlineSlice()
	if err != nil || len(arguments) == 0 {
		return found
	}
	// Without the folder, the name is only less telling.
	folder, _ := running.Cwd()
	if program := programOf(arguments, folder); !slices.Contains(forwarders, program) {
		found.Process = event.Process{Program: event.Text(program), PID: pid}
	}
	return found
}
