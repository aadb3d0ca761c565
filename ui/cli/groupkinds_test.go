package cli_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

func TestAShareGroupHasLagAndIsGuardedWhileItHasMembers(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group, sh := b.Topic(1), kafkatest.Name("g"), on(t, b)
	b.ShareFromStart(group)
	b.Write(topic, kafkatest.Values(0, "a", "b", "c")...)
	member := b.Client(kgo.ShareGroup(group), kgo.ConsumeTopics(topic), kgo.ShareMaxRecords(1), kgo.ShareMaxRecordsStrict(), kgo.ClientID("worker"))
	member.PollRecords(t.Context(), 1).Records()[0].Ack(kgo.AckAccept)
	kafkatest.Must(t, member.FlushAcks(t.Context()))

	// Apache Kafka can take longer to give start offsets than the command waits.
	var lag result
	kafkatest.Eventually(t, func() error {
		if lag = sh.run("lag", "--topic", topic, "--max", "0", "--json"); !strings.Contains(lag.err, "behind") {
			return errors.New(lag.err)
		}
		return nil
	})
	lag.exits(1, "is 2 behind").objects()[0].has(t, `type="share"`, "lag=2", `client_id="worker"`)
	sh.run("groups", "reset", group, "--topic", topic, "--to", "end", "--yes").exits(1, "member")
	sh.run("groups", "delete", group, "--yes").exits(1, "member")
	member.Close()
	sh.run("groups", "reset", group, "--topic", topic, "--to", "end", "--yes").exits(0)
	sh.run("lag", group, "--max", "0", "--json").exits(0).objects()[0].has(t, "committed=3", "member=null")
	sh.run("groups", "delete", group, "--yes").exits(0)
}

func TestAGroupOfANewerTypeIsNamedAndFailsTheLagCheck(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic, sh := b.Topic(1), on(t, b)
	b.Fake.ControlKey(kmsg.ListGroups.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		reply := request.ResponseKind().(*kmsg.ListGroupsResponse)
		reply.Groups = []kmsg.ListGroupsResponseGroup{{Group: "future", ProtocolType: "relay", GroupState: "Stable", GroupType: "relay"}}
		return reply, nil, true
	})
	for _, scope := range [][]string{nil, {"future"}, {"--topic", topic}} {
		sh.run(append([]string{"lag", "--max", "1000"}, scope...)...).exits(1, "future", "cannot describe")
	}
	sh.run("groups", "reset", "future", "--topic", topic, "--to", "end", "--yes").exits(1, "cannot describe")
}

func TestAShareGroupWhoseOffsetsCannotBeReadHasNoLagFigure(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic, sh := b.Topic(1), on(t, b)
	b.ShareFromStart("workers")
	b.Write(topic, kafkatest.Values(0, "a", "b", "c")...)
	member := b.Client(kgo.ShareGroup("workers"), kgo.ConsumeTopics(topic))
	kafkatest.Must(t, member.PollRecords(t.Context(), 1).Err())
	b.FailStartOffsets("workers")

	lag := sh.run("lag", "workers", "--max", "0", "--json").exits(1, "UNKNOWN_SERVER_ERROR")
	lag.objects()[0].has(t, "lag=null", "unread=null", `status="unknown"`)
	if strings.Contains(lag.err, "behind") {
		t.Fatalf("it gives a figure that was not read:\n%s", lag.err)
	}
}
