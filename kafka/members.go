package kafka

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ConsumerGroup is a KIP-848 group as its coordinator described it.
type ConsumerGroup struct {
	kmsg.ConsumerGroupDescribeResponseGroup
	Coordinator int32
	Err         error
}

// ConsumerGroups describes KIP-848 groups, with every assigned topic named.
// The admin client will not do, since it drops topic ids and kfake gives nothing else.
func (c *Cluster) ConsumerGroups(ctx context.Context, names ...string) map[string]ConsumerGroup {
	ctx, cancel := c.withTimeout(ctx, answerTimeout)
	defer cancel()
	request := kmsg.NewPtrConsumerGroupDescribeRequest()
	request.Groups = names
	found := map[string]ConsumerGroup{}
	for _, shard := range c.client.RequestSharded(ctx, request) {
		if shard.Err != nil {
			for _, name := range shard.Req.(*kmsg.ConsumerGroupDescribeRequest).Groups {
				found[name] = ConsumerGroup{Coordinator: shard.Meta.NodeID, Err: shard.Err}
			}
			continue
		}
		for _, g := range shard.Resp.(*kmsg.ConsumerGroupDescribeResponse).Groups {
			found[g.Group] = ConsumerGroup{g, shard.Meta.NodeID, kerr.ErrorForCode(g.ErrorCode)}
		}
	}
	c.nameAssignedTopics(ctx, found)
	return found
}

func (c *Cluster) nameAssignedTopics(ctx context.Context, groups map[string]ConsumerGroup) {
	var known Metadata
	for _, g := range groups {
		for _, member := range g.Members {
			for i, assigned := range member.Assignment.TopicPartitions {
				if assigned.Topic == "" && known.Topics == nil {
					// A topic that stays without a name is left out by the caller, as a deleted one must be.
					known, _ = c.AllMetadata(ctx)
				}
				if at := slices.IndexFunc(known.Topics, func(t Topic) bool { return t.ID == assigned.TopicID }); at >= 0 {
					member.Assignment.TopicPartitions[i].Topic = known.Topics[at].Name
				}
			}
		}
	}
}
