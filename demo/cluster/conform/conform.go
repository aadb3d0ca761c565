// Package conform makes kfake answer as Apache Kafka does. kfake is tested with franz-go, which accepts replies that
// other clients reject, and it accepts requests that Kafka refuses.
//
// Each file holds the rules on one subject. A rule sees a decoded request on its way to kfake, and may change it, its
// reply, or both. The package knows nothing of connections.
package conform

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Cluster is what the rules need to know of the brokers.
type Cluster interface {
	// Topic returns nil if there is no such topic.
	Topic(name string) *kfake.TopicInfo
	// TopicConfigs is cheap enough to call for each Produce request. The topic is found by its id if name is empty.
	TopicConfigs(name string, id [16]byte) (configs map[string]*string, exists bool)
	// Partitions lists a topic's partitions.
	Partitions(topic string) []*kfake.PartitionInfo
	// Replicas lists the brokers that hold a partition, and its leader, which is negative if there is none.
	Replicas(topic string, partition int32) (replicas []int32, leader int32)
	// BrokerCount is the number of brokers, whose ids start at 0.
	BrokerCount() int
	// Coordinator returns the broker that coordinates a group or a transactional id.
	Coordinator(key string) int32
	// Ask sends a request to a broker, at the version that the request has.
	Ask(broker int32, request kmsg.Request) (kmsg.Response, error)
}

// Corrector applies the rules for one cluster. It is safe for concurrent use.
type Corrector struct {
	cluster Cluster
}

// New returns a Corrector for a cluster.
func New(cluster Cluster) *Corrector { return &Corrector{cluster: cluster} }

// Exchange is one request on its way to kfake, and what is to be done with its reply.
type Exchange struct {
	// Changed is set if the request has to be encoded again.
	Changed bool

	// broker is the one that has received the request.
	broker  int32
	cluster Cluster
	fixes   []func(kmsg.Response)
	outcome Outcome
}

// Outcome says what is to be done with a corrected reply.
type Outcome int

const (
	// Send gives the reply to the client.
	Send Outcome = iota
	// Withhold drops the reply.
	Withhold
	// HangUp drops the reply and closes the connection.
	HangUp
)

// rules lists the rules of each API. They are applied in this order, both to the request and to its reply.
var rules = map[kmsg.Key][]rule{
	kmsg.ApiVersions: {onReply(advertiseAsKafka), onReply(hideFeaturesFromOldClients)},

	kmsg.Metadata:                {onRequest(readOldMetadata), onRequest(refuseIllegalNames), onReply(sortMetadata)},
	kmsg.DescribeTopicPartitions: {onReply(refuseToDescribeIllegalNames), onReply(fillEligibleReplicas)},
	kmsg.CreateTopics:            {onRequest(refuseBadTopics), onReply(describeCreatedTopics)},
	kmsg.CreatePartitions:        {onRequest(refuseBadPartitions)},
	kmsg.DeleteRecords:           {onRequest(refuseToDeleteCompacted), onRequest(allowRepeatedDeletion)},

	kmsg.DescribeConfigs:         {onRequest(describeConfigs)},
	kmsg.DescribeClientQuotas:    {onReply(fillQuotas)},
	kmsg.AlterConfigs:            {onRequest(refuseBadConfigs)},
	kmsg.IncrementalAlterConfigs: {onRequest(refuseBadConfigChanges)},

	kmsg.Produce: {
		onRequest(checkRecords), onRequest(reportFencedProduce), onRequest(hangUpOnUnacknowledgedError),
		onReply(giveNoOffsetForRefusals),
	},
	kmsg.ShareFetch: {onReply(fillShareRecords)},

	kmsg.AddPartitionsToTxn: {onReply(reportFencedAddPartitions)},
	kmsg.AddOffsetsToTxn:    {onReply(reportFencedAddOffsets)},
	kmsg.TxnOffsetCommit:    {onReply(reportFencedOffsetCommit)},
	kmsg.EndTxn:             {onReply(reportFencedEnd)},
	kmsg.ListTransactions:   {onReply(listOwnTransactions)},
	kmsg.DescribeProducers:  {onReply(describeProducersOnFollowers)},

	kmsg.OffsetCommit:          {onRequest(refuseLongMetadata), onRequest(reportRemovedMember)},
	kmsg.OffsetFetch:           {onRequest(answerForUnknownGroups), onReply(fillOffsetMetadata)},
	kmsg.ListGroups:            {onRequest(ignoreCaseOfFilters)},
	kmsg.DescribeGroups:        {onReply(formatClassicHosts)},
	kmsg.ConsumerGroupDescribe: {onReply(formatConsumerHosts), onReply(nameDefaultAssignor)},
	kmsg.ShareGroupDescribe:    {onReply(formatShareHosts)},
}

// Covers reports whether there are rules for an API. Other requests need not be decoded.
func Covers(api kmsg.Key) bool { return rules[api] != nil }

// Correct applies the rules to a request that a broker has received.
func (c *Corrector) Correct(broker int32, request kmsg.Request) *Exchange {
	x := &Exchange{broker: broker, cluster: c.cluster}
	for _, apply := range rules[kmsg.Key(request.Key())] {
		apply(x, request)
	}
	return x
}

// CorrectReply applies the rules to kfake's reply.
func (x *Exchange) CorrectReply(reply kmsg.Response) Outcome {
	for _, fix := range x.fixes {
		fix(reply)
	}
	return x.outcome
}

type rule func(*Exchange, kmsg.Request)

// onRequest makes a rule that reads the request. It sets Changed if it changes it, and may call later.
func onRequest[Request kmsg.Request](apply func(*Exchange, Request)) rule {
	return func(x *Exchange, request kmsg.Request) { apply(x, request.(Request)) }
}

// onReply makes a rule that needs only the reply.
func onReply[Reply kmsg.Response](fix func(*Exchange, Reply)) rule {
	return func(x *Exchange, _ kmsg.Request) {
		later(x, func(reply Reply) { fix(x, reply) })
	}
}

// later has fix applied to the reply.
func later[Reply kmsg.Response](x *Exchange, fix func(Reply)) {
	x.fixes = append(x.fixes, func(reply kmsg.Response) { fix(reply.(Reply)) })
}

// topicKey has a name or an id, depending on the version of the request.
type topicKey struct {
	name string
	id   [16]byte
}

// entry returns the item that matches. If there is none, it first appends blank.
func entry[Item any](items *[]Item, blank Item, matches func(Item) bool) *Item {
	at := slices.IndexFunc(*items, matches)
	if at < 0 {
		at, *items = len(*items), append(*items, blank)
	}
	return &(*items)[at]
}
