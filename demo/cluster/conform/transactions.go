package conform

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// listOwnTransactions keeps the transactions that this broker coordinates. Each of kfake's brokers lists all of them,
// so a client that asks every broker would find each one three times.
func listOwnTransactions(x *Exchange, reply *kmsg.ListTransactionsResponse) {
	reply.TransactionStates = slices.DeleteFunc(reply.TransactionStates,
		func(state kmsg.ListTransactionsResponseTransactionState) bool {
			return x.cluster.Coordinator(state.TransactionalID) != x.broker
		})
}

// describeProducersOnFollowers gives a follower the leader's answer. Any replica describes its producers in Kafka,
// and the search for hanging transactions on one broker depends on that.
func describeProducersOnFollowers(x *Exchange, reply *kmsg.DescribeProducersResponse) {
	for _, topic := range reply.Topics {
		for i, p := range topic.Partitions {
			if p.ErrorCode != kerr.NotLeaderForPartition.Code {
				continue
			}
			leader, follows := x.leaderFollowed(topic.Topic, p.Partition)
			if !follows {
				continue
			}
			answer, err := x.cluster.Ask(leader, &kmsg.DescribeProducersRequest{
				Topics: []kmsg.DescribeProducersRequestTopic{{Topic: topic.Topic, Partitions: []int32{p.Partition}}},
			})
			if err == nil {
				topic.Partitions[i] = answer.(*kmsg.DescribeProducersResponse).Topics[0].Partitions[0]
			}
		}
	}
}

// leaderFollowed reports whether this broker follows a partition. kfake's followers are the brokers after the leader.
func (x *Exchange) leaderFollowed(name string, partition int32) (leader int32, follows bool) {
	topic := x.cluster.Topic(name)
	for _, p := range x.cluster.Partitions(name) {
		if topic != nil && p.Partition == partition {
			distance := (int(x.broker-p.Leader) + x.cluster.BrokerCount()) % x.cluster.BrokerCount()
			return p.Leader, distance > 0 && distance < topic.NumReplicas
		}
	}
	return 0, false
}
