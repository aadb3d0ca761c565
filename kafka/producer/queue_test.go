package producer

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch"
	"batchscope/kafka/batch/batchtest"
)

// lookalikes is a queue of records that differ only in their one-letter keys.
type lookalikes struct {
	queue
	t       *testing.T
	entries map[string]*entry
}

func newLookalikes(t *testing.T, keys ...string) *lookalikes {
	l := &lookalikes{t: t, entries: map[string]*entry{}}
	for _, key := range keys {
		l.place(key)
	}
	return l
}

func (l *lookalikes) place(key string) {
	l.entries[key] = &entry{record: kgo.Record{Key: []byte(key), Timestamp: time.UnixMilli(0)}, body: bodyOf(&Message{Key: []byte(key)})}
	l.add(l.entries[key])
}

func (l *lookalikes) fail(key string) {
	l.noteFailure()
	l.forget(l.entries[key])
}

// leave sends a batch of one record, and checks which record it is matched to. None is "".
func (l *lookalikes) leave(key, want string) {
	l.t.Helper()
	carried, _, err := batch.Next(batchtest.Encode(l.entries[key].record.Timestamp, kmsg.Record{Key: []byte(key)}))
	if err != nil {
		l.t.Fatal(err)
	}
	var got string
	if slots, _ := l.take(&carried); slots != nil {
		got = string(slots[0].entry.record.Key)
	}
	// The tracker clears this whenever a batch leaves.
	l.givenUp = false
	if got != want {
		l.t.Fatalf("the batch of %q was matched to %q, want %q", key, got, want)
	}
}

// A broker cannot bring about the orders below at will: they turn on when the client's goroutines run.

func TestABatchThatLeavesAmidFailuresDoesNotClearThoseStillUnreported(t *testing.T) {
	l := newLookalikes(t, "a", "b", "c")
	l.fail("a")
	l.leave("b", "b")
	l.place("d")
	l.leave("d", "d")
	l.fail("c")
	l.place("e")
	l.leave("e", "e")
	if l.mayMismatch() {
		t.Error("batches are still decoded after the last failed record has gone")
	}
}

func TestABatchThatLeavesAfterItsFailureTakesNoLaterRecord(t *testing.T) {
	l := newLookalikes(t, "a")
	l.fail("a")
	l.place("b")
	l.leave("a", "")
	l.leave("b", "b")
}
