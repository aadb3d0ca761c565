package proxy

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/traffic/wire"
)

// asRead gives a request in a form that changes nothing in the cluster, or nil if it has none.
// Joining a group is a write: it takes partitions from the group's other members.
func asRead(h wire.Header, frame []byte) []byte {
	switch name := h.Name(); h.API {
	case kmsg.Metadata:
		return withoutCreation(h, frame)
	case kmsg.ApiVersions, kmsg.SASLHandshake, kmsg.SASLAuthenticate, kmsg.GetTelemetrySubscriptions, kmsg.PushTelemetry,
		kmsg.Fetch, kmsg.OffsetFetch, kmsg.OffsetForLeaderEpoch, kmsg.FindCoordinator:
		return frame
	default:
		if strings.HasPrefix(name, "List") || strings.Contains(name, "Describe") {
			return frame
		}
	}
	return nil
}

// withoutCreation keeps a Metadata request from creating the topics that it names.
func withoutCreation(h wire.Header, frame []byte) []byte {
	const firstWithChoice = 4
	request, ok := h.Request().(*kmsg.MetadataRequest)
	if !ok {
		return nil
	}
	request.AllowAutoTopicCreation = false
	if h.Version < firstWithChoice && len(request.Topics) > 0 {
		// This asks for all topics.
		request.Topics = nil
	}
	return wire.Reframe(frame[:len(frame)-len(h.Body)], request)
}

// refuseWrite answers as a cluster whose ACLs forbid the request, so that the client gives up and says why.
func (l *link) refuseWrite(x *exchange, h wire.Header) {
	denied := kerr.ClusterAuthorizationFailed
	switch name := h.Name(); {
	case h.API == kmsg.Produce:
		denied = kerr.TopicAuthorizationFailed
	case strings.Contains(name, "Group") || h.API == kmsg.Heartbeat || h.API == kmsg.OffsetCommit:
		denied = kerr.GroupAuthorizationFailed
	}
	if x.reply = wire.ErrorReply(h, denied.Code, "batchscope's proxy is read-only"); x.reply == nil || h.NoReply() {
		x.breaks = "the proxy is read-only"
	}
	l.explain(&kafka.Problem{What: h.Name() + " was refused, since the proxy is read-only"})
}
