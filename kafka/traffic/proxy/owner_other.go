//go:build !linux

package proxy

import (
	"net"
	"os"

	sockets "github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

// belongsToUs reports whether a process of this user holds the client's end of a local connection.
func belongsToUs(client, proxy *net.TCPAddr) (ours, known bool) {
	connections, err := sockets.Connections("tcp")
	if err != nil {
		return false, false
	}
	for _, c := range connections {
		if isAddress(c.Laddr, client) && isAddress(c.Raddr, proxy) && c.Pid > 0 {
			owner := userOf(c.Pid)
			return owner != "" && owner == userOf(int32(os.Getpid())), true
		}
	}
	return false, false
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
