package demo

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// topicConfigs holds Apache Kafka 4.4's check of each topic config. kfake has none, and reads a number that it cannot parse as 0.
var topicConfigs = map[string]func(value string) error{
	"cleanup.policy":                          listOf(oneOf("compact", "delete")),
	"compression.gzip.level":                  oneOf("-1", "1", "2", "3", "4", "5", "6", "7", "8", "9"),
	"compression.lz4.level":                   between(1, 17),
	"compression.type":                        oneOf("uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"),
	"compression.zstd.level":                  between(-131072, 22),
	"delete.retention.ms":                     atLeast(0),
	"errors.deadletterqueue.group.enable":     boolean,
	"file.delete.delay.ms":                    atLeast(0),
	"flush.messages":                          atLeast(1),
	"flush.ms":                                atLeast(0),
	"follower.replication.throttled.replicas": throttledReplicas,
	"index.interval.bytes":                    between(0, math.MaxInt32),
	"internal.segment.bytes":                  between(math.MinInt32, math.MaxInt32),
	"leader.replication.throttled.replicas":   throttledReplicas,
	"local.retention.bytes":                   atLeast(-2),
	"local.retention.ms":                      atLeast(-2),
	"max.compaction.lag.ms":                   atLeast(1),
	"max.decompressed.message.bytes":          between(1, math.MaxInt32-8),
	"max.message.bytes":                       between(0, math.MaxInt32),
	"message.timestamp.after.max.ms":          atLeast(0),
	"message.timestamp.before.max.ms":         atLeast(0),
	"message.timestamp.type":                  oneOf("CreateTime", "LogAppendTime"),
	"min.cleanable.dirty.ratio":               ratio,
	"min.compaction.lag.ms":                   atLeast(0),
	"min.insync.replicas":                     between(1, math.MaxInt32),
	"preallocate":                             boolean,
	"remote.copy.lag.bytes":                   atLeast(-1),
	"remote.copy.lag.ms":                      atLeast(-1),
	"remote.log.copy.disable":                 boolean,
	"remote.log.delete.on.disable":            boolean,
	"remote.storage.enable":                   noTieredStorage,
	"retention.bytes":                         atLeast(math.MinInt64),
	"retention.ms":                            atLeast(-1),
	"segment.bytes":                           between(1<<20, math.MaxInt32),
	"segment.index.bytes":                     between(4, math.MaxInt32),
	"segment.jitter.ms":                       atLeast(0),
	"segment.ms":                              atLeast(1),
	"unclean.leader.election.enable":          boolean,
}

// listConfigs are those that can be appended to and subtracted from.
var listConfigs = []string{"cleanup.policy", "follower.replication.throttled.replicas", "leader.replication.throttled.replicas"}

// checkConfig also trims the value, since Kafka reads " 1" as 1.
func checkConfig(name string, value *string) error {
	check, known := topicConfigs[name]
	if !known {
		return fmt.Errorf("unknown topic config name: %s", name)
	}
	*value = strings.TrimSpace(*value)
	if err := check(*value); err != nil {
		return fmt.Errorf("invalid value %q for configuration %s: %w", *value, name, err)
	}
	return nil
}

// checkTogether applies the rule that spans two configs.
func checkTogether(configs map[string]*string) error {
	low, high := configs["min.compaction.lag.ms"], configs["max.compaction.lag.ms"]
	if low == nil || high == nil {
		return nil
	}
	least, _ := strconv.ParseInt(*low, 10, 64)
	if most, err := strconv.ParseInt(*high, 10, 64); err == nil && least > most {
		return fmt.Errorf("min.compaction.lag.ms (%d) is more than max.compaction.lag.ms (%d)", least, most)
	}
	return nil
}

func atLeast(least int64) func(string) error { return between(least, math.MaxInt64) }

func between(least, most int64) func(string) error {
	return func(value string) error {
		switch n, err := strconv.ParseInt(value, 10, 64); {
		case errors.Is(err, strconv.ErrSyntax):
			return errors.New("it must be a whole number")
		case n < least || err != nil && n < 0:
			return fmt.Errorf("it must be at least %d", least)
		case n > most || err != nil:
			return fmt.Errorf("it must be no more than %d", most)
		}
		return nil
	}
}

func ratio(value string) error {
	if n, err := strconv.ParseFloat(value, 64); err != nil || n < 0 || n > 1 {
		return errors.New("it must be a number from 0 to 1")
	}
	return nil
}

func oneOf(choices ...string) func(string) error {
	return func(value string) error {
		if !slices.Contains(choices, value) {
			return errors.New("it must be one of " + strings.Join(choices, ", "))
		}
		return nil
	}
}

func boolean(value string) error { return oneOf("true", "false")(strings.ToLower(value)) }

func noTieredStorage(value string) error {
	if strings.EqualFold(value, "true") {
		return errors.New("these brokers have no tiered storage")
	}
	return boolean(value)
}

func listOf(check func(string) error) func(string) error {
	return func(value string) error {
		if value == "" {
			return nil
		}
		for item := range strings.SplitSeq(value, ",") {
			if err := check(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}
}

var replicaList = regexp.MustCompile(`^(\*|(\d+:\d+)?(\s*,\s*(\d+:\d+)?)*)$`)

func throttledReplicas(value string) error {
	if !replicaList.MatchString(value) {
		return errors.New("it must be * or a list of PARTITION:BROKER")
	}
	return nil
}
