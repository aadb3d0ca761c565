package filter

import (
	"cmp"
	"slices"
)

// Places says where in a record a Word was found.
type Places struct {
	Key, Value bool
	// Headers has each name once, in the record's order.
	Headers []string
}

// Locate finds every place in a record that holds the filter's Word.
func (m *Matcher) Locate(record *Record) Places {
	var places Places
	m.findWord(record, &places)
	return places
}

// findWord stops at the first match, unless it has places to fill in.
func (m *Matcher) findWord(record *Record, places *Places) Result {
	var decodeKey, decodeValue Decoder
	if m.spec.Plain == nil || !m.spec.Plain(record) {
		decodeKey, decodeValue = m.spec.DecodeKey, m.spec.DecodeValue
	}
	var inHeaders []string
	for _, header := range record.Headers {
		if !m.word.isInStored(header.Value, &m.buffer) {
			continue
		}
		if places == nil {
			return Result{Matched: true}
		}
		if !slices.Contains(inHeaders, header.Key) {
			inHeaders = append(inHeaders, header.Key)
		}
	}
	key := m.findInField(record, record.Key, decodeKey)
	if key.Opaque && m.word.isNumberKey(record.Key) {
		key.Matched = true
	}
	if key.Matched && places == nil {
		return Result{Matched: true}
	}
	value := m.findInField(record, record.Value, decodeValue)
	if places != nil {
		*places = Places{Key: key.Matched, Value: value.Matched, Headers: inHeaders}
	}
	if value.Matched {
		return value
	}
	return Result{Opaque: value.Opaque || key.Opaque && IsOpaqueKey(record.Key), Err: cmp.Or(value.Err, key.Err)}
}

// IsOpaqueKey reports whether a key is binary, and does not have the size of an int, a long or a UUID, in which a Word
// is found without a format.
func IsOpaqueKey(key []byte) bool {
	const intSize, longSize, uuidSize = 4, 8, 16
	return len(key) != intSize && len(key) != longSize && len(key) != uuidSize && IsBinary(key)
}

// findInField searches a key or a value. The stored bytes of one that decodes may only look like the word.
func (m *Matcher) findInField(record *Record, data []byte, decoder Decoder) Result {
	asJSON, decoded, err := decode(record, data, decoder)
	if decoded && err == nil {
		if m.word.textSearch.mayBeIn(asJSON) && m.word.isInText(asJSON, &m.buffer) {
			return Result{Matched: true}
		}
		// A format such as hex or int64 can be applied to text too, and the text is still there.
		respelled := !isStructured(asJSON) && !IsBinary(data)
		return Result{Matched: respelled && m.word.isInStored(data, &m.buffer)}
	}
	switch {
	case m.word.isInStored(data, &m.buffer):
		return Result{Matched: true}
	case !IsBinary(data):
		// Text hides nothing, even if it was expected to have another format.
		return Result{}
	case Undecided(err):
		return Result{Err: err}
	}
	return Result{Opaque: true}
}
