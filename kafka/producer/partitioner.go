package producer

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/partition"
	"batchscope/kafka/traffic/event"
)

// rule is an event.Rule in a form that is quick to compare for each record.
type rule uint8

const (
	byHash rule = iota
	asAsked
	fixed
	roundRobin
	sticky
	random
)

var ruleNames = [...]event.Rule{event.ByHash, event.AsAsked, event.Fixed, event.RoundRobin, event.Sticky, event.Random}

// chooser is the partitioner setting, parsed.
type chooser struct {
	hash  partition.Hash
	fixed int32
	rule  rule
}

func newChooser(name string) chooser {
	if hash := partition.Hash(name); slices.Contains(partition.Hashes, hash) {
		return chooser{hash: hash, rule: byHash}
	}
	if name == settings.RoundRobin {
		return chooser{rule: roundRobin}
	}
	number, _ := strconv.Atoi(name)
	return chooser{fixed: int32(number), rule: fixed}
}

// decide gives the rule for a record, and its partition where no more than that decides it.
func (c chooser) decide(key []byte, asked *int32) (rule, int32) {
	switch {
	case asked != nil:
		return asAsked, *asked
	case c.rule == fixed:
		return fixed, c.fixed
	case c.rule == roundRobin || c.hash.Applies(key):
		return c.rule, -1
	case c.hash == partition.FNV1a:
		return random, -1
	default:
		return sticky, -1
	}
}

func (c chooser) describe(by rule, chosen int32, key []byte, count int32) event.Choice {
	choice := event.Choice{Rule: ruleNames[by], Partition: chosen, Count: count}
	if by == byHash && count > 0 {
		choice.Hash, choice.Partition, choice.Arithmetic = string(c.hash), c.hash.Partition(key, count), c.hash.Arithmetic(key, count)
	}
	return choice
}

// PredictPartition says where a producer with these settings would put a record, in a topic of count partitions.
func PredictPartition(config settings.Producer, key []byte, asked *int32, count int32) event.Choice {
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
	return rule == byHash || rule == asAsked || rule == fixed
}

func (p *topicPartitioner) Partition(record *kgo.Record, count int) int {
	e := entryOf(record)
	e.choices = int32(count)
	switch e.rule {
	case byHash:
		return int(p.hash.Partition(record.Key, int32(count)))
	case roundRobin:
		p.turn++
		return (p.turn - 1) % count
	case random:
		return rand.IntN(count)
	case sticky:
		if p.stuckTo < 0 || p.stuckTo >= count || p.stuckBytes >= p.batchSize {
			p.stuckTo, p.stuckBytes = rand.IntN(count), 0
		}
		p.stuckBytes += e.body.sizeAt(0, 0)
		return p.stuckTo
	default:
		return int(record.Partition)
	}
}
