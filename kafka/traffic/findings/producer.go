package findings

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

func share(part, whole int64) float64 { return float64(part) / float64(max(1, whole)) }

func ofBatches(some, all int64) string {
	if some == all {
		return "Its batches"
	}
	return text.Count(some) + " of its " + text.Plural(all, "batch")
}

func weakAcks(s subject) string {
	switch sent := s.Usage.Sent; {
	case sent.Acks0 > 0:
		return ofBatches(sent.Acks0, sent.Batches) + " ask for acks=0, so it never learns that a record was not stored."
	case sent.Acks1 > 0:
		return ofBatches(sent.Acks1, sent.Batches) + " ask for acks=1, so an acked record is lost if the leader fails before a follower has it."
	}
	return ""
}

func noIdempotence(s subject) string {
	if sent := s.Usage.Sent; sent.NotIdempotent > 0 {
		return ofBatches(sent.NotIdempotent, sent.Batches) + " have no producer id, so a retry can store records twice or out of order."
	}
	return ""
}

func throttled(s subject) string {
	if t := s.Usage.Throttles; t.Count > 0 {
		return fmt.Sprintf("Brokers told it to pause %s, for %s in all and %s at the most: it is over a quota.", times(t.Count), text.Duration(t.Total), text.Duration(t.Longest))
	}
	return ""
}

func bufferFull(s subject) string {
	wait := s.Usage.BufferWait
	if wait.Name == "" {
		return ""
	}
	evidence := fmt.Sprintf("The client reports that sends waited for room in its buffer (%s is %s).", wait.Name, Figure(wait.Value))
	if total, reported := s.Usage.Metric(ledger.ProducerMetric + "buffer.total.bytes"); reported {
		evidence += " The buffer has " + text.Size(int64(total)) + "."
	}
	return evidence
}

// Fewer brief lives than this, or lives further apart, can be restarts or connections that closed when idle.
const manyLives, livesApart = 10, 30 * time.Second

func producerPerRequest(s subject) string {
	if evidence := briefLives(s); evidence != "" {
		return evidence
	}
	u := &s.Usage
	switch use := u.Connections; {
	case u.Sent.Records == 0 || s.Instance.Count > 1:
		return ""
	case areQuick(use.ProducerIDs, s.Client, s.Client) && u.Sent.Requests <= use.ProducerIDs*ledger.BriefRequests:
		return tookProducerIDs(use.ProducerIDs, u.Sent.Records)
	case areQuick(use.Renewed+1, s.Client, s.Client) && u.Sent.Requests <= use.Brief*ledger.BriefRequests:
		return openedConnections(use.Opened, u.Metadata.Requests, u.Sent.Records)
	}
	return ""
}

func tookProducerIDs(ids, records int64) string {
	return fmt.Sprintf("It took %s to send %s.", text.Plural(ids, "producer id"), text.Plural(records, "record"))
}

func openedConnections(connections, metadataRequests, records int64) string {
	return fmt.Sprintf("It opened %s and asked for metadata %s to send %s.",
		text.Plural(connections, "connection"), times(metadataRequests), text.Plural(records, "record"))
}

// briefLives adds up the clients of one program that each sent a few requests and left. Each may be a process of its own,
// and Java and kafka-python number each new producer's id. The last one gets the finding.
func briefLives(s subject) string {
	// The ledger may have taken several lives for one, if the next began before the last had closed its connections.
	livesOf := func(c *ledger.Client) int64 {
		use := c.Usage.Connections
		return max(use.ProducerIDs, use.Renewed+int64(c.Instance.Count))
	}
	isBrief := func(c *ledger.Client) bool {
		requests := c.Usage.Sent.Requests
		return requests > 0 && requests <= livesOf(c)*ledger.BriefRequests && c.Usage.Connections.Left != 0
	}
	if !isBrief(s.Client) {
		return ""
	}
	var lives, producerIDs, connections, metadataRequests, records int64
	first := s.Client
	for _, c := range s.all.Clients {
		if c.Host != s.Host || c.Program != s.Program || stem(c.ID) != stem(s.ID) || !isBrief(c) {
			continue
		}
		if c.Usage.FirstSeen > s.Usage.FirstSeen {
			return ""
		}
		lives += livesOf(c)
		producerIDs += c.Usage.Connections.ProducerIDs
		connections += c.Usage.Connections.Opened
		metadataRequests += c.Usage.Metadata.Requests
		records += c.Usage.Sent.Records
		if c.Usage.FirstSeen < first.Usage.FirstSeen {
			first = c
		}
	}
	if !areQuick(lives, first, s.Client) {
		return ""
	}
	if first.ID == s.ID && producerIDs >= manyLives {
		return tookProducerIDs(producerIDs, records)
	}
	if first.ID == s.ID {
		return openedConnections(connections, metadataRequests, records)
	}
	return fmt.Sprintf("%s, from %q to this one, were made and closed to send %s.",
		text.Plural(lives, "producer"), first.ID, text.Plural(records, "record"))
}

func areQuick(lives int64, from, until *ledger.Client) bool {
	return lives >= manyLives && until.LastSeen.Sub(from.Usage.FirstSeen) < time.Duration(lives)*livesApart
}

func stem(id string) string { return strings.TrimRight(id, "0123456789") }

// unknownTopic passes over a single question, which may be a check.
func unknownTopic(s subject) string {
	var names, known []string
	for name, replies := range s.Usage.Metadata.Unknown {
		if replies > 1 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	name := slices.Min(names)
	evidence := fmt.Sprintf("It asked for the topic %q %s, and was told that there is none.", name, times(s.Usage.Metadata.Unknown[name]))
	for _, other := range s.all.Clients {
		known = slices.AppendSeq(known, maps.Keys(other.Usage.Topics))
	}
	slices.Sort(known)
	if near, found := settings.Nearest(name, known); found && near != name {
		evidence += fmt.Sprintf(" %q is in use.", near)
	}
	if len(names) > 1 {
		evidence += " The same goes for " + text.Plural(len(names)-1, "more topic") + "."
	}
	return evidence
}

func metadataStorm(s subject) string {
	const many = 15
	use, work := s.Usage.Metadata, s.Usage.Sent.Requests+s.Usage.Fetched.Replies
	over := use.Last.Sub(use.First)
	if use.Unprompted < many || over > time.Duration(use.Unprompted)*time.Second || work == 0 || 2*use.Unprompted < work {
		return ""
	}
	return fmt.Sprintf("It asked for metadata %s in %s with no failure to prompt it, beside %s with records.", times(use.Unprompted), text.Duration(over), text.Plural(work, "request"))
}

// inTurn reports whether nearly each record was made after the ack of the one before, as both sparse traffic and a waiting client do it.
func inTurn(p ledger.Pace) bool { return share(p.InTurn, p.Steps) >= 0.95 }

func syncSend(s subject) string {
	const enough = 5
	p := s.Usage.Pace
	held, heldFor := p.Held()
	if held < enough || !inTurn(p) {
		return ""
	}
	return fmt.Sprintf("%s of %s had one record, made after the ack before it. Acks that took %s held the next record back %s.",
		text.Count(p.InTurn), text.Plural(p.Steps, "request"), text.Duration(heldFor/time.Duration(held)), times(held))
}

func tinyBatches(s subject) string {
	const enough, small, fewer = 50, 1 << 10, 3
	sent, lingered := s.Usage.Sent, s.Usage.Pace.Lingered
	if sent.Batches < enough || sent.Bytes > small*sent.Batches || fewer*lingered > sent.Batches || share(sent.Records, sent.Batches) >= fewer {
		return ""
	}
	return fmt.Sprintf("Its %s have %.1f records each. Waiting %s would have made %s of them, and saved %s of batch headers, %s of the bytes.",
		text.Plural(sent.Batches, "batch"), share(sent.Records, sent.Batches), text.Duration(ledger.TriedLinger), text.Count(lingered),
		text.Size(batch.HeaderSize*(sent.Batches-lingered)), text.Percent(share(batch.HeaderSize*(sent.Batches-lingered), sent.Bytes)))
}

func noCompression(s subject) string {
	const enough, worthwhile = 16 << 10, 0.3
	sent := s.Usage.Sent
	saved := 1 - share(sent.PackedBytes, sent.TriedBytes)
	if sent.Compressed > 0 || sent.TriedBytes < enough || saved < worthwhile {
		return ""
	}
	return fmt.Sprintf("It sent %s uncompressed. With %s, %s of its batches went from %s to %s: %s less.",
		text.Size(sent.Bytes), sent.TriedCodec, text.Count(sent.TriedBatches), text.Size(sent.TriedBytes), text.Size(sent.PackedBytes), text.Percent(saved))
}
