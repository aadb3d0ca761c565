//go:build apache

package reader_test

import (
	"slices"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/kafkatest"
)

func TestOutageATailRidesOutABrokersRestartAndNamesWhatItCannotReadMeanwhile(t *testing.T) {
	b := kafkatest.New(t)
	replicated := b.Topic(3)
	node := b.Leader(replicated, 0)
	lone := b.TopicOn(node)
	w := tail(t, b, fromEnd(replicated, lone), 10)
	b.Write(replicated, numbered(0, 30, 3)...)
	b.Write(lone, numbered(30, 40, 1)...)
	awaitSeen(t, w, 40)

	restore := b.Disable("stop", node)
	b.Write(replicated, numbered(40, 70, 3)...)
	page := await(t, w, "one unreadable partition", func(page rowPage) bool { return page.Seen == 70 && len(page.Unreadable) == 1 })
	kafkatest.Equal(t, "it is the one without replicas", page.Unreadable[kafka.TopicPartition{Topic: lone}] != nil, true)
	rows, progress := readRows(t, b, rowRead{Query: fromStart(replicated, lone)}, filter.Spec{})
	kafkatest.Equal(t, "what a read gives", len(rows), 60)
	kafkatest.Says(t, progress.FirstUnreadable(), "no leader")
	late := tail(t, b, fromEnd(lone), 10)

	restore()
	b.Write(lone, kafkatest.Values(0, "70")...)
	page = await(t, w, "whole coverage", func(page rowPage) bool { return page.Seen >= 71 && page.Whole() })
	kafkatest.Equal(t, "values", sorted(values(page.Items)), sorted(numbers(0, 71)))
	kafkatest.Equal(t, "a tail opened meanwhile", values(awaitValue(t, late, "70").Items), []string{"70"})
}

func TestOutageATailNamesAFrozenLeaderAndMovesToItsSuccessor(t *testing.T) {
	b := kafkatest.New(t)
	topic := b.Topic(1)
	w := tail(t, b, fromEnd(topic), 10)
	b.Write(topic, numbered(0, 10, 1)...)
	awaitSeen(t, w, 10)

	node := b.Leader(topic, 0)
	b.Disable("pause", node)
	page := await(t, w, "unreadable partition", func(page rowPage) bool { return !page.Whole() })
	kafkatest.Says(t, page.FirstUnreadable(), b.Addresses[node-1], "no answer in time")
	await(t, w, "whole coverage", rowPage.Whole)
	// The test's own producer would first wait out its requests to the frozen broker.
	kafkatest.At(t, slices.Delete(slices.Clone(b.Addresses), int(node-1), int(node))).Write(topic, numbered(10, 20, 1)...)
	kafkatest.Equal(t, "values", values(awaitSeen(t, w, 20).Items), numbers(0, 20))
}
