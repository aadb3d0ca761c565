package cluster

import (
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cluster/cleaner"
	"batchscope/kafka/traffic/wire"
)

// clusterView is the brokers as package conform sees them. Once they are closed, it finds nothing.
type clusterView struct{ *Brokers }

func (c clusterView) Topic(name string) (topic *kfake.TopicInfo) {
	c.whileOpen(func() { topic = cleaner.TopicInfo(c.Fake, name) })
	return topic
}

func (c clusterView) TopicConfigs(name string, id [16]byte) (configs map[string]*string, exists bool) {
	c.whileOpen(func() { configs, exists = c.cleaner.TopicConfigs(name, id) })
	return configs, exists
}

func (c clusterView) Partitions(topic string) (partitions []*kfake.PartitionInfo) {
	c.whileOpen(func() { partitions = c.Fake.PartitionInfos(topic) })
	return partitions
}

func (c clusterView) BrokerCount() int { return BrokerCount }

func (c clusterView) Coordinator(key string) (broker int32) {
	c.whileOpen(func() { broker = c.Fake.CoordinatorFor(key) })
	return broker
}

func (c clusterView) Ask(broker int32, request kmsg.Request) (kmsg.Response, error) {
	frame, err := c.roundTrip(broker, kmsg.NewRequestFormatter().AppendRequest(nil, request, 0))
	if err != nil {
		return nil, err
	}
	reply := request.ResponseKind()
	_, err = wire.DecodeReply(frame, reply)
	return reply, err
}
