package storage

import (
	"fmt"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/producer"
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
	// Schema, if set, serializes Text in place of Format.
	Schema schema.Ref `json:"schema,omitzero"`
}

// BlankDraft has a null key and an empty value: a tombstone must be asked for.
func BlankDraft() Draft {
	return Draft{Key: Field{Null: true, Format: serde.String}, Value: Field{Format: serde.String}}
}

// Size is the number of bytes typed.
func (d Draft) Size() int { return len(d.Key.Text) + len(d.Value.Text) + len(d.Headers) }

// DraftOf puts a draft that has no headers and no time in the composer's terms.
func DraftOf(draft producer.Draft) Draft {
	typed := Draft{
		Key:       Field{Text: draft.Key.Text, Null: draft.Key.Text == nil, Format: draft.Key.Format},
		Value:     Field{Text: draft.Value.Text, Null: draft.Value.Text == nil, Format: draft.Value.Format},
		Templated: draft.Templated,
	}
	if draft.Partition != nil {
		typed.Partition = fmt.Sprint(*draft.Partition)
	}
	return typed
}

// Schemas lists those that the draft needs in order to be sent.
func (d Draft) Schemas() (refs []schema.Ref) {
	for _, field := range []Field{d.Key, d.Value} {
		if !field.Null && field.Schema != (schema.Ref{}) {
			refs = append(refs, field.Schema)
		}
	}
	return refs
}
