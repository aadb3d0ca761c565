package jsonl

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"unicode/utf8"

	"batchscope/kafka/batch"
	"batchscope/kafka/serde"
)

// quickReader reads a record as we and kcat write it, in one pass: it finds its end, checks it and unescapes it.
// It takes only what Parse is sure to read alike, and names no mistake. Anything else is left to Parse.
type quickReader struct {
	rest   []byte
	failed bool
	// seen has a bit for each of the groups of fields of which a record may have only one.
	seen uint16
	// text is written over for each string.
	text []byte
	// topic is that of the last record, and most often of the next.
	topic string
}

// A record that is longer than this is left to Parse. It is too short to be nested past the JSON library's limit.
const longestQuick = 16 << 10

// read gives the size of the record that data begins with, or 0 if it is in doubt.
func (q *quickReader) read(data []byte, record *Record) (size int) {
	data = data[:min(len(data), longestQuick)]
	if q.text == nil {
		q.text = make([]byte, longestQuick+8)
	}
	q.rest, q.failed, q.seen, *record = data, false, 0, Record{}
	q.expect('{')
	for more := true; more && !q.failed; more = q.take(',') {
		q.field(q.name(), record)
	}
	q.expect('}')
	size = len(data) - len(q.rest)
	if q.failed || !utf8.Valid(data[:size]) {
		return 0
	}
	return size
}

func (q *quickReader) field(name []byte, record *Record) {
	var group uint
	switch string(name) {
	case "key":
		group, record.Key = 0, q.bytes()
	case "key_base64":
		group, record.Key = 0, q.base64()
	case "value", "payload":
		group, record.Value = 1, q.bytes()
	case "value_base64":
		group, record.Value = 1, q.base64()
	case "headers":
		group, record.Headers = 2, q.headers()
	case "topic":
		if topic := q.string(); string(topic) != q.topic {
			q.topic = string(topic)
		}
		group, record.Topic = 3, q.topic
	case "partition":
		_, n := q.integer(len("999999999"))
		group, record.Partition = 4, new(int32(n))
	case "timestamp", "ts":
		_, n := q.integer(mostDigits)
		group, record.Timestamp = 5, &n
	case "offset":
		digits, _ := q.integer(mostDigits)
		group, record.Offset = 6, string(digits)
	case "transaction":
		before := q.rest
		q.string()
		group, record.Uncommitted = 7, bytes.HasPrefix(before, []byte(`"aborted"`)) || bytes.HasPrefix(before, []byte(`"open"`))
	case "tstype":
		group = 8
		q.string()
	case "broker":
		group = 9
		q.integer(mostDigits)
	case "decoded":
		group = 10
		q.object()
	default:
		q.fail()
	}
	if q.seen&(1<<group) != 0 {
		q.fail()
	}
	q.seen |= 1 << group
}

func (q *quickReader) fail() { q.failed, q.rest = true, nil }

// take passes over a mark, and the space that many writers put after a comma or a colon.
func (q *quickReader) take(mark byte) bool {
	if len(q.rest) == 0 || q.rest[0] != mark {
		return false
	}
	q.rest = q.rest[1:]
	if (mark == ',' || mark == ':') && len(q.rest) > 0 && q.rest[0] == ' ' {
		q.rest = q.rest[1:]
	}
	return true
}

func (q *quickReader) expect(mark byte) {
	if !q.take(mark) {
		q.fail()
	}
}

// name does not unescape, so an escaped name is one that is not known.
func (q *quickReader) name() (name []byte) {
	q.expect('"')
	end := max(0, bytes.IndexByte(q.rest, '"'))
	name, q.rest = q.rest[:end], q.rest[end:]
	q.expect('"')
	q.expect(':')
	return name
}

// mostDigits always fit in 64 bits.
const mostDigits = 18

// integer takes no sign, and no more than so many digits.
func (q *quickReader) integer(most int) (digits []byte, n int64) {
	end := 0
	for ; end < len(q.rest) && q.rest[end]-'0' <= 9; end++ {
		n = 10*n + int64(q.rest[end]-'0')
	}
	digits, q.rest = q.rest[:end], q.rest[end:]
	if end == 0 || end > most || end > 1 && digits[0] == '0' {
		q.fail()
	}
	return digits, n
}

// string gives the text, which lasts until the next call.
func (q *quickReader) string() []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	q.expect('"')
	data, text := q.rest, q.text
	for at, size := 0, 0; at < len(data); {
		// Eight bytes at once: the lowest bit of stops marks the first quote, backslash or control character.
		if at+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[at:])
			binary.LittleEndian.PutUint64(text[size:], word)
			stops := (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & highs
			if stops == 0 {
				at, size = at+8, size+8
				continue
			}
			plain := bits.TrailingZeros64(stops) / 8
			at, size = at+plain, size+plain
		}
		switch b := data[at]; {
		case b == '\\' && at+1 < len(data) && data[at+1] == '"':
			text[size] = '"'
			at, size = at+2, size+1
		case b == '"':
			q.rest = data[at+1:]
			return text[:size]
		case b != '\\' && b >= ' ':
			text[size] = b
			at, size = at+1, size+1
		default:
			r, escapeSize := serde.ReadEscape(data[at:])
			if escapeSize == 0 {
				q.fail()
				return nil
			}
			at, size = at+escapeSize, size+utf8.EncodeRune(text[size:], r)
		}
	}
	q.fail()
	return nil
}

// object gives one as it is written.
func (q *quickReader) object() []byte {
	var written json.RawMessage
	if !bytes.HasPrefix(q.rest, []byte("{")) || json.NewDecoder(bytes.NewReader(q.rest)).Decode(&written) != nil || bytes.IndexByte(written, '\n') >= 0 {
		q.fail()
		return nil
	}
	q.rest = q.rest[len(written):]
	return written
}

// bytes reads a string or null.
func (q *quickReader) bytes() []byte {
	if rest, null := bytes.CutPrefix(q.rest, []byte("null")); null {
		q.rest = rest
		return nil
	}
	text := q.string()
	own := make([]byte, len(text))
	copy(own, text)
	return own
}

func (q *quickReader) base64() []byte {
	data, err := base64.StdEncoding.AppendDecode([]byte{}, q.string())
	if err != nil {
		q.fail()
	}
	return data
}

func (q *quickReader) headers() (headers []batch.Header) {
	q.expect('[')
	if q.take(']') {
		return nil
	}
	for more := true; more && !q.failed; more = q.take(',') {
		headers = append(headers, q.header())
	}
	q.expect(']')
	return headers
}

// header reads ours, or kcat's name and value.
func (q *quickReader) header() (header batch.Header) {
	ours := q.take('{')
	if ours && string(q.name()) != "key" {
		q.fail()
	}
	header.Key = string(q.string())
	q.expect(',')
	if !ours {
		header.Value = q.bytes()
		return header
	}
	switch string(q.name()) {
	case "value":
		header.Value = q.bytes()
	case "value_base64":
		header.Value = q.base64()
	default:
		q.fail()
	}
	q.expect('}')
	return header
}
