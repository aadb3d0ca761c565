package proxy

import (
	"cmp"
	"slices"
	"sync/atomic"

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

// telemetry asks a connection's client for its metrics by KIP-714. A cluster that collects its clients' metrics keeps
// getting them, and the proxy asks only for the metrics of the clients that the cluster does not ask.
type telemetry struct {
	// brokerOffers means that the broker offers KIP-714 itself.
	brokerOffers atomic.Bool
}

func newTelemetryFilter() wire.Filter { return new(telemetry).filter }

func (t *telemetry) filter(call *wire.Call) {
	if call.API == kmsg.ApiVersions {
		call.OnReply(t.offer)
	}
	if !isTelemetry(call.API) {
		return
	}
	switch request := call.Request().(type) {
	case *kmsg.GetTelemetrySubscriptionsRequest:
		if t.brokerOffers.Load() {
			call.OnReply(func(reply *wire.Reply) {
				if subscribeIfUnused(reply.Body.(*kmsg.GetTelemetrySubscriptionsResponse)) {
					reply.Changed = true
				}
			})
			return
		}
		// Java hangs if an id that it already has is not given back.
		id := request.ClientInstanceID
		if id == uuid.Nil {
			id = uuid.New()
		}
		reply := &kmsg.GetTelemetrySubscriptionsResponse{Version: call.Version, ClientInstanceID: id}
		subscribeIfUnused(reply)
		call.Respond(wire.ReplyFrame(call.Header, reply))
	case *kmsg.PushTelemetryRequest:
		if request.SubscriptionID == ownSubscription || !t.brokerOffers.Load() {
			call.Respond(wire.ReplyFrame(call.Header, request.ResponseKind()))
		}
	}
}

// offer lists the first version of the telemetry requests in an ApiVersions reply, whatever the broker has offered.
func (t *telemetry) offer(reply *wire.Reply) {
	versions := reply.Body.(*kmsg.ApiVersionsResponse)
	if versions.ErrorCode != 0 {
		return
	}
	apis := slices.DeleteFunc(versions.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool {
		return isTelemetry(kmsg.Key(api.ApiKey))
	})
	t.brokerOffers.Store(len(apis) < len(versions.ApiKeys))
	apis = append(apis,
		kmsg.ApiVersionsResponseApiKey{ApiKey: kmsg.GetTelemetrySubscriptions.Int16()},
		kmsg.ApiVersionsResponseApiKey{ApiKey: kmsg.PushTelemetry.Int16()},
	)
	slices.SortFunc(apis, func(a, b kmsg.ApiVersionsResponseApiKey) int { return cmp.Compare(a.ApiKey, b.ApiKey) })
	versions.ApiKeys = apis
	reply.Changed = true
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
