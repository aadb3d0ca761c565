package proxy

import (
	"net"
	"os"
	"slices"

	"github.com/prometheus/procfs"
)

// belongsToUs reports whether a process of this user holds the client's end of a local connection.
func belongsToUs(client, proxy *net.TCPAddr) (ours, known bool) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return false, false
	}
	// The kernel can skip a socket if others are opened while the table is being read.
	const tries = 3
	for range tries {
		// A table that cannot be read has no sockets. Java connects to IPv4 addresses from an IPv6 socket.
		ipv4, _ := proc.NetTCP()
		ipv6, _ := proc.NetTCP6()
		for _, socket := range slices.Concat(ipv4, ipv6) {
			fromClient := socket.LocalAddr.Equal(client.IP) && int(socket.LocalPort) == client.Port
			toProxy := socket.RemAddr.Equal(proxy.IP) && int(socket.RemPort) == proxy.Port
			// A socket that its process has closed has no inode, and may be listed as root's.
			if fromClient && toProxy && socket.Inode != 0 {
				return int(socket.UID) == os.Geteuid(), true
			}
		}
	}
	return false, false
}
