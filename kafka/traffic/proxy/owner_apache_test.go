//go:build apache

package proxy_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"batchscope/kafka/kafkatest"
)

// Java connects from an IPv6 socket, which the system lists apart from the others.
func TestAProxyWithALoginServesItsOwnersJavaClient(t *testing.T) {
	t.Parallel()
	address := kafkatest.Guarded(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", secret))
	p := kafkatest.Proxy(t, kafkatest.At(t, []string{address}).Cluster(
		"security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=ann", "sasl.password="+secret))
	producer := kafkatest.StartClient(t, "java", "produce", p.Address(), "secured")
	producer.Send("key:value")
	producer.Finish()
	kafkatest.Equal(t, "the records sent", p.Finish().Clients[0].Usage.Sent.Records, 1)
}
