package kafka_test

import (
	"net"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
)

// The same steps diagnose a first connection that is slow, so a step that ignored the route would fail that connection.
func TestACheckFollowsTheRoute(t *testing.T) {
	t.Parallel()
	brokers := kafkatest.Embedded(t)
	unused, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	kafkatest.Must(t, unused.Close())
	cluster, err := kafka.Open(kafka.Config{
		Brokers: []string{unused.Addr().String()},
		Route: func(address string) string {
			if address == unused.Addr().String() {
				return brokers.Addresses[0]
			}
			return address
		},
	})
	kafkatest.Must(t, err)
	defer cluster.Close()

	steps := cluster.Check(t.Context())
	kafkatest.Equal(t, "has steps", len(steps) > 0, true)
	for _, step := range steps {
		kafkatest.Must(t, step.Err)
	}
}
