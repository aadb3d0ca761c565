package company_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/kafkatest"
)

func header(record *kgo.Record, name string) string {
	for _, h := range record.Headers {
		if h.Key == name {
			return string(h.Value)
		}
	}
	return ""
}

func headers(pairs ...string) (all []kgo.RecordHeader) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, kgo.RecordHeader{Key: pair[0], Value: []byte(pair[1])})
	}
	return all
}

// journeys lists the records of some topics by their correlation ids.
func journeys(b *kafkatest.Broker, topics ...string) map[string][]*kgo.Record {
	found := map[string][]*kgo.Record{}
	for _, topic := range topics {
		for _, record := range b.Log(topic) {
			id := header(record, "correlation-id")
			found[id] = append(found[id], record)
		}
	}
	return found
}

// awaitEnds returns the shipments and the dead letters, once each of the ids has one.
func awaitEnds(t *testing.T, b *kafkatest.Broker, ids ...string) (ends map[string][]*kgo.Record) {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		ends = journeys(b, "shipments", "orders.dlq")
		for _, id := range ids {
			if len(ends[id]) == 0 {
				return fmt.Errorf("%s is neither shipped nor dead", id)
			}
		}
		return nil
	})
	return ends
}

func everyOrderEnds(t *testing.T, b *kafkatest.Broker) {
	t.Helper()
	awaitEnds(t, b, slices.Collect(maps.Keys(journeys(b, "orders")))...)
}

func letterOf(record *kgo.Record) deadletter.Letter {
	var all []batch.Header
	for _, h := range record.Headers {
		all = append(all, batch.Header{Key: h.Key, Value: h.Value})
	}
	letter, _ := deadletter.Read(all)
	return letter
}

func TestTheOrdersThatTheDocsNameHaveEndedAtTheStart(t *testing.T) {
	t.Parallel()
	b := startCompany(t)
	found := journeys(b, "orders", "orders.retry", "orders.dlq", "payments", "shipments", "deliveries")
	for id, want := range map[string]string{
		"order-3": "orders payments shipments",
		"order-5": "orders orders.retry payments shipments",
		"order-7": "orders orders.retry orders.retry orders.dlq",
		"order-9": "orders orders.dlq",
	} {
		var topics []string
		for _, record := range found[id] {
			topics = append(topics, record.Topic)
		}
		kafkatest.Equal(t, "topics of "+id, strings.Join(topics, " "), want)
	}
	for i, prefix := range []string{"store-", "pay-", "parcel-"} {
		if key := string(found["order-3"][i].Key); !strings.HasPrefix(key, prefix) {
			t.Errorf("hop %d has the key %s", i, key)
		}
	}

	order, dead := found["order-7"][0], found["order-7"][3]
	letter := letterOf(dead)
	kafkatest.Equal(t, "origin", []string{letter.Topic, letter.Partition, letter.Offset, letter.Group},
		[]string{"orders", fmt.Sprint(order.Partition), fmt.Sprint(order.Offset), "billing"})
	kafkatest.Equal(t, "reason", letter.Message, "unknown currency XXX; use EUR, USD or GBP")
	kafkatest.Equal(t, "retries", header(dead, "retry-count"), "2")
	kafkatest.Equal(t, "value", dead.Value, order.Value)

	cured := strings.Replace(string(dead.Value), "XXX", "EUR", 1)
	b.Write("orders", &kgo.Record{Key: dead.Key, Value: []byte(cured), Headers: dead.Headers})
	kafkatest.Eventually(t, func() error {
		if shipped := len(journeys(b, "shipments")["order-7"]); shipped != 1 {
			return fmt.Errorf("the cured order has %d shipments", shipped)
		}
		return nil
	})
}

func TestWhateverIsTypedIntoOrdersIsShippedOrExplained(t *testing.T) {
	t.Parallel()
	b := startCompany(t)
	huge := strings.Repeat("x", 995_000)
	cases := []struct {
		key, value string
		headers    []kgo.RecordHeader
		// id is the correlation id. The record is shipped as the order shipped, or else dead for the reason.
		id, shipped, reason string
	}{
		{key: "k", value: `{"id":"a","total":1}`, headers: headers("correlation-id", "mine"), id: "mine", shipped: "a"},
		{key: "k", value: `{"id":4711,"total":"2.5","currency":"usd"}`, id: "4711", shipped: "4711"},
		{value: `{"id":"<a&b>"}`, id: "<a&b>", shipped: "<a&b>"},
		{key: "only-key", value: `{"id":{}}`, id: "only-key", shipped: "only-key"},
		{key: "large", value: `{"note":"` + huge + `"}`, id: "large", shipped: "large"},
		{key: "busy", value: `{"bank":"busy"}`, headers: headers("retry-count", "-9"), id: "busy", shipped: "busy"},
		{key: "text", value: "hello", id: "text", reason: `not a JSON object; send an order such as {"id"`},
		{key: "null", value: "null", id: "null", reason: "not a JSON object"},
		{key: "tombstone", id: "tombstone", reason: "has no value"},
		{key: "nan", value: `{"total":"NaN"}`, id: "nan", reason: "the total NaN is not a number"},
		{key: "huge", value: huge, id: "huge", reason: "too many to copy"},
		{key: "again", value: "[]", headers: headers("kafka_dlt-original-topic", "old"), id: "again", reason: "JSON"},
	}
	var ids []string
	for _, c := range cases {
		record := &kgo.Record{Headers: c.headers}
		if c.key != "" {
			record.Key = []byte(c.key)
		}
		if c.value != "" {
			record.Value = []byte(c.value)
		}
		b.Write("orders", record)
		ids = append(ids, c.id)
	}
	nameless := &kgo.Record{Key: []byte{0xff}, Value: []byte("{}")}
	b.Write("orders", nameless)
	ends := awaitEnds(t, b, append(ids, fmt.Sprint("orders-p0-at", nameless.Offset))...)
	for _, c := range cases {
		kafkatest.Equal(t, "ends of "+c.id, len(ends[c.id]), 1)
		end := ends[c.id][0]
		if c.shipped == "" {
			if letter := letterOf(end); !strings.Contains(letter.Message, c.reason) || letter.Topic != "orders" {
				t.Errorf("%s ended in %s as %+v", c.id, end.Topic, letter)
			}
			continue
		}
		var parcel map[string]string
		kafkatest.Must(t, json.Unmarshal(end.Value, &parcel))
		kafkatest.Equal(t, "order in the parcel of "+c.id, parcel["order_id"], c.shipped)
	}
}

func TestOnlyTheCommittedPaymentsOfOrdersAreShipped(t *testing.T) {
	t.Parallel()
	b := startCompany(t)
	b.Begin("payments", kafkatest.Values(0, `{"order_id":"aborted"}`)...).Abort()
	b.Write("payments", kafkatest.Values(0, `{"id":"stray"}`, "text")...)
	b.Begin("payments", &kgo.Record{Key: []byte("last"), Value: []byte(`{"order_id":"last"}`)}).Commit()
	for id, ends := range awaitEnds(t, b, "last") {
		if id != "last" && !strings.HasPrefix(id, "order-") {
			t.Errorf("%s was shipped as %s", id, ends[0].Value)
		}
	}
}

func TestAConsumerWithLibrdkafkasAssignorsCanJoinBilling(t *testing.T) {
	t.Parallel()
	b := startCompany(t)
	own := b.Client(kgo.ConsumerGroup("billing"), kgo.ConsumeTopics("orders"), kgo.DisableAutoCommit(),
		kgo.Balancers(kgo.RangeBalancer(), kgo.RoundRobinBalancer()))
	kafkatest.Must(t, own.PollFetches(t.Context()).Err())
	own.Close()
	everyOrderEnds(t, b)
}
