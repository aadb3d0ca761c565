package compose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
)

// followable lists the ids by which a sent record may be followed, in the order in which they are tried.
// A key comes after the record's own id, because it often names a customer or a shop and not the record.
func followable(all []ids.ID) []ids.ID {
	const other = 4
	rank := func(id ids.ID) int {
		switch {
		case id.Kind == ids.Correlation:
			return 0
		case id.Kind == ids.Trace:
			return 1
		case id.Kind == ids.Field && strings.EqualFold(id.Name, "id"):
			return 2
		case id.Kind == ids.Key:
			return 3
		}
		return other
	}
	usable := slices.DeleteFunc(slices.Clone(all), func(id ids.ID) bool { return id.Shared && rank(id) == other })
	slices.SortStableFunc(usable, func(a, b ids.ID) int { return cmp.Compare(rank(a), rank(b)) })
	const mostTried = 4
	return usable[:min(len(usable), mostTried)]
}

// isCommonplace reports whether any record might contain a word by chance, as it might contain 1 or 250.
func isCommonplace(word string) bool {
	const leastDigits = 4
	isNumber := strings.Trim(word, "0123456789") == ""
	return utf8.RuneCountInString(word) < 2 || isNumber && len(word) < leastDigits
}

// trail is the part of an id's journey that can be attributed to one sent record.
type trail struct {
	// journey has the sent record as its first hop, and then the later records of other topics.
	journey journey.Journey
	// shared means that unrelated records have the id, so that nothing can be attributed.
	shared bool
	// repeated means that the id has entered the system more than once, so that a hop may stem from another time.
	repeated bool
}

// sentRecord is a record as it was read back from the log.
type sentRecord struct {
	reader.Row
	// at is when it was sent, which need not be its timestamp.
	at time.Time
}

// trailOf picks a sent record's hops from all the records that hold one of its ids. isOwn knows the user's sends.
func trailOf(found journey.Journey, id ids.ID, sent sentRecord, isOwn func(*kafka.Record) bool) trail {
	t := trail{journey: found, shared: found.Omitted > 0}
	t.journey.Hops = []journey.Hop{{Row: sent.Row}}
	sentAt := sent.at.UnixMilli()
	var earlier []journey.Hop
	for _, hop := range found.Hops {
		// A stream processor may give its output the timestamp of its input.
		later := hop.Timestamp >= sentAt || hop.Timestamp == sent.Timestamp
		switch {
		case hop.TopicPartition == sent.TopicPartition && hop.Offset == sent.Offset:
			// The pane already tells of the groups of this topic.
			hop.After, hop.Groups, hop.GroupsKnown = 0, nil, false
			t.journey.Hops[0] = hop
		case !later:
			earlier = append(earlier, hop)
		case isOwn(&hop.Record):
			t.repeated = true
		case hop.Topic == sent.Topic:
			t.shared = true
		case !namesAnotherOrigin(hop, sent):
			hop.After = time.Duration(max(0, hop.Timestamp-sentAt)) * time.Millisecond
			t.journey.Hops = append(t.journey.Hops, hop)
		}
	}
	if len(earlier) > 0 {
		t.repeated = true
		t.shared = t.shared || !areRelated(earlier, id, sent.Topic, isOwn)
	}
	return t
}

// areRelated reports whether the earlier records with an id are about the same thing as the one sent to a topic.
func areRelated(earlier []journey.Hop, id ids.ID, topic string, isOwn func(*kafka.Record) bool) bool {
	strangers := 0
	for _, hop := range earlier {
		if hop.Topic == topic && !isOwn(&hop.Record) {
			strangers++
		}
	}
	switch first := earlier[0]; {
	case id.Kind == ids.Correlation || id.Kind == ids.Trace:
		return true
	case isOwn(&first.Record):
		return strangers == 0
	default:
		// The user may have typed the number of an order that exists.
		return first.Topic == topic && strangers == 1 && !id.Shared
	}
}

// namesAnotherOrigin reports whether a retry or a dead letter says that it was another record of the same topic.
func namesAnotherOrigin(hop journey.Hop, sent sentRecord) bool {
	letter := hop.Letter
	if letter == nil || letter.Topic != sent.Topic || letter.Partition == "" || letter.Offset == "" {
		return false
	}
	return letter.Partition != strconv.Itoa(int(sent.Partition)) || letter.Offset != strconv.FormatInt(sent.Offset, 10)
}
