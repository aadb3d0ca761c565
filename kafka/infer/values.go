package infer

import (
	"cmp"
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/ids"
)

// These limits keep the work on any record small.
const (
	mostBytes   = 256 << 10
	mostValues  = 64
	mostColumns = 256
	longestText = 256
	deepest     = 8
)

// value is a scalar in a record's key, value or headers, or a word of one.
type value struct {
	// hash is that of the text. For a counter such as order-17, it is that of the number alone.
	hash uint64
	// prefix is the hash of a counter's first word, or 0.
	prefix uint32
	column int32
}

// place is where the records of a topic keep a value.
type place struct {
	// name is "key", "header:NAME" or "value:PATH".
	name string
	// inText means that the value is one word of a longer text there. Such words are told apart by their prefix.
	inText bool
	prefix string
}

// holds reports whether the record has the value anywhere. 17 is the same as order-17, but pay-17 is not.
func (r *record) holds(v value) bool {
	i, _ := slices.BinarySearchFunc(r.values, v.hash, func(w value, hash uint64) int {
		return cmp.Compare(w.hash, hash)
	})
	for ; i < len(r.values) && r.values[i].hash == v.hash; i++ {
		if w := r.values[i]; w.prefix == v.prefix || w.prefix == 0 || v.prefix == 0 {
			return true
		}
	}
	return false
}

// extraction takes the values from one record.
type extraction struct {
	topic  *topic
	record *record
	ids    []ids.ID
}

// add keeps a record with the hashes of its contents, which have been decoded.
func (t *topic) add(r *record, contents ids.Record) {
	contents.Topic = t.name
	e := extraction{topic: t, record: r, ids: ids.Of(contents)}
	e.document("key", contents.Key)
	for _, header := range contents.Headers {
		if len(header.Key) <= longestText && len(header.Value) <= longestText && utf8.Valid(header.Value) {
			e.text("header:"+header.Key, string(header.Value))
		}
	}
	if letter, is := deadletter.ReadIn(t.name, contents.Headers); is {
		r.failed, r.origin = true, strings.Clone(letter.Topic)
		if letter.Offset != "" {
			// A retry and its dead letter name the same first place, even if they have no other id.
			first := strings.Join([]string{letter.Topic, letter.Partition, letter.Offset}, "/")
			e.ids = append(e.ids, ids.ID{Text: first, Kind: ids.Header, Name: "original-offset"})
		}
	}
	e.document("value", contents.Value)
	for _, id := range e.ids {
		// The text of some ids differs from what is stored, as with a trace id or a binary key.
		if !slices.ContainsFunc(r.values, func(v value) bool { return v.hash == formOf(id.Text).hash }) {
			e.keep(place{name: placeOf(id)}, id.Text)
		}
	}
	slices.SortFunc(r.values, func(a, b value) int { return cmp.Compare(a.hash, b.hash) })
	t.records = append(t.records, r)
}

func placeOf(id ids.ID) string {
	switch id.Kind {
	case ids.Key:
		return "key"
	case ids.Field:
		return "value:" + id.Name
	}
	return "header:" + id.Name
}

func (e *extraction) document(part string, data []byte) {
	if len(data) > mostBytes {
		// ids.Of has searched the beginning.
		e.record.partial, e.topic.cutAt = true, append(e.topic.cutAt, e.record.at)
		return
	}
	if !utf8.Valid(data) {
		e.record.partial = e.record.partial || part == "value"
		return
	}
	if text := string(data); gjson.Valid(text) {
		e.json(part, "", gjson.Parse(text), 0)
	} else {
		e.text(part, text)
	}
}

func (e *extraction) json(part, path string, v gjson.Result, depth int) {
	name := part
	if part == "value" && path != "" {
		name += ":" + path
	}
	switch {
	case depth > deepest || len(path) > longestText:
		e.record.partial = true
	case v.Type == gjson.JSON:
		v.ForEach(func(key, member gjson.Result) bool {
			if v.IsArray() {
				e.json(part, path, member, depth+1)
			} else {
				e.json(part, strings.TrimPrefix(path+"."+key.Str, "."), member, depth+1)
			}
			return !e.isFull()
		})
	case v.Type == gjson.String && strings.HasPrefix(v.Str, `{"`):
		e.json(part, path, gjson.Parse(v.Str), depth+1)
	case v.Type == gjson.String:
		e.text(name, v.Str)
	case v.Type == gjson.Number && strings.ContainsAny(v.Raw, ".eE"):
		// One language writes 40.0 where another writes 40.
		e.text(name, strconv.FormatFloat(v.Num, 'f', -1, 64))
	case v.Type == gjson.Number:
		e.text(name, v.Raw)
	}
}

func (e *extraction) isFull() bool {
	full := len(e.record.values) >= mostValues
	e.record.partial = e.record.partial || full
	return full
}

// text keeps a text, and those of its words that may be ids.
func (e *extraction) text(name, text string) {
	if text == "" || isTime(text) || e.isFull() {
		return
	}
	if len(text) <= longestText {
		e.keep(place{name: name}, text)
	}
	for word := range strings.FieldsFuncSeq(text, separatesWords) {
		if len(word) == len(text) || len(word) < 4 || !strings.ContainsAny(word, digits) || isTime(word) {
			continue
		}
		if e.isFull() {
			return
		}
		e.keep(place{name: name, inText: true, prefix: formOf(word).prefix}, word)
	}
}

func separatesWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && r != '.'
}

func (e *extraction) keep(at place, text string) {
	t := e.topic
	index, known := t.byPlace[at]
	if !known {
		if len(t.columns) >= mostColumns {
			e.record.partial = true
			return
		}
		at.prefix = strings.Clone(at.prefix)
		index = int32(len(t.columns))
		t.byPlace[at], t.columns = index, append(t.columns, &column{topic: t, place: at})
	}
	f := formOf(text)
	v := value{hash: f.hash, column: index}
	if f.isCounter && f.prefix != "" {
		v.prefix = uint32(hashOf(f.prefix)) | 1
	}
	e.record.values = append(e.record.values, v)
	id := slices.IndexFunc(e.ids, func(id ids.ID) bool { return id.Text == text })
	// ids.Of calls any very short id shared, and here counters have rules of their own.
	t.columns[index].note(f, id >= 0, id >= 0 && e.ids[id].Shared && len(text) > 2)
}

const digits = "0123456789"

// form is how a text is built.
type form struct {
	hash uint64
	// prefix is the word in front of an id such as pay-4701dcda, in lower case.
	prefix string
	// isCounter means that the rest is a number so small that unrelated counters reach it.
	isCounter bool
}

func formOf(text string) (f form) {
	const longestCounter, uuidStart = 9, 8
	rest := strings.TrimLeftFunc(text, unicode.IsLetter)
	prefix := text[:len(text)-len(rest)]
	isHex := strings.Trim(prefix, "abcdefABCDEF") == ""
	separated := rest != "" && strings.ContainsAny(rest[:1], "-_:#") && (!isHex || len(prefix) != uuidStart)
	if prefix != "" && separated {
		rest = rest[1:]
	}
	if separated || !isHex {
		f.prefix = strings.ToLower(prefix)
	} else if prefix != "" {
		return form{hash: hashOf(text)}
	}
	if number := strings.TrimLeft(rest, "0"); rest != "" && strings.Trim(rest, digits) == "" {
		f.hash, f.isCounter = hashOf(number), len(number) <= longestCounter
		return f
	}
	if !separated {
		f.prefix = ""
	}
	f.hash = hashOf(text)
	return f
}

var timeForm = regexp.MustCompile(`^(?:[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?$|\d{4}-\d\d-\d\d(?:$|[T ]))`)

// isTime knows dates and epoch times, which unrelated records share because they were written together.
func isTime(text string) bool {
	return len(text) >= 10 && (text[0] == '1' || text[0] == '2') && timeForm.MatchString(text)
}

func hashOf(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}
