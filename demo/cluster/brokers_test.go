package cluster_test

import (
	"io"
	"net"
	"strconv"
	"testing"

	"batchscope/demo/cluster"
	"batchscope/kafka/kafkatest"
)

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
	_, err = cluster.Start(cluster.Options{Port: port})
	kafkatest.Says(t, err, strconv.Itoa(port), "in use")
}
