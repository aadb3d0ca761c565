package produce

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch"
	"batchscope/kafka/wire"
)

// lookalikes is a lane of records that differ only in their one-letter keys.
type lookalikes struct {
	lane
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
	record := kmsg.Record{Key: []byte(key), Length: int32(l.entries[key].body) + 2}
	header := kmsg.RecordBatch{Magic: 2, NumRecords: 1, Records: record.AppendTo(nil)}
	encoded := header.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[8:], uint32(len(encoded)-12))
	carried, _, err := batch.Next(encoded)
	if err != nil {
		l.t.Fatal(err)
	}
	carried.CRC = carried.Checksum()
	var got string
	if slots, _ := l.take(&wire.Carried{Batch: carried}); slots != nil {
		got = string(slots[0].entry.record.Key)
	}
	if l.givenUp = false; got != want {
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
	if l.wary() {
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
