package ids_test

import (
	"slices"
	"testing"

	"batchscope/kafka/format/ids"
)

func TestOwn(t *testing.T) {
	for value, want := range map[string][]string{
		`{"order_id": 7, "customer_id": "c-1001", "total": 40}`: {"7"},
		`{"order": 17, "note": "gift"}`:                         {"17"},
		"paid order-17 for 12.50":                               {"order-17", "12.50"},
		`{"customer": "ann", "amount": 23, "fee": 0.25}`:        nil,
		`{"customer_id": 7, "count": 23}`:                       nil,
		`{"id": "ORDER-17"}`:                                    {"order-17"},
		`{"result": "processed-order-17"}`:                      {"processed-order-17", "order-17"},
		"order-17-done":                                         {"order-17-done", "order-17"},
		"sent_order17.":                                         {"sent_order17.", "order17"},
		"no digits":                                             nil,
	} {
		if got := ids.Own(ids.Record{Topic: "orders", Value: []byte(value)}); !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", value, got, want)
		}
	}
}
