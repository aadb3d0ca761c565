package producer

import (
	"fmt"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/serde"
)

// Field is a key or value as typed. Nil Text is Kafka's null.
type Field struct {
	Text   []byte
	Format serde.Format
	// Serializer, if set, is used in place of Format.
	Serializer Serializer
}

// Serializer is a schema. Its String names it in a trace.
type Serializer interface {
	fmt.Stringer
	Encode(text []byte) ([]byte, error)
}

// Name is what a trace calls the field's serializer.
func (f Field) Name() serde.Format {
	if f.Serializer != nil {
		return serde.Format(f.Serializer.String())
	}
	return f.Format
}

// With is the field holding another text.
func (f Field) With(text []byte) Field {
	f.Text = text
	return f
}

// Draft is a record before serializing.
type Draft struct {
	Topic      string
	Key, Value Field
	Headers    []batch.Header
	Time       time.Time
	Partition  *int32
	// Templated turns on the {{placeholders}} in the key, the value and the headers' values.
	Templated bool
	// Named, if set, are those of a whole record of which this draft is a part.
	Named serde.Named
}

// texts are the key's, the value's, then each header's.
func (d Draft) texts() [][]byte {
	texts := [][]byte{d.Key.Text, d.Value.Text}
	for _, header := range d.Headers {
		texts = append(texts, header.Value)
	}
	return texts
}

// Part is a draft of some of d's fields, whose templates can use the names that any of d's give.
func (d Draft) Part(fields Draft) Draft {
	if d.Templated {
		fields.Templated, fields.Named = true, serde.NamedIn(d.texts()...)
	}
	return fields
}

// Source makes one message after another from a draft.
type Source struct {
	draft   Draft
	filling *serde.Filling
	// templates are the key's, the value's, then each header's. They are nil where the text is sent as it is.
	templates []*serde.Template
	made      int64
}

// NewSource checks a draft's templates. The same seed gives the same messages; 0 gives new ones each time.
func NewSource(draft Draft, seed uint64) (*Source, error) {
	s := &Source{filling: serde.NewFilling(seed)}
	if err := s.Load(draft); err != nil {
		return nil, err
	}
	return s, nil
}

// Load makes the next messages from another draft. The counter and the draws go on.
func (s *Source) Load(draft Draft) error {
	texts, names := draft.texts(), draft.Named
	if names == nil && draft.Templated {
		names = serde.NamedIn(texts...)
	}
	s.draft, s.templates = draft, make([]*serde.Template, len(texts))
	for i, text := range texts {
		if !draft.Templated || text == nil {
			continue
		}
		template, err := serde.ParseTemplate(string(text), names)
		if err != nil && i < 2 {
			return fmt.Errorf("%s: %w", []string{"key", "value"}[i], err)
		} else if err != nil {
			return fmt.Errorf("header %s: %w", draft.Headers[i-2].Key, err)
		}
		s.templates[i] = &template
	}
	return nil
}

// Next fills the templates and runs the serializers.
func (s *Source) Next() (*Message, error) {
	began := time.Now()
	s.filling.Advance()
	s.made++
	d := s.draft
	m := &Message{Topic: d.Topic, Headers: d.Headers, Time: d.Time, Partition: d.Partition, Number: s.made}
	var err error
	if m.Key, err = d.Key.With(s.fill(0, d.Key.Text)).Serialize(); err != nil {
		return nil, fmt.Errorf("key: %w", err)
	}
	if m.Value, err = d.Value.With(s.fill(1, d.Value.Text)).Serialize(); err != nil {
		return nil, fmt.Errorf("value: %w", err)
	}
	if d.Templated {
		m.Headers = make([]batch.Header, len(d.Headers))
		for i, header := range d.Headers {
			m.Headers[i] = batch.Header{Key: header.Key, Value: s.fill(2+i, header.Value)}
		}
	}
	m.Serialized = &Serialized{Key: d.Key.Name(), Value: d.Value.Name(), Took: time.Since(began)}
	return m, nil
}

func (s *Source) fill(field int, text []byte) []byte {
	if s.templates[field] == nil {
		return text
	}
	return s.templates[field].Fill(s.filling)
}

// Serialize gives the field's bytes.
func (f Field) Serialize() ([]byte, error) {
	if f.Text == nil {
		return nil, nil
	}
	if f.Serializer != nil {
		return f.Serializer.Encode(f.Text)
	}
	return f.Format.Encode(f.Text)
}

// SampleDraft is a small templated JSON record, for traffic when the user has composed none.
func SampleDraft(topic string) Draft {
	return Draft{
		Topic: topic, Templated: true,
		Key:     Field{Text: []byte("courier-{{int 1 20}}"), Format: serde.String},
		Value:   Field{Text: []byte(`{"seq":{{counter}},"lat":{{float 56.78 56.9}},"lon":{{float 60.52 60.7}},"status":"{{pick riding waiting delivering}}"}`), Format: serde.JSON},
		Headers: []batch.Header{{Key: "content-type", Value: []byte("application/json")}},
	}
}
