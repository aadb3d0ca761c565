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

// refuseSecondLogin is the filter that refuses a client's login if the proxy has one of its own.
func (l *link) refuseSecondLogin(call *wire.Call) {
	if call.API == kmsg.SASLHandshake && l.proxy.cluster.Login() != nil {
		l.explain(errSecondLogin)
		refusal := &kmsg.SASLHandshakeResponse{Version: call.Version, ErrorCode: kerr.IllegalSaslState.Code}
		call.Respond(wire.ReplyFrame(call.Header, refusal))
	}
}
