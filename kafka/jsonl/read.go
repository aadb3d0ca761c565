package jsonl

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"batchscope/kafka/batch"
)

// Record is what a line says. Partition and Timestamp are nil if it does not say.
type Record struct {
	Key, Value []byte
	Headers    []batch.Header
	Partition  *int32
	Timestamp  *int64
	// Uncommitted means that the line calls its transaction aborted or open.
	Uncommitted bool
}

type object map[string]json.RawMessage

var (
	// These tell where a record was, not what it is.
	ignoredFields = []string{"topic", "offset", "decoded", "transaction", "tstype", "broker"}
	pairFields    = []string{"key", "key_base64", "value", "value_base64"}
	recordFields  = slices.Concat(pairFields, []string{"headers", "partition", "timestamp", "payload", "ts"}, ignoredFields)
)

// Parse reads one of our own lines, or one of kcat -J's.
func Parse(line []byte) (Record, error) {
	if !utf8.Valid(line) {
		return Record{}, errors.New("it is not UTF-8. kcat -J writes binary data raw, which JSON cannot hold: export with `batchscope consume --json`")
	}
	var fields object
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &fields); err != nil || fields == nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return Record{}, fmt.Errorf("not JSON: %w. Each record is one object on one line", syntax)
		}
		return Record{}, errors.New(`not a JSON object such as {"key":"k","value":"v"}`)
	}
	if err := fields.only(recordFields); err != nil {
		return Record{}, err
	}
	transaction := string(fields["transaction"])
	record := Record{Uncommitted: transaction == `"aborted"` || transaction == `"open"`}
	var failures [5]error
	record.Key, failures[0] = fields.bytes("key", "key_base64")
	record.Value, failures[1] = fields.bytes("value", "value_base64", "payload")
	record.Headers, failures[2] = parseHeaders(fields["headers"])
	record.Partition, failures[3] = number[int32](fields, "partition")
	if record.Timestamp, failures[4] = number[int64](fields, "timestamp"); fields["ts"] != nil {
		record.Timestamp, failures[4] = number[int64](fields, "ts")
	}
	for _, err := range failures {
		if err != nil {
			return Record{}, err
		}
	}
	return record, nil
}

// only refuses other fields: a misspelt "value", or a file of bare values, would otherwise send tombstones.
func (o object) only(known []string) error {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown field %q: a record has key, value and headers. To send each line as a value, pipe the file in without --input", name)
		}
	}
	return nil
}

func isNull(raw json.RawMessage) bool { return raw == nil || string(raw) == "null" }

// bytes reads whichever of the names is present.
func (o object) bytes(names ...string) ([]byte, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return isNull(o[name]) })
	if len(names) == 0 {
		return nil, nil
	}
	if len(names) > 1 {
		return nil, fmt.Errorf("it has both %s and %s", names[0], names[1])
	}
	data, err := parseText(o[names[0]])
	if err == nil && strings.HasSuffix(names[0], "_base64") {
		if data, err = base64.StdEncoding.AppendDecode([]byte{}, data); err != nil {
			err = errors.New("is not base64")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", names[0], err)
	}
	return data, nil
}

func parseText(raw json.RawMessage) ([]byte, error) {
	if isNull(raw) {
		return nil, nil
	}
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return nil, errors.New(`must be a string or null; write JSON inside a string, as in "{\"id\":1}"`)
	}
	// The decoder puts the replacement character, silently, for half of a surrogate pair.
	if got := strings.Count(text, replacement); got > 0 && got > writtenReplacements(string(raw)) {
		return nil, errors.New("holds half of a surrogate pair, which has no UTF-8 bytes")
	}
	return append([]byte{}, text...), nil
}

const replacement = string(utf8.RuneError)

// writtenReplacements counts the replacement characters that a JSON string spells out.
func writtenReplacements(raw string) int {
	escapes := strings.ToLower(strings.ReplaceAll(raw, `\\`, ""))
	return strings.Count(raw, replacement) + strings.Count(escapes, `\ufffd`)
}

func number[N int32 | int64](o object, name string) (*N, error) {
	var n *N
	if raw := o[name]; raw != nil && json.Unmarshal(raw, &n) != nil {
		return nil, fmt.Errorf("%s must be a whole number, not %.40s", name, raw)
	}
	return n, nil
}

var errHeaders = errors.New(`headers must be a list such as [{"key":"a","value":"1"}], or kcat's ["a","1"]`)

func parseHeaders(raw json.RawMessage) ([]batch.Header, error) {
	var list []json.RawMessage
	if !isNull(raw) && json.Unmarshal(raw, &list) != nil {
		return nil, errHeaders
	}
	var headers []batch.Header
	for len(list) > 0 {
		var fields object
		switch {
		case json.Unmarshal(list[0], &fields) == nil && fields != nil:
			list = list[1:]
		case len(list) >= 2:
			fields, list = object{"key": list[0], "value": list[1]}, list[2:]
		}
		key, keyErr := fields.bytes("key", "key_base64")
		if key == nil || keyErr != nil || fields.only(pairFields) != nil {
			return nil, errHeaders
		}
		value, err := fields.bytes("value", "value_base64")
		if err != nil {
			return nil, fmt.Errorf("header %q: %w", key, err)
		}
		headers = append(headers, batch.Header{Key: string(key), Value: value})
	}
	return headers, nil
}
