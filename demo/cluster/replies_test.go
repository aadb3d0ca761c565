package cluster_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

// These tests send requests at fixed versions and look at what franz-go would hide, such as null against empty.
// Under its tag, Apache Kafka must pass them too.

func dialAndSend(t *testing.T, broker string, request kmsg.Request) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", broker)
	kafkatest.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = conn.Write(kmsg.NewRequestFormatter().AppendRequest(nil, request, 1))
	kafkatest.Must(t, err)
	return conn
}

// ask sends a request to one broker, at the version that it has.
func ask[Reply kmsg.Response](t *testing.T, broker string, request kmsg.Request) Reply {
	t.Helper()
	conn := dialAndSend(t, broker, request)
	defer conn.Close()
	var size uint32
	kafkatest.Must(t, binary.Read(conn, binary.BigEndian, &size))
	frame := make([]byte, size)
	_, err := io.ReadFull(conn, frame)
	kafkatest.Must(t, err)
	reply, body := request.ResponseKind(), frame[4:]
	if reply.IsFlexible() && reply.Key() != kmsg.ApiVersions.Int16() {
		body = body[1:]
	}
	kafkatest.Must(t, reply.ReadFrom(body))
	return reply.(Reply)
}

func addressOf(t *testing.T, b *kafkatest.Broker, node int32) string {
	t.Helper()
	cluster, err := b.Admin.BrokerMetadata(t.Context())
	kafkatest.Must(t, err)
	for _, broker := range cluster.Brokers {
		if broker.NodeID == node {
			return net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port)))
		}
	}
	t.Fatalf("there is no broker %d", node)
	return ""
}

func TestOnlyNewClientsAreToldOfFeaturesThatStartAtZero(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	for version, want := range map[int16]bool{3: false, 4: true} {
		reply := ask[*kmsg.ApiVersionsResponse](t, b.Addresses[0],
			&kmsg.ApiVersionsRequest{Version: version, ClientSoftwareName: "test", ClientSoftwareVersion: "1"})
		told := slices.ContainsFunc(reply.SupportedFeatures,
			func(feature kmsg.ApiVersionsResponseSupportedFeature) bool { return feature.MinVersion == 0 })
		kafkatest.Equal(t, "told of a range from 0", told, want)
		kafkatest.Equal(t, "the first version of Produce", reply.ApiKeys[0].MinVersion, 0)
		kafkatest.Equal(t, "telemetry", slices.ContainsFunc(reply.ApiKeys,
			func(api kmsg.ApiVersionsResponseApiKey) bool { return api.ApiKey == kmsg.PushTelemetry.Int16() }), false)
	}
}

func TestAnyBrokerCreatesATopicAndGivesEachConfigASource(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	for _, broker := range b.Addresses {
		topic := kmsg.CreateTopicsRequestTopic{
			Topic: kafkatest.Name("t"), NumPartitions: 1, ReplicationFactor: 1,
			Configs: []kmsg.CreateTopicsRequestTopicConfig{{Name: "cleanup.policy", Value: new("compact")}},
		}
		created := ask[*kmsg.CreateTopicsResponse](t, broker, &kmsg.CreateTopicsRequest{
			Version: 7, Topics: []kmsg.CreateTopicsRequestTopic{topic}, TimeoutMillis: 30_000,
		}).Topics[0]
		answers(t, "creating", kerr.ErrorForCode(created.ErrorCode), nil)
		got := map[string]string{}
		for _, config := range created.Configs {
			got[config.Name] = *config.Value + " " + kmsg.ConfigSource(config.Source).String()
		}
		kafkatest.Equal(t, "configs", len(got), 37)
		kafkatest.Equal(t, "the one that is set", got["cleanup.policy"], "compact DYNAMIC_TOPIC_CONFIG")
		kafkatest.Equal(t, "a default", got["delete.retention.ms"], "86400000 DEFAULT_CONFIG")
		b.DeleteTopic(topic.Topic)
	}
}

func TestADescribedPartitionHasNoNullLists(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	partition := ask[*kmsg.DescribeTopicPartitionsResponse](t, b.Addresses[0], &kmsg.DescribeTopicPartitionsRequest{
		Topics: []kmsg.DescribeTopicPartitionsRequestTopic{{Topic: b.Topic(1)}}, ResponsePartitionLimit: 10,
	}).Topics[0].Partitions[0]
	kafkatest.Equal(t, "eligible leaders", partition.EligibleLeaderReplicas, []int32{})
	kafkatest.Equal(t, "last known eligible leaders", partition.LastKnownELR, []int32{})
}

func TestAShareFetchWithNothingToGiveHasEmptyRecords(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	reply := ask[*kmsg.ShareFetchResponse](t, addressOf(t, b, b.Leader(topic, 0)), &kmsg.ShareFetchRequest{
		Version: 1, GroupID: new("sharers"), MemberID: new("member"),
		Topics: []kmsg.ShareFetchRequestTopic{{
			TopicID: b.Fake.TopicInfo(topic).TopicID, Partitions: []kmsg.ShareFetchRequestTopicPartition{{}},
		}},
	})
	kafkatest.Equal(t, "records", reply.Topics[0].Partitions[0].Records, []byte{})
}

func TestOldMetadataRequestsCreateTopicsAndListAllOfThem(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	for version := range int16(4) {
		name := kafkatest.Name("t")
		request := &kmsg.MetadataRequest{Version: version, Topics: []kmsg.MetadataRequestTopic{{Topic: &name}}}
		kafkatest.Eventually(t, func() error {
			return kerr.ErrorForCode(ask[*kmsg.MetadataResponse](t, b.Addresses[0], request).Topics[0].ErrorCode)
		})
		all := ask[*kmsg.MetadataResponse](t, b.Addresses[0], &kmsg.MetadataRequest{Version: 0})
		kafkatest.Equal(t, "listed by version 0", slices.ContainsFunc(all.Topics,
			func(topic kmsg.MetadataResponseTopic) bool { return *topic.Topic == name }), true)
		b.DeleteTopic(name)
	}
}

func TestAGroupThatDoesNotExistHasNoCommits(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group := b.Topic(1), kafkatest.Name("g")
	for _, version := range []int16{1, 7, 8} {
		request := &kmsg.OffsetFetchRequest{
			Version: version, Group: group, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: topic, Partitions: []int32{0}}},
			Groups: []kmsg.OffsetFetchRequestGroup{{
				Group: group, Topics: []kmsg.OffsetFetchRequestGroupTopic{{Topic: topic, Partitions: []int32{0}}},
			}},
		}
		var got kmsg.OffsetFetchResponseTopicPartition
		kafkatest.Eventually(t, func() error {
			coordinator := b.Admin.FindGroupCoordinators(t.Context(), group)[group]
			if coordinator.Err != nil {
				return coordinator.Err
			}
			reply := ask[*kmsg.OffsetFetchResponse](t, addressOf(t, b, coordinator.NodeID), request)
			code := reply.ErrorCode
			if version < 8 && code == 0 {
				got = reply.Topics[0].Partitions[0]
			} else if version >= 8 {
				if code = reply.Groups[0].ErrorCode; code == 0 {
					got = kmsg.OffsetFetchResponseTopicPartition(reply.Groups[0].Topics[0].Partitions[0])
				}
			}
			return kerr.ErrorForCode(cmp.Or(code, got.ErrorCode))
		})
		kafkatest.Equal(t, "offset", got.Offset, -1)
		kafkatest.Equal(t, "metadata", got.Metadata, new(""))
	}
}

func TestATransactionIsListedOnceAndDescribedByEveryReplica(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, id := b.Topic(1), kafkatest.Name("txn")
	writer := b.Client(kgo.TransactionalID(id))
	kafkatest.Must(t, writer.BeginTransaction())
	kafkatest.Must(t, writer.ProduceSync(t.Context(), &kgo.Record{Topic: topic}).FirstErr())
	listed := 0
	for _, broker := range b.Addresses {
		reply := ask[*kmsg.ListTransactionsResponse](t, broker, &kmsg.ListTransactionsRequest{})
		for _, state := range reply.TransactionStates {
			if state.TransactionalID == id {
				listed++
			}
		}
		kafkatest.Eventually(t, func() error {
			described := ask[*kmsg.DescribeProducersResponse](t, broker, &kmsg.DescribeProducersRequest{
				Topics: []kmsg.DescribeProducersRequestTopic{{Topic: topic, Partitions: []int32{0}}},
			}).Topics[0].Partitions[0]
			if len(described.ActiveProducers) != 1 {
				return fmt.Errorf("%s answers %+v", broker, described)
			}
			return nil
		})
	}
	kafkatest.Equal(t, "times listed", listed, 1)
	kafkatest.Must(t, writer.EndTransaction(t.Context(), kgo.TryAbort))
}

func TestNoQuotasAreAnEmptyList(t *testing.T) {
	t.Parallel()
	reply := ask[*kmsg.DescribeClientQuotasResponse](t, kafkatest.New(t).Addresses[0], &kmsg.DescribeClientQuotasRequest{
		Components: []kmsg.DescribeClientQuotasRequestComponent{{EntityType: "client-id", Match: new("nobody")}},
	})
	kafkatest.Equal(t, "entries", reply.Entries, []kmsg.DescribeClientQuotasResponseEntry{})
}
