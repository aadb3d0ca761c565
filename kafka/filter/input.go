package filter

import (
	"bytes"
	"encoding/json"

	"github.com/itchyny/gojq"
)

// jqValue is what gojq works on: nil, a bool, a number, a string, or a slice or map of these.
type jqValue = any

// input builds the object that an expression sees, leaving out what it cannot reach.
func (f *Filter) input(record *Record) (jqValue, error) {
	needs := func(field string) bool { return f.needs == nil || f.needs[field] }
	input := map[string]jqValue{
		"topic": record.Topic, "partition": int(record.Partition), "offset": int(record.Offset), "timestamp": int(record.Timestamp),
	}
	var err error
	if needs("key") {
		// A key such as 42 is far more often a name than a number.
		if input["key"], err = decode(record, record.Key, f.spec.DecodeKey, isStructured); err != nil {
			return nil, err
		}
	}
	if needs("value") {
		if input["value"], err = decode(record, record.Value, f.spec.DecodeValue, func([]byte) bool { return true }); err != nil {
			return nil, err
		}
	}
	if needs("headers") {
		headers := make([]jqValue, len(record.Headers))
		for i, header := range record.Headers {
			var value jqValue
			if header.Value != nil {
				value = string(header.Value)
			}
			headers[i] = map[string]jqValue{"key": header.Key, "value": value}
		}
		input["headers"] = headers
	}
	return input, nil
}

const jsonSpace = " \t\r\n"

func isStructured(data []byte) bool {
	data = bytes.TrimLeft(data, jsonSpace)
	return len(data) > 0 && (data[0] == '{' || data[0] == '[')
}

// decode gives null only for Kafka's null: the text null stays a string, as all that is not JSON does.
func decode(record *Record, data []byte, decoder Decoder, mayBeJSON func([]byte) bool) (jqValue, error) {
	if data == nil {
		return nil, nil
	}
	if decoder != nil {
		if decoded, err := decoder(record); decoded != nil || err != nil {
			return parseJSON(decoded), err
		}
	}
	if mayBeJSON(data) {
		if value := parseJSON(data); value != nil {
			return value, nil
		}
	}
	return string(data), nil
}

// parseJSON keeps the digits of numbers. It returns nil for what is not JSON.
func parseJSON(data []byte) jqValue {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value jqValue
	if decoder.Decode(&value) != nil || len(bytes.TrimLeft(data[decoder.InputOffset():], jsonSpace)) > 0 {
		return nil
	}
	return value
}

// collectNeeds notes the fields that query reads, and reports false if it may read the record as a whole.
func collectNeeds(query *gojq.Query, needs map[string]bool) bool {
	switch {
	case len(query.FuncDefs) > 0 || len(query.Patterns) > 0:
		return false
	case query.Term != nil:
		return collectTermNeeds(query.Term, needs)
	case query.Op == gojq.OpPipe:
		// What follows a field sees only that field.
		path, ok := pathOf(query.Left)
		if ok {
			needs[path[0]] = true
		}
		return ok
	case query.Op >= gojq.OpAdd && query.Op <= gojq.OpAlt:
		return collectNeeds(query.Left, needs) && collectNeeds(query.Right, needs)
	}
	return false
}

func collectTermNeeds(term *gojq.Term, needs map[string]bool) bool {
	for _, suffix := range term.SuffixList {
		// An index that is itself an expression is evaluated against the whole record.
		if _, named := nameOf(suffix.Index); suffix.Index != nil && !named {
			return false
		}
	}
	switch term.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeString:
		return term.Str.Queries == nil
	case gojq.TermTypeQuery:
		return collectNeeds(term.Query, needs)
	case gojq.TermTypeIndex:
		name, named := nameOf(term.Index)
		needs[name] = true
		return named
	default:
		return false
	}
}
