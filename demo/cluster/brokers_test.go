package cluster_test

import (
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"batchscope/demo/cluster"
	"batchscope/kafka/kafkatest"
)

// Closing must end every goroutine of the brokers.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestABrokerHangsUpOnWhatIsNotKafkaAndServesOn(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	const header = "\x00\x00\x00\x01\xff\xff"
	for name, sent := range map[string]string{
		"HTTP":                 "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
		"a TLS hello":          "\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
		"an unknown API key":   "\x00\x00\x00\x0a" + "\x27\x0f\x00\x00" + header,
		"a negative API key":   "\x00\x00\x00\x0a" + "\xff\xff\x00\x00" + header,
		"an unknown version":   "\x00\x00\x00\x0a" + "\x00\x03\x7f\xff" + header,
		"a controller's API":   "\x00\x00\x00\x0e" + "\x00\x07\x00\x00" + header + "\x00\x00\x00\x01",
		"an empty frame":       "\x00\x00\x00\x00\x00\x00",
		"a request cut short":  "\x00\x00\x00\x0a" + "\x00\x00\x00\x03" + header,
		"a bad second request": "\x00\x00\x00\x0a" + "\x00\x12\x00\x00" + header + "GET / HTTP/1.1\r\n",
	} {
		conn, err := net.Dial("tcp", b.Addresses[0])
		kafkatest.Must(t, err)
		_, err = io.WriteString(conn, sent)
		kafkatest.Must(t, err)
		// This returns only when the broker hangs up, in order or with a reset.
		_, _ = io.Copy(io.Discard, conn)
		conn.Close()
		metadata, err := b.Cluster().Metadata(t.Context())
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "brokers after "+name, len(metadata.Brokers), 3)
	}
}

func TestAPortThatIsTakenIsNamed(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	defer taken.Close()
	port := taken.Addr().(*net.TCPAddr).Port
	_, err = cluster.StartBrokers(cluster.Options{Port: port})
	kafkatest.Says(t, err, strconv.Itoa(port), "in use")
}

func TestRequestsOfNoiseLeaveTheBrokersUp(t *testing.T) {
	t.Parallel()
	b, random := kafkatest.Embedded(t), rand.New(rand.NewPCG(1, 1))
	topic := b.Topic(1)
	for range 3000 {
		keyAndVersion := uint64(random.IntN(kmsg.MaxKey+2))<<48 | uint64(random.IntN(16))<<32
		frame := binary.BigEndian.AppendUint64(make([]byte, 4), keyAndVersion)
		// Small numbers make lengths that a request can be read with.
		for range 2 + random.IntN(60) {
			frame = append(frame, []byte{0, 0, 0, 1, 1, 2, 255}[random.IntN(7)])
		}
		binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
		conn, err := net.Dial("tcp", b.Addresses[0])
		kafkatest.Must(t, err)
		_, err = conn.Write(frame)
		kafkatest.Must(t, errors.Join(err, conn.Close()))
	}
	b.Write(topic, kafkatest.Values(0, "alive")...)
	kafkatest.Equal(t, "log", kafkatest.ValuesOf(b.Log(topic)), []string{"alive"})
}
