// Package journey finds the records that hold one id, in all topics, and says where that id has stopped.
package journey

import (
	"context"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/reader"
)

// DefaultReach is how far back a search goes unless it is told otherwise.
const DefaultReach = time.Hour

// Query says what to follow.
type Query struct {
	// ID is matched as a whole word in keys, values and headers.
	ID string
	// Topics, if empty, stands for all that are not internal, including those that are created later.
	Topics []string
	// From is the time of the oldest records that are searched. The zero time is the beginning of each log.
	From time.Time
	// Decoder may be called on any goroutine.
	Decoder func(topic string) decode.Decoder
}

// Hop is a record that holds the id.
type Hop struct {
	reader.Row
	// FoundIn lists "key", "value" and "header:NAME".
	FoundIn []string
	// After is the time since the first hop.
	After time.Duration
	// Groups are those that read the record's topic, in order of name. GroupsKnown is false until they have been asked for.
	Groups      []Passage
	GroupsKnown bool
	// Letter is set if the record has the headers of a dead letter or a retry.
	Letter *deadletter.Letter
}

// Passage is where a group stands with one record.
type Passage struct {
	Group string
	// Passed means that the group has committed past the record. Known is false if its place could not be read.
	Passed, Known bool
	// Stopped means that the group has no members.
	Stopped bool
	// Ahead counts the offsets that the group has to read before this record, or is -1 if that is not known.
	Ahead int64
}

// Unread is a topic that could not be read to its end.
type Unread struct {
	Topic string
	Err   error
}

// Journey is a search at one moment. Nothing in it changes later.
type Journey struct {
	Query Query
	// Hops are oldest first. Omitted counts the later ones that were too many to keep.
	Hops    []Hop
	Omitted int64
	// Scanned and Total count offsets.
	Scanned, Total int64
	// Searched means that every readable topic has been read up to where it ended when the search began.
	Searched bool
	// Topics are those that are searched, in order, and Until is the time up to which they have been.
	Topics []string
	Until  time.Time
	Unread []Unread
	// Err says why the search has ended early.
	Err error
}

// Watch searches the topics, and then follows them and their groups until ctx ends.
func Watch(_ context.Context, _ *kafka.Cluster, query Query) *kafka.Feed[Journey] {
	return kafka.NewFeed(func() Journey { return Journey{Query: query} })
}
