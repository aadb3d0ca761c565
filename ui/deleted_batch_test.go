//go:build unix

package ui_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

func TestABatchThatIsDeletedWhileItIsOpenIsSaidToBeGone(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Begin(topic, kafkatest.Values(0, "pending")...)
	s := opening{view: views.Batches, topic: topic}.on(t, b.Addresses)
	s.WaitForMatch(`p0 +0 +1 `)
	s.Press("enter").WaitFor("batch 0", "pending")
	b.DeleteBefore(topic, 0, 1)
	s.WaitFor("Nothing can be read at offset 0")
}
