package demo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"batchscope/kafka/journal"

	"github.com/gofrs/flock"
)

// Options says how the embedded cluster is to be served. The zero Options is free ports on loopback, in memory.
type Options struct {
	// Port is the first of four in a row: the brokers', and then the registry's.
	Port int
	// Listen is the host to listen on, and Advertise the one that clients are told, if that is another.
	Listen, Advertise string
	// Dir keeps the data across restarts.
	Dir string
	// CreateTopics makes a topic when a client asks for that on first use, as Apache Kafka does by default.
	CreateTopics bool
	// Journal, if set, is told what every client does.
	Journal *journal.Journal
}

func (o Options) host() string       { return cmp.Or(o.Listen, "127.0.0.1") }
func (o Options) advertised() string { return cmp.Or(o.Advertise, o.host()) }

// Resolved checks the hosts. For one that means every interface, it finds the address to advertise, if there is only one.
func (o Options) Resolved() (Options, error) {
	o.Listen = strings.Trim(o.Listen, "[]")
	if _, _, err := net.SplitHostPort(o.Listen); err == nil {
		return o, errors.New("give a host alone, and the port with --port")
	}
	if !net.ParseIP(o.Listen).IsUnspecified() || o.Advertise != "" {
		return o, nil
	}
	addresses, err := net.InterfaceAddrs()
	if err == nil {
		o.Advertise, err = roomAddress(addresses)
	}
	return o, err
}

func roomAddress(addresses []net.Addr) (string, error) {
	var candidates []string
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			candidates = append(candidates, network.IP.String())
		}
	}
	if len(candidates) != 1 {
		return "", fmt.Errorf("this machine has %d addresses that a room could reach %v: name the one to use, here or with --advertise", len(candidates), candidates)
	}
	return candidates[0], nil
}

// Exposed reports whether other machines may be able to connect.
func (o Options) Exposed() bool {
	return o.host() != "localhost" && !net.ParseIP(o.host()).IsLoopback()
}

// The marker's name holds the version of the folder's layout.
const marker = "batchscope-demo-1.lock"

// lockDir refuses a folder that another process is serving, or that holds something else.
func lockDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == marker }) {
		return nil, fmt.Errorf("%s holds files that are not this batchscope's demo data: name an empty folder", dir)
	}
	lock := flock.New(filepath.Join(dir, marker))
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("%s is in use by another batchscope demo", dir))
	}
	return lock, nil
}
