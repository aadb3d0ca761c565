package conform

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// policy is what a topic's configs say about the records that it takes and keeps.
type policy struct {
	compacts, deletes bool
	// mostBefore and mostAfter say how far a timestamp may be from the broker's clock, in milliseconds.
	mostBefore, mostAfter int64
}

func policyOf(topic *kfake.TopicInfo) policy {
	value := func(name string) string { return *cmp.Or(topic.Configs[name], new(topicConfigs[name].byDefault)) }
	number := func(name string) int64 {
		// The value was checked when it was set.
		n, _ := strconv.ParseInt(value(name), 10, 64)
		return n
	}
	cleanup := splitList(value("cleanup.policy"))
	p := policy{
		compacts: slices.Contains(cleanup, "compact"), deletes: len(cleanup) == 0 || slices.Contains(cleanup, "delete"),
		mostBefore: number("message.timestamp.before.max.ms"), mostAfter: number("message.timestamp.after.max.ms"),
	}
	if value("message.timestamp.type") == "LogAppendTime" {
		p.mostBefore, p.mostAfter = math.MaxInt64, math.MaxInt64
	}
	return p
}

// policyCache saves each Produce request a turn in kfake's only goroutine.
type policyCache struct {
	mu     sync.Mutex
	topics map[topicKey]policy
}

// topicKey has a name or an id, depending on the version of the request.
type topicKey struct {
	name string
	id   [16]byte
}

func (c *policyCache) get(cluster Cluster, key topicKey) (_ policy, exists bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p, cached := c.topics[key]; cached {
		return p, true
	}
	topic := cluster.Topic(key.name)
	if key.name == "" {
		topic = cluster.TopicByID(key.id)
	}
	if topic == nil {
		return policy{}, false
	}
	if c.topics == nil {
		c.topics = map[topicKey]policy{}
	}
	c.topics[key] = policyOf(topic)
	return c.topics[key], true
}

// forgetPolicies empties the cache after a request that may have changed a policy, and before the client is told.
func forgetPolicies(x *Exchange, _ kmsg.Request) {
	later(x, func(kmsg.Response) {
		x.policies.mu.Lock()
		defer x.policies.mu.Unlock()
		clear(x.policies.topics)
	})
}
