package findings

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

// This file has the findings about a producer that sends to the wrong place, sends late, or does not send.

func scatteredKeys(s subject) string {
	// A few records that were sent to chosen partitions are not a partitioner.
	const fewestKeys, leastShare = 3, 0.5
	for _, topic := range slices.Sorted(maps.Keys(s.Usage.Topics)) {
		use := s.Usage.Topics[topic]
		// Each task of Kafka Streams writes its store's keys to its own partition of a changelog.
		if strings.HasSuffix(topic, "-changelog") || followsAHash(use) {
			continue
		}
		var repeated, scattered int64
		for _, key := range use.Placements() {
			if key.Repeated {
				repeated++
			}
			if key.Partition == ledger.Scattered {
				scattered++
			}
		}
		if scattered >= fewestKeys && share(scattered, repeated) >= leastShare {
			return fmt.Sprintf("In the topic %s, the producer put records with the same key in different partitions. "+
				"That happened to %s of the %s that it sent in more than one batch. "+splitKeys,
				topic, text.Count(scattered), text.Plural(repeated, "sampled key"))
		}
	}
	return ""
}

// followsAHash reports whether a known hash explains where most keys went. The others were placed on purpose.
func followsAHash(use *ledger.TopicUsage) bool {
	for _, keys := range use.Agree {
		if use.Keys >= enoughKeys && share(keys, use.Keys) >= 0.9 {
			return true
		}
	}
	return false
}

func waitsToSend(s subject) string {
	const enough, leastShare = 3, 0.8
	const effect = " If the application waits for each send, that wait limits it to one record every %s."
	w := s.Usage.LoneWaits
	isUsual := func(waited ledger.Waited) bool {
		return waited.Count >= enough && share(waited.Count, w.Steps) >= leastShare
	}
	switch {
	case isUsual(w.Stamped):
		wait := averageWait(w.Stamped)
		return fmt.Sprintf("The producer holds each record back for a batch that no other record joins. "+
			"%s of its %s contained a single record that was created right after the previous send had ended, "+
			"and was sent about %s later."+effect,
			text.Count(w.Stamped.Count), text.Plural(w.Steps+1, "request"), wait, wait)
	case isUsual(w.Spaced) && LibraryOf(s.Client) == KafkaGo:
		// A Writer connects only when it is given its first record, so FirstWait is the time that this one waited.
		wait := averageWait(w.Spaced)
		return fmt.Sprintf("The producer appears to hold each record back for a batch that no other record joins. "+
			"It sent its first record %s after it had looked up the topic, and %s of its %s contained a single "+
			"record and followed the previous one by about %s."+effect,
			roundedWait(w.FirstWait), text.Count(w.Spaced.Count), text.Plural(w.Steps+1, "request"), wait, wait)
	}
	return ""
}

func averageWait(w ledger.Waited) string { return roundedWait(w.Total / time.Duration(w.Count)) }

func roundedWait(d time.Duration) string { return text.Duration(d.Round(10 * time.Millisecond)) }

// unsentNote is only a note, because a tool that describes a topic with a producer's connection looks the same.
func unsentNote(c *ledger.Client) string {
	u := &c.Usage
	isOther := c.HasDefaultID() && (strings.HasPrefix(c.ID, "consumer-") || strings.HasPrefix(c.ID, "adminclient-"))
	failed := len(u.Errors) > 0 || len(u.Metadata.Unknown) > 0
	if u.Opening.Worked || !u.Connections.HaveEnded() || isOther || failed {
		return ""
	}
	lost := " If the application gave it records, they were lost. " +
		strings.Join(flushBeforeExit.of(subject{Client: c}), " ")
	if u.Opening.Topic != "" {
		return fmt.Sprintf("The client asked for the topic %q and disconnected without sending a record.",
			u.Opening.Topic) + lost
	}
	// librdkafka connects in the background, so a short program can end before it has asked for its topic.
	if !u.Opening.Asked && LibraryOf(c) == Librdkafka && c.LastSeen.Sub(u.FirstSeen) < time.Second {
		return "The client disconnected at once, before it had asked for a topic." + lost
	}
	return ""
}

func sentKeys(c *ledger.Client) bool {
	for _, use := range c.Usage.Topics {
		if use.Keyed > 0 {
			return true
		}
	}
	return false
}
