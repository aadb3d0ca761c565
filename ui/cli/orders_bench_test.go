package cli_test

import (
	"encoding/binary"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// benchOrder is the benchmarks' record, of about 200 bytes as JSON. Only soughtOrder has a total above 899.98, or more than four of an item.
type benchOrder struct {
	id, address     string
	customer, cents int
	items           [2]benchItem
}

type benchItem struct {
	sku   string
	count int
}

const soughtOrder = 1_999_990

func newBenchOrder(n int) benchOrder {
	o := benchOrder{
		id: fmt.Sprint("order-", n), address: fmt.Sprint(n%211, " Lenin Avenue"), customer: n % 9973, cents: n * 37 % 89_999,
		items: [2]benchItem{{fmt.Sprint("sku-", n%7), 1 + n%4}, {fmt.Sprint("sku-", n%53), 1 + n%3}},
	}
	if n == soughtOrder {
		o.cents, o.items[1] = 89_999, benchItem{"sku-1", 5}
	}
	return o
}

func (o benchOrder) json() []byte {
	return fmt.Appendf(nil, `{"id":%q,"customer":{"id":%d,"tier":"regular"},"total":%d.%02d,"currency":"EUR",`+
		`"items":[{"sku":%q,"count":%d},{"sku":%q,"count":%d}],"address":%q,"paid":true}`,
		o.id, o.customer, o.cents/100, o.cents%100, o.items[0].sku, o.items[0].count, o.items[1].sku, o.items[1].count, o.address)
}

const orderAvro = `{"type":"record","name":"Order","fields":[{"name":"id","type":"string"},
	{"name":"customer","type":{"type":"record","name":"Customer","fields":[{"name":"id","type":"int"},{"name":"tier","type":"string"}]}},
	{"name":"total","type":"double"},{"name":"currency","type":"string"},
	{"name":"items","type":{"type":"array","items":{"type":"record","name":"Item","fields":[{"name":"sku","type":"string"},{"name":"count","type":"int"}]}}},
	{"name":"address","type":["null","string"]},{"name":"paid","type":"boolean"}]}`

// avro has the registry's framing, with id 1.
func (o benchOrder) avro() []byte {
	out := []byte{0, 0, 0, 0, 1}
	number := func(n int) { out = binary.AppendVarint(out, int64(n)) }
	text := func(s string) { out = append(binary.AppendVarint(out, int64(len(s))), s...) }
	text(o.id)
	number(o.customer)
	text("regular")
	out = binary.LittleEndian.AppendUint64(out, math.Float64bits(float64(o.cents)/100))
	text("EUR")
	number(len(o.items))
	for _, item := range o.items {
		text(item.sku)
		number(item.count)
	}
	number(0)
	number(1)
	text(o.address)
	return append(out, 1)
}

const orderProto = `syntax = "proto3";
	message Order { string id = 1; Customer customer = 2; double total = 3; string currency = 4; repeated Item items = 5; string address = 6; bool paid = 7; }
	message Customer { int32 id = 1; string tier = 2; }
	message Item { string sku = 1; int32 count = 2; }`

// protobuf has the registry's framing, with id 2.
func (o benchOrder) protobuf() []byte {
	number := func(out []byte, field protowire.Number, n int) []byte {
		return protowire.AppendVarint(protowire.AppendTag(out, field, protowire.VarintType), uint64(n))
	}
	text := func(out []byte, field protowire.Number, s string) []byte {
		return protowire.AppendString(protowire.AppendTag(out, field, protowire.BytesType), s)
	}
	out := text([]byte{0, 0, 0, 0, 2, 0}, 1, o.id)
	out = text(out, 2, string(text(number(nil, 1, o.customer), 2, "regular")))
	out = protowire.AppendFixed64(protowire.AppendTag(out, 3, protowire.Fixed64Type), math.Float64bits(float64(o.cents)/100))
	out = text(out, 4, "EUR")
	for _, item := range o.items {
		out = text(out, 5, string(number(text(nil, 1, item.sku), 2, item.count)))
	}
	return number(text(out, 6, o.address), 7, 1)
}
