package proxy

import "batchscope/kafka/traffic/wire"

// newChain makes the filters of a connection. Faults come last, so that they meet only the requests that are meant
// for the broker, and are the first to see its replies.
func (l *link) newChain() *wire.Chain {
	filters := []wire.Filter{limitVersions, newTelemetryFilter(), l.refuseSecondLogin, l.rewriteAddresses}
	if l.proxy.cluster.CheckWritable() != nil {
		filters = append(filters, l.refuseWrites)
	}
	filters = append(filters, l.proxy.Filter(l.name))
	if newFilter := l.proxy.options.NewFilter; newFilter != nil {
		filters = append(filters, newFilter(l.name))
	}
	return wire.NewChain(&l.proxy.decoder, filters...)
}
