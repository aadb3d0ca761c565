package live

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/ledger"
)

// Polls asks the cluster, for a screen or in the background, and tells the journal what has changed since it was last
// told. So the ledger's history is one, whoever asked. Any goroutine may call it.
type Polls struct {
	cluster *kafka.Cluster
	journal *journal.Journal

	mu sync.Mutex
	// These have what the journal was last told.
	brokers told[[]int32]
	leaders map[string]told[kafka.Topic]
	ends    map[string]told[[]int64]
	groups  map[string]told[event.GroupUpdate]
	// endsOf names the topics of the last EndsPoll.
	endsOf told[[]string]
	// roster is the last complete list of the cluster's groups.
	roster groups.Roster
	// listing is the latest call of Metadata, or nil.
	listing *listing
}

// told is a value that the journal was told at some time.
type told[T any] struct {
	value T
	at    time.Time
	// wholeAt is when the value was last spelt out, and wantedAt when a screen or a client last had a use for it.
	wholeAt, wantedAt time.Time
}

// needsRepeating reports whether to spell a value out although it is the same. A recording of the last minutes may lack
// the event that had it, and the ledger forgets what is no longer watched.
func (t told[T]) needsRepeating(now time.Time) bool {
	return now.Sub(t.wholeAt) > time.Minute || now.Sub(t.at) > ledger.LongestGap-time.Second
}

// overtakes reports whether the value may be newer than the answer to a poll that began at some time.
func (t told[T]) overtakes(began time.Time) bool { return t.at.After(began) }

// NewPolls makes Polls. It asks the cluster nothing by itself.
func NewPolls(cluster *kafka.Cluster, events *journal.Journal) *Polls {
	return &Polls{
		cluster: cluster,
		journal: events,
		leaders: map[string]told[kafka.Topic]{},
		ends:    map[string]told[[]int64]{},
		groups:  map[string]told[event.GroupUpdate]{},
	}
}

// History is what all polls have shown up to now, even while the source's clock is paused.
func (p *Polls) History() (history ledger.Cluster) {
	p.journal.Read(func(state *ledger.State) { history = state.Cluster() })
	return history
}

// TellSurvey gives the journal what a look at the whole cluster has found.
func (p *Polls) TellSurvey(found event.Survey) {
	p.journal.Append(event.Event{At: event.Now(), Survey: &found})
}

// Metadata describes the brokers and every topic.
func (p *Polls) Metadata(ctx context.Context) (kafka.Metadata, error) {
	began := time.Now()
	metadata, err := p.list(ctx, began)
	if err != nil {
		return metadata, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	poll := event.ClusterPoll{First: p.brokers.at.IsZero(), Topics: p.changedLeaders(began, now, metadata.Topics)}
	var ids []int32
	for _, broker := range metadata.Brokers {
		ids = append(ids, broker.ID)
	}
	if !poll.First && !slices.Equal(ids, p.brokers.value) {
		poll.Brokers = &event.BrokersDiff{Since: event.TimeOf(p.brokers.at), Before: p.brokers.value, After: ids}
	}
	p.brokers = told[[]int32]{value: ids, at: now}
	maps.DeleteFunc(p.leaders, func(name string, t told[kafka.Topic]) bool {
		_, exists := metadata.Find(name)
		return !exists && !t.overtakes(began)
	})
	p.tellCluster(now, poll)
	return metadata, nil
}

// Topic describes one topic, with its reassignments.
func (p *Polls) Topic(ctx context.Context, name string) (kafka.Topic, error) {
	began := time.Now()
	topic, err := p.cluster.Topic(ctx, name)
	if err != nil {
		return topic, err
	}
	p.cluster.NoteReassignments(ctx, topic)
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	p.tellCluster(now, event.ClusterPoll{Topics: p.changedLeaders(began, now, []kafka.Topic{topic})})
	return topic, nil
}

// TopicOffsets describes a topic that must exist, with the bounds of its partitions.
func (p *Polls) TopicOffsets(ctx context.Context, name string) (kafka.TopicOffsets, error) {
	began := time.Now()
	listed, err := p.cluster.TopicOffsets(ctx, name)
	if err == nil {
		p.tellOffsets(began, listed)
	}
	return listed, err
}

// Offsets is TopicOffsets for many topics. One that does not exist has an error of its own.
func (p *Polls) Offsets(ctx context.Context, names ...string) (kafka.TopicOffsets, error) {
	began := time.Now()
	metadata, err := p.cluster.Metadata(ctx, names...)
	listed := kafka.TopicOffsets{Topics: metadata.Topics, Bounds: p.cluster.Bounds(ctx, metadata.Topics...)}
	if err == nil && ctx.Err() == nil {
		p.tellOffsets(began, listed)
	}
	return listed, err
}

func (p *Polls) tellOffsets(began time.Time, listed kafka.TopicOffsets) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	p.tellEnds(began, now, listed.Topics, func(tp kafka.TopicPartition) kafka.Found {
		return kafka.Found{Offset: listed.Bounds[tp].End, Err: listed.Bounds[tp].Err}
	})
	for _, topic := range listed.Topics {
		want(p.ends, topic.Name, now)
	}
}

// tellFollowed notes that a TopicPoll is about to give the journal a topic's ends.
// It reports whether a later answer has shown other leaders or ISRs.
func (p *Polls) tellFollowed(began time.Time, topic kafka.Topic) (overtaken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, last := time.Now(), p.leaders[topic.Name]
	overtaken = last.overtakes(began) && len(changedPartitions(last.value, topic)) > 0
	p.tellCluster(now, event.ClusterPoll{Topics: p.changedLeaders(began, now, []kafka.Topic{topic})})
	p.ends[topic.Name] = told[[]int64]{at: now, wantedAt: now}
	return overtaken
}

func want[T any](all map[string]told[T], name string, now time.Time) {
	t := all[name]
	t.wantedAt = now
	all[name] = t
}

func (p *Polls) tellCluster(now time.Time, poll event.ClusterPoll) {
	if poll.First || poll.Brokers != nil || len(poll.Topics) > 0 {
		p.journal.Append(event.Event{At: event.TimeOf(now), Cluster: &poll})
	}
}

func (p *Polls) changedLeaders(began, now time.Time, topics []kafka.Topic) (changes []event.TopicChange) {
	for _, topic := range topics {
		last, known := p.leaders[topic.Name]
		if topic.Err != nil || last.overtakes(began) {
			continue
		}
		var changed []event.PartitionChange
		if known && last.value.ID == topic.ID {
			changed = changedPartitions(last.value, topic)
			// Not every poll asks for reassignments, so those that are known stay until a partition changes.
			same := len(changed) == 0 && last.value.Count() == topic.Count()
			if same && slices.ContainsFunc(last.value.Partitions, kafka.Partition.Reassigning) {
				topic = last.value
			}
		}
		if len(changed) > 0 {
			changes = append(changes, event.TopicChange{
				Topic: event.Text(topic.Name), ID: idOf(topic), Since: event.TimeOf(last.at), Partitions: changed,
			})
		}
		p.leaders[topic.Name] = told[kafka.Topic]{value: topic, at: now}
	}
	return changes
}

func changedPartitions(before, after kafka.Topic) (changed []event.PartitionChange) {
	for i := range min(len(before.Partitions), len(after.Partitions)) {
		was, is := leadershipOf(before.Partitions[i]), leadershipOf(after.Partitions[i])
		if !was.Equal(is) {
			changed = append(changed, event.PartitionChange{Partition: after.Partitions[i].ID, Before: was, After: is})
		}
	}
	return changed
}

func leadershipOf(p kafka.Partition) event.Leadership {
	return event.Leadership{Leader: p.Leader, Epoch: p.Epoch, Replicas: p.Replicas, ISR: p.ISR, Adding: p.Adding}
}

// idOf writes a topic's id as Kafka's tools do. It is "" before Kafka 2.8.
func idOf(topic kafka.Topic) string {
	if topic.ID == [16]byte{} {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(topic.ID[:])
}

// tellEnds also tells of any change in the topics' leaders.
func (p *Polls) tellEnds(began, now time.Time, topics []kafka.Topic, endOf func(kafka.TopicPartition) kafka.Found) {
	p.tellCluster(now, event.ClusterPoll{Topics: p.changedLeaders(began, now, topics)})
	var poll event.EndsPoll
	var names []string
	for _, topic := range topics {
		last := p.ends[topic.Name]
		if topic.Count() == 0 || last.overtakes(began) {
			continue
		}
		ends := make([]int64, topic.Count())
		for i, partition := range topic.Partitions {
			found := endOf(topic.At(partition.ID))
			ends[i] = found.Offset
			if found.Err != nil {
				ends[i] = -1
			}
		}
		polled := event.TopicEnds{Topic: event.Text(topic.Name)}
		if last.needsRepeating(now) || !slices.Equal(ends, last.value) {
			polled.Ends = ends
			last.value = ends
			last.wholeAt = now
		}
		last.at = now
		p.ends[topic.Name] = last
		names = append(names, topic.Name)
		poll.Topics = append(poll.Topics, polled)
	}
	if len(names) == 0 {
		return
	}
	poll.Again = slices.Equal(names, p.endsOf.value) && !p.endsOf.needsRepeating(now)
	p.endsOf.value = names
	p.endsOf.at = now
	if poll.Again {
		poll.Topics = slices.Clone(slices.DeleteFunc(poll.Topics, func(t event.TopicEnds) bool { return t.Ends == nil }))
	} else {
		p.endsOf.wholeAt = now
	}
	p.journal.Append(event.Event{At: event.TimeOf(now), Ends: &poll})
}
