package findings

import (
	"slices"

	"batchscope/kafka/traffic/ledger"
)

// This file has the advice on sending more records with fewer requests and bytes.

// A service that commits its input before its output is acknowledged loses records in a crash, so each wording keeps
// one wait for each batch of input.
var sendInBatches = wording{
	Java: {
		"Give send() a callback, and do not wait for each record.",
		"Call flush() once for each batch of input, and check that no send failed before you commit that input.",
	},
	KafkaPython: {
		"Keep the futures that send() returns, and do not wait for each record.",
		"Call flush() once for each batch of input, and check the futures before you commit that input.",
	},
	Aiokafka: {
		"Keep the futures that send() returns, and do not wait for each record.",
		"Call flush() once for each batch of input, and check the futures before you commit that input.",
	},
	KafkaJS: {"Pass all the records for a batch of input to one send(), and await it before you commit that input."},
	Sarama: {
		"Pass all the records for a batch of input to one SendMessages().",
		"Check its error before you commit that input.",
	},
	FranzGo: {
		"Pass all the records for a batch of input to one ProduceSync().",
		"Check its results before you commit that input.",
	},
	KafkaGo: {
		"Pass all the records for a batch of input to one WriteMessages().",
		"Check its error before you commit that input.",
	},
	UnknownLibrary: {
		"Do not wait for the acknowledgement of each record before you send the next.",
		"Flush once for each batch of input, and check that every record was delivered before you commit that input.",
	},
}

// The time is trace.TriedLinger, whose effect the evidence gives.
var linger = wording{
	Java:        {"Set linger.ms=100."},
	Librdkafka:  {"Set linger.ms=100."},
	KafkaPython: {"Set linger_ms=100."},
	Aiokafka:    {"Set linger_ms=100."},
	Sarama:      {"Set Producer.Flush.Frequency = 100*time.Millisecond."},
	FranzGo:     {"Use the option kgo.ProducerLinger(100*time.Millisecond)."},
	UnknownLibrary: {
		"Let the producer wait up to 100 ms to fill a batch, or pass it many records in each call.",
	},
}

func lingerAdvice(s subject) []string {
	if used := LibraryOf(s.Client); used == KafkaJS || used == KafkaGo {
		// One call makes one request in these libraries.
		return sendInBatches.of(s)
	}
	const roomForSeveral = "Also check that the batch size limit leaves room for several records."
	sentences := slices.Concat(linger.of(s), []string{roomForSeveral})
	if waitsForAcks(s.Usage.Pace) {
		const first = "If the application waits after each send, change that first, or a longer linger will slow it."
		return slices.Concat([]string{first}, sendInBatches.of(s), sentences)
	}
	return sentences
}

// waitsForAcks reports whether enough records followed the previous ack that some thread may be waiting for each.
func waitsForAcks(p ledger.Pace) bool { return share(p.InTurn, p.Steps) >= 0.5 }

// The Python libraries need another package for zstd, and KafkaJS needs a codec of the application's own.
var zstd = wording{
	Java:       {"Set compression.type=zstd."},
	Librdkafka: {"Set compression.type=zstd."},
	Sarama:     {"Set Producer.Compression = sarama.CompressionZSTD."},
	FranzGo:    {"Use the option kgo.ProducerBatchCompression(kgo.ZstdCompression())."},
}

var gzip = wording{
	Java:           {"Set compression.type=gzip."},
	Librdkafka:     {"Set compression.type=gzip."},
	KafkaPython:    {"Set compression_type='gzip'."},
	Aiokafka:       {"Set compression_type='gzip'."},
	KafkaJS:        {"Send with compression: CompressionTypes.GZIP."},
	Sarama:         {"Set Producer.Compression = sarama.CompressionGZIP."},
	FranzGo:        {"Use the option kgo.ProducerBatchCompression(kgo.GzipCompression())."},
	KafkaGo:        {"Set Compression: kafka.Gzip in the Writer."},
	UnknownLibrary: {"Turn on gzip compression in the producer."},
}

// Brokers refuse zstd in requests that are older than these.
const firstZstdProduce, firstZstdFetch = 7, 10

func hasZstd(c *ledger.Client) bool { return c.Software != "" && zstd[LibraryOf(c)] != nil }

func compressionAdvice(s subject) []string {
	if slices.ContainsFunc(s.all.Clients, func(c *ledger.Client) bool { return mayNotReadZstd(c, s.Client) }) {
		const why = "Other codecs are a risk, because a consumer in this run may not be able to read them."
		return slices.Concat(gzip.of(s), []string{why})
	}
	if !hasZstd(s.Client) || s.Usage.Sent.Version < firstZstdProduce {
		const otherCodecs = "Before you choose another codec, check that every consumer supports it."
		return slices.Concat(gzip.of(s), []string{otherCodecs})
	}
	const check = "First check that every consumer of these records supports zstd, and choose gzip if one does not."
	return slices.Concat([]string{check}, zstd.of(s))
}

// mayNotReadZstd counts a consumer that has not fetched yet, since its topics are not known.
func mayNotReadZstd(reader, writer *ledger.Client) bool {
	if !Consumes(reader) || len(reader.Reads) > 0 && !slices.ContainsFunc(reader.Reads, writer.Writes) {
		return false
	}
	fetched := reader.Usage.Fetched
	return !hasZstd(reader) || fetched.Last != nil && fetched.Version < firstZstdFetch
}

var largerBuffer = wording{
	Java: {
		"If records are sent in bursts, raise buffer.memory, and give the JVM enough heap for it.",
		"If the buffer is always full, send less data, or find out why the brokers are slow to acknowledge it.",
	},
	UnknownLibrary: {
		"If records are sent in bursts, give the producer a larger buffer.",
		"If the buffer is always full, send less data, or find out why the brokers are slow to acknowledge it.",
	},
}

var metadataAge = wording{
	Java:           {"Leave metadata.max.age.ms at its default."},
	Librdkafka:     {"Leave topic.metadata.refresh.interval.ms and metadata.max.age.ms at their defaults."},
	KafkaPython:    {"Leave metadata_max_age_ms at its default."},
	Aiokafka:       {"Leave metadata_max_age_ms at its default."},
	KafkaJS:        {"Leave metadataMaxAge at its default."},
	Sarama:         {"Leave Metadata.RefreshFrequency at its default."},
	FranzGo:        {"Remove kgo.MetadataMaxAge."},
	KafkaGo:        {"Leave MetadataTTL at its default in the Transport."},
	UnknownLibrary: {"Leave the interval at which the client refreshes its metadata at the default."},
}

func metadataAdvice(s subject) []string {
	const once = "If the application looks up topics or partitions for each record, do that once and cache the result."
	return slices.Concat([]string{once}, metadataAge.of(s))
}

// quotaAdvice names the cluster's quotas, which are the same for every library.
func quotaAdvice(s subject) []string {
	sentences := []string{"Reduce the client's traffic, or ask the cluster's operator for a higher quota."}
	if Produces(s.Client) {
		sentences = append(sentences, "To let it send more bytes, raise producer_byte_rate.")
	}
	if Consumes(s.Client) {
		sentences = append(sentences, "To let it fetch more bytes, raise consumer_byte_rate.")
	}
	return append(sentences, "The cause can also be a request quota, which limits the broker time that it may use.")
}
