package proxy

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/traffic/wire"
)

var errSecondLogin = unseenClient{&kafka.Problem{
	What: "a client tried to log in, and the proxy has a login of its own",
	Try:  "Set its security.protocol to PLAINTEXT, or give batchscope no login so that the client's is passed on",
}}

// ownReply answers the requests that are the proxy's business, and gives nil for any other.
func (l *link) ownReply(h wire.Header) []byte {
	switch {
	case h.API == kmsg.ApiVersions && !h.Readable():
		// As a broker does, in the oldest form, so that the client asks again in a version that both know.
		known := kmsg.ApiVersionsResponseApiKey{ApiKey: h.API.Int16(), MaxVersion: h.API.Request().MaxVersion()}
		return wire.ReplyFrame(h, &kmsg.ApiVersionsResponse{ErrorCode: kerr.UnsupportedVersion.Code, ApiKeys: []kmsg.ApiVersionsResponseApiKey{known}})
	case h.API == kmsg.SASLHandshake && l.proxy.cluster.Login() != nil:
		l.explain(errSecondLogin)
		return wire.ReplyFrame(h, &kmsg.SASLHandshakeResponse{Version: h.Version, ErrorCode: kerr.IllegalSaslState.Code})
	case isTelemetry(h.API):
		return l.telemetryReply(h)
	}
	return nil
}
