package ledger

import (
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

const (
	keptRates = 60
	// A rate is taken over this many of the latest polls, to steady it.
	ratePolls = 5
	// Two polls can be made nearly at once, and would give a wild rate.
	nearlyAtOnce = 250 * time.Millisecond
)

// Rate is how fast a log's end moves, in offsets a second.
type Rate struct {
	// Known is false until the log has been polled twice.
	Known     bool
	PerSecond float64
	// History is the rate between each two polls, oldest first.
	History []float64
}

// polledEnds has the end of each of a topic's partitions, or -1.
type polledEnds struct {
	at   event.Time
	ends []int64
}

// topicEnds has a topic's polls, oldest first, and the newest ends even if they came too soon to be among them.
type topicEnds struct {
	polls  []polledEnds
	newest []int64
}

func (c *Cluster) takeEndsPoll(at event.Time, poll *event.EndsPoll) {
	given := map[string][]int64{}
	if !poll.Again {
		c.lastEnds = nil
	}
	for _, topic := range poll.Topics {
		given[topic.Topic] = topic.Ends
		if !poll.Again {
			c.lastEnds = append(c.lastEnds, topic.Topic)
		}
	}
	for _, topic := range c.lastEnds {
		if _, changed := given[topic]; !changed {
			given[topic] = nil
		}
	}
	c.takeEnds(at, given)
}

// takeEnds adds a poll to each of the given topics, and forgets those that are no longer watched.
// Ends that are nil are the same as before.
func (c *Cluster) takeEnds(at event.Time, given map[string][]int64) {
	c.ends = copyOf(c.ends)
	maps.DeleteFunc(c.ends, func(_ string, t topicEnds) bool { return at.Sub(t.polls[len(t.polls)-1].at) > LongestGap })
	for topic, ends := range given {
		t := c.ends[topic]
		if ends != nil && !slices.Equal(ends, t.newest) {
			t.newest = ends
		}
		if t.newest == nil {
			continue
		}
		if len(t.polls) == 0 || at.Sub(t.polls[len(t.polls)-1].at) > nearlyAtOnce {
			kept := min(keptRates+1, keptPolls(len(t.newest)))
			t.polls = keepLast(slices.Clip(t.polls), kept, polledEnds{at, t.newest})
		}
		c.ends[topic] = t
	}
}

// unbrokenPolls returns the latest polls in which a partition's end was known and never went back.
func unbrokenPolls(polls []polledEnds, partition int32) []polledEnds {
	for i, poll := range slices.Backward(polls) {
		known := partition >= 0 && int(partition) < len(poll.ends) && poll.ends[partition] >= 0
		if !known || i+1 < len(polls) && poll.ends[partition] > polls[i+1].ends[partition] {
			return polls[i+1:]
		}
	}
	return polls
}

// PartitionRate is one partition's rate.
func (c Cluster) PartitionRate(tp event.TopicPartition) Rate {
	polls := unbrokenPolls(c.ends[tp.Topic].polls, tp.Partition)
	if len(polls) < 2 {
		return Rate{}
	}
	between := func(a, b polledEnds) float64 {
		return float64(b.ends[tp.Partition]-a.ends[tp.Partition]) / b.at.Sub(a.at).Seconds()
	}
	rate := Rate{
		Known:     true,
		PerSecond: between(polls[max(0, len(polls)-ratePolls)], polls[len(polls)-1]),
		History:   make([]float64, len(polls)-1),
	}
	for i := range rate.History {
		rate.History[i] = between(polls[i], polls[i+1])
	}
	return rate
}

// TopicRate sums the rates of those of a topic's partitions that have one.
func (c Cluster) TopicRate(topic string) Rate {
	var total Rate
	polls := c.ends[topic].polls
	if len(polls) == 0 {
		return total
	}
	for partition := range polls[len(polls)-1].ends {
		rate := c.PartitionRate(event.TopicPartition{Topic: topic, Partition: int32(partition)})
		total.Known = total.Known || rate.Known
		total.PerSecond += rate.PerSecond
		if short := len(rate.History) - len(total.History); short > 0 {
			total.History = append(make([]float64, short), total.History...)
		}
		for i, value := range rate.History {
			total.History[len(total.History)-len(rate.History)+i] += value
		}
	}
	return total
}

// RateSeries is the history of TopicRate, with the time at which each rate was measured.
func (c Cluster) RateSeries(topic string) (series []Sample) {
	polls := c.ends[topic].polls
	history := c.TopicRate(topic).History
	for i, rate := range history {
		series = append(series, Sample{polls[len(polls)-len(history)+i].at, rate})
	}
	return series
}

// LogEnd is the latest poll of where a topic's logs end.
type LogEnd struct {
	Topic      string
	At         event.Time
	Partitions int
	// Sum adds up the ends of the partitions. It is -1 if one of them is not known.
	Sum int64
}

// LogEnds has one for each topic that is being watched, in order.
func (c Cluster) LogEnds() []LogEnd {
	ends := make([]LogEnd, 0, len(c.ends))
	for _, topic := range slices.Sorted(maps.Keys(c.ends)) {
		t := c.ends[topic]
		end := LogEnd{Topic: topic, At: t.polls[len(t.polls)-1].at, Partitions: len(t.newest)}
		for _, offset := range t.newest {
			end.Sum += offset
		}
		if slices.Contains(t.newest, -1) {
			end.Sum = -1
		}
		ends = append(ends, end)
	}
	return ends
}
