//go:build apache

package proxy_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
)

var everyConsumer = flag.Bool("every-consumer", false, "inject the faults for consumers into every client")

func TestOtherClientsMeetTheFaultsForConsumers(t *testing.T) {
	const quickly, strategy = "auto.commit.interval.ms=200 ", "partition.assignment.strategy="
	t.Parallel()
	for name, c := range map[string]struct {
		client, settings string
		// always means that it runs without -every-consumer.
		always bool
	}{
		"java eager": {"java", quickly, false},
		"java cooperative": {"java",
			quickly + strategy + "org.apache.kafka.clients.consumer.CooperativeStickyAssignor", false},
		"java consumer":          {"java", quickly + "group.protocol=consumer", false},
		"librdkafka eager":       {"confluent-kafka", quickly + "heartbeat.interval.ms=200", true},
		"librdkafka cooperative": {"confluent-kafka", quickly + strategy + "cooperative-sticky", false},
		"librdkafka consumer":    {"confluent-kafka", quickly + "group.protocol=consumer", false},
		"kafkajs":                {"kafkajs", "", false},
		"sarama":                 {"sarama", "", true},
		"kafka-go":               {"kafka-go", "", false},
	} {
		if !c.always && !*everyConsumer {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic, p := b.Topic(2), kafkatest.Proxy(t, b.Cluster(), "redeliver")
			b.Write(topic, kafkatest.Values(0, "a")...)
			start := func() *kafkatest.OtherClient {
				args := []string{c.client, "consume", p.Address(), topic, topic}
				return kafkatest.StartClient(t, slices.Concat(args, strings.Fields(c.settings))...)
			}
			consumer := start()
			awaitDone(t, p)
			if c.client == "kafka-go" {
				// It commits before it hands a record over, and this program exits if that fails.
				kafkatest.Says(t, consumer.WaitWhilePrinting(), "exit status 1")
				consumer = start()
				awaitValue(t, consumer, "a", 1)
			} else {
				awaitValue(t, consumer, "a", 2)
			}

			p.Disarm()
			p.Inject("rebalance")
			kafkatest.Equal(t, "why the rebalance failed", awaitDone(t, p).Failure.What, "")

			// A Fetch that is on its way when the fault is armed does not meet it.
			p.Inject("corrupt,partition=1")
			awaitFreshFetches(t, p)
			zipper := b.Client(kgo.ProducerBatchCompression(kgo.GzipCompression()),
				kgo.RecordPartitioner(kgo.ManualPartitioner()))
			record := &kgo.Record{Topic: topic, Partition: 1, Key: make([]byte, 500), Value: []byte("b")}
			must(t, zipper.ProduceSync(t.Context(), record).FirstErr())
			if c.client == "confluent-kafka" {
				// This program decodes each value as UTF-8.
				kafkatest.Says(t, consumer.WaitWhilePrinting(), "exit status 1")
			} else {
				awaitValue(t, consumer, "\uFFFD", 1)
			}
			for id, evidence := range problems(p) {
				if !strings.Contains(evidence, "(injected)") {
					t.Errorf("a finding does not name the fault as its cause: %s: %s", id, evidence)
				}
			}
		})
	}
}

func awaitFreshFetches(t *testing.T, p *kafkatest.Proxied) {
	t.Helper()
	armed := event.Now()
	kafkatest.Eventually(t, func() error {
		fresh := false
		for _, c := range p.Journal.Snapshot().Clients {
			for _, r := range c.Requests {
				if r.Fetch != nil && r.Sent < armed && r.Ended == 0 {
					return errors.New("an earlier Fetch is still waiting")
				}
				fresh = fresh || r.Fetch != nil && r.Sent > armed
			}
		}
		if !fresh {
			return errors.New("no Fetch has followed")
		}
		return nil
	})
}

func awaitValue(t *testing.T, consumer *kafkatest.OtherClient, value string, times int) {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		printed := strings.ToValidUTF8(consumer.Output(), "\uFFFD")
		if strings.Count(printed, value+"\n") < times {
			return fmt.Errorf("the consumer has printed %q, and not %q %d times", printed, value, times)
		}
		return nil
	})
}
