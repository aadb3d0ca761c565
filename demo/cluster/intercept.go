package cluster

import (
	"encoding/binary"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cluster/cleaner"
	"batchscope/demo/cluster/conform"
	"batchscope/kafka/traffic/wire"
)

// isIntercepted reports whether the cluster looks at an API's requests before kfake does.
func isIntercepted(api kmsg.Key) bool {
	return conform.Covers(api) || api == kmsg.DeleteGroups ||
		slices.Contains(controllerAPIs, api) || slices.Contains(shareAPIs, api)
}

// replyEdit is given kfake's reply to one request, as a whole frame, and returns the frame for the client.
type replyEdit func(frame []byte) ([]byte, conform.Outcome)

// intercept is given a request as its header and its whole frame, and the address at which it arrived.
// It returns the frame for kfake, and what to do with the reply, if anything.
func (b *Brokers) intercept(header wire.Header, frame []byte, address string) (forward []byte, edit replyEdit) {
	key := header.API
	if !isIntercepted(key) {
		return frame, nil
	}
	request := header.Request()
	if request == nil {
		return frame, nil
	}
	broker := int32(slices.Index(b.Addresses, address))
	if broker != b.controller() && slices.Contains(controllerAPIs, key) {
		return frame, b.forwardToController(frame)
	}
	exchange := b.corrector.Correct(broker, request)
	forward = frame
	if exchange.Changed {
		forward = wire.Reframe(frame[:len(frame)-len(header.Body)], request)
		// A rule may have changed the version, which follows the API key.
		const versionAt = wire.SizeField + 2
		binary.BigEndian.PutUint16(forward[versionAt:], uint16(request.GetVersion()))
	}
	staged := key == kmsg.Metadata && b.ReplicationSimulator.active.Load() > 0
	deletes := b.deletions != nil && (key == kmsg.DeleteRecords || key == kmsg.DeleteGroups)
	shares := b.shareGroups != nil && slices.Contains(shareAPIs, key)
	if !exchange.NeedsReply() && !staged && !deletes && !shares {
		return forward, nil
	}
	return forward, editReply(request.ResponseKind(), func(reply kmsg.Response) conform.Outcome {
		if described, ok := reply.(*kmsg.DescribeConfigsResponse); ok {
			cleaner.ShowOwnConfigs(described)
		}
		outcome := exchange.CorrectReply(reply)
		if staged {
			b.ReplicationSimulator.editMetadata(reply.(*kmsg.MetadataResponse))
		}
		if deletes {
			b.saveDeletions(deletedGroups(reply)...)
		}
		if shares && b.saveShareGroups(request) != nil {
			return conform.HangUp
		}
		return outcome
	})
}

func editReply(reply kmsg.Response, change func(kmsg.Response) conform.Outcome) replyEdit {
	return func(frame []byte) ([]byte, conform.Outcome) {
		header, err := wire.DecodeReply(frame, reply)
		if err != nil {
			return frame, conform.Send
		}
		outcome := change(reply)
		return wire.Reframe(header, reply), outcome
	}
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
