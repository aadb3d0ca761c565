package proxy

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
)

// askVersions finds out which versions a broker supports, after it has closed a connection in place of a reply.
// The client may never have asked for them. Once a broker has answered, none is asked again for a minute.
func (p *Proxy) askVersions(address string) {
	const answerWithin, askAgainAfter = 2 * time.Second, time.Minute
	if !p.askingVersions.TryLock() {
		return
	}
	if time.Since(p.versionsTold) < askAgainAfter {
		p.askingVersions.Unlock()
		return
	}
	p.serving.Go(func() {
		defer task.Guard()
		defer p.askingVersions.Unlock()
		ctx, cancel := context.WithTimeout(p.life, answerWithin)
		defer cancel()
		// A broker that does not answer this either is down, which explains the closed connection.
		reply, _ := p.askAlone(ctx, address, &kmsg.ApiVersionsRequest{})
		if versions, answered := reply.(*kmsg.ApiVersionsResponse); answered && versions.ErrorCode == 0 {
			p.versionsTold = time.Now()
			p.tracer.tell(event.Event{Versions: describeVersions(versions)})
		}
	})
}

func describeVersions(reply *kmsg.ApiVersionsResponse) *event.Versions {
	ranges := map[string]event.VersionRange{}
	for _, api := range reply.ApiKeys {
		if key := kmsg.Key(api.ApiKey); key.Request() != nil {
			ranges[key.Name()] = event.VersionRange{Min: api.MinVersion, Max: api.MaxVersion}
		}
	}
	return &event.Versions{Ranges: ranges}
}
