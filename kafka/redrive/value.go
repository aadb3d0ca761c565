package redrive

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/serde"
)

// changeValue applies an expression to a record's value, and encodes the result in the way that the value was encoded.
func changeValue(
	ctx context.Context,
	jq *filter.Rewriter,
	decoder decode.Decoder,
	record *kafka.Record,
) ([]byte, error) {
	stored := record.Value
	if stored == nil {
		return nil, errors.New("it is a tombstone, which has no value to change")
	}
	if decoder.Value == serde.JSON || decoder.Value == serde.String {
		decoder.Value, decoder.ValueSchema = "", nil
	}
	// Kafka Connect could not read decimals that had been decoded.
	decoder.NonBlocking, decoder.KeepEnvelopes = false, true
	switch field := decoder.ValueOf(decode.Of(record)); {
	case field.Err != nil:
		return nil, fmt.Errorf("its value could not be decoded: %w", field.Err)
	case field.Schema != nil:
		return changeBySchema(ctx, jq, field, stored)
	case field.JSON != nil:
		return nil, fmt.Errorf("its value is read as %s, and cannot be written in that form again", field.As)
	case json.Valid(stored):
		return changeJSON(ctx, jq, stored)
	case !utf8.Valid(stored) || serde.Guess(stored) == serde.Hex:
		return nil, errors.New("its value is binary data; to change it, choose a schema or configure a Schema Registry")
	}
	return changeText(ctx, jq, stored)
}

// changeJSON refuses the results that a mistyped path or a comparison would give.
func changeJSON(ctx context.Context, jq *filter.Rewriter, before []byte) ([]byte, error) {
	after, err := jq.Rewrite(ctx, before)
	if err != nil || bytes.Equal(after, before) {
		return after, err
	}
	switch string(after) {
	case "null", "true", "false":
		return nil, fmt.Errorf(`the expression gave %s for the whole value; to set a field, write .name = 1`, after)
	}
	return after, nil
}

// changeText gives the expression a string, and writes a string that comes back without its quotes.
func changeText(ctx context.Context, jq *filter.Rewriter, stored []byte) ([]byte, error) {
	quoted, err := json.Marshal(string(stored))
	if err != nil {
		return nil, err
	}
	after, err := changeJSON(ctx, jq, quoted)
	if err != nil {
		return nil, fmt.Errorf("its value is not JSON, so jq was given a string: %w", err)
	}
	var text string
	if json.Unmarshal(after, &text) != nil {
		return after, nil
	}
	return append([]byte{}, text...), nil
}

const jsonSchema = "json-schema"

func changeBySchema(ctx context.Context, jq *filter.Rewriter, field decode.Field, stored []byte) ([]byte, error) {
	after, err := changeJSON(ctx, jq, field.JSON)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(after, field.JSON) {
		return stored, nil
	}
	unchanged, err := field.Schema.Encode(field.JSON)
	// A JSON Schema may refuse the stored value, and the change may be the cure for that.
	if err != nil && field.Schema.Kind != jsonSchema {
		return nil, fmt.Errorf("its value cannot be encoded again: %w", err)
	}
	if err == nil && !sameContent(stored, unchanged, field.Schema.Kind) {
		return nil, fmt.Errorf("encoding its value again with the schema %s would alter more than the "+
			"expression does; it may have fields that the schema lacks", field.Schema)
	}
	encoded, err := field.Schema.Encode(after)
	if err != nil {
		return nil, fmt.Errorf("the changed value cannot be encoded with its schema: %w", err)
	}
	return encoded, nil
}

// sameContent compares how often each byte occurs, since serializers differ in the order of fields and of map entries.
// A field that is lost, or a framing that is, changes those counts.
func sameContent(a, b []byte, kind string) bool {
	count := func(data []byte) (counts [256]int) {
		for _, c := range data {
			counts[c]++
		}
		if kind == jsonSchema {
			counts[' '], counts['\t'], counts['\r'], counts['\n'] = 0, 0, 0, 0
		}
		return counts
	}
	return count(a) == count(b)
}
