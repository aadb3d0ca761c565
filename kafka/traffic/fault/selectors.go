package fault

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

const apiHeartbeat = "Heartbeat"

// partitionedAPIs are the requests that topic= and partition= can select.
var partitionedAPIs = []string{event.APIProduce, event.APIFetch, event.APICommit, kmsg.ListOffsets.Name()}

// checkSelectors refuses the selectors that no request of the rule's API could match.
func (r Rule) checkSelectors() error {
	if apis := kindNamed(r.Kind).apis; apis != nil && !slices.Contains(apis, r.API) {
		return fmt.Errorf("%s applies only to %s requests, so leave out api=", r.Kind, strings.Join(apis, " and "))
	}
	if r.selectsPartitions() && !slices.Contains(partitionedAPIs, r.API) {
		return fmt.Errorf("topic= and partition= require api=produce, fetch, commit or ListOffsets, not %s", r.API)
	}
	if r.Group != "" && r.API != event.APIFetch && !namesGroup(r.API) {
		return fmt.Errorf("group= does not apply to %s requests; use it with api=fetch, commit or heartbeat", r.API)
	}
	return nil
}

func (r Rule) isFor(client event.Client) bool {
	switch {
	case r.Client == nil:
		return true
	case r.Program != "":
		return *r.Client == client.ID && r.Program == client.Program
	}
	return *r.Client == client.ID || client.Program != "" && *r.Client == client.Program
}

// isAPI reports whether a request is one of those that a rule's API stands for.
func isAPI(h wire.Header, api string) bool {
	name := h.Name()
	switch api {
	case apiHeartbeat, event.APICommit:
		return strings.HasSuffix(name, api)
	case event.APIFetch:
		return name == api || name == event.APIShareFetch
	}
	return name == api
}

func (r Rule) selectsPartitions() bool { return r.Topic != "" || r.Partition != nil }

// selectsInRequest reports whether the rule must know the partitions that a request is for.
func (r Rule) selectsInRequest() bool {
	return r.selectsPartitions() && !kindNamed(r.Kind).selectsInReply
}

func (r Rule) selects(tp event.TopicPartition) bool {
	return (r.Topic == "" || r.Topic == tp.Topic) && (r.Partition == nil || *r.Partition == tp.Partition)
}

// selectFrom returns those of a request's partitions that topic= and partition= name.
func (r Rule) selectFrom(call *wire.Call, parts []wire.Part) []wire.Part {
	var selected []wire.Part
	for _, part := range parts {
		if r.selects(call.Locate(part)) {
			selected = append(selected, part)
		}
	}
	return selected
}

// place is what topic= and partition= select, for a sentence.
func (r Rule) place() string {
	switch {
	case r.Partition == nil:
		return fmt.Sprintf("topic %q", r.Topic)
	case r.Topic == "":
		return fmt.Sprint("partition ", *r.Partition)
	}
	return fmt.Sprintf("partition %d of topic %q", *r.Partition, r.Topic)
}

// showsMembership reports whether a request shows that its client consumes for the group that it names.
func showsMembership(h wire.Header) bool {
	return h.API == kmsg.JoinGroup || isAPI(h, apiHeartbeat) || isAPI(h, event.APICommit)
}

// namesGroup reports whether the requests of an API have a field for a group.
func namesGroup(api string) bool {
	for key := range kmsg.Key(kmsg.MaxKey + 1) {
		if key.Name() == api {
			return key == kmsg.FindCoordinator || groupField(key.Request()).IsValid()
		}
	}
	return false
}

// groupField finds the field that most requests for one group have, and for which kmsg has no interface.
func groupField(request kmsg.Request) reflect.Value {
	return reflect.ValueOf(request).Elem().FieldByNameFunc(func(name string) bool {
		return name == "Group" || name == "GroupID"
	})
}

// isForGroup reports whether a request names a group.
func isForGroup(request kmsg.Request, group string) bool {
	switch request := request.(type) {
	case nil:
		return false
	case *kmsg.FindCoordinatorRequest:
		const ofGroup = 0
		named := request.CoordinatorKey == group || slices.Contains(request.CoordinatorKeys, group)
		return named && request.CoordinatorType == ofGroup
	case *kmsg.OffsetFetchRequest:
		isGroup := func(g kmsg.OffsetFetchRequestGroup) bool { return g.Group == group }
		return request.Group == group || slices.ContainsFunc(request.Groups, isGroup)
	}
	name := reflect.Indirect(groupField(request))
	return name.IsValid() && name.String() == group
}
