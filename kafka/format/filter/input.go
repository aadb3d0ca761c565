package filter

import (
	"bytes"
	"encoding/json"

	"batchscope/kafka/format/serde"
)

// jqValue is what gojq works on: nil, a bool, a number, a string, or a slice or map of these.
type jqValue = any

// input is a record once its decoders have run, less what the expression cannot reach.
type input struct {
	Record
	// keyDecoded and valueDecoded say that the bytes are a decoder's JSON.
	keyDecoded, valueDecoded bool
}

func (f *Filter) mayRead(field string) bool { return f.needs == nil || f.needs[field] }

func (f *Filter) input(record *Record) (in input, err error) {
	in.Topic, in.Partition, in.Offset, in.Timestamp = record.Topic, record.Partition, record.Offset, record.Timestamp
	if f.mayRead("headers") {
		in.Headers = record.Headers
	}
	if f.mayRead("key") {
		in.Key, in.keyDecoded, err = decode(record, record.Key, f.spec.DecodeKey)
	}
	if f.mayRead("value") && err == nil {
		in.Value, in.valueDecoded, err = decode(record, record.Value, f.spec.DecodeValue)
	}
	return in, err
}

func decode(record *Record, data []byte, decoder Decoder) (_ []byte, decoded bool, _ error) {
	if data != nil && decoder != nil {
		if asJSON, err := decoder(record); asJSON != nil || err != nil {
			return asJSON, true, err
		}
	}
	return data, false, nil
}

// object builds what an expression sees.
func (in *input) object() jqValue {
	object := map[string]jqValue{
		"topic": in.Topic, "partition": int(in.Partition), "offset": int(in.Offset), "timestamp": int(in.Timestamp),
		// A key such as 42 is far more often a name than a number.
		"key":     parseField(in.Key, in.keyDecoded, isStructured(in.Key)),
		"value":   parseField(in.Value, in.valueDecoded, true),
		"headers": []jqValue{},
	}
	if len(in.Headers) > 0 {
		headers := make([]jqValue, len(in.Headers))
		for i, header := range in.Headers {
			headers[i] = map[string]jqValue{"key": header.Key, "value": parseField(header.Value, false, false)}
		}
		object["headers"] = headers
	}
	return object
}

const (
	jsonSpace = " \t\r\n"
	// jsonLead is what may stand before a value: .NET writes a byte-order mark.
	jsonLead = jsonSpace + "\ufeff"
)

func isStructured(data []byte) bool {
	data = bytes.TrimLeft(data, jsonLead)
	return len(data) > 0 && (data[0] == '{' || data[0] == '[')
}

// parseField gives null only for Kafka's null or a decoder's: the text null stays a string, as all that is not JSON does.
func parseField(data []byte, decoded, mayBeJSON bool) jqValue {
	if data == nil {
		return nil
	}
	if decoded || mayBeJSON {
		if value := parseJSON(data); value != nil || decoded {
			return value
		}
		if standard, mended := serde.Standard(data); mended {
			return parseJSON(standard)
		}
	}
	return string(data)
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
