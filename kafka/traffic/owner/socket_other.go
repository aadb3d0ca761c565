//go:build !linux

package owner

import (
	"net"
	"os"

	sockets "github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

// find returns a process id of 0 if the process cannot be found.
func find(client, server *net.TCPAddr) (Owner, int32) {
	connections, err := sockets.Connections("tcp")
	if err != nil {
		return Owner{}, 0
	}
	for _, c := range connections {
		if isAddress(c.Laddr, client) && isAddress(c.Raddr, server) && c.Pid > 0 {
			user := userOf(c.Pid)
			return Owner{Known: true, SameUser: user != "" && user == userOf(int32(os.Getpid()))}, c.Pid
		}
	}
	return Owner{}, 0
}

func isAddress(listed sockets.Addr, address *net.TCPAddr) bool {
	return int(listed.Port) == address.Port && net.ParseIP(listed.IP).Equal(address.IP)
}

// userOf gives "" if the process cannot be looked up.
func userOf(pid int32) string {
	found, err := process.NewProcess(pid)
	if err != nil {
		return ""
	}
	name, _ := found.Username()
	return name
}
