package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Peer names the broker that a request was sent to.
func Peer(peer event.Peer) string {
	if peer.Broker < 0 {
		return "bootstrap"
	}
	return fmt.Sprintf("b%d", peer.Broker)
}

// Throttled says how long a broker told the client to pause. It returns "" if it did not.
func Throttled(lang text.Language, pause time.Duration) string {
	if pause == 0 {
		return ""
	}
	return "throttled for " + lang.Duration(pause)
}

// RoundTrip is the time that a request took, or "" while it is awaited.
func RoundTrip(lang text.Language, request *ledger.Request) string {
	if request.Ended == 0 {
		return ""
	}
	return lang.Duration(request.Ended.Sub(request.Sent))
}

// Exchange says what a request carried and what came of it.
func Exchange(lang text.Language, request *ledger.Request) string {
	carried, outcome, fault := Carried(lang, request), Answer(lang, request), ""
	if !request.Fault.Idle() {
		fault = "injected " + request.Fault.String()
	}
	switch {
	case request.Ended == 0 && request.Fault.Kind == event.Hold:
		outcome = "held back in the proxy"
	case request.Ended == 0:
		outcome = "waiting for the reply"
	case request.Reply.Discarded:
		outcome = "discarded, so the broker never got it"
	case request.Error() != "":
		outcome = text.Dots(request.Error(), outcome)
	case request.NoReply():
		outcome = "no reply expected"
	}
	if request.Reply != nil {
		outcome = text.Dots(Throttled(lang, request.Reply.Throttle), outcome, Corrupted(lang, request.Reply))
	}
	if carried != "" && outcome != "" {
		return text.Dots(fault, carried+" → "+outcome)
	}
	return text.Dots(fault, carried+outcome)
}

// Corrupted names the records of a reply that an injected fault has changed. It returns "" if there are none.
func Corrupted(lang text.Language, reply *event.Reply) string {
	if len(reply.Corrupted) == 0 {
		return ""
	}
	return lang.Tf("corrupt (injected): %s", byTopic(reply.Corrupted, func(o event.Offset) (string, string) {
		return o.Topic, lang.Tf("p%d at %d", o.Partition, o.Offset)
	}))
}

// Carried says what a request asks for.
func Carried(lang text.Language, request *ledger.Request) string {
	switch {
	case request.API == ledger.Connect:
		return request.Address
	case request.Produce != nil:
		return batchList(lang, request.Batches())
	case request.Fetch != nil:
		return byTopic(request.Offsets, func(o event.Offset) (string, string) {
			return o.Topic, lang.Tf("p%d from %d", o.Partition, o.Offset)
		})
	case len(request.Offsets) > 0:
		return byTopic(request.Offsets, func(o event.Offset) (string, string) {
			return o.Topic, lang.Tf("p%d at %d", o.Partition, o.Offset)
		})
	case request.Member != nil && request.Member.Group != "":
		assignors := strings.Join(request.Member.Assignors, ", ")
		return text.Dots(lang.T("group ")+request.Member.Group, assignors, request.Member.Reason)
	}
	return request.Software
}

// Batches lists the batches of a request, in English.
func Batches(batches []event.Batch) string { return batchList(text.English, batches) }

func batchList(lang text.Language, batches []event.Batch) string {
	return byTopic(batches, func(b event.Batch) (string, string) {
		return b.Topic, fmt.Sprintf("p%d (%s)", b.Partition, lang.Plural(int64(b.Records), "record"))
	})
}

// byTopic lists items, and names each topic once.
func byTopic[T any](items []T, word func(T) (topic, rest string)) string {
	words, last := make([]string, len(items)), ""
	for i, item := range items {
		topic, rest := word(item)
		if topic != last {
			rest = topic + " " + rest
		}
		words[i], last = rest, topic
	}
	return strings.Join(words, ", ")
}

// Answer says what a reply returned, apart from its error.
func Answer(lang text.Language, request *ledger.Request) string {
	switch reply := request.Reply; {
	case reply == nil || reply.Bytes == 0:
		return ""
	case request.Produce != nil:
		return storedAt(lang, reply.Partitions)
	case request.Fetch != nil || request.API == event.APIShareFetch:
		return fetched(lang, reply)
	case reply.Metadata != nil:
		return allLeaders(lang, reply.Metadata)
	case reply.Producer != nil:
		return fmt.Sprintf("assigned producer id %d, epoch %d", reply.Producer.ID, reply.Producer.Epoch)
	case reply.Coordinator != nil && reply.Coordinator.OfGroup:
		return fmt.Sprintf("the group coordinator is broker %d", reply.Coordinator.Broker)
	case reply.Coordinator != nil:
		return fmt.Sprintf("the transaction coordinator is broker %d", reply.Coordinator.Broker)
	case reply.Member != nil:
		return membership(lang, reply.Member)
	case request.API == event.APIEndTxn && request.Commit:
		return "commit"
	case request.API == event.APIEndTxn:
		return "abort"
	}
	return ""
}

func storedAt(lang text.Language, partitions []event.PartitionReply) string {
	var offsets []string
	for _, p := range partitions {
		if p.Error == "" {
			offsets = append(offsets, lang.Tf("p%d at %d", p.Partition, p.Offset))
		}
	}
	return strings.Join(offsets, ", ")
}

func fetched(lang text.Language, reply *event.Reply) string {
	given := slices.DeleteFunc(slices.Clone(reply.Partitions), func(p event.PartitionReply) bool { return p.Error != "" })
	if len(given) == 0 && reply.Error == "" {
		return lang.T("no records")
	}
	return byTopic(given, func(p event.PartitionReply) (string, string) {
		return p.Topic, fmt.Sprintf("p%d %s", p.Partition, lang.Offsets(p.Offset, p.Next-1))
	})
}

// Leaders gives the leader of each of a topic's partitions.
func Leaders(lang text.Language, leaders []int32) string {
	const shown = 32
	var answer strings.Builder
	answer.WriteString(lang.T("leaders:"))
	for partition, leader := range leaders[:min(shown, len(leaders))] {
		if leader < 0 {
			fmt.Fprintf(&answer, " p%d→none", partition)
		} else {
			fmt.Fprintf(&answer, " p%d→b%d", partition, leader)
		}
	}
	if more := len(leaders) - shown; more > 0 {
		fmt.Fprintf(&answer, " and %d more", more)
	}
	return answer.String()
}

func allLeaders(lang text.Language, metadata *event.Metadata) string {
	var answer strings.Builder
	answer.WriteString(lang.Tf("brokers: %d", metadata.Brokers))
	for _, topic := range metadata.Topics {
		answer.WriteString(" · " + topic.Topic + " " + Leaders(lang, topic.Leaders))
	}
	if metadata.MoreTopics > 0 {
		answer.WriteString(" · and " + lang.Plural(int64(metadata.MoreTopics), "more topic"))
	}
	return answer.String()
}

func membership(lang text.Language, member *event.Member) string {
	generation, assigned := "", ""
	if member.Generation > 0 {
		generation = fmt.Sprint(lang.T("generation "), member.Generation)
	}
	if member.Assigns {
		partitions := byTopic(member.Assigned, func(tp kafka.TopicPartition) (string, string) {
			return tp.Topic, fmt.Sprint("p", tp.Partition)
		})
		assigned = lang.T("assigned ") + cmp.Or(partitions, lang.T("nothing"))
	}
	return text.Dots(generation, strings.Join(member.Assignors, ", "), assigned)
}
