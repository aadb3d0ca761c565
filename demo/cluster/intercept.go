package cluster

import (
	"encoding/binary"
	"errors"
	"net"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cluster/cleaner"
	"batchscope/demo/cluster/conform"
	"batchscope/demo/cluster/replication"
	"batchscope/kafka/traffic/wire"
)

// isIntercepted reports whether the cluster decodes an API's requests before kfake does.
func isIntercepted(api kmsg.Key) bool {
	return conform.Covers(api) || replication.Covers(api) || slices.Contains(shareAPIs, api)
}

// intercept takes a request through package conform and package replication to kfake, and its reply back.
// It returns the frame for the client, or nil if the client expects none.
func (c *connection) intercept(header wire.Header, frame []byte) ([]byte, error) {
	b := c.port.brokers
	if conform.IsRemoved(header.API, header.Version) {
		return nil, net.ErrClosed
	}
	if !isIntercepted(header.API) || !header.Readable() {
		reply, err := c.roundTrip(c.port.id, header.API, frame)
		if err == nil && header.API == kmsg.Fetch {
			reply = c.fetches.Correct(c.wanted, header, reply)
		}
		return reply, err
	}
	request := header.Request()
	if request == nil {
		return nil, errNotKafka
	}
	exchange := b.corrector.Correct(c.port.id, request)
	call := &replication.Call{Broker: c.port.id, Request: request, Changed: exchange.Changed}
	call.Forward = func(node int32) (kmsg.Response, error) { return c.forward(node, header, frame, call) }
	call.Refuse = func(code *kerr.Error) (kmsg.Response, error) {
		return decodeReply(wire.ErrorReply(header, code.Code, ""), request)
	}
	reply, err := b.replication.Serve(c.wanted, call)
	if unread, ok := errors.AsType[unreadReply](err); ok {
		return unread, nil
	}
	if err != nil {
		return nil, err
	}
	if described, ok := reply.(*kmsg.DescribeConfigsResponse); ok {
		cleaner.ShowOwnConfigs(described)
	}
	outcome := exchange.CorrectReply(reply)
	if err := b.applyEffects(request, reply); err != nil {
		return nil, err
	}
	switch outcome {
	case conform.Withhold:
		return nil, nil
	case conform.HangUp:
		return nil, net.ErrClosed
	}
	return wire.ReplyFrame(header, reply), nil
}

// forward sends the client's own frame, unless the request has been changed.
func (c *connection) forward(
	node int32, header wire.Header, frame []byte, call *replication.Call,
) (kmsg.Response, error) {
	if call.Changed {
		frame = wire.Reframe(frame[:len(frame)-len(header.Body)], call.Request)
		// A rule may have changed the version, which follows the API key.
		const versionAt = wire.SizeField + 2
		binary.BigEndian.PutUint16(frame[versionAt:], uint16(call.Request.GetVersion()))
	}
	reply, err := c.roundTrip(node, header.API, frame)
	if err != nil {
		return nil, err
	}
	return decodeReply(reply, call.Request)
}

// unreadReply is a frame that is not of the request's version, as when ApiVersions is refused. It is sent as it is.
type unreadReply []byte

func (unreadReply) Error() string { return "the reply cannot be decoded" }

func decodeReply(frame []byte, request kmsg.Request) (kmsg.Response, error) {
	if frame == nil {
		return nil, errors.New("the request cannot be answered")
	}
	reply := request.ResponseKind()
	if _, err := wire.DecodeReply(frame, reply); err != nil {
		return nil, unreadReply(frame)
	}
	return reply, nil
}

// applyEffects passes on and stores what a request has changed, before its reply is sent.
func (b *Brokers) applyEffects(request kmsg.Request, reply kmsg.Response) error {
	api := kmsg.Key(request.Key())
	switch api {
	case kmsg.DeleteRecords, kmsg.DeleteGroups:
		b.saveDeletions(deletedGroups(reply)...)
	case kmsg.AlterConfigs, kmsg.IncrementalAlterConfigs:
		// If this fails, the cleaner's next round reads them.
		_ = b.cleaner.ReadDefaults(b.serving)
		b.replication.ConfigsChanged()
	}
	if b.shareGroups != nil && slices.Contains(shareAPIs, api) {
		return b.saveShareGroups(request)
	}
	return nil
}

func deletedGroups(reply kmsg.Response) (names []string) {
	if reply, ok := reply.(*kmsg.DeleteGroupsResponse); ok {
		for _, group := range reply.Groups {
			if group.ErrorCode == 0 {
				names = append(names, group.Group)
			}
		}
	}
	return names
}
