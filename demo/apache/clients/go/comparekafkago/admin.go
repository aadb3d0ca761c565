package main

import (
	"fmt"

	"github.com/segmentio/kafka-go"

	"clients/must"
)

// administerOnConnections uses the older API, which sends each request to the broker that was dialed.
func administerOnConnections() {
	for _, broker := range brokers {
		conn := must.Get(kafka.Dial("tcp", broker))
		fmt.Println("partitions:", len(must.Get(conn.ReadPartitions(name("records")))))
		attempt("create", conn.CreateTopics(kafka.TopicConfig{Topic: name("dialed"), NumPartitions: 1, ReplicationFactor: 3}))
		attempt("delete", conn.DeleteTopics(name("dialed")))
		must.Succeed(conn.Close())
	}
	// This creates the topic.
	leader := must.Get(kafka.DialLeader(ctx, "tcp", brokers[0], name("new"), 0))
	must.Succeed(leader.Close())
}

func administer() {
	client := &kafka.Client{Addr: kafka.TCP(brokers...)}
	made := kafka.TopicConfig{Topic: name("made"), NumPartitions: 2, ReplicationFactor: 3}
	for _, step := range []string{"create", "create again"} {
		created := must.Get(client.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{made}}))
		attempt(step, created.Errors[made.Topic])
	}
	for _, step := range []string{"delete", "delete again"} {
		deleted := must.Get(client.DeleteTopics(ctx, &kafka.DeleteTopicsRequest{Topics: []string{made.Topic}}))
		attempt(step, deleted.Errors[made.Topic])
	}
	configs := must.Get(client.DescribeConfigs(ctx, &kafka.DescribeConfigsRequest{
		Resources: []kafka.DescribeConfigRequestResource{
			{ResourceType: kafka.ResourceTypeTopic, ResourceName: name("compacted")},
		},
	}))
	fmt.Println("configs:", len(configs.Resources[0].ConfigEntries))

	for _, group := range []string{name("group"), name("missing")} {
		offsets := must.Get(client.OffsetFetch(ctx, &kafka.OffsetFetchRequest{
			GroupID: group, Topics: map[string][]int{name("records"): {0}},
		}))
		fmt.Println("offsets:", offsets.Error, offsets.Topics)
		described := must.Get(client.DescribeGroups(ctx, &kafka.DescribeGroupsRequest{GroupIDs: []string{group}}))
		fmt.Println("state:", described.Groups[0].GroupState, described.Groups[0].Error)
	}
}
