package company

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/fleet"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/producer"
)

// writer is one of the company's producers.
type writer struct {
	fleet.Plan
	// backlog is the number of rounds that are written at once at the start, so that no screen opens empty.
	// The producer is flushed after every flushEvery of them.
	backlog, flushEvery int
}

type nextRound = func() (fleet.Round, error)

func newWriters(library *schema.Library, ids *numbering) []writer {
	snappy := []string{"compression.type=snappy"}
	return []writer{
		// The UI opens on the gateway, which works at a pace that the eye can follow.
		{backlog: 48, flushEvery: 8, Plan: fleet.Plan{
			Name: "gps-gateway", Topic: CourierGPS, Every: 500 * time.Millisecond, Next: newCourierPositions().report,
			Settings: []string{"compression.type=lz4", "linger.ms=2500", "batch.size=1024"},
		}},
		{backlog: 6, flushEvery: 1, Plan: fleet.Plan{
			Name: "doorstep", Topic: deliveries, Every: time.Second, Settings: snappy,
			Next: typed(library, deliveries, ids.counter(), nextDelivery),
		}},
		{backlog: 6, flushEvery: 1, Plan: fleet.Plan{
			Name: "garage", Topic: scooters, Every: time.Second, Settings: snappy,
			Next: typed(library, scooters, ids.counter(), nextScooter),
		}},
		{backlog: openingOrders / fewestOrders, flushEvery: 1, Plan: fleet.Plan{
			Name: "shop", Topic: orders, Every: time.Second, Next: newShop(ids.counter()).takeOrders, Settings: snappy,
		}},
		{backlog: 12, flushEvery: 1, Plan: fleet.Plan{
			Name: "crm", Topic: customers, Every: time.Second, Next: new(crm).edit,
		}},
		{backlog: 8, flushEvery: 1, Plan: fleet.Plan{
			Name: "till", Topic: payments, Every: 1500 * time.Millisecond, Next: till{ids.counter()}.charge,
			Settings: []string{"transactional.id=till-1"},
		}},
	}
}

// start returns once the backlog has been written. The producer goes on even if that failed.
func (w writer) start(clients *fleet.Fleet) error {
	p, err := clients.Add(w.Plan)
	if err != nil {
		return err
	}
	for round := 1; round <= w.backlog && err == nil; round++ {
		if err = p.SendRound()(); err == nil && round%w.flushEvery == 0 {
			err = p.Flush()()
		}
	}
	status := p.Status()
	if !status.Down() {
		p.Start()
	}
	return cmp.Or(err, status.Tally.FirstErr)
}

func roundOf(messages ...*producer.Message) fleet.Round { return fleet.Round{Messages: messages} }

func jsonRecord(topic, key, value string) *producer.Message {
	return &producer.Message{
		Topic: topic, Key: []byte(key), Value: []byte(value),
		Headers: []batch.Header{{Key: "content-type", Value: []byte("application/json")}},
	}
}

const customerCount = 30

type crm struct{ edits int }

// edit deletes customers and brings them back, so that compaction has tombstones to keep and versions to drop.
func (c *crm) edit() (fleet.Round, error) {
	records := make([]*producer.Message, 3)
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
	return roundOf(records...), nil
}

// till takes payments over the counter, which belong to no order.
type till struct{ numbers *counter }

// charge writes a payment's steps in one transaction, and aborts every fourth.
func (t till) charge() (fleet.Round, error) {
	n, err := t.numbers.next()
	if err != nil {
		return fleet.Round{}, err
	}
	key := fmt.Sprintf("payment-%d", n)
	amount := 3 + rand.IntN(40)
	var records []*producer.Message
	for _, step := range []string{"debit customer", "credit store", "credit courier"} {
		records = append(records, jsonRecord(payments, key, fmt.Sprintf(`{"step":%q,"amount":%d}`, step, amount)))
	}
	return fleet.Round{Messages: records, Abort: n%4 == 0}, nil
}
