package ui_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

func TestATransactionIsSeenToHoldAGroupBackAndIsAborted(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Commit("readers", topic, map[int32]int64{0: 0})
	open := b.Begin(topic, kafkatest.Values(0, "undecided")...)
	b.Write(topic, kafkatest.Values(0, "behind")...)
	s := opening{view: views.Topics, topic: topic}.on(t, b.Addresses)

	s.WaitFor("held by a transaction").Press("%").WaitForMatch(open.ID + ` +Ongoing .* p0 +readers`)
	s.Press("X").Type("yes").Press("enter").WaitFor("nothing was changed")
	s.Press("ctrl+u").Type(open.ID).Press("enter").WaitFor("0 open transactions")
	wantValues(t, kafkatest.ValuesOf(b.CommittedLog(topic)), "behind")
}

func TestOurShareConsumerAnswersByKeyAndItsGroupIsListed(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.ShareFromStart("workers")
	b.Write(topic, kafkatest.Values(0, "first", "second", "third")...)
	s := opening{view: views.Groups, topic: topic, settings: []string{"group.protocol=share"}}.on(t, b.Addresses)

	s.WaitFor("3 brokers").Press("J").WaitFor("They join a share group").Press("a", "ctrl+u").Type("workers").Press("enter")
	s.WaitForMatch(`p0 +0 +1 +in hand.* first`)
	s.Press("Z").WaitForMatch(`p0 +0 +2 +in hand.* first`)
	s.Press("y").WaitForMatch(`p0 +1 +1 +in hand.* second`)
	s.Press("N").WaitFor("accepted 1 released 1 rejected 1 delivered again 1", "lag 1 · start offsets: p0 at 2")
	s.Escape("lag trend").WaitForMatch(`workers +share +1 +1 `)
	s.Press("2").WaitFor("workers (share)")
	s.Press("1").WaitFor("workers")
}
