package report

import (
	"slices"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
)

// DeadLetter says where a dead letter or a retry comes from and why it failed, as far as its headers tell. It is ""
// for any other record.
func DeadLetter(record *kafka.Record) string {
	kind := "dead letter"
	letter, is := deadletter.ReadIn(record.Topic, record.Headers)
	if !is {
		// A record that was sent back to its original topic may still have the headers.
		kind = "former dead letter"
		letter, is = deadletter.Read(record.Headers)
	} else if deadletter.RoleByName(record.Topic) == deadletter.Retries {
		kind = "retry"
	}
	if !is {
		return ""
	}
	owner := joinKnown(", ", letter.Connector, labelled("task ", letter.Task), labelled("group ", letter.Group))
	place := joinKnown(" ", letter.Topic, labelled("p", letter.Partition), labelled("offset ", letter.Offset))
	source := joinKnown(" ", kind, joinKnown(", ", labelled("of ", owner), labelled("from ", place)))
	letter.Exception = joinKnown(" ", letter.Exception, labelled("in ", letter.Stage))
	return joinKnown(": ", joinKnown(", ", source, letter.Retries.String()), letter.Reason())
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + value
}

func joinKnown(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
