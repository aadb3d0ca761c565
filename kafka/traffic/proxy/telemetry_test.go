package proxy_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/wire"
)

func TestAClusterThatCollectsMetricsKeepsGettingThem(t *testing.T) {
	t.Parallel()
	_, client, broker := byHand(t, requestFrame(kmsg.NewPtrApiVersionsRequest(), 0, 1))
	offered := &kmsg.ApiVersionsResponse{ApiKeys: []kmsg.ApiVersionsResponseApiKey{{ApiKey: 71}, {ApiKey: 72}}}
	broker.write(wire.ReplyFrame(headerOf(t, broker.next()), offered))
	client.next()
	subscribe := func(metrics ...string) (given, got []byte) {
		client.write(requestFrame(kmsg.NewPtrGetTelemetrySubscriptionsRequest(), 0, 2))
		reply := &kmsg.GetTelemetrySubscriptionsResponse{SubscriptionID: 7, RequestedMetrics: metrics}
		given = wire.ReplyFrame(headerOf(t, broker.next()), reply)
		broker.write(given)
		return given, client.next()
	}

	given, got := subscribe("org.apache.kafka.producer")
	kafkatest.Equal(t, "the cluster's subscription", got, given)
	push := requestFrame(&kmsg.PushTelemetryRequest{SubscriptionID: 7, Metrics: []byte("compressed")}, 0, 3)
	client.write(push)
	kafkatest.Equal(t, "the push", broker.next(), push)
	broker.write(wire.ReplyFrame(headerOf(t, push), &kmsg.PushTelemetryResponse{}))
	client.next()

	_, got = subscribe()
	var own kmsg.GetTelemetrySubscriptionsResponse
	must(t, own.ReadFrom(got[9:]))
	kafkatest.Equal(t, "what a client is asked for if the cluster wants nothing", own.RequestedMetrics, []string{"*"})
	client.write(requestFrame(&kmsg.PushTelemetryRequest{SubscriptionID: own.SubscriptionID}, 0, 4))
	kafkatest.Equal(t, "the proxy's own answer", wire.CorrelationOf(client.next()), 4)
}
