package report

import (
	"cmp"
	"fmt"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
)

// DeadLetter says why Kafka Connect or Spring has put a record where it is, and is "" for any other record.
func DeadLetter(record *kafka.Record) string {
	letter, is := deadletter.Read(record.Headers)
	if !is {
		return ""
	}
	known := func(field string) string { return cmp.Or(field, "?") }
	origin := fmt.Sprintf("%s p%s offset %s", known(letter.Topic), known(letter.Partition), known(letter.Offset))
	if letter.Spring {
		return fmt.Sprintf("dead letter of group %s, from %s: %s: %s",
			known(letter.Group), origin, known(letter.Exception), known(letter.Message))
	}
	return fmt.Sprintf("dead letter of %s, task %s, from %s: %s in %s: %s", known(letter.Connector), known(letter.Task),
		origin, known(letter.Exception), known(letter.Stage), known(letter.Message))
}
