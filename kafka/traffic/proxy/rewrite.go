package proxy

import (
	"cmp"
	"net"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// endpoint points at a broker's address in a reply.
type endpoint struct {
	broker int32
	host   *string
	port   *int32
}

func endpoints[T any](list []T, of func(*T) endpoint) []endpoint {
	found := make([]endpoint, len(list))
	for i := range list {
		found[i] = of(&list[i])
	}
	return found
}

// endpointsIn finds the addresses that a client may connect to. Produce and Fetch replies name a new leader, by KIP-951.
// The controllers' addresses, as in DescribeQuorum, are only for show.
func endpointsIn(reply kmsg.Response) []endpoint {
	switch r := reply.(type) {
	case *kmsg.MetadataResponse:
		return endpoints(r.Brokers, func(b *kmsg.MetadataResponseBroker) endpoint { return endpoint{b.NodeID, &b.Host, &b.Port} })
	case *kmsg.FindCoordinatorResponse:
		listed := endpoints(r.Coordinators, func(c *kmsg.FindCoordinatorResponseCoordinator) endpoint { return endpoint{c.NodeID, &c.Host, &c.Port} })
		return append(listed, endpoint{r.NodeID, &r.Host, &r.Port})
	case *kmsg.DescribeClusterResponse:
		const controllers = 2
		if r.EndpointType != controllers {
			return endpoints(r.Brokers, func(b *kmsg.DescribeClusterResponseBroker) endpoint { return endpoint{b.NodeID, &b.Host, &b.Port} })
		}
	case *kmsg.ProduceResponse:
		return endpoints(r.Brokers, func(b *kmsg.ProduceResponseBroker) endpoint { return endpoint{b.NodeID, &b.Host, &b.Port} })
	case *kmsg.FetchResponse:
		return endpoints(r.Brokers, func(b *kmsg.FetchResponseBroker) endpoint { return endpoint{b.NodeID, &b.Host, &b.Port} })
	case *kmsg.ShareFetchResponse:
		return endpoints(r.NodeEndpoints, func(n *kmsg.ShareFetchResponseNodeEndpoint) endpoint { return endpoint{n.NodeID, &n.Host, &n.Port} })
	case *kmsg.ShareAcknowledgeResponse:
		return endpoints(r.NodeEndpoints, func(n *kmsg.ShareAcknowledgeResponseNodeEndpoint) endpoint {
			return endpoint{n.NodeID, &n.Host, &n.Port}
		})
	}
	return nil
}

// rewrite gives a reply the proxy's addresses and versions.
func (l *link) rewrite(reply kmsg.Response) (changed bool, err error) {
	switch reply := reply.(type) {
	case *kmsg.ApiVersionsResponse:
		if reply.ErrorCode != 0 {
			return false, nil
		}
		l.brokerTelemetry.Store(slices.ContainsFunc(reply.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool {
			return isTelemetry(kmsg.Key(api.ApiKey))
		}))
		capVersions(reply)
		return true, nil
	case *kmsg.GetTelemetrySubscriptionsResponse:
		return subscribeIfUnused(reply), nil
	}
	named := slices.DeleteFunc(endpointsIn(reply), func(e endpoint) bool { return e.broker < 0 || *e.host == "" })
	if len(named) == 0 {
		return false, nil
	}
	ports, err := l.proxy.portsFor(addressesOf(named))
	if err != nil {
		return false, err
	}
	// The address by which this client came is one that it can reach.
	host := cmp.Or(l.proxy.options.Advertise, l.client.LocalAddr().(*net.TCPAddr).IP.String())
	for _, e := range named {
		*e.host, *e.port = host, int32(ports[e.broker])
	}
	return true, nil
}

func addressesOf(named []endpoint) map[int32]string {
	addresses := map[int32]string{}
	for _, e := range named {
		addresses[e.broker] = net.JoinHostPort(*e.host, strconv.Itoa(int(*e.port)))
	}
	return addresses
}

// capVersions keeps a client to the versions whose replies can be rewritten, and offers it telemetry.
func capVersions(versions *kmsg.ApiVersionsResponse) {
	offered := []kmsg.ApiVersionsResponseApiKey{{ApiKey: kmsg.GetTelemetrySubscriptions.Int16()}, {ApiKey: kmsg.PushTelemetry.Int16()}}
	for _, api := range versions.ApiKeys {
		if known := kmsg.RequestForKey(api.ApiKey); known != nil {
			api.MaxVersion = min(api.MaxVersion, known.MaxVersion())
		}
		if api.MinVersion <= api.MaxVersion && !isTelemetry(kmsg.Key(api.ApiKey)) {
			offered = append(offered, api)
		}
	}
	slices.SortFunc(offered, func(a, b kmsg.ApiVersionsResponseApiKey) int { return cmp.Compare(a.ApiKey, b.ApiKey) })
	versions.ApiKeys = offered
}
