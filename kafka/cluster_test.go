package kafka_test

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, config kafka.Config) *kafka.Cluster {
	t.Helper()
	cluster, err := kafka.Open(config)
	kafkatest.Must(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// serve listens on loopback until the test ends.
func serve(t *testing.T, handle func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func staySilent(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

// closedAddress is the near end of a connection: nothing listens there, and no other test can take the port.
func closedAddress(t *testing.T) string {
	t.Helper()
	conn, err := net.Dial("tcp", serve(t, staySilent))
	kafkatest.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn.LocalAddr().String()
}

func TestAPortThatIsNotKafkaIsNamedWithWhatToTry(t *testing.T) {
	t.Parallel()
	for says, address := range map[string]string{
		"connection refused":       closedAddress(t),
		"no answer in time":        serve(t, staySilent),
		"closed without an answer": serve(t, func(conn net.Conn) { _, _ = conn.Read(make([]byte, 1024)) }),
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			_, err := open(t, kafka.Config{Brokers: []string{address}}).AllMetadata(t.Context())
			kafkatest.Says(t, err, "cannot reach Kafka at "+address, says, "Check the host and port")
		})
	}
}

func TestOneLiveAddressAmongTheBootstrapListIsEnough(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(3)
	hangUp := func(net.Conn) {}
	for _, dead := range [][]string{
		{closedAddress(t), closedAddress(t), closedAddress(t), closedAddress(t)}, {serve(t, hangUp), serve(t, hangUp)}, {serve(t, staySilent), closedAddress(t)},
	} {
		listed, err := open(t, kafka.Config{Brokers: append(dead, b.Addresses[0])}).TopicOffsets(t.Context(), topic)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "bounds", listed.Bounds[kafka.TopicPartition{Topic: topic}], kafka.Bounds{})
	}
}

func TestAClosedAdvertisedAddressIsNamedBesideTheBootstrapAddress(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	name, advertised := b.Topic(3), closedAddress(t)
	truth, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), b.Client())
	kafkatest.Must(t, err)
	_, port, _ := net.SplitHostPort(advertised)
	number, err := strconv.Atoi(port)
	kafkatest.Must(t, err)
	lie := *truth
	lie.Brokers = slices.Clone(truth.Brokers)
	for i := range lie.Brokers {
		lie.Brokers[i].Port = int32(number)
	}
	b.Fake.ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		reply := lie
		reply.Version = request.GetVersion()
		return &reply, nil, true
	})

	cluster := open(t, kafka.Config{Brokers: b.Addresses[:1]})
	for range 2 {
		listed, err := cluster.TopicOffsets(t.Context(), name)
		kafkatest.Must(t, err)
		kafkatest.Says(t, listed.Bounds[kafka.TopicPartition{Topic: name}].Err, advertised, b.Addresses[0], "advertised.listeners")
		kafkatest.Says(t, cluster.ReachAnyLeader(t.Context(), listed.Topics[0]), advertised, b.Addresses[0], "advertised.listeners")
	}
}

func TestAMistypedTopicIsNamedWithTheNearestAndNeverCreated(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	cluster := b.Cluster()
	for range 2 {
		_, err := cluster.TopicOffsets(t.Context(), topic+"x")
		kafkatest.Says(t, err, strconv.Quote(topic+"x")+" does not exist on "+b.Bootstrap(), "Did you mean "+strconv.Quote(topic))
		kafkatest.Equal(t, "the cause is kept", errors.Is(err, kerr.UnknownTopicOrPartition), true)
	}
	_, err := cluster.Topic(t.Context(), "")
	kafkatest.Says(t, err, "name is empty")
	_, err = cluster.Topic(t.Context(), "no spaces")
	kafkatest.Says(t, err, `"no spaces"`)
}

func TestMetadataGivesBrokersAndPartitionsInOrder(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	name, cluster := b.Topic(12), b.Cluster()
	metadata, err := cluster.AllMetadata(t.Context())
	kafkatest.Must(t, err)
	for i, broker := range metadata.Brokers {
		kafkatest.Equal(t, "address", broker.Address, b.Addresses[i])
	}
	topic := metadata.Topics[slices.IndexFunc(metadata.Topics, func(t kafka.Topic) bool { return t.Name == name })]
	kafkatest.Equal(t, "brokers, partitions and replicas", []int{len(metadata.Brokers), int(topic.Count()), topic.Replicas()}, []int{3, 12, 3})
	for i, p := range topic.Partitions {
		kafkatest.Equal(t, "id and leader", []int32{p.ID, p.Leader}, []int32{int32(i), b.Leader(name, p.ID)})
	}
	kafkatest.Must(t, cluster.ReachAnyLeader(t.Context(), topic))
}

func TestBoundsTellTheStartTheLastStableOffsetAndTheEnd(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(2)
	b.Write(topic, kafkatest.Values(0, "a", "b", "c")...)
	b.DeleteBefore(topic, 0, 1)
	b.Begin(topic, kafkatest.Values(0, "d", "e")...)
	listed, err := b.Cluster().TopicOffsets(t.Context(), topic)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "bounds", listed.Bounds, map[kafka.TopicPartition]kafka.Bounds{{Topic: topic}: {Start: 1, Stable: 3, End: 5}, {Topic: topic, Partition: 1}: {}})
}

func TestASearchByTimeFindsTheFirstRecordAtOrAfterIt(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	name, cluster := b.Topic(1), b.Cluster()
	noon := time.Date(2024, 3, 1, 12, 0, 0, 0, time.FixedZone("east", 5*3600))
	b.Write(name, &kgo.Record{Timestamp: noon}, &kgo.Record{Timestamp: noon.Add(time.Second)})
	topic, err := cluster.Topic(t.Context(), name)
	kafkatest.Must(t, err)
	for at, want := range map[time.Time]int64{time.Unix(-5, 0): 0, noon: 0, noon.Add(time.Millisecond): 1, noon.Add(time.Hour): -1} {
		kafkatest.Equal(t, at.String(), cluster.OffsetsAt(t.Context(), at, topic)[topic.At(0)], kafka.Found{Offset: want})
	}
}

func TestADenialFailsOnlyTheTopicThatItAppliesTo(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	allowed, denied := b.Topic(1), b.Topic(1)
	b.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: denied, Err: kerr.TopicAuthorizationFailed, Count: -1})
	listed, err := b.Cluster().TopicOffsets(t.Context(), allowed, denied)
	kafkatest.Must(t, err)
	kafkatest.Must(t, listed.Bounds[kafka.TopicPartition{Topic: allowed}].Err)
	denial := listed.Bounds[kafka.TopicPartition{Topic: denied}].Err
	kafkatest.Equal(t, "brief", kafka.Brief(denial), "access to topic "+strconv.Quote(denied)+" is denied")
	kafkatest.Equal(t, "passing", kafka.IsRetriable(denial), false)
}

func TestOpenTransactionsAreListedOldestFirstAndIdentified(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, cluster := b.Topic(2), b.Cluster()
	before := time.Now().Truncate(time.Millisecond)
	b.Write(topic, kafkatest.Values(0, "plain")...)
	b.Begin(topic, kafkatest.Values(0, "ended")...).Commit()
	first, second := b.Begin(topic, kafkatest.Values(0, "a", "b")...), b.Begin(topic, kafkatest.Values(0, "c")...)
	first.Write(kafkatest.Values(0, "d")...)
	b.Begin(topic, kafkatest.Values(1, "elsewhere")...)

	found, err := cluster.OpenTransactions(t.Context(), kafka.TopicPartition{Topic: topic})
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "open transactions", len(found), 2)
	for i, want := range []kafka.OpenTransaction{{FirstOffset: 3, ID: first.ID}, {FirstOffset: 5, ID: second.ID}} {
		got := cluster.Identify(t.Context(), found[i])
		kafkatest.Equal(t, "offset and id", kafka.OpenTransaction{FirstOffset: got.FirstOffset, ID: got.ID}, want)
		if got.Began.Before(before) || got.Began.After(time.Now()) {
			t.Errorf("%s began at %s, outside this test", got.ID, got.Began)
		}
	}
}

func TestAReadOnlyClusterHandsOutNoWriter(t *testing.T) {
	t.Parallel()
	cluster := open(t, kafka.Config{Brokers: []string{closedAddress(t)}, ReadOnly: true})
	fork, err := cluster.Fork()
	kafkatest.Must(t, err)
	defer fork.Close()
	for _, c := range []*kafka.Cluster{cluster, fork} {
		_, err := c.NewWriter()
		kafkatest.Equal(t, "error", err, kafka.ErrReadOnly)
	}
}

func TestACancelledLookupIsNotTakenForAMissingTopic(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := kafkatest.New(t).Cluster().Topic(ctx, "any")
	kafkatest.Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
}
