// Package event is what happened between Kafka clients and brokers, as plain data.
//
// An event holds no error value and no pointer into a client, and nothing in it changes once it has been handed on.
// Its JSON is a line of a recording, so the field names and the string constants here are a stored format.
package event

import (
	"cmp"
	"regexp"
	"time"
)

// Event is one thing that happened. Exactly one of its pointers is set.
type Event struct {
	At Time `json:"at_us"`
	// Client is zero in a poll, and in an event that is about the whole run.
	Client Client `json:"client,omitzero"`

	// A tap sees these, of any client.
	Connect *Connect `json:"connect,omitempty"`
	Request *Request `json:"request,omitempty"`
	Reply   *Reply   `json:"reply,omitempty"`

	// Disconnect is given for the connections whose Connect says so.
	Disconnect *Disconnect `json:"disconnect,omitempty"`

	// Only the proxy gives these.
	Unconfirmed *Unconfirmed `json:"unconfirmed,omitempty"`
	Stop        *Stop        `json:"stop,omitempty"`
	SizeLimit   *SizeLimit   `json:"size_limit,omitempty"`
	Versions    *Versions    `json:"versions,omitempty"`
	UnusedFault *UnusedFault `json:"unused_fault,omitempty"`
	Refusal     *Refusal     `json:"refusal,omitempty"`
	Telemetry   *Telemetry   `json:"telemetry,omitempty"`

	// Only a client that reports on itself gives these.
	Settings    *Settings    `json:"settings,omitempty"`
	Accumulator *Accumulator `json:"accumulator,omitempty"`
	Status      *Status      `json:"status,omitempty"`
	Settled     *Settled     `json:"settled,omitempty"`

	// These say what has been done to a broker, or to a client that batchscope runs.
	Broker    *BrokerCondition `json:"broker,omitempty"`
	Condition *Condition       `json:"condition,omitempty"`

	// These are polls of the cluster.
	Topic    *TopicPoll    `json:"topic,omitempty"`
	Replicas *ReplicasPoll `json:"replicas,omitempty"`
	Groups   *GroupsPoll   `json:"groups,omitempty"`
	Stored   *StoredPoll   `json:"stored,omitempty"`
	Logs     *LogsPoll     `json:"logs,omitempty"`

	// These polls give only what has changed.
	Cluster      *ClusterPoll  `json:"cluster,omitempty"`
	Ends         *EndsPoll     `json:"ends,omitempty"`
	GroupListing *GroupListing `json:"group_listing,omitempty"`
	Survey       *Survey       `json:"survey,omitempty"`

	Gap  *Gap  `json:"gap,omitempty"`
	Mark *Mark `json:"mark,omitempty"`
}

// Gap stands for events that were dropped, since they came faster than they could be traced or written.
type Gap struct {
	Events int64 `json:"events"`
}

// Client names a Kafka client, as far as its connections tell it from others.
type Client struct {
	ID string `json:"id"`
	// Host is where its connections come from. It is "" for a client that batchscope itself runs.
	Host string `json:"host,omitempty"`
	// Process is zero unless the client runs on this machine, in a process that could be looked up.
	Process
}

// Process is a running program.
type Process struct {
	// Program is the name of the executable, or of the script, jar or class that it runs.
	Program string `json:"program,omitempty"`
	PID     int32  `json:"pid,omitempty"`
}

// Compare orders clients by host, program, client id and process id.
func (c Client) Compare(other Client) int {
	return cmp.Or(
		cmp.Compare(c.Host, other.Host), cmp.Compare(c.Program, other.Program),
		cmp.Compare(c.ID, other.ID), cmp.Compare(c.PID, other.PID),
	)
}

// InAnyInstance returns the name that the client has in every instance of its program.
func (c Client) InAnyInstance() Client {
	c.PID = 0
	return c
}

// Name is the client's id, for a sentence.
func (c Client) Name() string { return cmp.Or(c.ID, "(no client id)") }

// Client libraries use ids like these when the application sets none.
var defaultID = regexp.MustCompile(`^(|rdkafka|sarama|kgo|kafkajs|(kafka-python|aiokafka)-.*|(producer|consumer-.*|adminclient)-\d+)$`)

// HasDefaultID reports whether the client's id was made by its library, and so says nothing about the application.
func (c Client) HasDefaultID() bool { return defaultID.MatchString(c.ID) }

// Time is microseconds since 1970. Zero means that it has not happened.
type Time int64

// TimeOf converts a time.
func TimeOf(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMicro())
}

// Now is the present.
func Now() Time { return TimeOf(time.Now()) }

// Local converts back.
func (t Time) Local() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(t))
}

// Sub is the time from earlier until t.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t-earlier) * time.Microsecond }

// Add is the time d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d/time.Microsecond) }

// Problem is an error in words. The zero Problem is no error.
type Problem struct {
	What string `json:"what"`
	Try  string `json:"try,omitempty"`
}

// String gives the problem with its advice.
func (p Problem) String() string {
	if p.Try == "" {
		return p.What
	}
	return p.What + ". " + p.Try
}
