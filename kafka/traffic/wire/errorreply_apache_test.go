//go:build apache

package wire_test

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/wire"
)

// populate gives every list one item, and every name and partition a value that can be recognized in a reply.
func populate(value reflect.Value, name string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString("given" + name)
	case reflect.Int8:
		// Java refuses ACLs whose kinds are unknown or stand for any.
		if strings.HasPrefix(value.Type().Name(), "ACL") {
			value.SetInt(3)
		}
	case reflect.Int32:
		if strings.HasPrefix(name, "Partition") {
			value.SetInt(4711)
		}
	case reflect.Array:
		value.Index(0).SetUint(7)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		populate(value.Elem(), name)
	case reflect.Slice:
		if value.Type().Elem().Kind() != reflect.Uint8 {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			populate(value.Index(0), name)
		}
	case reflect.Struct:
		if defaults, has := value.Addr().Interface().(interface{ Default() }); has {
			defaults.Default()
		}
		for field, inner := range value.Fields() {
			if !slices.Contains([]string{"UnknownTags", "ClusterID", "ReplicaState", "ReplicaDirectoryID"}, field.Name) {
				populate(inner, field.Name)
			}
		}
	}
}

// names finds the names, ids and partitions that populate has given, in a reply as Java prints it.
var names = regexp.MustCompile(`'given\w+'|=4711|=BwAAAAAAAAAAAAAAAAAAAA`)

// refusesAsAWhole reports whether a reply, as Java prints it, has an error code outside all of its lists.
func refusesAsAWhole(reply string) bool {
	for list := regexp.MustCompile(`\[[^][]*\]`); list.MatchString(reply); {
		reply = list.ReplaceAllString(reply, "")
	}
	return strings.Contains(reply, "errorCode=31")
}

func TestJavaReadsEveryErrorReplyAsItWouldABrokers(t *testing.T) {
	t.Parallel()
	code := kerr.ClusterAuthorizationFailed
	java := kafkatest.StartClient(t, "ErrorReplies.java", code.Message)
	var sent []wire.Header
	for key := range kmsg.Key(kmsg.MaxKey + 1) {
		for version := int16(0); key.Request() != nil && version <= key.Request().MaxVersion(); version++ {
			request := key.Request()
			populate(reflect.ValueOf(request).Elem(), "")
			if produce, is := request.(*kmsg.ProduceRequest); is {
				produce.Acks, produce.Topics[0].Partitions[0].Records = -1, []byte{}
			}
			request.SetVersion(version)
			frame := kmsg.NewRequestFormatter().AppendRequest(nil, request, 1)
			h, ok := wire.ReadHeader(frame)
			if !ok || h.IsLogin() {
				continue
			}
			reply := wire.ErrorReply(h, code.Code, "refused")
			java.Send(fmt.Sprintf("%x %x", frame[wire.SizeField:], reply[min(len(reply), wire.SizeField):]))
			sent = append(sent, h)
		}
	}
	java.Finish()
	lines := strings.Split(strings.TrimSpace(java.Output()), "\n")
	kafkatest.Equal(t, "Java's answers", len(lines), len(sent))
	compared := map[kmsg.Key]bool{}
	for i, h := range sent {
		ours, brokers, _ := strings.Cut(lines[i], "\t")
		// Java no longer has some versions, and a few replies have no place for a code.
		if ours == "skipped" || !strings.Contains(brokers, "rrorCode=31") {
			continue
		}
		compared[h.API] = true
		perPartition := slices.Contains([]kmsg.Key{kmsg.Fetch, kmsg.ShareFetch, kmsg.ShareAcknowledge, kmsg.Metadata}, h.API)
		alike := slices.Equal(names.FindAllString(ours, -1), names.FindAllString(brokers, -1))
		if refusesAsAWhole(brokers) {
			alike = refusesAsAWhole(ours) != perPartition
		}
		if !alike || !strings.Contains(ours, "rrorCode=31") {
			t.Errorf("Java reads the reply to %s v%d as\n%s\nand a broker would give\n%s", h.Name(), h.Version, ours, brokers)
		}
	}
	for _, api := range []kmsg.Key{
		kmsg.Produce, kmsg.Fetch, kmsg.ShareFetch, kmsg.FindCoordinator, kmsg.DeleteTopics, kmsg.CreateACLs,
		kmsg.AlterClientQuotas, kmsg.AlterUserSCRAMCredentials,
	} {
		kafkatest.Equal(t, api.Name()+" was compared", compared[api], true)
	}
}
