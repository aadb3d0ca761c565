package cluster_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

func answers(t *testing.T, what string, got error, want *kerr.Error) {
	t.Helper()
	if code, _ := errors.AsType[*kerr.Error](got); code != want || code == nil && got != nil {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// These tests hold the embedded cluster to the answers that Apache Kafka gives under its tag.

func TestIllegalTopicsAreRefusedAsKafkaDoes(t *testing.T) {
	t.Parallel()
	b, ctx := kafkatest.New(t), t.Context()
	client := b.Client()
	for _, name := range []string{"", ".", "..", "a b", "a/b", "заказы", strings.Repeat("x", 250)} {
		_, err := b.Admin.CreateTopic(ctx, 1, 1, nil, name)
		answers(t, "creating "+name, err, kerr.InvalidTopicException)
		for _, create := range []bool{false, true} {
			request := kmsg.MetadataRequest{AllowAutoTopicCreation: create, Topics: []kmsg.MetadataRequestTopic{{Topic: &name}}}
			reply, err := request.RequestWith(ctx, client.SeedBrokers()[0])
			kafkatest.Must(t, err)
			kafkatest.Equal(t, "topics in the reply", len(reply.Topics), 1)
			answers(t, "metadata of "+name, kerr.ErrorForCode(reply.Topics[0].ErrorCode), kerr.InvalidTopicException)
		}
	}

	type topic = kmsg.CreateTopicsRequestTopic
	assigned := func(partitions ...[]int32) (all topic) {
		all.NumPartitions, all.ReplicationFactor = -1, -1
		for i, replicas := range partitions {
			all.ReplicaAssignment = append(all.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(i), Replicas: replicas})
		}
		return all
	}
	for what, c := range map[string]struct {
		topic topic
		want  *kerr.Error
	}{
		"the defaults":         {topic{NumPartitions: -1, ReplicationFactor: -1}, nil},
		"zero replicas":        {topic{NumPartitions: 1}, kerr.InvalidReplicationFactor},
		"-2 replicas":          {topic{NumPartitions: 1, ReplicationFactor: -2}, kerr.InvalidReplicationFactor},
		"four replicas":        {topic{NumPartitions: 1, ReplicationFactor: 4}, kerr.InvalidReplicationFactor},
		"zero partitions":      {topic{ReplicationFactor: 1}, kerr.InvalidPartitions},
		"-2 partitions":        {topic{NumPartitions: -2, ReplicationFactor: 1}, kerr.InvalidPartitions},
		"10,001 partitions":    {topic{NumPartitions: 10_001, ReplicationFactor: 1}, kerr.PolicyViolation},
		"an assignment":        {assigned([]int32{1, 2}, []int32{2, 1}), nil},
		"an unknown broker":    {assigned([]int32{1, 9}), kerr.InvalidReplicaAssignment},
		"a broker twice":       {assigned([]int32{1, 1}), kerr.InvalidReplicaAssignment},
		"an uneven assignment": {assigned([]int32{1, 2}, []int32{1}), kerr.InvalidReplicaAssignment},
		"a null config":        {topic{NumPartitions: 1, ReplicationFactor: 1, Configs: []kmsg.CreateTopicsRequestTopicConfig{{Name: "retention.ms"}}}, kerr.InvalidConfig},
	} {
		c.topic.Topic = kafkatest.Name("t")
		reply, err := (&kmsg.CreateTopicsRequest{Topics: []topic{c.topic}, TimeoutMillis: 30_000, ValidateOnly: true}).RequestWith(ctx, client)
		kafkatest.Must(t, err)
		answers(t, what, kerr.ErrorForCode(reply.Topics[0].ErrorCode), c.want)
	}

	legal := kafkatest.Name("t")
	created, err := b.Admin.CreateTopics(ctx, 2, 2, nil, "..", legal)
	kafkatest.Must(t, err)
	answers(t, "the illegal one of two", created[".."].Err, kerr.InvalidTopicException)
	answers(t, "the legal one of two", created[legal].Err, nil)
	b.AwaitPartitions(legal, 2)
	defer b.DeleteTopic(legal)
	for what, c := range map[string]struct {
		total    int32
		replicas []int32
		want     *kerr.Error
	}{
		"more":           {3, nil, nil},
		"as many":        {2, nil, kerr.InvalidPartitions},
		"fewer":          {1, nil, kerr.InvalidPartitions},
		"one replica":    {3, []int32{1}, kerr.InvalidReplicaAssignment},
		"a broker twice": {3, []int32{1, 1}, kerr.InvalidReplicaAssignment},
	} {
		grown := kmsg.CreatePartitionsRequestTopic{Topic: legal, Count: c.total}
		if c.replicas != nil {
			grown.Assignment = []kmsg.CreatePartitionsRequestTopicAssignment{{Replicas: c.replicas}}
		}
		reply, err := (&kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{grown}, TimeoutMillis: 30_000, ValidateOnly: true}).RequestWith(ctx, client)
		kafkatest.Must(t, err)
		answers(t, "partitions: "+what, kerr.ErrorForCode(reply.Topics[0].ErrorCode), c.want)
	}
}

func TestBadConfigsAreRefusedAsKafkaDoes(t *testing.T) {
	t.Parallel()
	b, ctx := kafkatest.New(t), t.Context()
	topic := b.Topic(1)
	for want, cases := range map[*kerr.Error][]string{
		nil: {
			"max.message.bytes=0", "retention.ms= 1000 ", "retention.bytes=-5", "cleanup.policy=compact, delete", "cleanup.policy=", "preallocate=TRUE",
			"min.cleanable.dirty.ratio=0.5", "segment.bytes=1048576", "leader.replication.throttled.replicas=0:1,1:2", "compression.gzip.level=-1",
		},
		kerr.InvalidConfig: {
			"max.message.bytes=x", "max.message.bytes=", "max.message.bytes=-1", "max.message.bytes=2147483648", "retention.ms=1h", "retention.ms=-2",
			"retention.ms=9223372036854775808", "min.insync.replicas=0", "cleanup.policy=Compact", "cleanup.policy=compact,", "compression.type=none",
			"compression.gzip.level=0", "preallocate=yes", "min.cleanable.dirty.ratio=1.5", "segment.bytes=1000", "message.timestamp.type=now",
			"leader.replication.throttled.replicas=1", "remote.storage.enable=true", "retention=1", "min.compaction.lag.ms=9;max.compaction.lag.ms=8",
		},
	} {
		for _, pairs := range cases {
			configs, changes := map[string]*string{}, []kadm.AlterConfig(nil)
			for pair := range strings.SplitSeq(pairs, ";") {
				name, value, _ := strings.Cut(pair, "=")
				configs[name], changes = &value, append(changes, kadm.AlterConfig{Name: name, Value: &value})
			}
			created, err := b.Admin.ValidateCreateTopics(ctx, 1, 1, configs, kafkatest.Name("t"))
			answers(t, "creating with "+pairs, cmp.Or(err, created.Error()), want)
			altered, err := b.Admin.ValidateAlterTopicConfigs(ctx, changes, topic)
			kafkatest.Must(t, err)
			answers(t, "setting "+pairs, altered[0].Err, want)
			altered, err = b.Admin.ValidateAlterTopicConfigsState(ctx, changes, topic)
			kafkatest.Must(t, err)
			answers(t, "replacing all with "+pairs, altered[0].Err, want)
		}
	}
	for name, want := range map[string]*kerr.Error{"cleanup.policy=compact": nil, "cleanup.policy=x": kerr.InvalidConfig, "retention.ms=1": kerr.InvalidConfig} {
		name, value, _ := strings.Cut(name, "=")
		altered, err := b.Admin.ValidateAlterTopicConfigs(ctx, []kadm.AlterConfig{{Op: kadm.AppendConfig, Name: name, Value: &value}}, topic)
		kafkatest.Must(t, err)
		answers(t, "appending "+value+" to "+name, altered[0].Err, want)
	}

	spaced := b.Topic(1, "max.message.bytes= 1000 ")
	b.Write(spaced, kafkatest.Values(0, "fits")...)
	compacted := b.Topic(1, "cleanup.policy=compact")
	deleted, err := b.Admin.DeleteRecords(ctx, kadm.Offsets{compacted: {0: {Topic: compacted}}})
	answers(t, "deleting from a compacted topic", cmp.Or(err, deleted.Error()), kerr.PolicyViolation)
}
