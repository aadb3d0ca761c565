// Package redrive prepares stored records for being sent again, and finds out whether that has been done before. It
// sends nothing itself.
package redrive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/reader"
)

// Marking says which records get the headers that name their origin.
type Marking int

// The markings.
const (
	// MarkWhereNeeded marks dead letters, and all records whose value is changed, since a changed copy could not be
	// recognized in any other way.
	MarkWhereNeeded Marking = iota
	MarkAll
	MarkNone
)

// Plan says where records are to go and how they are to be changed. Keys are never changed.
type Plan struct {
	// Topic is "" if each record goes to the original topic that its headers name.
	Topic   string
	Headers HeaderEdits
	// Expression, if set, is the jq expression that makes each new value from the old one.
	Expression string
	Marking    Marking
}

// Item is a stored record with what is to be sent in its place.
type Item struct {
	Source  *kafka.Record
	Topic   string
	Value   []byte
	Headers []batch.Header
	// Marked means that Headers end with those of WithOrigin.
	Marked bool
	// Err says why the record cannot be sent as the plan asks. It must then not be sent at all.
	Err error
}

// Changed reports whether the value differs from the stored one.
func (i Item) Changed() bool { return !bytes.Equal(i.Value, i.Source.Value) }

var errNoOrigin = errors.New("its headers do not name an original topic")

// TopicOf returns the topic to which a record goes. It is "" if that is not known.
func (p Plan) TopicOf(record *kafka.Record) string {
	return cmp.Or(p.Topic, deadletter.Origin(record.Headers))
}

// Prepare returns an item for each row, in order. decoders has the decoder of each row's topic. With an expression,
// Prepare may wait for the Schema Registry.
func (p Plan) Prepare(ctx context.Context, rows []reader.Row, decoders map[string]decode.Decoder) []Item {
	items := make([]Item, len(rows))
	for i := range rows {
		source := &rows[i].Record
		items[i] = Item{Source: source, Topic: p.TopicOf(source), Value: source.Value}
		if items[i].Topic == "" {
			items[i].Err = errNoOrigin
		}
	}
	if p.Expression != "" {
		p.changeValues(ctx, items, decoders)
	}
	for i := range items {
		item, source := &items[i], items[i].Source
		item.Headers = p.Headers.Apply(source.Headers)
		_, dead := deadletter.ReadIn(source.Topic, source.Headers)
		needed := dead || deadletter.RoleByName(source.Topic) != deadletter.Ordinary || item.Changed()
		item.Marked = p.Marking == MarkAll || p.Marking == MarkWhereNeeded && needed
		if item.Marked {
			item.Headers = WithOrigin(item.Headers, source.TopicPartition, strconv.FormatInt(source.Offset, 10))
		}
	}
	return items
}

// mostChangedBytes bounds the memory that the changed values take together.
const mostChangedBytes = 256 << 20

func (p Plan) changeValues(ctx context.Context, items []Item, decoders map[string]decode.Decoder) {
	ctx, endChild := context.WithCancel(ctx)
	defer endChild()
	// After a fatal error no more records are tried, since each of them might use up the whole limit again.
	rewriter, fatal := filter.NewRewriter(p.Expression)
	size := 0
	for i := range items {
		item := &items[i]
		if item.Err = cmp.Or(item.Err, fatal); item.Err != nil {
			continue
		}
		value, err := changeValue(ctx, rewriter, decoders[item.Source.Topic], item.Source)
		size += len(value)
		switch {
		case size > mostChangedBytes:
			fatal = fmt.Errorf("the changed values exceed the limit of %d MiB in all", mostChangedBytes>>20)
			item.Err = fatal
		case filter.EndsSearch(err):
			fatal = fmt.Errorf("the expression was stopped at an earlier record: %w", err)
			item.Err = err
		case err != nil:
			item.Err = err
		default:
			item.Value = value
		}
	}
}
