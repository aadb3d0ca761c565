package filter

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"batchscope/kafka/format/serde"
)

const uuidLength = 36

// wordSearch finds a whole word in text, in what JSON means, and in binary data.
type wordSearch struct {
	textSearch
	first, last rune
	// numeric means that the word is only digits, so it could be a part of a decimal fraction.
	numeric bool
	// uuid is the 16 bytes of a word that is a UUID, and long is the 8 bytes of one that is a whole number.
	uuid, long []byte
}

func newWordSearch(word string) wordSearch {
	s := wordSearch{textSearch: newTextSearch(word), numeric: strings.Trim(word, "0123456789") == ""}
	s.first, _ = utf8.DecodeRuneInString(word)
	s.last, _ = utf8.DecodeLastRuneInString(word)
	if id, err := uuid.Parse(word); err == nil && len(word) == uuidLength {
		s.uuid = id[:]
	}
	if n, err := strconv.ParseInt(word, 10, 64); err == nil && strconv.FormatInt(n, 10) == word {
		s.long = binary.BigEndian.AppendUint64(nil, uint64(n))
	}
	return s
}

// mayBeIn takes any bytes, such as those of a whole batch.
func (s *wordSearch) mayBeIn(data []byte) bool {
	return s.textSearch.mayBeIn(data) ||
		s.uuid != nil && bytes.Contains(data, s.uuid) ||
		s.long != nil && bytes.Contains(data, bytes.TrimLeft(s.long, "\x00\xff"))
}

// isNumberKey reports whether a key is the word as Java's LongSerializer or IntegerSerializer writes it.
func (s *wordSearch) isNumberKey(key []byte) bool {
	const intSize = 4
	if s.long == nil {
		return false
	}
	n := int64(binary.BigEndian.Uint64(s.long))
	fitsInt := n >= math.MinInt32 && n <= math.MaxInt32
	return (bytes.Equal(key, s.long) || fitsInt && bytes.Equal(key, s.long[intSize:])) && IsBinary(key)
}

// isInStored searches a field that nothing has decoded.
func (s *wordSearch) isInStored(data []byte, buffer *[]byte) bool {
	if s.uuid != nil && bytes.Equal(data, s.uuid) {
		return true
	}
	if !s.textSearch.mayBeIn(data) {
		return false
	}
	return s.isInText(data, buffer) || IsBinary(data) && s.followsItsLength(data)
}

// followsItsLength finds the word as a whole string of Avro or Protobuf. The bytes around such a string can look
// like letters.
func (s *wordSearch) followsItsLength(data []byte) bool {
	size := len(s.text)
	lengths := [...][]byte{binary.AppendVarint(nil, int64(size)), binary.AppendUvarint(nil, uint64(size))}
	for _, length := range lengths {
		if bytes.Contains(data, append(length, s.text...)) {
			return true
		}
	}
	return false
}

// isInText reads the escapes of JSON first, since they decide where a word begins: "\n4701" holds the word 4701.
func (s *wordSearch) isInText(data []byte, buffer *[]byte) bool {
	start := bytes.TrimLeft(data, jsonLead)
	if bytes.IndexByte(start, '\\') < 0 || !strings.ContainsRune(`{["`, rune(start[0])) {
		return s.isWordOf(data)
	}
	*buffer = serde.AppendUnescaped((*buffer)[:0], data)
	// An outbox keeps its payload as JSON inside a string, and that has escapes of its own.
	if bytes.Contains(*buffer, []byte(`"{"`)) && s.isWordOf(serde.AppendUnescaped(nil, *buffer)) {
		return true
	}
	return s.isWordOf(*buffer) || bytes.IndexByte(s.text, '\\') >= 0 && s.isWordOf(data)
}

func (s *wordSearch) isWordOf(text []byte) bool {
	for from := 0; ; {
		at := bytes.Index(text[from:], s.text)
		if at < 0 {
			return false
		}
		start := from + at
		if s.standsAlone(text, start) {
			return true
		}
		from = start + 1
	}
}

// standsAlone reports whether the occurrence at start is a whole word.
func (s *wordSearch) standsAlone(text []byte, start int) bool {
	before, after := text[:start], text[start+len(s.text):]
	previous, _ := utf8.DecodeLastRune(before)
	next, _ := utf8.DecodeRune(after)
	switch {
	case joins(s.first, previous), joins(s.last, next):
		return false
	case s.numeric && previous == '.' && len(before) > 1 && isASCIIDigit(before[len(before)-2]):
		return false
	case s.numeric && next == '.' && len(after) > 1 && isASCIIDigit(after[1]):
		return false
	}
	return !s.isMiddleOfUUID(text, start)
}

// isMiddleOfUUID tells one of the three short groups of a UUID. One random UUID in 4,096 has the group 4701.
func (s *wordSearch) isMiddleOfUUID(text []byte, start int) bool {
	const groupLength = 4
	if len(s.text) != groupLength {
		return false
	}
	for _, groupAt := range [...]int{9, 14, 19} {
		from := start - groupAt
		if from >= 0 && from+uuidLength <= len(text) {
			if _, err := uuid.ParseBytes(text[from : from+uuidLength]); err == nil {
				return true
			}
		}
	}
	return false
}

func isASCIIDigit(b byte) bool { return b >= '0' && b <= '9' }

// joins reports whether two neighbouring characters belong to one word.
func joins(edge, neighbour rune) bool {
	return isWordPart(edge) && isWordPart(neighbour) && isUnspaced(edge) == isUnspaced(neighbour)
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// isUnspaced tells the scripts in which no space is written between a word and a number.
func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// IsBinary reports whether the start of data shows that it is not text.
func IsBinary(data []byte) bool {
	const looksAt, escape = 256, 0x1b
	if bytes.HasPrefix(data, []byte(`{"`)) {
		return false
	}
	for at := 0; at < min(len(data), looksAt); {
		r, size := utf8.DecodeRune(data[at:])
		isControl := r < ' ' && r != '\t' && r != '\n' && r != '\r' && r != escape
		if isControl || r == utf8.RuneError && size == 1 {
			return true
		}
		at += size
	}
	return false
}
