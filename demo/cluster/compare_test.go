//go:build apache

package cluster_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
)

// Each program is given a bootstrap address, a prefix for the names of its topics and groups, and an empty folder.
// It does what applications commonly do, and prints a line for each result. It fails on any error that it does not
// expect, so two clusters cannot agree by failing alike. The programs are in demo/apache/clients.
func TestOtherClientsGetTheSameResultsAsFromApacheKafka(t *testing.T) {
	t.Parallel()
	for name, command := range map[string][]string{
		"Java 4.4":    {"compare/Java4.java"},
		"Java 3.7":    {"compare/Java3.java@3.7.1"},
		"Java 2.3":    {"compare/Java2.java@2.3.1"},
		"librdkafka":  {"compare/librdkafka.py"},
		"aiokafka":    {"compare/asyncio_client.py"},
		"KafkaJS":     {"compare/kafkajs.js"},
		"kafka-go":    {"go/comparekafkago"},
		"Sarama":      {"go/comparesarama"},
		"Sarama 0.11": {"go/comparesarama", "0.11.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			prefix := kafkatest.Name("same")
			onApache := startComparison(t, kafkatest.New(t), prefix, command)
			onEmbedded := startComparison(t, kafkatest.Embedded(t), prefix, command)
			got, want := resultsOf(t, "the embedded cluster", onEmbedded), resultsOf(t, "Apache Kafka", onApache)
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Errorf("line %d differs\nembedded: %s\n  Apache: %s", i+1, got[i], want[i])
				}
			}
			kafkatest.Equal(t, "lines", len(got), len(want))
		})
	}
}

// startComparison creates the topics that the programs expect, and starts one.
func startComparison(t *testing.T, b *kafkatest.Broker, prefix string, command []string) *kafkatest.OtherClient {
	t.Cleanup(func() { deleteTopicsFrom(b, prefix) })
	b.Remake(prefix+"-records", 3)
	b.Remake(prefix+"-transactions", 1)
	b.Remake(prefix+"-compacted", 1, "cleanup.policy=compact")
	if strings.Contains(command[0], ".java") {
		b.Remake(prefix+"-words", 1)
		b.Remake(prefix+"-counts", 1)
	}
	// A new Apache Kafka takes longer to start its group coordinator than some clients wait.
	b.Commit(kafkatest.Name("first"), prefix+"-records", map[int32]int64{0: 0})
	arguments := []string{command[0], b.Bootstrap(), prefix, t.TempDir()}
	return kafkatest.StartClient(t, append(arguments, command[1:]...)...)
}

func resultsOf(t *testing.T, cluster string, program *kafkatest.OtherClient) []string {
	err := program.WaitWhilePrinting()
	lines := strings.Split(strings.TrimSpace(program.Output()), "\n")
	if err != nil || len(lines) < 10 {
		t.Errorf("on %s, the program ended with %v after line %d: %s", cluster, err, len(lines), lines[len(lines)-1])
	}
	return lines
}

func deleteTopicsFrom(b *kafkatest.Broker, prefix string) {
	ctx, cancel := context.WithTimeout(context.Background(), kafkatest.Patience)
	defer cancel()
	// A topic that stays behind harms no other test.
	topics, _ := b.Admin.ListTopics(ctx)
	names := slices.DeleteFunc(slices.Collect(maps.Keys(topics)), func(name string) bool {
		return !strings.HasPrefix(name, prefix)
	})
	_, _ = b.Admin.DeleteTopics(ctx, names...)
}
