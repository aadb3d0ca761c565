//go:build apache

package rival_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
)

var everyClient = flag.Bool("every-client", false, "force a rebalance in every client, and on the embedded cluster too")

const javaCooperative = "partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor"

var otherClients = []struct {
	name, client, role, setting string
	// always means that it runs without -every-client.
	always bool
}{
	{"java eager", "java", "consume", "", false},
	{"java cooperative", "java", "consume", javaCooperative, false},
	{"java consumer", "java", "consume", "group.protocol=consumer", false},
	{"java static", "java", "consume", "group.instance.id=one", false},
	{"streams classic", "java", "streams", "group.protocol=classic", false},
	{"streams protocol", "java", "streams", "group.protocol=streams", true},
	{"librdkafka eager", "confluent-kafka", "consume", "", false},
	{"librdkafka cooperative", "confluent-kafka", "consume", "partition.assignment.strategy=cooperative-sticky", true},
	{"librdkafka consumer", "confluent-kafka", "consume", "group.protocol=consumer", false},
	{"kafkajs", "kafkajs", "consume", "", false},
	{"sarama", "sarama", "consume", "", false},
	{"kafka-go", "kafka-go", "consume", "", true},
}

func TestOtherClientsRebalanceAndCanBeEvicted(t *testing.T) {
	t.Parallel()
	for _, c := range otherClients {
		args := []string{c.client, c.role}
		if c.always || *everyClient {
			t.Run("apache/"+c.name, func(t *testing.T) { rebalanceAndEvict(t, kafkatest.New(t), args, c.setting) })
		}
		// The embedded cluster has no streams groups.
		if *everyClient && c.setting != "group.protocol=streams" {
			t.Run("embedded/"+c.name, func(t *testing.T) {
				rebalanceAndEvict(t, kafkatest.Embedded(t), args, c.setting)
			})
		}
	}
}

func rebalanceAndEvict(t *testing.T, b *kafkatest.Broker, args []string, setting string) {
	t.Parallel()
	r := newRig(t, b, 4)
	client := kafkatest.StartClient(t, slices.Concat(args, []string{r.proxy.Address(), r.name, r.name},
		strings.Fields(setting))...)
	r.await("it fetched", func() bool { return r.lookups.Load() > 0 && r.fetches.Load() > 0 })
	for range 2 {
		before := r.lookups.Load()
		kafkatest.Must(t, r.join())
		kafkatest.Equal(t, "whether the added member stayed", slices.Contains(r.members(), event.RivalID), false)
		r.await("it was assigned partitions again", func() bool { return r.lookups.Load() > before })
	}
	client.Stop()
	kafkatest.Must(t, r.roster.Evict(t.Context(), r.cluster))
	kafkatest.Equal(t, "the members", r.members(), nil)
}
