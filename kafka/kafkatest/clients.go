//go:build apache

package kafkatest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// OtherClient is a producer or a consumer in another library, as demo/apache/clients/run starts it.
type OtherClient struct {
	t       testing.TB
	command *exec.Cmd
	in      io.WriteCloser
	wait    func() error

	mu     sync.Mutex
	out    bytes.Buffer
	errors bytes.Buffer
}

func clientScript() string { return filepath.Join(filepath.Dir(Script()), "clients", "run") }

// InstallClient builds a program of demo/apache/clients and fetches its libraries, unless the cache has them.
func InstallClient(t testing.TB, program string) {
	t.Helper()
	if out, err := exec.Command(clientScript(), "install", program).CombinedOutput(); err != nil {
		t.Fatalf("%s could not be installed: %v\n%s", program, err, out)
	}
}

// StartClient starts a program or a client, with the arguments of demo/apache/clients/run.
// It ends with the test at the latest.
func StartClient(t testing.TB, args ...string) *OtherClient {
	t.Helper()
	InstallClient(t, args[0])
	c := &OtherClient{t: t, command: exec.Command(clientScript(), args...)}
	c.command.Stdout, c.command.Stderr, c.wait = c, &c.errors, sync.OnceValue(c.command.Wait)
	var err error
	c.in, err = c.command.StdinPipe()
	Must(t, err)
	Must(t, c.command.Start())
	t.Cleanup(func() {
		c.Stop()
		if t.Failed() {
			// The cause of a failure is usually at the end.
			said := c.errors.String()
			t.Logf("%v said: %s", args, said[max(0, len(said)-3000):])
		}
	})
	return c
}

func (c *OtherClient) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.out.Write(data)
}

// Send gives a producer a line.
func (c *OtherClient) Send(line string) {
	c.t.Helper()
	_, err := fmt.Fprintln(c.in, line)
	Must(c.t, err)
}

// Printed is the values that a consumer has read so far.
func (c *OtherClient) Printed() []string { return strings.Fields(c.Output()) }

// Output is all that it has printed so far.
func (c *OtherClient) Output() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.out.String()
}

// Finish ends a producer's input, and waits for it to succeed.
func (c *OtherClient) Finish() {
	c.t.Helper()
	Must(c.t, c.in.Close())
	Must(c.t, c.wait())
}

// WaitWhilePrinting waits for a program that needs no input to end. It kills one that stops printing.
func (c *OtherClient) WaitWhilePrinting() error {
	ended := make(chan error, 1)
	go func() { ended <- c.wait() }()
	for {
		before := c.Output()
		select {
		case err := <-ended:
			return err
		case <-time.After(2 * Patience):
			if c.Output() == before {
				c.Stop()
			}
		}
	}
}

// Stop kills it.
func (c *OtherClient) Stop() {
	// It may have ended already, and otherwise being killed is its error.
	_, _ = c.command.Process.Kill(), c.wait()
}

// Peers lists the ports that it has TCP connections to. It needs Linux.
func (c *OtherClient) Peers() (ports []string) {
	c.t.Helper()
	process, sockets := fmt.Sprint("/proc/", c.command.Process.Pid), map[string]bool{}
	files, err := filepath.Glob(process + "/fd/*")
	Must(c.t, err)
	for _, file := range files {
		if target, err := os.Readlink(file); err == nil {
			sockets[target] = true
		}
	}
	for _, table := range []string{"/net/tcp", "/net/tcp6"} {
		// A machine without IPv6 lacks the second.
		rows, _ := os.ReadFile(process + table)
		for row := range strings.Lines(string(rows)) {
			const remote, inode = 2, 9
			if fields := strings.Fields(row); sockets["socket:["+fields[inode]+"]"] {
				_, hex, _ := strings.Cut(fields[remote], ":")
				port, err := strconv.ParseUint(hex, 16, 16)
				Must(c.t, err)
				ports = append(ports, fmt.Sprint(port))
			}
		}
	}
	return ports
}
