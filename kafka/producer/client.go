package producer

import (
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/batch"
	"batchscope/kafka/config/settings"
)

const (
	// franz-go takes no lower cap on a batch.
	smallestBatchCap = 512
	// Each waiting record costs a few hundred bytes that buffer.memory does not count.
	mostBufferedRecords = 100_000
	// Room for a request's own fields around its largest batch.
	requestOverhead = 1024
)

// ClientOptions sets each of franz-go's options that Kafka's settings decide, since its defaults are not Java's.
func ClientOptions(config settings.Producer) []kgo.Opt {
	options := []kgo.Opt{
		kgo.RequiredAcks(map[string]kgo.Acks{"0": kgo.NoAck(), "1": kgo.LeaderAck(), "all": kgo.AllISRAcks()}[config.Acks]),
		kgo.ProducerLinger(config.Linger),
		kgo.ProducerBatchMaxBytes(int32(max(smallestBatchCap, batchLimit(&config)))),
		kgo.BrokerMaxWriteBytes(int32(config.MaxRequest + requestOverhead + len(config.TransactionalID))),
		kgo.MaxBufferedBytes(config.BufferMemory),
		kgo.MaxBufferedRecords(mostBufferedRecords),
		kgo.RecordRetries(config.Retries),
		kgo.RetryBackoffFn(func(failures int) time.Duration { return backoff(config, failures) }),
		// The retry after most error replies waits for a metadata refresh, which this paces.
		kgo.MetadataMinAge(max(10*time.Millisecond, min(config.Backoff, config.BackoffMax))),
		kgo.AlwaysRetryEOF(),
		kgo.ProduceRequestTimeout(config.RequestTimeout),
		kgo.RequestTimeoutOverhead(config.RequestTimeout),
	}
	for _, codec := range batch.Codecs {
		if codec.String() == config.Compression {
			options = append(options, kgo.ProducerBatchCompression(batch.Option(codec)))
		}
	}
	switch {
	case config.TransactionalID != "":
		return append(options, kgo.TransactionalID(config.TransactionalID), kgo.TransactionTimeout(config.TransactionTimeout))
	case config.Idempotent:
		// Otherwise a batch whose ack was lost outlives every timeout and limit on retries.
		return append(options, kgo.AllowIdempotentProduceCancellation())
	default:
		return append(options, kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(config.InFlight))
	}
}

func batchLimit(config *settings.Producer) int { return min(config.BatchSize, config.MaxRequest) }

// backoff doubles with each failure, give or take a fifth, as Java's does.
func backoff(config settings.Producer, failures int) time.Duration {
	doubled := config.Backoff << min(max(failures-1, 0), 20)
	return min(time.Duration(float64(doubled)*(0.8+0.4*rand.Float64())), config.BackoffMax)
}
