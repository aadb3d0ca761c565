package proxy_test

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sys/unix"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/proxy"
	"batchscope/kafka/traffic/wire"
)

// dialAsNobody opens a socket that belongs to another user. A socket takes the file system user of its thread.
func dialAsNobody(t *testing.T, address string) peer {
	const nobody = 65534
	var conn net.Conn
	failure := make(chan error)
	go func() {
		// The thread is never unlocked, so it ends with this goroutine.
		runtime.LockOSThread()
		_, err := unix.SetfsuidRetUid(nobody)
		if err == nil {
			conn, err = net.Dial("tcp", address)
		}
		failure <- err
	}()
	must(t, <-failure)
	t.Cleanup(func() { conn.Close() })
	return peer{conn, t}
}

func TestAProxyWithALoginServesOtherUsersOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can open a socket as another user")
	}
	address := kafkatest.Guarded(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", secret))
	cluster := kafkatest.At(t, []string{address}).Cluster(
		"security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=ann", "sasl.password="+secret)
	for _, allowed := range []bool{false, true} {
		events := &journal.Journal{}
		p, err := proxy.Start(cluster, proxy.Options{AllowOtherUsers: allowed, Emit: events.Append})
		must(t, err)
		own, other := dial(t, p.Address()), dialAsNobody(t, p.Address())
		own.write(requestFrame(kmsg.NewPtrListGroupsRequest(), 0, 1))
		kafkatest.Equal(t, "the owner's reply", wire.CorrelationOf(own.next()), 1)
		other.write(requestFrame(kmsg.NewPtrListGroupsRequest(), 0, 2))
		if allowed {
			kafkatest.Equal(t, "the other user's reply", wire.CorrelationOf(other.next()), 2)
		} else {
			other.isClosed()
		}
		p.Close(0)
		if refusals := events.Snapshot().Refusals; !allowed {
			kafkatest.Says(t, fmt.Errorf("%v", refusals), "does not come from one of your processes", "--allow-other-users")
		}
	}
}
