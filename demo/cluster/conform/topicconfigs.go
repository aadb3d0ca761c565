package conform

import (
	"math"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// topicConfig is what Kafka defines for one topic config.
type topicConfig struct {
	kind      kmsg.ConfigType
	byDefault string
	// onBroker is the broker config that applies if the topic does not set this one.
	onBroker string
	// internal configs are described only when they are set.
	internal bool
	// kfake checks no value, and reads a number that it cannot parse as 0.
	check func(value string) error
}

const (
	booleanType = kmsg.ConfigTypeBoolean
	doubleType  = kmsg.ConfigTypeDouble
	intType     = kmsg.ConfigTypeInt
	listType    = kmsg.ConfigTypeList
	longType    = kmsg.ConfigTypeLong
	stringType  = kmsg.ConfigTypeString

	never = "9223372036854775807"
)

// topicConfigs holds the topic configs of Apache Kafka 4.4.
var topicConfigs = map[string]topicConfig{
	"cleanup.policy": {
		kind: listType, byDefault: "delete", onBroker: "log.cleanup.policy",
		check: listOf(oneOf("compact", "delete")),
	},
	"compression.gzip.level": {
		kind: intType, byDefault: "-1", onBroker: "compression.gzip.level",
		check: oneOf("-1", "1", "2", "3", "4", "5", "6", "7", "8", "9"),
	},
	"compression.lz4.level": {
		kind: intType, byDefault: "9", onBroker: "compression.lz4.level",
		check: between(1, 17),
	},
	"compression.type": {
		kind: stringType, byDefault: "producer", onBroker: "compression.type",
		check: oneOf("uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"),
	},
	"compression.zstd.level": {
		kind: intType, byDefault: "3", onBroker: "compression.zstd.level",
		check: between(-131072, 22),
	},
	"delete.retention.ms": {
		kind: longType, byDefault: "86400000", onBroker: "log.cleaner.delete.retention.ms",
		check: atLeast(0),
	},
	"errors.deadletterqueue.group.enable": {
		kind: booleanType, byDefault: "false",
		check: boolean,
	},
	"file.delete.delay.ms": {
		kind: longType, byDefault: "60000", onBroker: "log.segment.delete.delay.ms",
		check: atLeast(0),
	},
	"flush.messages": {
		kind: longType, byDefault: never, onBroker: "log.flush.interval.messages",
		check: atLeast(1),
	},
	"flush.ms": {
		kind: longType, byDefault: never, onBroker: "log.flush.interval.ms",
		check: atLeast(0),
	},
	"follower.replication.throttled.replicas": {
		kind: listType, byDefault: "",
		check: throttledReplicas,
	},
	"index.interval.bytes": {
		kind: intType, byDefault: "4096", onBroker: "log.index.interval.bytes",
		check: between(0, math.MaxInt32),
	},
	"internal.segment.bytes": {
		kind: intType, internal: true,
		check: between(math.MinInt32, math.MaxInt32),
	},
	"leader.replication.throttled.replicas": {
		kind: listType, byDefault: "",
		check: throttledReplicas,
	},
	"local.retention.bytes": {
		kind: longType, byDefault: "-2", onBroker: "log.local.retention.bytes",
		check: atLeast(-2),
	},
	"local.retention.ms": {
		kind: longType, byDefault: "-2", onBroker: "log.local.retention.ms",
		check: atLeast(-2),
	},
	"max.compaction.lag.ms": {
		kind: longType, byDefault: never, onBroker: "log.cleaner.max.compaction.lag.ms",
		check: atLeast(1),
	},
	"max.decompressed.message.bytes": {
		kind: intType, byDefault: "2147483639", onBroker: "max.decompressed.message.bytes",
		check: between(1, math.MaxInt32-8),
	},
	"max.message.bytes": {
		kind: intType, byDefault: "1048588", onBroker: "message.max.bytes",
		check: between(0, math.MaxInt32),
	},
	"message.timestamp.after.max.ms": {
		kind: longType, byDefault: "3600000", onBroker: "log.message.timestamp.after.max.ms",
		check: atLeast(0),
	},
	"message.timestamp.before.max.ms": {
		kind: longType, byDefault: never, onBroker: "log.message.timestamp.before.max.ms",
		check: atLeast(0),
	},
	"message.timestamp.type": {
		kind: stringType, byDefault: "CreateTime", onBroker: "log.message.timestamp.type",
		check: oneOf("CreateTime", "LogAppendTime"),
	},
	"min.cleanable.dirty.ratio": {
		kind: doubleType, byDefault: "0.5", onBroker: "log.cleaner.min.cleanable.ratio",
		check: ratio,
	},
	"min.compaction.lag.ms": {
		kind: longType, byDefault: "0", onBroker: "log.cleaner.min.compaction.lag.ms",
		check: atLeast(0),
	},
	"min.insync.replicas": {
		kind: intType, byDefault: "1", onBroker: "min.insync.replicas",
		check: between(1, math.MaxInt32),
	},
	"preallocate": {
		kind: booleanType, byDefault: "false", onBroker: "log.preallocate",
		check: boolean,
	},
	"remote.copy.lag.bytes": {
		kind: longType, byDefault: "-1", onBroker: "log.remote.copy.lag.bytes",
		check: atLeast(-1),
	},
	"remote.copy.lag.ms": {
		kind: longType, byDefault: "0", onBroker: "log.remote.copy.lag.ms",
		check: atLeast(-1),
	},
	"remote.log.copy.disable": {
		kind: booleanType, byDefault: "false",
		check: boolean,
	},
	"remote.log.delete.on.disable": {
		kind: booleanType, byDefault: "false",
		check: boolean,
	},
	"remote.storage.enable": {
		kind: booleanType, byDefault: "false",
		check: noTieredStorage,
	},
	"retention.bytes": {
		kind: longType, byDefault: "-1", onBroker: "log.retention.bytes",
		check: atLeast(math.MinInt64),
	},
	"retention.ms": {
		kind: longType, byDefault: "604800000", onBroker: "log.retention.ms",
		check: atLeast(-1),
	},
	"segment.bytes": {
		kind: intType, byDefault: "1073741824", onBroker: "log.segment.bytes",
		check: between(1<<20, math.MaxInt32),
	},
	"segment.index.bytes": {
		kind: intType, byDefault: "10485760", onBroker: "log.index.size.max.bytes",
		check: between(4, math.MaxInt32),
	},
	"segment.jitter.ms": {
		kind: longType, byDefault: "0", onBroker: "log.roll.jitter.ms",
		check: atLeast(0),
	},
	"segment.ms": {
		kind: longType, byDefault: "604800000", onBroker: "log.roll.ms",
		check: atLeast(1),
	},
	"unclean.leader.election.enable": {
		kind: booleanType, byDefault: "false", onBroker: "unclean.leader.election.enable",
		check: boolean,
	},
}
