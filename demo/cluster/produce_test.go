package cluster_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

// produceOne makes a request with one record for the first partition of a topic.
func produceOne(topic string, key []byte, timestamp, maxTimestamp int64) *kmsg.ProduceRequest {
	record := kmsg.Record{Key: key, Value: []byte("v")}
	record.Length = int32(len(record.AppendTo(nil)) - 1)
	batch := (&kmsg.RecordBatch{
		Magic: 2, FirstTimestamp: timestamp, MaxTimestamp: maxTimestamp, ProducerID: -1, ProducerEpoch: -1,
		FirstSequence: -1, NumRecords: 1, Records: record.AppendTo(nil),
	}).AppendTo(nil)
	const lengthAt, crcAt = 8, 17
	binary.BigEndian.PutUint32(batch[lengthAt:], uint32(len(batch[lengthAt+4:])))
	binary.BigEndian.PutUint32(batch[crcAt:], crc32.Checksum(batch[crcAt+4:], crc32.MakeTable(crc32.Castagnoli)))
	return &kmsg.ProduceRequest{Version: 8, Acks: -1, TimeoutMillis: 30_000, Topics: []kmsg.ProduceRequestTopic{
		{Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Records: batch}}},
	}}
}

func produceAtLeader(t *testing.T, b *kafkatest.Broker, request *kmsg.ProduceRequest) error {
	t.Helper()
	leader := addressOf(t, b, b.Leader(request.Topics[0].Topic, 0))
	return kerr.ErrorForCode(ask[*kmsg.ProduceResponse](t, leader, request).Topics[0].Partitions[0].ErrorCode)
}

func TestRecordsAreCheckedAgainstTheTopicsConfigs(t *testing.T) {
	t.Parallel()
	b, key, now := kafkatest.New(t), []byte("k"), time.Now()
	yesterday, tomorrow := now.AddDate(0, 0, -1), now.AddDate(0, 0, 1)
	for what, c := range map[string]struct {
		config string
		key    []byte
		at     time.Time
		want   *kerr.Error
	}{
		"no key":                 {"cleanup.policy=delete", nil, now, nil},
		"no key, compacted":      {"cleanup.policy=compact,delete", nil, now, kerr.InvalidRecord},
		"an empty key":           {"cleanup.policy=compact", []byte{}, now, nil},
		"tomorrow":               {"cleanup.policy=delete", key, tomorrow, kerr.InvalidTimestamp},
		"tomorrow, allowed":      {"message.timestamp.after.max.ms=999999999", key, tomorrow, nil},
		"yesterday":              {"cleanup.policy=delete", key, yesterday, nil},
		"yesterday, not allowed": {"message.timestamp.before.max.ms=3600000", key, yesterday, kerr.InvalidTimestamp},
	} {
		request := produceOne(b.Topic(1, c.config), c.key, c.at.UnixMilli(), c.at.UnixMilli())
		answers(t, what, produceAtLeader(t, b, request), c.want)
	}
}

func TestAChangedCleanupPolicyAppliesToTheNextRecord(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	answers(t, "before", produceAtLeader(t, b, produceOne(topic, nil, 1, 1)), nil)
	_, err := b.Admin.AlterTopicConfigs(t.Context(),
		[]kadm.AlterConfig{{Op: kadm.AppendConfig, Name: "cleanup.policy", Value: new("compact")}}, topic)
	kafkatest.Must(t, err)
	answers(t, "after", produceAtLeader(t, b, produceOne(topic, nil, 1, 1)), kerr.InvalidRecord)
}

func TestABatchWithNoMaxTimestampIsFoundByTime(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	kafkatest.Must(t, produceAtLeader(t, b, produceOne(topic, nil, 1000, -1)))
	kafkatest.Must(t, produceAtLeader(t, b, produceOne(topic, nil, 2000, -1)))
	found, err := b.Admin.ListOffsetsAfterMilli(t.Context(), 1500, topic)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "offset", found[topic][0].Offset, 1)
	kafkatest.Equal(t, "log", kafkatest.ValuesOf(b.Log(topic)), []string{"v", "v"})
}

func TestAFailedProduceWithoutAcksClosesTheConnection(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1, "max.message.bytes=100")
	fits, tooLarge := produceOne(topic, nil, 1, 1), produceOne(topic, make([]byte, 40), 1, 1)
	fits.Acks, tooLarge.Acks = 0, 0
	conn := dialAndSend(t, addressOf(t, b, b.Leader(topic, 0)), fits)
	// Both have the same correlation id, which Kafka allows.
	for _, request := range []kmsg.Request{fits, tooLarge} {
		_, err := conn.Write(kmsg.NewRequestFormatter().AppendRequest(nil, request, 2))
		kafkatest.Must(t, err)
	}
	kafkatest.Must(t, conn.SetReadDeadline(time.Now().Add(kafkatest.Patience)))
	replies, err := io.ReadAll(conn)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "bytes of replies", len(replies), 0)
	kafkatest.Eventually(t, func() error {
		if end := b.Ends(topic)[0]; end != 2 {
			return fmt.Errorf("the log ends at %d", end)
		}
		return nil
	})
}
