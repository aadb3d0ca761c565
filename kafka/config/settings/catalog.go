package settings

import "math"

// The settings, by Kafka's names.
const (
	Bootstrap          = "bootstrap.servers"
	ClientID           = "client.id"
	SecurityProtocol   = "security.protocol"
	Isolation          = "isolation.level"
	Acks               = "acks"
	Idempotence        = "enable.idempotence"
	Retries            = "retries"
	Backoff            = "retry.backoff.ms"
	BackoffMax         = "retry.backoff.max.ms"
	InFlight           = "max.in.flight.requests.per.connection"
	Linger             = "linger.ms"
	BatchSize          = "batch.size"
	BufferMemory       = "buffer.memory"
	MaxBlock           = "max.block.ms"
	MaxRequest         = "max.request.size"
	DeliveryTimeout    = "delivery.timeout.ms"
	RequestTimeout     = "request.timeout.ms"
	Compression        = "compression.type"
	TransactionalID    = "transactional.id"
	TransactionTimeout = "transaction.timeout.ms"
	Partitioner        = "partitioner"
)

// RoundRobin is the partitioner that ignores keys.
const RoundRobin = "round-robin"

// Setting describes one setting.
type Setting struct {
	Name    string
	Default string
	// Help explains the setting in a line.
	Help string
	// Differs says where this client does not do as Java's does.
	Differs string
	// Steps are values worth trying, in order.
	Steps []string
	// Secret values are never shown, and a Path is resolved from the file that gives it.
	Secret, Path bool

	check func(string) (string, error)
}

func choice(name, preset, help string, choices ...string) Setting {
	return Setting{Name: name, Default: preset, Help: help, Steps: choices, check: oneOf(choices, nil)}
}

func (s Setting) differing(from string) Setting {
	s.Differs = from
	return s
}

// ProducerCatalog lists the producer's settings, with Java 4.x defaults.
var ProducerCatalog = []Setting{
	{
		Name: Acks, Default: "all", Steps: []string{"0", "1", "all"},
		Help:  "When the leader answers: never, on its own append, or once the ISR has it.",
		check: oneOf([]string{"0", "1", "all"}, map[string]string{"-1": "all"}),
	},
	{
		Name: Idempotence, Default: "true", Steps: []string{"false", "true"},
		Help:  "Numbers each batch, so that a retry is stored once and in order.",
		check: oneOf([]string{"true", "false"}, nil),
	},
	{
		Name: Linger, Default: "5", Steps: []string{"0", "5", "20", "100", "500", "1000", "2000", "5000"},
		Help:    "How long a batch waits for more records before it leaves.",
		Differs: "At most 60000. A batch leaves early if the sender is still at work for its broker.",
		check:   between(0, 60_000),
	},
	{
		Name: BatchSize, Default: "16384", Steps: []string{"0", "512", "1024", "4096", "16384", "65536", "262144", "1000000"},
		Help: "The size in bytes at which a partition's batch is full and leaves.",
		Differs: "Counts bytes before compression. A larger record waits for all earlier ones and goes alone, under a second producer id. " +
			"With acks=0, all batches leave when one is full. " +
			"In a transaction, or below 512, a batch can exceed it by one record, " +
			"and the send that fills it waits for all answers.",
		check: between(0, 1<<29),
	},
	{
		Name: Compression, Default: "none", Steps: []string{"none", "gzip", "snappy", "lz4", "zstd"},
		Help:    "The codec for each batch's records, taken together.",
		Differs: "A batch that would not shrink is sent uncompressed.",
		check:   oneOf([]string{"none", "gzip", "snappy", "lz4", "zstd"}, nil),
	},
	{
		Name: Partitioner, Default: "murmur2", Steps: []string{"murmur2", "crc32", "fnv1a", RoundRobin, "0"},
		Help:    "Java's murmur2, librdkafka's crc32, Sarama's fnv1a, round-robin, or a number.",
		Differs: "Null keys stick to a partition drawn evenly; Java favours the quicker brokers.",
		check:   checkPartitioner,
	},
	{
		Name: Retries, Default: "2147483647", Steps: []string{"0", "1", "3", "10", "2147483647"},
		Help: "How often a batch is sent again after an error that may pass.",
		Differs: "When one batch fails for good, all that wait behind it in its partition fail too. A failure to connect uses up a retry. " +
			"CORRUPT_MESSAGE is not retried, and an unknown topic only four times.",
		check: between(0, math.MaxInt32),
	},
	{
		Name: Backoff, Default: "100", Steps: []string{"10", "100", "500", "1000", "3000"},
		Help:    "The pause before the first retry. It doubles each time, give or take 20%.",
		Differs: "After most error replies the retry follows a metadata refresh instead: at once, then at most once in this time, with no doubling.",
		check:   between(0, 300_000),
	},
	{
		Name: BackoffMax, Default: "1000", Steps: []string{"100", "1000", "5000", "10000"},
		Help:  "The longest pause between retries.",
		check: between(0, math.MaxInt32),
	},
	{
		Name: InFlight, Default: "5", Steps: []string{"1", "2", "5", "10"},
		Help: "How many requests may await their answers from one broker.",
		Differs: "With idempotence it is always 5. A partition's batches overlap only after its first is answered, " +
			"and after an error all later ones are sent again, even those that were stored.",
		check: between(1, 1<<16),
	},
	{
		Name: BufferMemory, Default: "33554432", Steps: []string{"1024", "16384", "1048576", "33554432", "134217728"},
		Help:    "The bytes that may wait for an answer. When they are used up, a send blocks.",
		Differs: "Counts keys, values and headers, not whole batches. At most 100,000 records wait.",
		check:   between(1, math.MaxInt32),
	},
	{
		Name: MaxBlock, Default: "60000", Steps: []string{"0", "100", "1000", "5000", "60000"},
		Help:    "How long a send may block on a full buffer before it fails.",
		Differs: "An unknown topic is refused at once, not after this time.",
		check:   between(0, math.MaxInt32),
	},
	{
		Name: MaxRequest, Default: "1048576", Steps: []string{"1024", "65536", "1048576", "10485760", "104857600"},
		Help:    "The largest request, and so the largest record, that is sent.",
		Differs: "It caps batch.size too, and a request's own fields can add up to 1024 bytes.",
		check:   between(1, 1<<29),
	},
	{
		Name: RequestTimeout, Default: "30000", Steps: []string{"500", "1000", "5000", "30000"},
		Help:    "How long one request waits for its answer before it is tried again.",
		Differs: "From 100 to 900000.",
		check:   between(100, 900_000),
	},
	{
		Name: DeliveryTimeout, Default: "120000", Steps: []string{"2000", "10000", "35000", "120000"},
		Help: "The time from a send to its outcome, all waits and retries included.",
		Differs: "It can be noticed late, by a hundredth and one backoff (in a transaction, a second). Younger records of the partition fail with it. " +
			"In a transaction it can close the connections, and an abort then starts a new producer.",
		check: between(1, math.MaxInt32),
	},
	{
		Name:  TransactionalID,
		Help:  "Names the producer across restarts, and makes it write in transactions.",
		check: anyText,
	},
	{
		Name: TransactionTimeout, Default: "60000", Steps: []string{"3000", "10000", "60000", "300000"},
		Help:    "How long a transaction may stay open before the broker aborts it.",
		Differs: "Outlasting it is taken as fencing: only a new producer goes on.",
		check:   between(1, math.MaxInt32),
	},
}

var clientCatalog = []Setting{
	{Name: ClientID, Default: "batchscope", check: anyText},
	{Name: GroupID, check: anyText},
	choice(AutoCommit, "true", "", "false", "true"),
}

// librdkafka's names, since -X means what it does in kcat, and Java's name for the partitioner.
var aliases = map[string]string{
	"metadata.broker.list":     Bootstrap,
	"request.required.acks":    Acks,
	"queue.buffering.max.ms":   Linger,
	"compression.codec":        Compression,
	"message.timeout.ms":       DeliveryTimeout,
	"message.send.max.retries": Retries,
	"message.max.bytes":        MaxRequest,
	"max.in.flight":            InFlight,
	"partitioner.class":        Partitioner,

	"sasl.mechanisms": Mechanism, "ssl.ca.location": TrustStore, "ssl.ca.pem": TrustedPEM, "ssl.certificate.pem": ChainPEM, "ssl.key.pem": KeyPEM,
	"sasl.oauthbearer.client.id": OAuthClient, "sasl.oauthbearer.client.secret": OAuthSecret,
	RegistryPrefix + RegistryUser: RegistryUser, RegistryPrefix + RegistryUserSource: RegistryUserSource, RegistryPrefix + "ssl.ca.location": RegistryPrefix + TrustStore,
}
