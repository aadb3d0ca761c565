package cluster_test

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/demo/cluster"
	"batchscope/kafka/kafkatest"
)

func TestAFolderKeepsItsDataAndServesOneProcess(t *testing.T) {
	t.Parallel()
	options := cluster.Options{Dir: t.TempDir(), Listen: "127.0.0.1", Advertise: "localhost"}
	kafkatest.Must(t, os.CopyFS(options.Dir, os.DirFS("testdata/dir-1")))
	want := []string{"kept"}
	for run := range 2 {
		started, err := cluster.Start(options)
		kafkatest.Must(t, err)
		kafkatest.Must(t, started.AwaitTraffic(t.Context()))
		_, err = cluster.Start(options)
		kafkatest.Says(t, err, "in use by another")
		b := kafkatest.At(t, started.Addresses)
		kafkatest.Equal(t, "advertised", strings.HasPrefix(started.Addresses[0], "localhost:"), true)
		kafkatest.Equal(t, "records", kafkatest.ValuesOf(b.Log("mine")), want)
		commits, err := b.Admin.FetchOffsets(t.Context(), "readers")
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "commit", commits["mine"][0].At, int64(run+1))
		registry, err := sr.NewClient(sr.URLs(started.Registry()))
		kafkatest.Must(t, err)
		registered, err := registry.SchemaByVersion(t.Context(), "mine-value", 1)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "schema", registered.Schema.Schema, `"string"`)
		b.Write("mine", kafkatest.Values(0, "more")...)
		b.Commit("readers", "mine", map[int32]int64{0: 2})
		want = append(want, "more")
		started.Close()
	}
	foreign := kafkatest.NewFolder(t)
	foreign.Write("thesis.txt")
	_, err := cluster.Start(cluster.Options{Dir: foreign.Dir})
	kafkatest.Says(t, err, "name an empty folder")
}

func TestRequestsOfNoiseLeaveTheBrokersUp(t *testing.T) {
	t.Parallel()
	b, random := kafkatest.Embedded(t), rand.New(rand.NewPCG(1, 1))
	topic := b.Topic(1)
	for range 3000 {
		frame := binary.BigEndian.AppendUint64(make([]byte, 4), uint64(random.IntN(kmsg.MaxKey+2))<<48|uint64(random.IntN(16))<<32)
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
