package company

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/task"
)

// writer is one of the company's producers.
type writer struct {
	name    string
	options []kgo.Opt
	every   time.Duration
	// backlog is the number of rounds written at once at the start, so that no screen opens empty.
	backlog int
	round   round
}

// round writes the records that a producer sends at one time.
type round func(context.Context, *kgo.Client) error

func newWriters(library *schema.Library) []writer {
	return []writer{
		{name: "doorstep", every: time.Second, backlog: 6, round: typed(library, deliveries, nextDelivery)},
		{name: "garage", every: time.Second, backlog: 6, round: typed(library, scooters, nextScooter)},
		{
			name: "shop", options: []kgo.Opt{snappy()},
			every: 500 * time.Millisecond, backlog: 12, round: plain(new(shop).takeOrders),
		},
		{
			name: "crm", options: []kgo.Opt{uncompressed()},
			every: time.Second, backlog: 12, round: plain(new(crm).edit),
		},
		{
			name: "till", options: []kgo.Opt{uncompressed(), kgo.TransactionalID("till-1")},
			every: 1500 * time.Millisecond, backlog: 8, round: new(till).charge,
		},
	}
}

func (w writer) run(ctx context.Context, client *kgo.Client, settled func()) error {
	for range w.backlog {
		if err := w.round(ctx, client); err != nil {
			return err
		}
	}
	settled()
	for task.Pause(ctx, w.every) {
		// A user may have fenced this producer or deleted its topic. The company carries on where it can.
		_ = w.round(ctx, client)
	}
	return nil
}

func plain(records func() []*kgo.Record) round {
	return func(ctx context.Context, client *kgo.Client) error {
		return client.ProduceSync(ctx, records()...).FirstErr()
	}
}

func jsonRecord(topic, key, value string) *kgo.Record {
	return &kgo.Record{
		Topic: topic, Key: []byte(key), Value: []byte(value),
		Headers: []kgo.RecordHeader{{Key: "content-type", Value: []byte("application/json")}},
	}
}

type shop struct{ orders int }

// takeOrders gives most orders to one store, whose key makes its partition hot.
func (s *shop) takeOrders() []*kgo.Record {
	records := make([]*kgo.Record, 2+rand.IntN(5))
	for i := range records {
		s.orders++
		store := "store-central"
		if rand.IntN(10) < 4 {
			store = fmt.Sprintf("store-%d", 1+rand.IntN(24))
		}
		item := []string{"pelmeni", "pizza", "ramen", "falafel", "flowers", "coffee"}[rand.IntN(6)]
		value := fmt.Sprintf(`{"id":"order-%d","customer":"customer-%d","item":%q,"total":%d.%02d}`,
			s.orders, 1+rand.IntN(customerCount), item, 3+rand.IntN(40), rand.IntN(100))
		records[i] = jsonRecord(orders, store, value)
	}
	return records
}

const customerCount = 30

type crm struct{ edits int }

// edit deletes customers and brings them back, so that compaction has tombstones to keep and versions to drop.
func (c *crm) edit() []*kgo.Record {
	records := make([]*kgo.Record, 3)
	for i := range records {
		c.edits++
		id := 1 + rand.IntN(customerCount)
		tier := []string{"new", "regular", "gold"}[rand.IntN(3)]
		records[i] = jsonRecord(customers, fmt.Sprintf("customer-%d", id),
			fmt.Sprintf(`{"id":%d,"tier":%q,"revision":%d}`, id, tier, c.edits))
		if c.edits%6 == 0 {
			records[i].Value, records[i].Headers = nil, nil
		}
	}
	return records
}

type till struct{ payments int }

// charge writes a payment's steps in one transaction, and aborts every fourth.
func (t *till) charge(ctx context.Context, client *kgo.Client) error {
	if err := client.BeginTransaction(); err != nil {
		return err
	}
	t.payments++
	key := fmt.Sprintf("payment-%d", t.payments)
	amount := 3 + rand.IntN(40)
	var records []*kgo.Record
	for _, step := range []string{"debit customer", "credit store", "credit courier"} {
		records = append(records, jsonRecord(payments, key, fmt.Sprintf(`{"step":%q,"amount":%d}`, step, amount)))
	}
	sent := client.ProduceSync(ctx, records...).FirstErr() == nil
	return client.EndTransaction(ctx, kgo.TransactionEndTry(sent && t.payments%4 != 0))
}

// franz-go writes to the list of codecs in such an option, so each client needs its own.
func snappy() kgo.Opt       { return kgo.ProducerBatchCompression(kgo.SnappyCompression()) }
func uncompressed() kgo.Opt { return kgo.ProducerBatchCompression(kgo.NoCompression()) }
