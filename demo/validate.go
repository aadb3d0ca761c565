package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/admin"
)

// refusal is Kafka's answer to a part of a request that kfake would have accepted.
type refusal struct {
	code    *kerr.Error
	message string
}

func refuse(code *kerr.Error, format string, args ...any) *refusal {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

func invalidConfig(err error) *refusal {
	if err == nil {
		return nil
	}
	return &refusal{kerr.InvalidConfig, err.Error()}
}

// validate takes out of a request what Kafka would refuse. The function that it returns, if any, adds the refusals to kfake's reply.
func validate(fake *kfake.Cluster, request kmsg.Request) func(kmsg.Response) {
	switch request := request.(type) {
	case *kmsg.MetadataRequest:
		return sift(&request.Topics, func(topic kmsg.MetadataRequestTopic) *refusal {
			// A folder may hold a topic with an illegal name, from a version that accepted it.
			if topic.Topic == nil || topic.TopicID != [16]byte{} || checkName(*topic.Topic) == nil || fake.TopicInfo(*topic.Topic) != nil {
				return nil
			}
			return checkName(*topic.Topic)
		}, func(reply *kmsg.MetadataResponse, topic kmsg.MetadataRequestTopic, no *refusal) {
			answer := kmsg.NewMetadataResponseTopic()
			answer.Topic, answer.ErrorCode = topic.Topic, no.code.Code
			reply.Topics = append(reply.Topics, answer)
		})
	case *kmsg.CreateTopicsRequest:
		return sift(&request.Topics, func(topic kmsg.CreateTopicsRequestTopic) *refusal {
			return checkNewTopic(fake, topic)
		}, func(reply *kmsg.CreateTopicsResponse, topic kmsg.CreateTopicsRequestTopic, no *refusal) {
			answer := kmsg.NewCreateTopicsResponseTopic()
			answer.Topic, answer.ErrorCode, answer.ErrorMessage = topic.Topic, no.code.Code, &no.message
			reply.Topics = append(reply.Topics, answer)
		})
	case *kmsg.CreatePartitionsRequest:
		return sift(&request.Topics, func(topic kmsg.CreatePartitionsRequestTopic) *refusal {
			return checkNewPartitions(fake, topic)
		}, func(reply *kmsg.CreatePartitionsResponse, topic kmsg.CreatePartitionsRequestTopic, no *refusal) {
			reply.Topics = append(reply.Topics, kmsg.CreatePartitionsResponseTopic{Topic: topic.Topic, ErrorCode: no.code.Code, ErrorMessage: &no.message})
		})
	case *kmsg.DeleteRecordsRequest:
		return sift(&request.Topics, func(topic kmsg.DeleteRecordsRequestTopic) *refusal {
			return checkDeletable(fake.TopicInfo(topic.Topic))
		}, func(reply *kmsg.DeleteRecordsResponse, topic kmsg.DeleteRecordsRequestTopic, no *refusal) {
			answer := kmsg.DeleteRecordsResponseTopic{Topic: topic.Topic}
			for _, p := range topic.Partitions {
				answer.Partitions = append(answer.Partitions, kmsg.DeleteRecordsResponseTopicPartition{Partition: p.Partition, LowWatermark: -1, ErrorCode: no.code.Code})
			}
			reply.Topics = append(reply.Topics, answer)
		})
	case *kmsg.AlterConfigsRequest:
		return sift(&request.Resources, func(resource kmsg.AlterConfigsRequestResource) *refusal {
			if resource.ResourceType != kmsg.ConfigResourceTypeTopic {
				return nil
			}
			var changes []configChange
			for _, config := range resource.Configs {
				changes = append(changes, configChange{Name: config.Name, Value: config.Value})
			}
			return checkChanges(map[string]*string{}, changes)
		}, func(reply *kmsg.AlterConfigsResponse, resource kmsg.AlterConfigsRequestResource, no *refusal) {
			reply.Resources = append(reply.Resources, kmsg.AlterConfigsResponseResource{
				ResourceType: resource.ResourceType, ResourceName: resource.ResourceName, ErrorCode: no.code.Code, ErrorMessage: &no.message,
			})
		})
	case *kmsg.IncrementalAlterConfigsRequest:
		return sift(&request.Resources, func(resource kmsg.IncrementalAlterConfigsRequestResource) *refusal {
			if resource.ResourceType != kmsg.ConfigResourceTypeTopic {
				return nil
			}
			topic := cmp.Or(fake.TopicInfo(resource.ResourceName), &kfake.TopicInfo{Configs: map[string]*string{}})
			return checkChanges(topic.Configs, resource.Configs)
		}, func(reply *kmsg.IncrementalAlterConfigsResponse, resource kmsg.IncrementalAlterConfigsRequestResource, no *refusal) {
			reply.Resources = append(reply.Resources, kmsg.IncrementalAlterConfigsResponseResource{
				ResourceType: resource.ResourceType, ResourceName: resource.ResourceName, ErrorCode: no.code.Code, ErrorMessage: &no.message,
			})
		})
	}
	return nil
}

// sift removes the items that check refuses, and returns a function that answers for them. It returns nil if there are none.
func sift[Item any, Reply kmsg.Response](items *[]Item, check func(Item) *refusal, answer func(Reply, Item, *refusal)) func(kmsg.Response) {
	var answers []func(Reply)
	*items = slices.DeleteFunc(*items, func(item Item) bool {
		no := check(item)
		if no != nil {
			answers = append(answers, func(reply Reply) { answer(reply, item, no) })
		}
		return no != nil
	})
	if answers == nil {
		return nil
	}
	return func(reply kmsg.Response) {
		for _, add := range answers {
			add(reply.(Reply))
		}
	}
}

func checkName(name string) *refusal {
	if admin.CheckName(name) != nil {
		return refuse(kerr.InvalidTopicException, "topic name %q is invalid: a name is 1 to 249 ASCII letters, digits, '.', '_' and '-', and is not '.' or '..'", name)
	}
	return nil
}

// mostNewPartitions is the limit of Kafka's controller for one request.
const mostNewPartitions = 10_000

func checkNewTopic(fake *kfake.Cluster, topic kmsg.CreateTopicsRequestTopic) *refusal {
	if no := checkName(topic.Topic); no != nil || fake.TopicInfo(topic.Topic) != nil {
		return no
	}
	var changes []configChange
	for _, config := range topic.Configs {
		if config.Value == nil {
			return refuse(kerr.InvalidConfig, "configuration %s has no value", config.Name)
		}
		changes = append(changes, configChange{Name: config.Name, Value: config.Value})
	}
	if no := checkChanges(map[string]*string{}, changes); no != nil {
		return no
	}
	for _, assigned := range topic.ReplicaAssignment {
		if no := checkReplicas(assigned.Replicas, len(topic.ReplicaAssignment[0].Replicas)); no != nil {
			return no
		}
	}
	switch replicas, partitions := topic.ReplicationFactor, topic.NumPartitions; {
	case max(int(partitions), len(topic.ReplicaAssignment)) > mostNewPartitions:
		return refuse(kerr.PolicyViolation, "one request may add at most %d partitions", mostNewPartitions)
	case len(topic.ReplicaAssignment) > 0:
	case replicas == 0 || replicas < admin.BrokerDefault || replicas > brokerCount:
		return refuse(kerr.InvalidReplicationFactor, "the replication factor must be from 1 to %d, the number of brokers, or -1 for the default", brokerCount)
	case partitions == 0 || partitions < admin.BrokerDefault:
		return refuse(kerr.InvalidPartitions, "the number of partitions must be at least 1, or -1 for the default")
	}
	return nil
}

func checkNewPartitions(fake *kfake.Cluster, asked kmsg.CreatePartitionsRequestTopic) *refusal {
	topic, has := fake.TopicInfo(asked.Topic), len(fake.PartitionInfos(asked.Topic))
	switch {
	case topic == nil:
		return nil
	case int(asked.Count) <= has:
		return refuse(kerr.InvalidPartitions, "the topic has %d partitions, so %d would not be an increase", has, asked.Count)
	case int(asked.Count)-has > mostNewPartitions:
		return refuse(kerr.PolicyViolation, "one request may add at most %d partitions", mostNewPartitions)
	}
	for _, assigned := range asked.Assignment {
		if no := checkReplicas(assigned.Replicas, topic.NumReplicas); no != nil {
			return no
		}
	}
	return nil
}

func checkReplicas(replicas []int32, want int) *refusal {
	for i, broker := range replicas {
		if broker < 0 || broker >= brokerCount || slices.Contains(replicas[:i], broker) {
			return refuse(kerr.InvalidReplicaAssignment, "the assignment names broker %d twice, or there is no such broker", broker)
		}
	}
	if len(replicas) != want {
		return refuse(kerr.InvalidReplicaAssignment, "the assignment gives one partition %d replicas, and the others have %d", len(replicas), want)
	}
	return nil
}

func checkDeletable(topic *kfake.TopicInfo) *refusal {
	if topic == nil {
		return nil
	}
	if policy := topic.Configs["cleanup.policy"]; policy != nil && *policy != "" && !strings.Contains(*policy, "delete") {
		return &refusal{code: kerr.PolicyViolation}
	}
	return nil
}

type configChange = kmsg.IncrementalAlterConfigsRequestResourceConfig

// checkChanges makes the changes to configs, which is a copy.
func checkChanges(configs map[string]*string, changes []configChange) *refusal {
	for _, change := range changes {
		switch op := change.Op; {
		case op == kmsg.IncrementalAlterConfigOpDelete:
			delete(configs, change.Name)
			continue
		case change.Value == nil:
			return refuse(kerr.InvalidRequest, "configuration %s has no value", change.Name)
		case op != kmsg.IncrementalAlterConfigOpSet && !slices.Contains(listConfigs, change.Name):
			return refuse(kerr.InvalidConfig, "configuration %s is not a list", change.Name)
		case op == kmsg.IncrementalAlterConfigOpSubtract:
			continue
		}
		if err := checkConfig(change.Name, change.Value); err != nil {
			return invalidConfig(err)
		}
		configs[change.Name] = change.Value
	}
	return invalidConfig(checkTogether(configs))
}
