package ids_test

import (
	"fmt"
	"strings"
	"testing"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/kafkatest"
)

func record(topic, key, value string, headers ...string) ids.Record {
	r := ids.Record{Topic: topic, Key: []byte(key), Value: []byte(value)}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, "=")
		r.Headers = append(r.Headers, batch.Header{Key: name, Value: []byte(value)})
	}
	return r
}

// listed writes each id as NAME=TEXT, after a ~ if it is shared.
func listed(found []ids.ID) string {
	var words []string
	for _, id := range found {
		words = append(words, map[bool]string{true: "~"}[id.Shared]+id.Name+"="+id.Text)
	}
	return strings.Join(words, " ")
}

const (
	trace      = "4bf92f3577b34da6a3ce929d0e0e4736"
	span       = "00f067aa0ba902b7"
	someUUID   = "0b54a1c2-77de-4701-9f3a-5c1e8d20b6aa"
	binaryUUID = "\x0b\x54\xa1\xc2\x77\xde\x47\x01\x9f\x3a\x5c\x1e\x8d\x20\xb6\xaa"
)

var examples = []struct {
	name   string
	record ids.Record
	want   string
}{
	{
		"an order's id comes before a shared key and its customer",
		record("orders", "store-central", `{"customerId":"c-17","id":"order-7","paid":true,"valid":"yes"}`),
		"id=order-7 ~=store-central ~customerId=c-17",
	},
	{
		"a key with a number comes after the record's own id",
		record("orders", "store-17", `{"couponId":"x-55","order_no":"A-100"}`),
		"order_no=A-100 =store-17 couponId=x-55",
	},
	{
		"a key that an id field repeats comes first",
		record("payments", "order-7", `{"paymentId":"pay-1","ORDER_ID":"order-7"}`), "=order-7 paymentId=pay-1",
	},
	{
		"a key that is the customer is shared",
		record("orders", "c-17", `{"customer":{"id":"c-17"},"order":{"ID":"o-1"}}`), "order.ID=o-1 ~=c-17",
	},
	{"a customer's own topic", record("crm.customers.v1", "", `{"customerId":"c-17"}`), "customerId=c-17"},
	{"a prefix of the topic's name", record("shop.orders", "", `{"shopId":"s-17"}`), "~shopId=s-17"},
	{
		"trace and correlation headers come first, and constant ones last",
		record("orders", "k-1", "", "tenant-id=acme", "X-Request-ID=r-1", "traceparent=00-"+trace+"-"+span+"-01",
			"content-type=json", "__TypeId__=a.Order", "__connect.errors.task.id=100", "messageId=m-1"),
		"traceparent=" + trace + " X-Request-ID=r-1 =k-1 messageId=m-1 ~tenant-id=acme",
	},
	{
		"B3",
		record("", "", "", "X-B3-SpanId="+span, "X-B3-TraceId="+trace),
		"X-B3-TraceId=" + trace + " ~X-B3-SpanId=" + span,
	},
	{"B3 in one header", record("", "", "", "b3="+trace+"-"+span+"-1"), "b3=" + trace},
	{"Jaeger", record("", "", "", "uber-trace-id="+trace+":"+span+":0:1"), "uber-trace-id=" + trace},
	{"a trace id of zeros", record("", "", "", "traceparent=00-"+strings.Repeat("0", 32)+"-"+span+"-01"), ""},
	{"Spring's binary UUID", record("", "", "", "kafka_correlationId="+binaryUUID), "kafka_correlationId=" + someUUID},
	{"a key of LongSerializer", record("", "\x00\x00\x00\x00\x00\x00\x12\x5d", ""), "=4701"},
	{"a key that has been decoded", record("", `"order-7"`, ""), "=order-7"},
	{"other binary data", record("", "\x00\x01\x02", "\xff{", "request-id=\x00\x01"), ""},
	{
		"long numbers keep their digits, and placeholders are left out",
		record("", "", `{"id":9007199254740993,"aId":1.5,"bId":null,"cId":"","dId":0,"eId":"N/A","fId":7}`),
		"id=9007199254740993 ~fId=7",
	},
	{
		"Debezium",
		record("db.public.orders", `{"schema":{"type":"struct"},"payload":{"id":1001}}`,
			`{"schema":{"fields":[{"id":"no"}]},"payload":{"before":null,"after":{"id":1001,"product_id":102},`+
				`"source":{"server_id":223344,"txId":555}}}`),
		"payload.id=1001 ~payload.after.product_id=102 ~payload.source.server_id=223344 ~payload.source.txId=555",
	},
	{
		"a document in a string, and wrapped values",
		record("", "", `{"after":"{\"_id\":{\"$oid\":\"596e27\"},\"orderId\":{\"string\":\"o-1\"}}"}`),
		"after._id=596e27 after.orderId=o-1",
	},
	{
		"a structured CloudEvent",
		record("", "", `{"specversion":"1.0","id":"e-1","subject":"s-1","data":{"id":"o-1"}}`),
		"data.id=o-1 subject=s-1 id=e-1",
	},
	{"a binary CloudEvent", record("", "", `{"orderId":"o-1"}`, "ce_id=e-1"), "orderId=o-1 ce_id=e-1"},
	{
		"arrays",
		record("", "", `{"items":[{"id":"i-1"}],"parcelIDs":["p-1","p-2","p-3","p-4"],"meta":{"correlationId":"c-1"}}`),
		"meta.correlationId=c-1 parcelIDs[0]=p-1 parcelIDs[1]=p-2 parcelIDs[2]=p-3 ~items[0].id=i-1",
	},
}

func TestIDsAreListedLikeliestFirst(t *testing.T) {
	for _, c := range examples {
		if got := listed(ids.Of(c.record)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestEachIDFindsItsOwnRecord(t *testing.T) {
	for _, c := range examples {
		for _, id := range ids.Of(c.record) {
			test, err := filter.New(filter.Spec{Word: id.Text})
			kafkatest.Must(t, err)
			record := filter.Record{Key: c.record.Key, Value: c.record.Value, Headers: c.record.Headers}
			if !test.NewMatcher(t.Context()).Match([]filter.Record{record})[0].Matched {
				t.Errorf("%s: a search for %q does not find it", c.name, id.Text)
			}
		}
	}
}

func TestALargeValueGivesAFewWholeIDs(t *testing.T) {
	var wide strings.Builder
	for n := range 100_000 {
		fmt.Fprintf(&wide, `"thing%dId":"id-%d-end",`, n, n)
	}
	found := ids.Of(record("", "", `{`+wide.String()+`"last":1}`))
	kafkatest.Equal(t, "ids of a wide object", len(found), 32)
	deep := `{"id":"o-1","a":` + strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20) + "}"
	kafkatest.Equal(t, "ids of a deep one", listed(ids.Of(record("", "", deep))), "id=o-1")
	cut := `{"id":"o-1","pad":"` + strings.Repeat("x", 256<<10-36) + `","payId":1234567890123456789}`
	kafkatest.Equal(t, "ids of one that is cut in an id", listed(ids.Of(record("", "", cut))), "id=o-1")
}

func FuzzAnyBytesGiveIDsThatAreText(f *testing.F) {
	kafkatest.AddMutations(
		f,
		[]byte(`{"specversion":"1","id":"e-1","data":{"ids":[12345],"a":"{\"orderId\":{\"long\":7}}"}}`),
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, id := range ids.Of(record("orders", string(data), string(data), "id="+string(data))) {
			if id.Text == "" || filter.IsBinary([]byte(id.Text)) {
				t.Errorf("%q is no id", id.Text)
			}
		}
	})
}

func BenchmarkOf(b *testing.B) {
	order := record("orders", "store-17", string(kafkatest.Order(7)), "content-type=json", "correlation-id=order-7")
	b.ReportAllocs()
	for b.Loop() {
		ids.Of(order)
	}
}
