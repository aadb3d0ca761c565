package proxy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
)

// fetchedThrough reads so many records through a proxy, and returns the events' parts about the topic's partition.
func fetchedThrough(
	t *testing.T, b *kafkatest.Broker, topic string, count int, options ...kgo.Opt,
) (replies []event.PartitionReply) {
	p := kafkatest.Proxy(t, b.Cluster())
	client := p.Client("app", append(options, kgo.ConsumeTopics(topic))...)
	ctx, cancel := context.WithTimeout(t.Context(), kafkatest.Patience)
	defer cancel()
	for count > 0 {
		count -= client.PollFetches(ctx).NumRecords()
		kafkatest.Must(t, ctx.Err())
	}
	client.Close()
	p.Finish()
	p.Journal.Tee(func(e event.Event) {
		if e.Reply != nil {
			replies = append(replies, e.Reply.Partitions...)
		}
	})
	return replies
}

func TestTheIDsOfFetchedRecordsAreHashedAndLimited(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, `{"order_id": "secret-4711"}`)...)
	b.Flood(topic, 0, 10, 1000)
	replies := fetchedThrough(t, b, topic, 10_001)
	kafkatest.Equal(t, "the first record's ids", fmt.Sprint(replies[0].IDs[0].IDs),
		fmt.Sprint(event.IDs{event.HashOf([]byte("secret-4711"))}))
	identified := 0
	for _, reply := range replies {
		identified += len(reply.IDs)
	}
	kafkatest.Equal(t, "the records that were read", identified, 4001)
	recorded, err := json.Marshal(replies)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "whether an id is recorded", strings.Contains(string(recorded), "secret"), false)
}

func TestAFetchReplyTellsOfItsTransactions(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	// The markers are at the offsets 2, 4, 8 and 10.
	tx := b.Begin(topic, kafkatest.Values(0, "a", "b")...)
	tx.Abort()
	tx.Again(kafkatest.Values(0, "c")...)
	tx.Commit()
	tx.Again(kafkatest.Values(0, "d", "e", "f")...)
	tx.Commit()
	tx.Again(kafkatest.Values(0, "g")...)
	tx.Abort()

	hidden := func(p event.PartitionReply) string {
		return fmt.Sprintf("%d aborted, %d leading, %d trailing", p.Aborted, p.Leading, p.Trailing)
	}
	all := fetchedThrough(t, b, topic, 7)[0]
	want := event.TransactionPart{ProducerID: all.Transactions[0].ProducerID, Records: 3, Ends: true, Aborts: true}
	kafkatest.Equal(t, "the parts", fmt.Sprint(all.Transactions), fmt.Sprint([]event.TransactionPart{want}))
	kafkatest.Equal(t, "under read_uncommitted", hidden(all), "0 aborted, 0 leading, 1 trailing")

	some := fetchedThrough(t, b, topic, 4, kgo.FetchIsolationLevel(kgo.ReadCommitted()))[0]
	kafkatest.Equal(t, "under read_committed", hidden(some), "3 aborted, 3 leading, 3 trailing")
}
