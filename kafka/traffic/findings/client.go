package findings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Software splits what a client has named in ApiVersions. Both are "" if it named nothing.
func Software(c *ledger.Client) (name, version string) {
	name, version, _ = strings.Cut(c.Software, " ")
	return name, version
}

// ShortSoftware is for a column.
func ShortSoftware(c *ledger.Client) string {
	name, version := Software(c)
	if family := event.FamilyOf(c.Software); family != "" && !strings.HasPrefix(name, "confluent") {
		name = string(family)
	}
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "-")
	switch {
	case name == "" && !c.Reports && LibraryOf(c) != UnknownLibrary:
		return string(LibraryOf(c)) + " (inferred)"
	case version == "" || version == "unknown":
		return name
	}
	return name + " " + version
}

// Produces reports whether a client has made a Produce request.
func Produces(c *ledger.Client) bool { return c.Usage.Sent.Requests > 0 }

// Consumes is true for a member of a group even before it has fetched.
func Consumes(c *ledger.Client) bool {
	return c.Usage.Fetched.Last != nil || c.Usage.Fetched.Shared || c.Usage.Membership.Joined != nil
}

// Role is producer, consumer, both or other.
func Role(c *ledger.Client) string {
	switch {
	case Produces(c) && Consumes(c):
		return "both"
	case Produces(c):
		return "producer"
	case Consumes(c):
		return "consumer"
	}
	return "other"
}

// Life says when and how a client's instance ended. It returns "" for one that is still running.
func Life(c *ledger.Client) string {
	i := c.Instance
	if i.Ended == 0 || i.Count > 1 {
		return ""
	}
	life := "ended at " + i.Ended.Local().Format(time.TimeOnly)
	switch {
	case i.Abrupt && len(c.Usage.Transactions) > 0:
		life += " with a transaction still open, so it may have crashed"
	case i.Abrupt:
		life += " without leaving its group, so it may have crashed"
	}
	if i.Restarted {
		life += ", and was restarted"
	}
	return life
}

// Fact is some of a client's figures, with where they come from.
type Fact struct{ Source, Text string }

// Facts separates what was observed on the wire, the settings that the requests state, what is inferred, and what the
// client reports about itself.
func Facts(c *ledger.Client, now event.Time) []Fact {
	all := []Fact{
		{"reads", strings.Join(c.Reads, ", ")},
		{"writes", strings.Join(c.Topics(), ", ")},
		{"observed", observed(c)},
		{"injected", injectedFaults(c)},
		{"settings", text.Dots(slices.Concat(producerSettings(c), consumerSettings(c))...)},
		{"inferred", inferred(c)},
		{"reported", reported(c, now)},
	}
	return slices.DeleteFunc(all, func(f Fact) bool { return f.Text == "" })
}

// producerSettings lists the settings that a client's Produce requests state.
func producerSettings(c *ledger.Client) []string {
	if !Produces(c) {
		return nil
	}
	idempotence := "idempotence off"
	if c.Settings.Idempotent {
		idempotence = "idempotence on"
	}
	words := []string{"acks=" + c.Settings.Acks, idempotence}
	if c.Settings.TransactionalID != "" {
		words = append(words, "transactional id "+c.Settings.TransactionalID)
	}
	switch c.Settings.Compression {
	case "":
	case "none":
		words = append(words, "no compression")
	default:
		words = append(words, c.Settings.Compression+" compression")
	}
	return words
}

// consumerSettings lists the settings that a client's group and Fetch requests state.
func consumerSettings(c *ledger.Client) (words []string) {
	membership := c.Usage.Membership
	kind := "group "
	if c.Usage.Fetched.Shared {
		kind = "share group "
	}
	for _, group := range membership.Groups {
		words = append(words, kind+group)
	}
	if joined := membership.Joined; joined != nil {
		if membership.Assignor != "" {
			words = append(words, "assignor "+membership.Assignor)
		}
		if joined.SessionTimeout > 0 {
			words = append(words, "session timeout "+text.Duration(joined.SessionTimeout))
		}
		if joined.RebalanceTimeout > 0 {
			words = append(words, "rebalance timeout "+text.Duration(joined.RebalanceTimeout))
		}
	}
	if fetch := c.Usage.Fetched.Last; fetch != nil {
		isolation := "read_uncommitted"
		if fetch.ReadCommitted {
			isolation = "read_committed"
		}
		size := "fetch size " + text.Size(fetch.MinBytes) + " to " + text.Size(fetch.MaxBytes)
		words = append(words, isolation, size, "fetch wait up to "+text.Duration(fetch.MaxWait))
	}
	return words
}

// observed says what a client has sent and fetched.
func observed(c *ledger.Client) string {
	var words []string
	if sent := c.Usage.Sent; Produces(c) {
		words = append(words, "sent "+text.Plural(sent.Records, "record")+" in "+text.Plural(sent.Batches, "batch"))
		if sent.Retries > 0 {
			words = append(words, text.Plural(sent.Retries, "retry"))
		}
		if acks := c.AckLatency; acks.Sampled {
			words = append(words, "ack latency p50 "+text.Duration(acks.P50)+", p99 "+text.Duration(acks.P99))
		}
	}
	if Consumes(c) {
		words = append(words, "fetched "+text.Plural(c.Usage.Fetched.Records, "record"))
	}
	if opened := c.Usage.Connections.Opened; opened > 0 {
		words = append(words, "opened "+text.Plural(opened, "connection"))
	}
	return text.Dots(words...)
}

// inferred is what its records suggest of its settings, or "".
func inferred(c *ledger.Client) string {
	if hash := HashOf(c); hash != "" {
		return "partitions chosen by hashing keys with " + string(hash)
	}
	return ""
}

// reported is the main figures of a client's latest report of itself, with its age, or else why there are none.
func reported(c *ledger.Client, now event.Time) string {
	u := &c.Usage
	switch {
	case !u.Connections.Proxied:
		return ""
	case u.Telemetry.Poll == nil:
		return "the client has not sent any client metrics (KIP-714)"
	}
	var words []string
	add := func(name string, word func(float64) string) {
		if value, ok := u.Metric(name); ok {
			words = append(words, word(value))
		}
	}
	if queued := QueueTime(c); queued != "" {
		words = append(words, "average queue time "+queued)
		if event.FamilyOf(c.Software) == event.Librdkafka {
			words[0] += " (excluding linger)"
		}
	}
	if used, total, ok := Buffer(c); ok {
		words = append(words, "buffer "+text.Size(used)+" of "+text.Size(total)+" used")
	}
	add(ledger.ProducerMetric+"batch.size.avg", func(v float64) string {
		return "average batch size " + text.Size(int64(v))
	})
	// librdkafka reports 0 for a time with no request.
	if latency, _ := u.Metric(ledger.ProducerMetric + "request.latency.avg"); latency > 0 {
		words = append(words, "average request latency "+millis(latency))
	}
	add(ledger.ConsumerMetric+"poll.idle.ratio.avg", func(v float64) string {
		return "idle in poll " + text.Percent(v) + " of the time"
	})
	add(ledger.ConsumerMetric+"time.between.poll.max", func(v float64) string {
		return "up to " + millis(v) + " between polls"
	})
	add(ledger.ConsumerMetric+"fetch.manager.records.lag.max", func(v float64) string {
		return "lag up to " + text.Plural(int64(v), "record")
	})
	return text.Dots(append(words, text.Plural(len(u.Telemetry.Poll.Metrics), "metric")+", "+Age(c, now)+" old")...)
}

// Age is that of a client's latest report.
func Age(c *ledger.Client, now event.Time) string {
	age := max(0, now.Sub(c.Usage.Telemetry.At))
	if age < 10*time.Second {
		return fmt.Sprintf("%.1f s", age.Seconds())
	}
	return text.Duration(age)
}

// QueueTime is how long a client reports that its records wait before they are sent, on average, or "".
func QueueTime(c *ledger.Client) string {
	if queued, reported := c.Usage.Metric(ledger.ProducerMetric + "record.queue.time.avg"); reported {
		return millis(queued)
	}
	return ""
}

// Buffer is what a client reports of its buffer.
func Buffer(c *ledger.Client) (used, total int64, reported bool) {
	all, hasAll := c.Usage.Metric(ledger.ProducerMetric + "buffer.total.bytes")
	free, hasFree := c.Usage.Metric(ledger.ProducerMetric + "buffer.available.bytes")
	return int64(all - free), int64(all), hasAll && hasFree && all > 0
}

func millis(n float64) string { return text.Duration(time.Duration(n * float64(time.Millisecond))) }

// Figure writes a metric's value.
func Figure(value float64) string {
	if math.Abs(value) >= 1000 && math.Abs(value) < math.MaxInt64/2 {
		return text.Count(int64(value))
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}
