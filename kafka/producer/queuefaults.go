package producer

import (
	"maps"
	"slices"

	"batchscope/kafka/traffic/fault"
)

// Writing lists the topics that the next Produce request may be for: those with traffic, or with records that have no receipt yet.
func (o *SendQueue) Writing() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	topics := slices.Collect(maps.Keys(o.unsettled))
	for _, traffic := range o.traffic {
		select {
		case <-traffic.Done():
		default:
			topics = append(topics, traffic.Topic)
		}
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// Arm sets the producer's fault. Unless topics is nil, a write to any other topic first takes the fault back.
func (o *SendQueue) Arm(rule fault.Rule, topics []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.faultTopics, o.faultStoppedBy = topics, ""
	o.producer.Arm(rule)
}

// FaultStoppedBy names the topic whose write took the latest fault back, if one did.
func (o *SendQueue) FaultStoppedBy() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.faultStoppedBy
}

// limitFault comes before each write to a topic.
func (o *SendQueue) limitFault(topic string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.faultTopics != nil && !slices.Contains(o.faultTopics, topic) && !o.producer.Status().Fault.Idle() {
		o.producer.Arm()
		o.faultStoppedBy = topic
	}
}
