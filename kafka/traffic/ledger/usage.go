package ledger

import (
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Usage adds up all that a client has done, where its lists keep only the latest. Findings are drawn from it.
type Usage struct {
	FirstSeen event.Time
	Sent      Sent
	Fetched   Fetched
	// Topics has those that it has written to.
	Topics      map[string]*TopicUsage
	Pace        Pace
	Connections Connections
	Metadata    MetadataUse
	Membership  Membership
	Consumption Consumption
	// Transactions has the open ones, by id.
	Transactions map[string]Transaction
	// Ended has when it last ended a transaction under each id, or started a producer with it.
	Ended map[string]event.Time
	// Faulted means that a fault other than a delay was injected into one of its Produce requests.
	Faulted bool
	// Injected is what the faults for consumers have done to it.
	Injected Injected
	// Errors are in order of their first coming.
	Errors    []ErrorCount
	Throttles Throttles
	// Telemetry is its latest report of itself. Its Poll is nil if there has been none.
	Telemetry Polled[event.Telemetry]
	// BufferWait is the first sign, in any of those reports, that a send waited for room.
	BufferWait Metric
	// Undecoded counts the frames whose bodies could not be read.
	Undecoded int64
	// Versions is the version of its first ApiVersions request, or 0 if it has sent none.
	Versions int16
	// Unanswered has the types of request to which no broker has replied since they were last sent.
	Unanswered    []Versioned
	Opening       Opening
	Subscriptions Subscriptions
	LoneWaits     LoneWaits

	seconds [2*historySeconds + 1]Second
}

// Sent counts a producer's work. A record counts once, however often it was sent.
type Sent struct {
	Records, Requests int64
	// Batches counts those that had new records, Bytes their size, and Retries those that had records that were sent before.
	Batches, Bytes, Retries int64
	// These count batches.
	NotIdempotent, Acks0, Acks1, Compressed int64
	// TriedBytes is the size of the uncompressed batches that were measured, and PackedBytes what that came to in TriedCodec.
	TriedBatches, TriedBytes, PackedBytes int64
	TriedCodec                            event.Codec
	// Version is that of its latest Produce request.
	Version int16
}

// Fetched counts a consumer's work.
type Fetched struct {
	// Records counts one that was fetched twice as two. Replies counts those that had records.
	Records, Replies int64
	// Last is what its latest request for records stated, or nil.
	Last *event.Fetch
	// Version is that of its latest Fetch request.
	Version int16
	// Shared means that it reads in a share group.
	Shared bool
}

// TopicUsage is what a client has written to one topic.
type TopicUsage struct {
	// Partitions is how many the topic has, or 0 if that is not known.
	Partitions     int32
	Records        map[int32]int64
	Batches, Bytes int64
	// Of MeasuredRecords, Keyed had a key. Keys counts the distinct ones, and Agree those that each hash explains.
	MeasuredRecords, Keyed, Keys int64
	Agree                        map[string]int64

	// knewCount means that the client's own metadata gave the partition counts in placements.
	placements []Placement
	knewCount  bool
}

// Throttles adds up the pauses that brokers have asked for.
type Throttles struct {
	Count          int64
	Total, Longest time.Duration
}

// Metric is one of a client's own figures.
type Metric struct {
	Name  string
	Value float64
	At    event.Time
}

// Second is the records of one second, which begins At.
type Second struct {
	At            event.Time
	Sent, Fetched int64
}

func (u *Usage) second(at event.Time) *Second {
	unix := max(0, unixSecond(at))
	s := &u.seconds[unix%int64(len(u.seconds))]
	if unixSecond(s.At) != unix {
		*s = Second{At: event.Time(0).Add(time.Duration(unix) * time.Second)}
	}
	return s
}

// History is the last whole seconds since the client was first seen, oldest first.
func (u Usage) History(now event.Time) (seconds []Second) {
	for ago := len(u.seconds) - 1; ago >= 1; ago-- {
		if at := now.Add(-time.Duration(ago) * time.Second); unixSecond(at) >= unixSecond(u.FirstSeen) {
			seconds = append(seconds, *u.second(at))
		}
	}
	return seconds
}

// Rates are the records sent and fetched a second, over the last few whole seconds.
func (u *Usage) Rates(now event.Time) (sent, fetched float64) {
	history := u.History(now)
	history = history[max(0, len(history)-rateSeconds):]
	for _, s := range history {
		sent, fetched = sent+float64(s.Sent)/float64(len(history)), fetched+float64(s.Fetched)/float64(len(history))
	}
	return sent, fetched
}

func (u Usage) clone() Usage {
	u.Topics, u.Transactions, u.Errors = maps.Clone(u.Topics), maps.Clone(u.Transactions), slices.Clone(u.Errors)
	u.Ended, u.Metadata.Unknown = maps.Clone(u.Ended), maps.Clone(u.Metadata.Unknown)
	for name, topic := range u.Topics {
		clone := *topic
		clone.Records, clone.Agree = maps.Clone(topic.Records), maps.Clone(topic.Agree)
		u.Topics[name] = &clone
	}
	return u
}

// countBatch counts a batch. resent is the number of its records that were sent before.
func (u *Usage) countBatch(request *Request, b *event.Batch, resent int) {
	sent, fresh := &u.Sent, int64(b.Records-resent)
	if resent > 0 {
		sent.Retries++
	}
	if fresh <= 0 {
		return
	}
	sent.Records, sent.Batches, sent.Bytes = sent.Records+fresh, sent.Batches+1, sent.Bytes+int64(b.Bytes)
	u.second(request.Sent).Sent += fresh
	countIf(&sent.NotIdempotent, b.ProducerID < 0)
	countIf(&sent.Acks0, request.Produce.Acks == "0")
	countIf(&sent.Acks1, request.Produce.Acks == "1")
	countIf(&sent.Compressed, b.Codec != event.NoCodec)
	if m := b.Measured; m != nil && m.PackedBytes > 0 {
		sent.TriedBatches, sent.TriedCodec = sent.TriedBatches+1, m.Codec
		sent.TriedBytes, sent.PackedBytes = sent.TriedBytes+int64(b.Bytes), sent.PackedBytes+int64(m.PackedBytes)
	}
	if topic := u.topic(b.Topic); topic != nil {
		topic.count(b, fresh)
	}
}

func countIf(count *int64, holds bool) {
	if holds {
		*count++
	}
}

func (u *Usage) topic(name string) *TopicUsage {
	if u.Topics == nil {
		u.Topics = map[string]*TopicUsage{}
	}
	if u.Topics[name] == nil && len(u.Topics) < mostKept {
		u.Topics[name] = &TopicUsage{Records: map[int32]int64{}, Agree: map[string]int64{}}
	}
	return u.Topics[name]
}

func (t *TopicUsage) count(b *event.Batch, fresh int64) {
	t.Partitions, t.Batches, t.Bytes = max(t.Partitions, b.Partitions), t.Batches+1, t.Bytes+int64(b.Bytes)
	t.Records[b.Partition] += fresh
	if m := b.Measured; m != nil {
		t.MeasuredRecords, t.Keyed, t.Keys = t.MeasuredRecords+int64(b.Records), t.Keyed+int64(m.Keyed), t.Keys+int64(m.NewKeys)
		for hash, keys := range m.Agree {
			t.Agree[hash] += int64(keys)
		}
	}
}

// ProducerMetric and ConsumerMetric begin the names of KIP-714.
const ProducerMetric, ConsumerMetric = "org.apache.kafka.producer.", "org.apache.kafka.consumer."

func (u *Usage) takeTelemetry(at event.Time, telemetry *event.Telemetry) {
	u.Telemetry = Polled[event.Telemetry]{at, telemetry}
	for _, name := range []string{"buffer.exhausted.total", "bufferpool.wait.time.ns.total", "waiting.threads", "bufferpool.wait.ratio"} {
		if value := telemetry.Metrics[ProducerMetric+name]; value > 0 && (u.BufferWait.Name == "" || u.BufferWait.Name == name) {
			u.BufferWait = Metric{name, value, at}
		}
	}
}

// Metric is a figure of the client's latest report.
func (u *Usage) Metric(name string) (value float64, reported bool) {
	if u.Telemetry.Poll == nil {
		return 0, false
	}
	value, reported = u.Telemetry.Poll.Metrics[name]
	return value, reported
}
