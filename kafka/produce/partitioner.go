package produce

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/partition"
	"batchscope/kafka/settings"
)

// Rule is how a record's partition is chosen.
type Rule uint8

// The rules.
const (
	// ByHash hashes the key.
	ByHash Rule = iota
	// AsAsked takes the partition that the record names.
	AsAsked
	// Fixed takes the partition that the partitioner setting names.
	Fixed
	// InTurn goes round the partitions, whatever the key.
	InTurn
	// Sticky keeps to one partition for about batch.size bytes.
	Sticky
	// Random draws a partition for each record.
	Random
)

// Choice is how a partition was, or would be, chosen. Partition is -1 if only sending can tell.
type Choice struct {
	Rule      Rule
	Partition int32
	// Count is the number of partitions that there were to choose from.
	Count int32
	// Hash and Arithmetic are set for ByHash.
	Hash       partition.Hash
	Arithmetic string
}

// chooser is the partitioner setting, parsed.
type chooser struct {
	hash  partition.Hash
	fixed int32
	rule  Rule
}

func newChooser(name string) chooser {
	if hash := partition.Hash(name); slices.Contains(partition.Hashes, hash) {
		return chooser{hash: hash, rule: ByHash}
	}
	if name == settings.RoundRobin {
		return chooser{rule: InTurn}
	}
	fixed, _ := strconv.Atoi(name)
	return chooser{fixed: int32(fixed), rule: Fixed}
}

// decide gives the rule for a record, and its partition where no more than that decides it.
func (c chooser) decide(key []byte, asked *int32) (Rule, int32) {
	switch {
	case asked != nil:
		return AsAsked, *asked
	case c.rule == Fixed:
		return Fixed, c.fixed
	case c.rule == InTurn || c.hash.Applies(key):
		return c.rule, -1
	case c.hash == partition.FNV1a:
		return Random, -1
	default:
		return Sticky, -1
	}
}

func (c chooser) describe(rule Rule, chosen int32, key []byte, count int32) Choice {
	choice := Choice{Rule: rule, Partition: chosen, Count: count}
	if rule == ByHash && count > 0 {
		choice.Hash, choice.Partition, choice.Arithmetic = c.hash, c.hash.Partition(key, count), c.hash.Arithmetic(key, count)
	}
	return choice
}

// Foresee says where a producer with these settings would put a record, in a topic of count partitions.
func Foresee(config settings.Producer, key []byte, asked *int32, count int32) Choice {
	c := newChooser(config.Partitioner)
	rule, chosen := c.decide(key, asked)
	return c.describe(rule, chosen, key, count)
}

// partitioner keeps each topic's turn and sticky partition, shared by a session's clients.
type partitioner struct {
	hash      partition.Hash
	batchSize int

	mu     sync.Mutex
	topics map[string]*topicPartitioner
}

func (p *partitioner) ForTopic(topic string) kgo.TopicPartitioner {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.topics[topic] == nil {
		p.topics[topic] = &topicPartitioner{hash: p.hash, batchSize: p.batchSize, stuckTo: -1}
	}
	return p.topics[topic]
}

type topicPartitioner struct {
	hash       partition.Hash
	batchSize  int
	turn       int
	stuckTo    int
	stuckBytes int
}

// RequiresConsistency is false where any partition that has a leader will do.
func (*topicPartitioner) RequiresConsistency(record *kgo.Record) bool {
	rule := entryOf(record).rule
	return rule == ByHash || rule == AsAsked || rule == Fixed
}

func (p *topicPartitioner) Partition(record *kgo.Record, count int) int {
	e := entryOf(record)
	e.choices = int32(count)
	switch e.rule {
	case ByHash:
		return int(p.hash.Partition(record.Key, int32(count)))
	case InTurn:
		p.turn++
		return (p.turn - 1) % count
	case Random:
		return rand.IntN(count)
	case Sticky:
		if p.stuckTo < 0 || p.stuckTo >= count || p.stuckBytes >= p.batchSize {
			p.stuckTo, p.stuckBytes = rand.IntN(count), 0
		}
		p.stuckBytes += e.body.sizeAt(0, 0)
		return p.stuckTo
	default:
		return int(record.Partition)
	}
}
