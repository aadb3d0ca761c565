package decode_test

import (
	"fmt"
	"testing"

	"batchscope/kafka/decode"
	"batchscope/kafka/kafkatest"
)

func TestTheLogicalTypesInConnectsEnvelopeAreReadable(t *testing.T) {
	connect := func(name string) string { return `{"name":"org.apache.kafka.connect.data.` + name + `"}` }
	debezium := func(name string) string { return `{"name":"io.debezium.` + name + `"}` }
	decimal := func(scale int) string {
		return fmt.Sprintf(`{"name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"%d"},"field":"n"}`, scale)
	}
	price := decimal(2)
	for _, c := range []struct{ schema, stored, want string }{
		{price, `"D9o="`, "40.58"},
		{price, `"/w=="`, "-0.01"},
		{price, `"ZA=="`, "1.00"},
		{decimal(-2), `"BQ=="`, "500"},
		{connect("Date"), "20513", `"2026-03-01"`},
		{connect("Date"), "-1", `"1969-12-31"`},
		{connect("Time"), "43231120", `"12:00:31.12"`},
		{connect("Timestamp"), "1772366400001", `"2026-03-01T12:00:00.001Z"`},
		{debezium("time.MicroTimestamp"), "-1", `"1969-12-31T23:59:59.999999"`},
		{debezium("data.VariableScaleDecimal"), `{"scale":3,"value":"D9o="}`, "4.058"},
		{`{"fields":[{"field":"a"},` + price + `]}`, `{"n": "D9o=", "a": "D9o="}`, `{"n": 40.58, "a": "D9o="}`},
		{`{"items":` + price + `}`, `["D9o=", null, "AQ=="]`, `[40.58, null, 0.01]`},
		{`{"values":` + price + `}`, `{"a":"D9o="}`, `{"a":40.58}`},
		{`{"keys":` + connect("Date") + `,"values":` + price + `}`, `[[0,"D9o="]]`, `[["1970-01-01",40.58]]`},

		// These stay as they are stored.
		{price, "40.58", "40.58"},
		{price, `"not base64"`, `"not base64"`},
		{decimal(2_000_000_000), `"D9o="`, `"D9o="`},
		{connect("Timestamp"), "9223372036854775807", "9223372036854775807"},
		{connect("Time"), "86400001", "86400001"},
	} {
		for _, layout := range []string{`{"schema":%[1]s,"payload":%[2]s}`, " {\n \"payload\": %[2]s, \"schema\": %[1]s}"} {
			got, changed := decode.WithLogicalTypes(fmt.Appendf(nil, layout, c.schema, c.stored))
			kafkatest.Equal(t, c.stored, string(got), fmt.Sprintf(layout, c.schema, c.want))
			kafkatest.Equal(t, c.stored+" changed", changed, c.stored != c.want)
		}
	}
}
