package demo

import (
	"encoding/binary"
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// intercepted lists the requests that the cluster looks at before kfake does.
var intercepted = []kmsg.Key{
	kmsg.Metadata, kmsg.CreateTopics, kmsg.CreatePartitions, kmsg.AlterConfigs, kmsg.IncrementalAlterConfigs, kmsg.DeleteRecords, kmsg.DeleteGroups,
}

// replyEdit is given kfake's reply to one request, as a whole frame, and returns the frame for the client.
type replyEdit func(frame []byte) []byte

// intercept is given a request as a whole frame. It returns the frame for kfake, and what to do with the reply, if anything.
func (b *Brokers) intercept(frame []byte) (forward []byte, correlation int32, edit replyEdit) {
	r := kbin.Reader{Src: frame[sizeField:]}
	request, version := kmsg.RequestForKey(r.Int16()), r.Int16()
	correlation = r.Int32()
	r.NullableString()
	request.SetVersion(version)
	if request.IsFlexible() {
		kmsg.SkipTags(&r)
	}
	if version < 0 || version > request.MaxVersion() || request.ReadFrom(r.Src) != nil {
		return frame, correlation, nil
	}
	var addRefusals func(kmsg.Response)
	b.whileOpen(func() { addRefusals = validate(b.Fake, request) })
	forward = withSize(request.AppendTo(slices.Clone(frame[:len(frame)-len(r.Src)])))
	key := kmsg.Key(request.Key())
	staged := key == kmsg.Metadata && b.ReplicationSimulator.active.Load() > 0
	deletes := b.deletions != nil && (key == kmsg.DeleteRecords || key == kmsg.DeleteGroups)
	if addRefusals == nil && !staged && !deletes {
		return forward, correlation, nil
	}
	return forward, correlation, editReply(request.ResponseKind(), func(reply kmsg.Response) {
		if addRefusals != nil {
			addRefusals(reply)
		}
		if staged {
			b.ReplicationSimulator.editMetadata(reply.(*kmsg.MetadataResponse))
		}
		if deletes {
			b.saveDeletions(deletedGroups(reply)...)
		}
	})
}

func editReply(reply kmsg.Response, change func(kmsg.Response)) replyEdit {
	return func(frame []byte) []byte {
		r := kbin.Reader{Src: frame[sizeField+correlationField:]}
		if reply.IsFlexible() {
			kmsg.SkipTags(&r)
		}
		if reply.ReadFrom(r.Src) != nil {
			return frame
		}
		change(reply)
		return withSize(reply.AppendTo(slices.Clone(frame[:len(frame)-len(r.Src)])))
	}
}

func withSize(frame []byte) []byte {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-sizeField))
	return frame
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
