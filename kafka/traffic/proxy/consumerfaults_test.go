package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
)

var groupProtocols = map[string]kgo.Opt{
	"eager":       kgo.Balancers(kgo.RangeBalancer()),
	"cooperative": kgo.Balancers(kgo.CooperativeStickyBalancer()),
	"consumer":    kgo.ServerSideBalancer(),
}

// member makes a consumer whose group has its topic's name.
func member(p *kafkatest.Proxied, topic string, options ...kgo.Opt) *kgo.Client {
	return p.Client("app", append([]kgo.Opt{
		kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(),
		kgo.HeartbeatInterval(100 * time.Millisecond), kgo.FetchMaxWait(50 * time.Millisecond),
	}, options...)...)
}

// poll returns the next values. It passes over errors, as an application does that has lost its partitions.
func poll(t *testing.T, client *kgo.Client, count int) (values []string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), kafkatest.Patience)
	defer cancel()
	for len(values) < count && ctx.Err() == nil {
		values = append(values, kafkatest.ValuesOf(client.PollFetches(ctx).Records())...)
	}
	must(t, ctx.Err())
	return values
}

func awaitDone(t *testing.T, p *kafkatest.Proxied) fault.Armed {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		if pending := p.Pending(); len(pending) > 0 {
			return fmt.Errorf("%s is not done: %s", pending[0].Rule, pending[0].Failure)
		}
		return nil
	})
	return p.Rules()[0]
}

func required(t *testing.T, p *kafkatest.Proxied, typed string) {
	t.Helper()
	rule, err := fault.Parse(typed)
	must(t, err)
	p.Require(rule)
}

func whyUnused(p *kafkatest.Proxied) error { return fmt.Errorf("%v", p.Finish().UnusedFaults) }

func TestHoldKeepsTheOutputFromEveryBrokerUntilItIsTakenBack(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(6), kafkatest.Proxy(t, b.Cluster(), "hold=1h")
	client := p.Client("app", kgo.RecordPartitioner(kgo.ManualPartitioner()))
	leaders := map[int32]int32{}
	for partition := range int32(6) {
		leaders[b.Leader(topic, partition)] = partition
	}
	for _, partition := range leaders {
		client.Produce(t.Context(), &kgo.Record{Topic: topic, Partition: partition, Value: []byte("a")}, nil)
	}
	kafkatest.Eventually(t, func() error {
		if sent := p.Seen("app").Usage.Sent.Records; sent < int64(len(leaders)) {
			return fmt.Errorf("%d records have been sent", sent)
		}
		return nil
	})
	kafkatest.Equal(t, "the records in the log", len(b.Log(topic)), 0)
	kafkatest.Equal(t, "the injections", p.Pending()[0].Injected, 1)
	p.Disarm()
	must(t, client.Flush(t.Context()))
	kafkatest.Equal(t, "the records in the log", len(b.Log(topic)), len(leaders))
}

func TestHoldEndsByItself(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(1), kafkatest.Proxy(t, b.Cluster(), "hold=200ms,after=1")
	client := p.Client("app")
	send(t, client, topic, "a", "b", "c")
	client.Close()
	p.Finish()
	var faults []string
	for _, batch := range p.Seen("app").Batches {
		faults = append(faults, batch.Last().Fault.String())
	}
	kafkatest.Equal(t, "the faults", faults, []string{"", "hold=200ms", ""})
	kafkatest.Equal(t, "the log", kafkatest.ValuesOf(b.Log(topic)), []string{"a", "b", "c"})
}

func TestRebalanceTakesPartitionsFromAMemberThatJoinedBeforeItWasArmed(t *testing.T) {
	t.Parallel()
	for name, protocol := range groupProtocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic, p := b.Topic(2), kafkatest.Proxy(t, b.Cluster())
			b.Write(topic, kafkatest.Values(0, "a")...)
			var revoked atomic.Int64
			poll(t, member(p, topic, protocol, kgo.OnPartitionsRevoked(
				func(_ context.Context, _ *kgo.Client, lost map[string][]int32) { revoked.Add(int64(len(lost[topic]))) },
			)), 1)
			p.Inject("rebalance,group=" + topic)
			kafkatest.Equal(t, "the injections", awaitDone(t, p).Injected, 1)
			kafkatest.Equal(t, "whether it gave up partitions", revoked.Load() > 0, true)
		})
	}
}

func TestRedeliverRepeatsTheUncommittedRecordsAndSkipsNone(t *testing.T) {
	t.Parallel()
	for name, protocol := range groupProtocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic, p := b.Topic(1), kafkatest.Proxy(t, b.Cluster())
			b.Write(topic, kafkatest.Values(0, "before")...)
			client := member(p, topic, protocol, kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd()))
			kafkatest.Eventually(t, func() error {
				if len(p.Seen("app").Reads) == 0 {
					return errors.New("it has not fetched")
				}
				return nil
			})
			// In the first round the group has no committed offset, and in the second it has one.
			for round, values := range [][]string{{"a", "b"}, {"c", "d"}} {
				p.Disarm()
				p.Inject("redeliver")
				b.Write(topic, kafkatest.Values(0, values...)...)
				kafkatest.Equal(t, "what was read", poll(t, client, 2), values)
				kafkatest.Says(t, client.CommitUncommittedOffsets(t.Context()), "UNKNOWN_MEMBER_ID")
				stored, err := b.Admin.FetchOffsets(t.Context(), topic)
				must(t, err)
				kafkatest.Equal(t, "the committed offset", stored[topic][0].At, int64(1+2*round))
				kafkatest.Equal(t, "what was read again", poll(t, client, 2), values)
				must(t, client.CommitUncommittedOffsets(t.Context()))
			}
		})
	}
}

func TestACorruptRecordStaysCorruptAndTheLogDoesNotChange(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("b", 300)
	for name, codec := range map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic := b.Topic(1)
			p := kafkatest.Proxy(t, b.Cluster(), "corrupt,for=1h,topic="+topic)
			writer := b.Client(kgo.DefaultProduceTopic(topic), kgo.ProducerBatchCompression(codec), kgo.ManualFlushing())
			writer.Produce(t.Context(), kgo.StringRecord("a"), nil)
			writer.Produce(t.Context(), kgo.StringRecord(long), nil)
			must(t, writer.Flush(t.Context()))
			b.Write(topic, kafkatest.Values(0, "c")...)
			for _, id := range []string{"first", "second"} {
				client := p.Client(id, kgo.ConsumeTopics(topic))
				kafkatest.Equal(t, "what was read", poll(t, client, 3), []string{"a", strings.Repeat("\xff", 300), "c"})
				client.Close()
			}
			p.Disarm()
			client := p.Client("cured", kgo.ConsumeTopics(topic))
			kafkatest.Equal(t, "what was read afterwards", poll(t, client, 3), []string{"a", long, "c"})
			client.Close()
			p.Finish()
			var corrupted []event.Offset
			for _, request := range p.Seen("second").Requests {
				corrupted = slices.Concat(corrupted, request.Reply.Corrupted)
			}
			kafkatest.Equal(t, "the events", corrupted,
				[]event.Offset{{TopicPartition: event.TopicPartition{Topic: topic}, Offset: 1}})
		})
	}
}

func TestCorruptPassesOverWhatTheApplicationWouldNotGet(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(1), kafkatest.Proxy(t, b.Cluster(), "corrupt")
	b.Write(topic, &kgo.Record{Key: []byte("tombstone")})
	transaction := b.Begin(topic, kafkatest.Values(0, "aborted")...)
	transaction.Abort()
	transaction.Again(kafkatest.Values(0, "ok")...)
	transaction.Commit()
	client := p.Client("app", kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	kafkatest.Equal(t, "what was read", poll(t, client, 2)[1], "\xff\xff")
}

func TestAConsumerFaultThatWasNeverInjectedSaysWhy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rule, says string
		alone      bool
	}{
		"no group":        {"rebalance", "had not joined a consumer group", true},
		"no commit":       {"redeliver", "no OffsetCommit request was sent", true},
		"another topic":   {"corrupt,topic=other", "no Fetch reply had a record", true},
		"too few records": {"corrupt,after=1", "only those that returned records", true},
		"one partition":   {"rebalance", "left every partition with its owner", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic, p := b.Topic(1), kafkatest.Proxy(t, b.Cluster())
			required(t, p, c.rule)
			b.Write(topic, kafkatest.Values(0, "a")...)
			var client *kgo.Client
			if c.alone {
				client = p.Client("app", kgo.ConsumeTopics(topic))
			} else {
				client = member(p, topic)
				awaitDone(t, p)
			}
			poll(t, client, 1)
			client.Close()
			kafkatest.Says(t, whyUnused(p), c.says)
		})
	}
}

func TestRedeliverWaitsForACommitThatCoversRecords(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(1), kafkatest.Proxy(t, b.Cluster())
	required(t, p, "redeliver,after=1")
	b.Write(topic, kafkatest.Values(0, "a")...)
	client := member(p, topic)
	poll(t, client, 1)
	for range 2 {
		must(t, client.CommitRecords(t.Context(), b.Log(topic)...))
	}
	client.Close()
	kafkatest.Says(t, whyUnused(p), "no commit covered new records")
}
