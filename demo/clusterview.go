package demo

import (
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cleaner"
)

// clusterView is the brokers as package conform sees them. Once they are closed, it finds nothing.
type clusterView struct{ *Brokers }

func (c clusterView) Topic(name string) (topic *kfake.TopicInfo) {
	c.whileOpen(func() { topic = cleaner.TopicInfo(c.Fake, name) })
	return topic
}

func (c clusterView) TopicByID(id [16]byte) *kfake.TopicInfo {
	var topic *kfake.TopicInfo
	c.whileOpen(func() { topic = c.Fake.TopicIDInfo(id) })
	if topic == nil {
		return nil
	}
	return c.Topic(topic.Topic)
}

func (c clusterView) Partitions(topic string) (partitions []*kfake.PartitionInfo) {
	c.whileOpen(func() { partitions = c.Fake.PartitionInfos(topic) })
	return partitions
}

func (c clusterView) BrokerCount() int { return brokerCount }

// BrokerConfigs sends a request, since kfake has no method for this.
func (c clusterView) BrokerConfigs() map[string]*string {
	request := &kmsg.DescribeConfigsRequest{
		Version: 1, Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeBroker}},
	}
	reply := &kmsg.DescribeConfigsResponse{Version: request.Version}
	frame, err := c.askController(kmsg.NewRequestFormatter().AppendRequest(nil, request, 0))
	if err == nil {
		_, err = readReply(frame, reply)
	}
	if err != nil {
		return nil
	}
	configs := map[string]*string{}
	for _, resource := range reply.Resources {
		for _, config := range resource.Configs {
			if config.Source == kmsg.ConfigSourceDynamicBrokerConfig {
				configs[config.Name] = config.Value
			}
		}
	}
	return configs
}
