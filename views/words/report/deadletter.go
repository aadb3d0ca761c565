package report

import (
	"cmp"
	"fmt"

	"batchscope/kafka"
	"batchscope/kafka/admin/connect"
)

// DeadLetter says why Kafka Connect or Spring has put a record where it is, and is "" for any other record.
func DeadLetter(record *kafka.Record) string {
	letter, is := connect.ReadDeadLetter(record.Headers)
	if !is {
		return ""
	}
	known := func(field string) string { return cmp.Or(field, "?") }
	if letter.Spring {
		return fmt.Sprintf("dead letter of group %s, from %s p%s offset %s: %s: %s", known(letter.Group),
			known(letter.Topic), known(letter.Partition), known(letter.Offset), known(letter.Exception), known(letter.Message))
	}
	return fmt.Sprintf("dead letter of %s, task %s, from %s p%s offset %s: %s in %s: %s", known(letter.Connector), known(letter.Task),
		known(letter.Topic), known(letter.Partition), known(letter.Offset), known(letter.Exception), known(letter.Stage), known(letter.Message))
}
