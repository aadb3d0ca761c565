package state

import (
	"batchscope/kafka/serde"
)

// Draft is the composer's fields as typed. It is stored in this form, so its JSON names must not change.
type Draft struct {
	Topic     string `json:"topic"`
	Key       Field  `json:"key"`
	Value     Field  `json:"value"`
	Headers   []byte `json:"headers"`
	Time      string `json:"time"`
	Partition string `json:"partition"`
	Templated bool   `json:"templated"`
}

// Field is a key or value. Null sends Kafka's null, and keeps Text for when it is switched back.
type Field struct {
	Text   []byte       `json:"text"`
	Null   bool         `json:"null"`
	Format serde.Format `json:"format"`
}

// BlankDraft has a null key and an empty value: a tombstone must be asked for.
func BlankDraft() Draft {
	return Draft{Key: Field{Null: true, Format: serde.String}, Value: Field{Format: serde.String}}
}

// Size is the number of bytes typed.
func (d Draft) Size() int { return len(d.Key.Text) + len(d.Value.Text) + len(d.Headers) }
