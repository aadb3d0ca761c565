package conform

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch"
)

// checkRecords does what Kafka does with the records of a batch before it appends them. kfake reads only the header.
func checkRecords(x *Exchange, request *kmsg.ProduceRequest) {
	now := time.Now().UnixMilli()
	for i := range request.Topics {
		topic := &request.Topics[i]
		configs, exists := x.cluster.TopicConfigs(topic.Topic, topic.TopicID)
		if !exists {
			continue
		}
		policy := policyOf(configs)
		key := topicKey{topic.Topic, topic.TopicID}
		sift(x, &topic.Partitions, func(p kmsg.ProduceRequestTopicPartition) *refusal {
			return checkBatch(p.Records, policy, now)
		}, func(reply *kmsg.ProduceResponse, p kmsg.ProduceRequestTopicPartition, no *refusal) {
			answer := kmsg.NewProduceResponseTopicPartition()
			answer.Partition, answer.BaseOffset = p.Partition, -1
			answer.ErrorCode, answer.ErrorMessage = no.code.Code, &no.message
			answered := entry(&reply.Topics, kmsg.ProduceResponseTopic{Topic: key.name, TopicID: key.id},
				func(t kmsg.ProduceResponseTopic) bool { return topicKey{t.Topic, t.TopicID} == key })
			answered.Partitions = append(answered.Partitions, answer)
		})
	}
}

// checkBatch decodes the records only if the header cannot settle the matter. It leaves a damaged batch to kfake.
func checkBatch(stored []byte, policy policy, now int64) *refusal {
	b, _, err := batch.Next(stored)
	if err != nil || b.Flaw != nil {
		return nil
	}
	// Sarama left this field at -1 for years. Kafka works it out, and both seeking by time and retention depend on it.
	lacksMaxTimestamp := b.MaxTimestamp < b.BaseTimestamp
	suspect := policy.compacts || policy.mostBefore < math.MaxInt64 || b.MaxTimestamp-now > policy.mostAfter
	if !suspect && !lacksMaxTimestamp || !b.Intact() {
		return nil
	}
	var no *refusal
	latest := b.BaseTimestamp
	raw, err := b.Raw()
	if err == nil {
		err = b.Each(raw, func(record *batch.Record) {
			latest = max(latest, record.Timestamp)
			if no == nil {
				no = checkRecord(record, policy, now)
			}
		})
	}
	if err != nil {
		return refuse(kerr.InvalidRecord, "the records cannot be read: %v", err)
	}
	if lacksMaxTimestamp {
		setMaxTimestamp(&b, latest)
	}
	return no
}

func checkRecord(record *batch.Record, policy policy, now int64) *refusal {
	switch {
	case policy.compacts && record.Key == nil:
		return refuse(kerr.InvalidRecord, "a compacted topic cannot accept a record without a key")
	case record.Timestamp < 0:
		return nil
	case record.Timestamp-now > policy.mostAfter:
		return refuse(kerr.InvalidTimestamp,
			"timestamp %d is further in the future than message.timestamp.after.max.ms allows", record.Timestamp)
	case now-record.Timestamp > policy.mostBefore:
		return refuse(kerr.InvalidTimestamp,
			"timestamp %d is further in the past than message.timestamp.before.max.ms allows", record.Timestamp)
	}
	return nil
}

// setMaxTimestamp writes into the bytes of the request, so that it need not be encoded again.
func setMaxTimestamp(b *batch.Batch, timestamp int64) {
	const crcAt, maxTimestampAt = 17, 35
	binary.BigEndian.PutUint64(b.Bytes[maxTimestampAt:], uint64(timestamp))
	binary.BigEndian.PutUint32(b.Bytes[crcAt:], b.Checksum())
}

// giveNoOffsetForRefusals shows that a broker which is not the leader has stored nothing. kfake gives the offset 0.
func giveNoOffsetForRefusals(_ *Exchange, reply *kmsg.ProduceResponse) {
	for _, topic := range reply.Topics {
		for i, p := range topic.Partitions {
			if p.ErrorCode == kerr.NotLeaderForPartition.Code {
				topic.Partitions[i].BaseOffset = -1
			}
		}
	}
}
