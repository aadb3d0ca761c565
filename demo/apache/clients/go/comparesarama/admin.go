package main

import (
	"fmt"

	"github.com/IBM/sarama"

	"clients/must"
)

func administer() {
	admin := must.Get(sarama.NewClusterAdmin(brokers, newConfig()))
	nodes, _, err := admin.DescribeCluster()
	must.Succeed(err)
	fmt.Println("brokers:", len(nodes))
	fmt.Println("partitions:", len(must.Get(admin.DescribeTopics([]string{name("records")}))[0].Partitions))

	made := name("made")
	attempt("create", admin.CreateTopic(made, &sarama.TopicDetail{NumPartitions: 2, ReplicationFactor: 3}, false))
	attempt("create again", admin.CreateTopic(made, &sarama.TopicDetail{NumPartitions: 2, ReplicationFactor: 3}, false))
	attempt("create with four replicas",
		admin.CreateTopic(name("wide"), &sarama.TopicDetail{NumPartitions: 1, ReplicationFactor: 4}, false))
	attempt("delete", admin.DeleteTopic(made))
	attempt("delete again", admin.DeleteTopic(made))
	attempt("delete records", admin.DeleteRecords(name("records"), map[int32]int64{0: 1}))

	// Kafka 4 has dropped the first version of DescribeConfigs.
	if version.IsAtLeast(sarama.V1_1_0_0) {
		// This call is deprecated, and most applications still make it.
		resource := sarama.ConfigResource{Type: sarama.TopicResource, Name: name("compacted")}
		configs := must.Get(admin.DescribeConfig(resource))
		fmt.Println("configs:", len(configs))
	}

	fmt.Println("group type:", must.Get(admin.ListConsumerGroups())[name("group")])
	for _, group := range []string{name("group"), name("processor"), name("missing")} {
		fmt.Println("state:", must.Get(admin.DescribeConsumerGroups([]string{group}))[0].State)
		offsets := must.Get(admin.ListConsumerGroupOffsets(group, map[string][]int32{name("records"): {0}}))
		first := offsets.GetBlock(name("records"), 0)
		fmt.Printf("offset: %d %q %d\n", first.Offset, first.Metadata, first.Err)
	}
}
