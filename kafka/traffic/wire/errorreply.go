package wire

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrorReply makes the frame of a broker that answers all that a request names with an error code.
// It gives nil if the request cannot be read, or if its reply has no place for the code.
func ErrorReply(h Header, code int16, message string) []byte {
	request := h.Request()
	if request == nil {
		return nil
	}
	// The parts of a reply are nested to these depths: the whole, and then for example groups, topics and partitions.
	depths := []int{0, 1, 2, 3}
	if isForEachPart(h.API, code) {
		slices.Reverse(depths)
	}
	for _, depth := range depths {
		// Many versions leave out an error field that others have. Only the bytes show whether the code is in them.
		frame := ReplyFrame(h, failure{code, message}.answer(request, depth))
		if !bytes.Equal(frame, ReplyFrame(h, failure{0, message}.answer(request, depth))) {
			return frame
		}
	}
	return nil
}

// isForEachPart reports whether a broker gives a code for each topic or partition, although the reply also has a field
// for the whole request. Clients treat the two differently.
func isForEachPart(api kmsg.Key, code int16) bool {
	name := errorName(code)
	switch api {
	case kmsg.Fetch, kmsg.ShareFetch, kmsg.ShareAcknowledge:
		return !strings.Contains(name, "SESSION") && !strings.Contains(name, "GROUP")
	case kmsg.Metadata:
		return code != kerr.RebootstrapRequired.Code
	case kmsg.OffsetFetch:
		return code == kerr.UnstableOffsetCommit.Code || strings.Contains(name, "TOPIC")
	}
	return false
}

type failure struct {
	code    int16
	message string
}

// answer makes a reply that has the code in each of its parts at one depth.
func (f failure) answer(request kmsg.Request, depth int) kmsg.Response {
	reply := request.ResponseKind()
	f.fill(reflect.ValueOf(reply).Elem(), partsOf(request), depth)
	if quotas, ok := reply.(*kmsg.AlterClientQuotasResponse); ok && depth > 0 {
		for i, entry := range request.(*kmsg.AlterClientQuotasRequest).Entries {
			for _, entity := range entry.Entity {
				named := kmsg.AlterClientQuotasResponseEntryEntity{Type: entity.Type, Name: entity.Name}
				quotas.Entries[i].Entity = append(quotas.Entries[i].Entity, named)
			}
		}
	}
	return reply
}

// requestParts holds what a request asks about, under the names of its reply's lists.
type requestParts struct {
	Coordinators, TransactionStates, Groups, Results []string
	Topics                                           []topicPart
}

type topicPart struct {
	Topic      string
	Partitions []int32
}

// partsOf gives a struct whose lists have the names of those in the reply.
// For most requests that is the request itself.
func partsOf(request kmsg.Request) reflect.Value {
	var parts requestParts
	switch request := request.(type) {
	case *kmsg.FindCoordinatorRequest:
		parts.Coordinators = request.CoordinatorKeys
	case *kmsg.DescribeTransactionsRequest:
		parts.TransactionStates = request.TransactionalIDs
	case *kmsg.ShareGroupDescribeRequest:
		parts.Groups = request.GroupIDs
	case *kmsg.CreateACLsRequest:
		parts.Results = make([]string, len(request.Creations))
	case *kmsg.DeleteACLsRequest:
		parts.Results = make([]string, len(request.Filters))
	case *kmsg.DeleteTopicsRequest:
		if len(request.TopicNames) == 0 {
			return reflect.ValueOf(request).Elem()
		}
		for _, name := range request.TopicNames {
			parts.Topics = append(parts.Topics, topicPart{Topic: name})
		}
	case *kmsg.AlterReplicaLogDirsRequest:
		for _, dir := range request.Dirs {
			for _, topic := range dir.Topics {
				parts.Topics = append(parts.Topics, topicPart{topic.Topic, topic.Partitions})
			}
		}
	case *kmsg.AlterUserSCRAMCredentialsRequest:
		for _, deletion := range request.Deletions {
			parts.Results = append(parts.Results, deletion.Name)
		}
		for _, upsertion := range request.Upsertions {
			parts.Results = append(parts.Results, upsertion.Name)
		}
		slices.Sort(parts.Results)
		parts.Results = slices.Compact(parts.Results)
	default:
		return reflect.ValueOf(request).Elem()
	}
	return reflect.ValueOf(parts)
}

// These fields say which part of a request a part of its reply is about.
var naming = []string{
	"Topic", "TopicID", "Partition", "Group", "GroupID", "ResourceType", "ResourceName", "User", "Key", "TransactionalID",
}

// fill gives a part of a reply the names of the request's part, and the code if depth is 0. Otherwise it goes on to the
// lists that the two have in common.
func (f failure) fill(reply, request reflect.Value, depth int) {
	for field, into := range reply.Fields() {
		// A request may have only a list of names or numbers where its reply has a list of structs.
		from := request
		if request.Kind() == reflect.Struct {
			from = request.FieldByName(field.Name)
		}
		switch {
		case field.Name == "ErrorCode" && depth == 0:
			into.SetInt(int64(f.code))
		case field.Name == "ErrorMessage" && depth == 0 && f.message != "":
			copyName(into, reflect.ValueOf(f.message))
		case slices.Contains([]string{"BaseOffset", "HighWatermark", "NodeID", "Port"}, field.Name):
			into.SetInt(-1)
		case field.Type == reflect.TypeFor[[]byte]():
			// Java refuses null for some of these.
			into.SetBytes([]byte{})
		case !from.IsValid():
		case slices.Contains(naming, field.Name):
			copyName(into, from)
		case depth > 0 && from.Kind() == reflect.Slice && into.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct:
			into.Set(reflect.MakeSlice(field.Type, from.Len(), from.Len()))
			for i := range from.Len() {
				into.Index(i).Addr().Interface().(interface{ Default() }).Default()
				f.fill(into.Index(i), from.Index(i), depth-1)
			}
		}
	}
}

// copyName allows for a name that may be null in the reply and not in the request. It passes over any other difference.
func copyName(into, from reflect.Value) {
	switch into.Type() {
	case from.Type():
		into.Set(from)
	case reflect.PointerTo(from.Type()):
		into.Set(reflect.New(from.Type()))
		into.Elem().Set(from)
	}
}
