package owner

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"batchscope/kafka/traffic/event"
)

// With this variable set, the test binary connects to an address and waits for the connection to end.
const connectTo = "BATCHSCOPE_TEST_CONNECT"

func TestMain(m *testing.M) {
	address := os.Getenv(connectTo)
	if address == "" {
		os.Exit(m.Run())
	}
	if conn, err := net.Dial("tcp", address); err == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}

func TestTheProcessOfALocalConnectionIsFound(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env = append(os.Environ(), connectTo+"="+listener.Addr().String())
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	program := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	want := Owner{Known: true, SameUser: true, Process: event.Process{Program: program, PID: int32(child.Process.Pid)}}
	if found := Of(conn); found != want {
		t.Errorf("found %+v, not %+v", found, want)
	}
	conn.Close()
	if err := child.Wait(); err != nil {
		t.Error(err)
	}
}
