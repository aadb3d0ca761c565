package fault

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// One rule corrupts at most this many records.
const mostCorrupted = 1000

// corrupt overwrites the value of one record in a Fetch reply. As a bad record in the log would, it stays corrupt
// each time that it is fetched, for as long as the rule lasts.
var corrupt = kind{
	name: event.Corrupt, apis: []string{event.APIFetch}, meet: meetCorrupt, selectsInReply: true,
	consequence: corruptConsequence,
}

func corruptConsequence(r Rule) string {
	const logStays = " The log is not changed."
	if r.Times == 1 {
		return "The consumer gets one record with a garbled value, each time that it fetches it. " +
			"It may stop there, or skip the record for good, or write the garbage elsewhere." + logStays
	}
	return fmt.Sprintf("The consumer gets up to %d records with a garbled value, each time that it fetches them. "+
		"It may stop there, or skip the records for good, or write the garbage elsewhere.",
		min(cmp.Or(r.Times, mostCorrupted), mostCorrupted)) + logStays
}

var (
	noRecords = event.Problem{
		What: "no Fetch reply had a record with a value in the selected partitions",
		Try:  "Give the application records to read, and check the values of any topic= and partition=",
	}
	noShareFetch = event.Problem{
		What: "the records of a share group cannot be corrupted",
		Try:  "Use a consumer group",
	}
)

// fetched is one partition of a Fetch reply.
type fetched struct {
	event.TopicPartition
	*kmsg.FetchResponseTopicPartition
}

func meetCorrupt(m meeting) {
	if m.call.API == kmsg.ShareFetch {
		m.injector.mu.Lock()
		defer m.injector.mu.Unlock()
		m.rule.hindered = noShareFetch
		return
	}
	m.call.OnReply(func(reply *wire.Reply) {
		var selected []fetched
		for _, topic := range reply.Body.(*kmsg.FetchResponse).Topics {
			for i, p := range topic.Partitions {
				tp := m.call.Locate(wire.Part{Topic: topic.Topic, TopicID: topic.TopicID, Partition: p.Partition})
				if len(p.RecordBatches) > 0 && m.rule.selects(tp) {
					selected = append(selected, fetched{tp, &topic.Partitions[i]})
				}
			}
		}
		m.injector.mu.Lock()
		earlier, spent := m.rule.Corrupted, m.rule.isSpent()
		m.injector.mu.Unlock()
		if !spoilAll(reply, selected, earlier) && !spent {
			spoilAll(reply, selected, chooseVictim(m, selected))
		}
	})
}

// chooseVictim counts a reply that has a record to corrupt. It returns that record if the fault is due.
func chooseVictim(m meeting, selected []fetched) []event.Offset {
	for _, p := range selected {
		offset, found := deliveredRecord(p.RecordBatches, p.AbortedTransactions)
		if !found {
			continue
		}
		m.injector.mu.Lock()
		defer m.injector.mu.Unlock()
		if !m.isDue() {
			return nil
		}
		victim := event.Offset{TopicPartition: p.TopicPartition, Offset: offset}
		m.rule.countInjection()
		// Copies of the rule share the list.
		m.rule.Corrupted = append(slices.Clip(m.rule.Corrupted), victim)
		return []event.Offset{victim}
	}
	return nil
}

// spoilAll reports whether the reply had any of the records.
func spoilAll(reply *wire.Reply, selected []fetched, records []event.Offset) (found bool) {
	for _, p := range selected {
		for _, record := range records {
			if record.TopicPartition != p.TopicPartition {
				continue
			}
			if spoiled, has := spoil(p.RecordBatches, record.Offset); has {
				p.RecordBatches, reply.Changed, found = spoiled, true, true
				reply.Described.Corrupted = append(reply.Described.Corrupted, record)
			}
		}
	}
	return found
}
