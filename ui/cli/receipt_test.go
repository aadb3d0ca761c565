package cli

import (
	"bufio"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
)

func TestAStoredRecordsReceiptIsTheSameByTheQuickWay(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	run, random := &produceRun{shared: &shared{}, out: bufio.NewWriter(&out)}, rand.New(rand.NewPCG(1, 1))
	printed := func(print func(producer.Receipt), receipt producer.Receipt) string {
		out.Reset()
		print(receipt)
		if err := run.out.Flush(); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	check := func(latency time.Duration) {
		receipt := producer.Receipt{Outcome: event.Stored, Attempts: 1, Number: random.Int64(), Offset: random.Int64(), Latency: latency, Transactional: random.IntN(2) == 0}
		receipt.Topic, receipt.Partition, run.json = "a.b_c-<1>", random.Int32(), false
		if random.IntN(10) == 0 {
			run.json, receipt.Attempts, receipt.Topic = random.IntN(2) == 0, 1+random.IntN(2), receipt.Topic+string(rune(random.IntN(160)))
		}
		if got, want := printed(run.printReceipt, receipt), printed(run.printAnyReceipt, receipt); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	// Each of these is a place where the rounding may turn.
	for at := 50 * time.Microsecond; at < 1100*time.Millisecond; at += 50 * time.Microsecond {
		if at < 12*time.Millisecond || at%(time.Millisecond/2) == 0 {
			check(at - 1)
			check(at)
			check(at + 1)
		}
	}
}
