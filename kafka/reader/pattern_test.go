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

func TestADeletedTopicOfAPatternIsReportedOnceAndDropped(t *testing.T) {
	t.Parallel()
	followingAndPaused(t, func(t *testing.T, maybePause func(*reader.Window[reader.Row])) {
		b := kafkatest.New(t)
		kept := b.Topic(1)
		doomed := kept + ".doomed"
		b.Remake(doomed, 2)
		b.Write(doomed, numbered(0, 2, 2)...)
		query := fromEnd()
		var err error
		query.Pattern, err = reader.ParsePattern(kept + ".*")
		kafkatest.Must(t, err)
		w := tail(t, b, query, 10)
		awaitSeen(t, w, 2)
		maybePause(w)

		b.DeleteTopic(doomed)
		await(t, w, "the deletion", func(page rowPage) bool { return page.Deletions > 0 && len(page.Bounds) == 1 })
		w.Follow()
		b.Write(kept, numbered(2, 3, 1)...)
		page := awaitSeen(t, w, 3)
		kafkatest.Equal(t, "values", sorted(values(page.Items)), numbers(0, 3))
		kafkatest.Equal(t, "warnings", page.Warnings(1), []string{"the topic " + doomed + " was deleted"})

		b.Remake(doomed, 1)
		defer b.DeleteTopic(doomed)
		b.Write(doomed, numbered(3, 4, 1)...)
		kafkatest.Equal(t, "deletions", awaitValue(t, w, "3").Deletions, 1)
	})
}
