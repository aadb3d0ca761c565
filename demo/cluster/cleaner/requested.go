package cleaner

import "github.com/twmb/franz-go/pkg/kfake"

// topicName is how a request names a topic: by its id or, in older versions, by its name.
type topicName struct {
	name string
	id   [16]byte
}

// requestedTopic is what the checks of a Produce or a Fetch need to know of a topic.
type requestedTopic struct {
	topicName
	policy policy
}

// lookUp must be called from one of kfake's control functions, so that no change to the topic can come in between.
func (c *Cleaner) lookUp(named topicName) (topic requestedTopic, exists bool) {
	c.mu.Lock()
	topic, exists = c.requested[named]
	c.mu.Unlock()
	if exists {
		return topic, true
	}
	var info *kfake.TopicInfo
	if named.name == "" {
		info = withOwnConfigs(c.Fake.TopicIDInfo(named.id))
	} else {
		info = TopicInfo(c.Fake, named.name)
	}
	if info == nil {
		return topic, false
	}
	topic = requestedTopic{topicName{info.Topic, info.TopicID}, c.policyOf(info.Configs)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requested[named] = topic
	return topic, true
}

// forgetRequested is called before a topic is deleted or its configs change, and after the brokers' defaults have.
func (c *Cleaner) forgetRequested() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.requested)
}
