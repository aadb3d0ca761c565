package proxy

import (
	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/wire"
)

const (
	// franz-go pushes no more often than this.
	pushIntervalMillis = 1000
	largestPush        = 1 << 20
	// ownSubscription tells the pushes that are for the proxy from those that are for the cluster.
	ownSubscription = 0x62617463
)

func isTelemetry(api kmsg.Key) bool {
	return api == kmsg.GetTelemetrySubscriptions || api == kmsg.PushTelemetry
}

// telemetryReply gives nil for a request that is the cluster's. A cluster that collects its clients' metrics by KIP-714
// keeps getting them, and the proxy asks only for the metrics of the clients that the cluster does not ask.
func (l *link) telemetryReply(h wire.Header) []byte {
	switch request := h.Request().(type) {
	case *kmsg.GetTelemetrySubscriptionsRequest:
		if l.brokerTelemetry.Load() {
			return nil
		}
		// Java hangs if an id that it already has is not given back.
		if request.ClientInstanceID == uuid.Nil {
			request.ClientInstanceID = uuid.New()
		}
		reply := &kmsg.GetTelemetrySubscriptionsResponse{Version: h.Version, ClientInstanceID: request.ClientInstanceID}
		subscribeIfUnused(reply)
		return wire.ReplyFrame(h, reply)
	case *kmsg.PushTelemetryRequest:
		if request.SubscriptionID == ownSubscription || !l.brokerTelemetry.Load() {
			return wire.ReplyFrame(h, request.ResponseKind())
		}
	}
	return nil
}

// subscribeIfUnused puts the proxy's subscription into a reply that asks for no metrics, and reports whether it did.
func subscribeIfUnused(reply *kmsg.GetTelemetrySubscriptionsResponse) bool {
	if reply.ErrorCode != 0 || len(reply.RequestedMetrics) > 0 {
		return false
	}
	*reply = kmsg.GetTelemetrySubscriptionsResponse{
		Version: reply.Version, ClientInstanceID: reply.ClientInstanceID, SubscriptionID: ownSubscription,
		PushIntervalMillis: pushIntervalMillis, TelemetryMaxBytes: largestPush, RequestedMetrics: []string{"*"},
	}
	return true
}
