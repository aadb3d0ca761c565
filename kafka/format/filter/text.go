package filter

import (
	"bytes"
	"slices"
	"strings"

	"batchscope/kafka/format/serde"
)

// textSearch finds text in bytes as they are, and in what they mean if they are JSON.
type textSearch struct {
	text []byte
	// escapes holds the start of every escape that can stand for a character of the text. Data without any needs no second look.
	escapes [][]byte
}

func newTextSearch(text string) textSearch {
	s := textSearch{text: []byte(text), escapes: [][]byte{[]byte(`\u00`)}}
	for _, r := range text {
		if r > 0xff {
			s.escapes[0] = []byte(`\u`)
		}
		short := serde.ShortEscape(r)
		if short != nil && !slices.ContainsFunc(s.escapes, func(known []byte) bool { return bytes.Equal(known, short) }) {
			s.escapes = append(s.escapes, short)
		}
	}
	return s
}

// mayBeIn takes any bytes, such as those of a whole batch.
func (s *textSearch) mayBeIn(data []byte) bool {
	return bytes.Contains(data, s.text) || s.mayBeEscapedIn(data)
}

func (s *textSearch) mayBeEscapedIn(data []byte) bool {
	first := bytes.IndexByte(data, '\\')
	if first < 0 {
		return false
	}
	// Such text may have been copied from a screen, which keeps some escapes and replaces others.
	if bytes.IndexByte(s.text, '\\') >= 0 {
		return true
	}
	for _, start := range s.escapes {
		for rest := data[first:]; ; {
			at := bytes.Index(rest, start)
			if at < 0 {
				break
			}
			if r, size := serde.ReadEscape(rest[at:]); size > 0 && bytes.ContainsRune(s.text, r) {
				return true
			}
			rest = rest[at+1:]
		}
	}
	return false
}

func (s *textSearch) isIn(data []byte, buffer *[]byte) bool {
	if bytes.Contains(data, s.text) {
		return true
	}
	if !s.mayBeEscapedIn(data) || !strings.ContainsRune(`{["`, rune(bytes.TrimLeft(data, jsonLead)[0])) {
		return false
	}
	*buffer = serde.AppendUnescaped((*buffer)[:0], data)
	return bytes.Contains(*buffer, s.text) || bytes.IndexByte(s.text, '\\') >= 0 && bytes.Contains(serde.Readable(data), s.text)
}
