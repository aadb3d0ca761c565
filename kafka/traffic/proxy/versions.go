package proxy

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/wire"
)

// limitVersions is the filter that keeps a client to the versions whose replies the proxy can read and rewrite.
func limitVersions(call *wire.Call) {
	if call.API != kmsg.ApiVersions {
		return
	}
	if call.Readable() {
		call.OnReply(capVersions)
		return
	}
	// A broker refuses in the oldest form too, so that the client asks again in a version that both know.
	known := kmsg.ApiVersionsResponseApiKey{ApiKey: call.API.Int16(), MaxVersion: call.API.Request().MaxVersion()}
	call.Respond(wire.ReplyFrame(call.Header, &kmsg.ApiVersionsResponse{
		ErrorCode: kerr.UnsupportedVersion.Code,
		ApiKeys:   []kmsg.ApiVersionsResponseApiKey{known},
	}))
}

func capVersions(reply *wire.Reply) {
	versions := reply.Body.(*kmsg.ApiVersionsResponse)
	if versions.ErrorCode != 0 {
		return
	}
	var offered []kmsg.ApiVersionsResponseApiKey
	for _, api := range versions.ApiKeys {
		if known := kmsg.RequestForKey(api.ApiKey); known != nil {
			api.MaxVersion = min(api.MaxVersion, known.MaxVersion())
		}
		if api.MinVersion <= api.MaxVersion {
			offered = append(offered, api)
		}
	}
	versions.ApiKeys = offered
	reply.Changed = true
}
