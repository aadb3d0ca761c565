//go:build apache

package proxy_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

const half = 30

// feed gives a producer numbered records. They are long, since kcat reads its input by the kibibyte.
func feed(producer *kafkatest.OtherClient, from, to int) {
	for n := from; n < to; n++ {
		producer.Send(fmt.Sprintf("key-%d:%d-%s", n, n, strings.Repeat("x", 200)))
	}
}

func awaitPrinted(t *testing.T, consumer *kafkatest.OtherClient, distinct int) {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		if got := len(slices.Compact(slices.Sorted(slices.Values(consumer.Printed())))); got < distinct {
			return fmt.Errorf("the consumer has printed %d of %d records", got, distinct)
		}
		return nil
	})
}

func staysInside(t *testing.T, b *kafkatest.Broker, clients ...*kafkatest.OtherClient) {
	t.Helper()
	for _, client := range clients {
		ports := client.Peers()
		if len(ports) == 0 || slices.ContainsFunc(ports, func(port string) bool { return slices.Contains(b.Addresses, "127.0.0.1:"+port) }) {
			t.Errorf("a client is connected to %v, and the brokers are at %v", ports, b.Addresses)
		}
	}
}

func only(t *testing.T, snapshot ledger.Snapshot, is func(*ledger.Client) bool) *ledger.Client {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(snapshot.Clients), func(c *ledger.Client) bool { return !is(c) })
	kafkatest.Equal(t, "such clients", len(found), 1)
	kafkatest.Equal(t, "its undecoded frames", found[0].Usage.Undecoded, 0)
	return found[0]
}

// acrossALeaderMove runs a producer and a consumer, each behind a proxy of its own since some have the same default id.
func acrossALeaderMove(t *testing.T, b *kafkatest.Broker, topic, family, role string, settings ...string) (wrote, read *ledger.Client) {
	writes, reads := kafkatest.Proxy(t, b.Cluster()), kafkatest.Proxy(t, b.Cluster())
	producer := kafkatest.StartClient(t, family, "produce", writes.Address(), topic)
	consumer := kafkatest.StartClient(t, append([]string{family, role, reads.Address(), topic, topic}, settings...)...)
	// Only kcat holds some of its input back. The rest is awaited, since a leader move can lose an acks=1 record that no follower has.
	unread := map[string]int{"kcat": 10}[family]
	feed(producer, 0, half)
	awaitPrinted(t, consumer, half-unread)
	for partition := range b.Ends(topic) {
		b.MoveLeader(topic, partition)
	}
	feed(producer, half, 2*half)
	awaitPrinted(t, consumer, 2*half-unread)
	staysInside(t, b, producer, consumer)
	kafkatest.Eventually(t, func() error {
		if c := only(t, writes.Journal.Snapshot(), findings.Produces); asksToReport(c) && c.Usage.Telemetry.Poll == nil {
			return fmt.Errorf("%s has yet to report", c.ID)
		}
		return nil
	})
	producer.Finish()
	awaitPrinted(t, consumer, 2*half)
	consumer.Stop()
	wrote, read = only(t, writes.Finish(), findings.Produces), only(t, reads.Finish(), findings.Consumes)
	kafkatest.Equal(t, "the records that were seen to be sent", wrote.Usage.Sent.Records, 2*half)
	kafkatest.Equal(t, "all were seen to be fetched", read.Usage.Fetched.Records >= 2*half, true)
	return wrote, read
}

func asksToReport(c *ledger.Client) bool {
	return slices.ContainsFunc(c.Requests, func(r *ledger.Request) bool { return r.API == kmsg.GetTelemetrySubscriptions.Name() })
}

func afterALostAck(t *testing.T, b *kafkatest.Broker, family string) (duplicates int64) {
	topic, p := b.Topic(3), kafkatest.Proxy(t, b.Cluster(), "lose-ack")
	producer := kafkatest.StartClient(t, family, "produce", p.Address(), topic)
	feed(producer, 0, 2*half)
	producer.Finish()
	c := only(t, p.Finish(), findings.Produces)
	duplicates, known := c.Verdict.Duplicated.Least, !c.Verdict.Indistinct
	kafkatest.Eventually(t, func() error {
		// Under acks=1 the followers may have yet to fetch the last records.
		if got, want := fmt.Sprint(c.Usage.Sent.Records, duplicates, known, c.Usage.Sent.Retries > 0), fmt.Sprint(2*half, len(b.Log(topic))-2*half, true, true); got != want {
			return fmt.Errorf("records, duplicates, whether those are known, and a retry: %s, want %s", got, want)
		}
		return nil
	})
	return duplicates
}

// The table in the docs has a row for each family, as this test sees it.
func TestEachClientFamilyWorksThroughTheProxy(t *testing.T) {
	page, err := os.ReadFile("../../../docs/proxy.md")
	must(t, err)
	yes := map[bool]string{true: "yes", false: "no"}
	for family, name := range map[string]string{
		"java": "Java", "kcat": "kcat", "confluent-kafka": "confluent-kafka for Python", "kafka-python": "kafka-python", "kafkajs": "KafkaJS", "sarama": "Sarama",
	} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			wrote, read := acrossALeaderMove(t, b, b.Topic(3), family, "consume")
			isolation := map[bool]string{true: "committed", false: "uncommitted"}[read.Usage.Fetched.Last.ReadCommitted]
			row := "| " + strings.Join([]string{
				name, findings.ShortSoftware(wrote), wrote.Settings.Acks, yes[wrote.Settings.Idempotent], yes[afterALostAck(t, b, family) > 0],
				cmp.Or(string(findings.HashOf(wrote)), "?"), isolation, read.Usage.Membership.Assignor, yes[asksToReport(wrote)],
			}, " | ") + " |"
			// kcat has the librdkafka of the system.
			if family != "kcat" || strings.Contains(string(page), findings.ShortSoftware(wrote)) {
				kafkatest.Equal(t, "docs/proxy.md has "+row, strings.Contains(string(page), row), true)
			}
		})
	}
}

func TestJavasNewerGroupsWorkThroughTheProxy(t *testing.T) {
	t.Parallel()
	for role, settings := range map[string][]string{"consume": {"group.protocol=consumer"}, "share": nil} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic := b.Topic(2)
			b.ShareFromStart(topic)
			_, read := acrossALeaderMove(t, b, topic, "java", role, settings...)
			kafkatest.Equal(t, "its group, and whether that is a share group", fmt.Sprint(read.Group, read.Usage.Fetched.Shared), fmt.Sprint(topic, role == "share"))
		})
	}
}

func TestJavasTransactionCommitsThroughTheProxyDespiteLostReplies(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(3), kafkatest.Proxy(t, b.Cluster(), "lose-ack", "lose-ack,api=EndTxn")
	producer := kafkatest.StartClient(t, "java", "produce", p.Address(), topic, "transactional.id="+topic)
	feed(producer, 0, half)
	producer.Finish()
	snapshot := p.Finish()
	c := only(t, snapshot, findings.Produces)
	kafkatest.Equal(t, "commits and open transactions", fmt.Sprint(c.Status.Commits, len(c.Usage.Transactions)), "1 0")
	kafkatest.Eventually(t, func() error {
		if records := len(b.CommittedLog(topic)); records != half {
			return fmt.Errorf("%d records are committed", records)
		}
		return nil
	})
}

// librdkafka gives up on a late ack, and puts the records into new batches.
func TestDuplicatesAreCountedExactlyWhenAcksComeTooLate(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(1), kafkatest.Proxy(t, b.Cluster(), "delay=4s,after=3")
	producer := kafkatest.StartClient(t, "confluent-kafka", "produce", p.Address(), topic, "socket.timeout.ms=1000", "batch.num.messages=7")
	feed(producer, 0, 250)
	producer.Finish()
	duplicates := only(t, p.Finish(), findings.Produces).Verdict.Duplicated.Least
	if stored := int64(len(b.Log(topic))); duplicates == 0 || duplicates != stored-250 {
		t.Errorf("%d duplicates were counted, and the log has %d records of 250", duplicates, stored)
	}
}
