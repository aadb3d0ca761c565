// Package journey finds the records that hold one id, in all topics, and says where that id has stopped.
package journey

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/reader"
)

// DefaultReach is how far back a search goes unless it is told otherwise.
const DefaultReach = time.Hour

// The limits of a search. Records past them are only counted.
const (
	MostHops     = 1000
	MostHopBytes = 32 << 20
	longestID    = 1024
)

// ErrStopped is the Err of a search that the user has stopped.
var ErrStopped = errors.New("the search was stopped")

// CheckID refuses an id that cannot be followed.
func CheckID(id string) error {
	if strings.TrimSpace(id) == "" {
		return errors.New("the id is empty")
	}
	if len(id) > longestID {
		return fmt.Errorf("the id is longer than the limit of %d bytes", longestID)
	}
	return nil
}

// Query says what to follow.
type Query struct {
	// ID is matched as a whole word in keys, values and headers.
	ID string
	// Topics, if empty, stands for all that are not internal, including those that are created later.
	Topics []string
	// From is the time of the oldest records that are searched. The zero time is the beginning of each log.
	From time.Time
	// Decoder may be nil. It is called once for each topic that has records to search, on any goroutine.
	Decoder func(topic string) decode.Decoder
}

// Hop is a record that holds the id.
type Hop struct {
	reader.Row
	// FoundIn lists "key", "value" and "header:NAME".
	FoundIn []string
	// DecodedKey is the key's JSON, if it has a schema or a format.
	DecodedKey []byte
	// After is the time since the first hop.
	After time.Duration
	// Outcome is how the record's transaction stands.
	Outcome reader.Outcome
	// Groups are those that read the record's topic, in order of name. An aborted record has none. GroupsKnown is
	// false until they have been asked for.
	Groups      []Passage
	GroupsKnown bool
	// GroupsErr says why some groups may be missing.
	GroupsErr error
	// Letter is set if the record has the headers of a dead letter or a retry, unless it has only copied them from
	// another hop.
	Letter *deadletter.Letter
	// Restarts counts how often the offsets of its partition had gone back when the record was read, as they do when
	// a topic is created again. Offsets only show the order of hops with the same count.
	Restarts int
}

// headerPlace begins an entry of FoundIn that names a header.
const headerPlace = "header:"

// Incidental means that the id is only in headers such as the offset or the stack trace of a failure, so that the
// record is probably about something else.
func (h *Hop) Incidental() bool {
	return len(h.FoundIn) > 0 && !slices.ContainsFunc(h.FoundIn, func(place string) bool {
		name, inHeader := strings.CutPrefix(place, headerPlace)
		return !inHeader || !deadletter.HoldsFigures(name)
	})
}

// Arrived is false for a record of an aborted or open transaction.
func (h *Hop) Arrived() bool { return h.Outcome != reader.Aborted && h.Outcome != reader.Open }

// Role says whether the record is a dead letter or a retry, by the name of its topic or else by its headers.
func (h *Hop) Role() deadletter.Role {
	role := deadletter.RoleByName(h.Topic)
	if role == deadletter.Ordinary && h.Letter != nil && h.Letter.Reason() != "" {
		return deadletter.DeadLetters
	}
	return role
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
	// NoCommit means that the group reads the topic, and has committed nothing in the record's partition.
	NoCommit bool
	// Share means that it is a share group, whose start offset stands for a commit. Such a group finishes records
	// in any order, so it may be done with one that it has not passed.
	Share bool
	// Held means that the record is in or behind an open transaction, where a read_committed consumer cannot get it.
	Held bool
	// Deleted means that the record has left the log, and the group had not committed past it.
	Deleted bool
}

// Unread is a topic that could not be read to its end.
type Unread struct {
	Topic string
	Err   error
}

// Undecoded is a topic with records that may hold the id in a form that could not be searched.
type Undecoded struct {
	Topic   string
	Records int64
	// Err is the first failure to decode one. It is nil for binary keys and values that have no known schema or format.
	Err error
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
	// Settled means that the groups of all hops are known too, and that the topics have been read since. Only then
	// is it certain that what a group wrote before its commit has been found.
	Settled bool
	// Topics are those that are searched, in order, and Until is the time up to which they have been.
	Topics    []string
	Until     time.Time
	Unread    []Unread
	Undecoded []Undecoded
	// Trimmed lists the topics from which records have been deleted that may have been later than Query.From.
	Trimmed []string
	// Stalled says why new records are not being read for now, and Throttle that a broker slows the search.
	Stalled, Throttle error
	// Err says why the search has ended early.
	Err error
}

// Complete reports whether every topic has been read to its end, and every record could be searched in full.
func (j Journey) Complete() bool { return j.Searched && len(j.Unread) == 0 && len(j.Undecoded) == 0 }
