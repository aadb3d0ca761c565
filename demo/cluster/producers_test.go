package cluster_test

import (
	"encoding/binary"
	"hash/crc32"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

func TestABatchThatIsRetriedAcrossAKillIsStoredOnce(t *testing.T) {
	t.Parallel()
	s := startIn(t, t.TempDir())
	s.Remake("t", 1)
	producer, err := kmsg.NewPtrInitProducerIDRequest().RequestWith(t.Context(), s.Client())
	kafkatest.Must(t, err)
	send := func(sequence uint32) {
		const crcAt, producerAt, epochAt, sequenceAt = 17, 43, 51, 53
		now := time.Now().UnixMilli()
		request := produceOne("t", nil, now, now)
		batch := request.Topics[0].Partitions[0].Records
		binary.BigEndian.PutUint64(batch[producerAt:], uint64(producer.ProducerID))
		binary.BigEndian.PutUint16(batch[epochAt:], uint16(producer.ProducerEpoch))
		binary.BigEndian.PutUint32(batch[sequenceAt:], sequence)
		binary.BigEndian.PutUint32(batch[crcAt:], crc32.Checksum(batch[crcAt+4:], crc32.MakeTable(crc32.Castagnoli)))
		kafkatest.Must(t, produceAtLeader(t, s.Broker, request))
	}
	for sequence := range uint32(7) {
		send(sequence)
	}
	s = s.killed(t)
	for sequence := uint32(2); sequence < 8; sequence++ {
		send(sequence)
	}
	kafkatest.Equal(t, "the end after five retries and a new batch", s.Ends("t")[0], 8)
}
