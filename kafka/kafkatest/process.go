package kafkatest

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Program returns the path of batchscope, built from this source tree. The file is shared, so do not change it.
func Program(t testing.TB) string {
	t.Helper()
	path, err := buildProgram()
	Must(t, err)
	return path
}

// buildProgram uses go tool, which keeps the executable in Go's build cache. The program is then linked once for each
// change of the source, and not once for each test.
var buildProgram = sync.OnceValues(func() (string, error) {
	// Without the lock, one package's tests could start the file while another's are still writing it.
	lock := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("batchscope-tests-%d.lock", os.Getuid())))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	// The end of the process would release the lock too.
	defer func() { _ = lock.Unlock() }()
	var stderr strings.Builder
	command := exec.Command("go", "tool", "-n", "batchscope")
	command.Stderr = &stderr
	path, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("batchscope could not be built: %w\n%s", err, &stderr)
	}
	return strings.TrimSpace(string(path)), nil
})

// InOwnProcess runs the program's embedded cluster, so that a benchmark's client shares no heap with its broker.
func InOwnProcess(t testing.TB, program string) *Broker {
	t.Helper()
	demo := exec.Command(program, "demo", "--port", "0")
	out, err := demo.StdoutPipe()
	Must(t, err)
	Must(t, demo.Start())
	t.Cleanup(func() {
		Must(t, demo.Process.Kill())
		// Being killed is its error.
		_ = demo.Wait()
	})
	addresses, err := bufio.NewReader(out).ReadString('\n')
	Must(t, err)
	b := At(t, strings.Split(strings.TrimSpace(addresses), ","))
	b.Pid = demo.Process.Pid
	return b
}

// Order is the nth JSON value of the benchmarks, of about 200 bytes.
func Order(n int) []byte {
	return fmt.Appendf(nil, `{"id":"order-%d","customer":{"id":%d,"tier":"regular"},"total":%d.%02d,"currency":"EUR",`+
		`"items":["pelmeni","coffee"],"address":"%d Malysheva Street, Yekaterinburg","paid":true,"note":null}`, n, n%9973, n%97, n%100, n%211)
}

// Script is the path of demo/apache/cluster.
func Script() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "demo", "apache", "cluster")
}

// FreeAddresses are loopback ports for a server that cannot pick its own.
func FreeAddresses(t testing.TB, count int) (addresses []string) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Must(t, err)
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}
