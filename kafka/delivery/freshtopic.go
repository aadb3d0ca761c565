package delivery

import (
	"maps"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/admin/topics"
)

const freshPartitions = 3

// createTopic makes the input topic on a fresh cluster.
//
// A service with a database may keep its offsets there, and the database outlives a scenario. So with Test.Done, each
// partition begins at the offset at which it ended in the scenario before.
func (r *run) createTopic() {
	created := topics.NewTopic{Name: r.Topic, Partitions: freshPartitions, Replicas: topics.BrokerDefault}
	if !r.check("create the topic "+r.Topic, topics.Create(r.ctx, r.site.Cluster, created)) || r.Done == nil {
		return
	}
	r.mu.Lock()
	reached := maps.Clone(r.reached)
	r.mu.Unlock()
	var filler []*kgo.Record
	deletion := topics.Deletion{Before: map[kafka.TopicPartition]int64{}}
	for partition, end := range reached {
		deletion.Before[kafka.TopicPartition{Topic: r.Topic, Partition: partition}] = end
		for range end {
			filler = append(filler, &kgo.Record{Topic: r.Topic, Partition: partition})
		}
	}
	if len(filler) > 0 && r.store(filler) {
		r.check("move the start of "+r.Topic, deletion.Apply(r.ctx, r.site.Cluster))
	}
}

func (t *Test) noteReached(stored []*kgo.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reached == nil {
		t.reached = map[int32]int64{}
	}
	for _, record := range stored {
		t.reached[record.Partition] = max(t.reached[record.Partition], record.Offset+1)
	}
}
