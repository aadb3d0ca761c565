package reader_test

import (
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
)

func TestAPatternMatchesWholeNamesAndLeavesInternalTopicsOut(t *testing.T) {
	names := strings.Fields("orders orders.dlq old-orders __consumer_offsets")
	for expression, want := range map[string]string{
		"orders":              "orders",
		"order":               "",
		"orders|orders[.]dlq": "orders orders.dlq",
		"orders.*?":           "orders orders.dlq",
		".*":                  "orders orders.dlq old-orders",
		"^__.*":               "__consumer_offsets",
	} {
		pattern, err := reader.ParsePattern(expression)
		kafkatest.Must(t, err)
		var matched []string
		for _, name := range names {
			if pattern.Matches(name) {
				matched = append(matched, name)
			}
		}
		kafkatest.Equal(t, expression, strings.Join(matched, " "), want)
	}
	_, err := reader.ParsePattern("a)|(b")
	kafkatest.Says(t, err, "expected a regular expression")
}
