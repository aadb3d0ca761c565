package cluster_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

// acceptNext reads one record as a member of the share group, and returns its value.
func (s stored) acceptNext(t *testing.T, group, topic string) string {
	t.Helper()
	member := s.Client(kgo.ShareGroup(group), kgo.ConsumeTopics(topic), kgo.ShareMaxRecords(1), kgo.ShareMaxRecordsStrict())
	defer member.Close()
	fetches := member.PollRecords(t.Context(), 1)
	kafkatest.Must(t, fetches.Err())
	fetches.Records()[0].Ack(kgo.AckAccept)
	kafkatest.Must(t, member.FlushAcks(t.Context()))
	return string(fetches.Records()[0].Value)
}

func TestAShareGroupGoesOnFromItsStartOffsetAfterAKill(t *testing.T) {
	t.Parallel()
	s := startIn(t, t.TempDir())
	s.Remake("t", 1)
	s.Write("t", kafkatest.Values(0, "a", "b", "c")...)
	s.ShareFromStart("workers")
	s = s.killed(t)
	kafkatest.Equal(t, "by the group's config", s.acceptNext(t, "workers", "t"), "a")
	s = s.killed(t).killed(t)
	kafkatest.Equal(t, "after two kills", s.acceptNext(t, "workers", "t"), "b")
	s.close()
	s = startIn(t, s.dir).killed(t)
	kafkatest.Equal(t, "after a restart and a kill", s.acceptNext(t, "workers", "t"), "c")

	s.DeleteTopic("t")
	s.Remake("t", 1)
	request := kmsg.NewPtrDescribeShareGroupOffsetsRequest()
	request.Groups = []kmsg.DescribeShareGroupOffsetsRequestGroup{{GroupID: "workers"}}
	reply, err := request.RequestWith(t.Context(), s.killed(t).Client())
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "topics with offsets after the deletion", len(reply.Groups[0].Topics), 0)
}
