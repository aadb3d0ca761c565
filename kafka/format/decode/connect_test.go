package decode_test

import (
	"fmt"
	"testing"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/kafkatest"
)

func TestTheDecimalsInConnectsEnvelopeAreReadable(t *testing.T) {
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
		{debezium("data.VariableScaleDecimal"), `{"scale":3,"value":"D9o="}`, "4.058"},
		{`{"fields":[{"field":"a"},` + price + `]}`, `{"n": "D9o=", "a": "D9o="}`, `{"n": 40.58, "a": "D9o="}`},
		{`{"items":` + price + `}`, `["D9o=", null, "AQ=="]`, `[40.58, null, 0.01]`},
		{`{"values":` + price + `}`, `{"a":"D9o="}`, `{"a":40.58}`},
		{`{"keys":` + price + `,"values":` + price + `}`, `[["AQ==","D9o="]]`, `[[0.01,40.58]]`},

		// These stay as they are stored.
		{price, "40.58", "40.58"},
		{price, `"not base64"`, `"not base64"`},
		{decimal(2_000_000_000), `"D9o="`, `"D9o="`},
		{connect("Timestamp"), "1772366400001", "1772366400001"},
	} {
		for _, layout := range []string{`{"schema":%[1]s,"payload":%[2]s}`, " {\n \"payload\": %[2]s, \"schema\": %[1]s}"} {
			got, changed := decode.WithDecimals(fmt.Appendf(nil, layout, c.schema, c.stored))
			kafkatest.Equal(t, c.stored, string(got), fmt.Sprintf(layout, c.schema, c.want))
			kafkatest.Equal(t, c.stored+" changed", changed, c.stored != c.want)
		}
	}
}
