package company_test

import (
	"strings"
	"testing"

	"batchscope/demo/cluster"
	"batchscope/demo/company"
	"batchscope/kafka/kafkatest"
)

// Only Linux has all of 127.0.0.0/8 on loopback.
func TestTheClusterStartsWhereverTheAdvertisedHostLeads(t *testing.T) {
	t.Parallel()
	takeTurn(t)
	// With the second, nothing listens at the advertised address, as when only other machines are forwarded here.
	for _, listen := range []string{"", "127.0.0.1"} {
		started, err := company.Start(cluster.Options{Listen: listen, Advertise: "127.0.0.2"})
		kafkatest.Must(t, err)
		t.Cleanup(started.Close)
		kafkatest.Must(t, started.AwaitTraffic(t.Context()))
		kafkatest.Equal(t, "advertised", strings.HasPrefix(started.Addresses[0], "127.0.0.2:"), true)
		if listen == "" {
			kafkatest.Equal(t, "has records", len(kafkatest.At(t, started.Addresses).Log("orders")) > 0, true)
		}
	}
}
