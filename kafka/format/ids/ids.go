// Package ids finds the ids that a record holds, such as a trace id or an order number.
package ids

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"batchscope/kafka/batch"
)

// Kind is where in a record an id was found.
type Kind int

// The kinds.
const (
	Trace Kind = iota
	Correlation
	Key
	Field
	Header
)

// ID is a text by which a record can be followed.
type ID struct {
	Text string
	Kind Kind
	// Name is that of the header, or the path of the field in the key or the value. It is "" for a whole key.
	Name string
	// Shared means that many unrelated records are likely to hold the same id, as they do a customer's or a tenant's.
	Shared bool
}

// Record is a record whose key and value have been decoded, if they have a schema.
type Record struct {
	// Topic may be "". It tells which id is the record's own: orderId in orders, and customerId in customers.
	Topic      string
	Key, Value []byte
	Headers    []batch.Header
}

// The limits keep the work on any record small.
const (
	mostIDs   = 32
	longestID = 256
)

// rank says how well an id follows a record from topic to topic. A lower one is better.
type rank int

const (
	traceRank rank = iota
	correlationRank
	// confirmedRank is for a key that is also in one of the record's id fields.
	confirmedRank
	// ownRank is for a field such as id, or orderId in the topic orders.
	ownRank
	// keyRank is for a key with a digit in it.
	keyRank
	fieldRank
	// messageRank is for the id of this one message, which the next service replaces.
	messageRank
	// From here on, unrelated records share the id: those of one customer, and then those of one application.
	sharedRank
	constantRank
)

type candidate struct {
	ID
	rank rank
	// depth counts the objects and arrays around a field.
	depth int
}

type candidates []candidate

// add leaves out a text that cannot be an id.
func (c *candidates) add(id ID, r rank, depth int) {
	id.Text = strings.TrimSpace(id.Text)
	if len(id.Text) > longestID || !isText(id.Text) || isPlaceholder(id.Text) {
		return
	}
	// A text this short is a whole word in too many records.
	const shortest = 3
	if len(id.Text) < shortest {
		r = max(r, sharedRank)
	}
	*c = append(*c, candidate{id, r, depth})
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// isPlaceholder knows what is written where there is no id.
func isPlaceholder(text string) bool {
	switch strings.ToLower(text) {
	case "null", "nil", "none", "undefined", "unknown", "n/a", "true", "false", "-1":
		return true
	}
	return strings.Trim(text, "0-") == ""
}

// Of lists a record's ids, each text once. The one that is likeliest to follow the record from topic to topic is first.
func Of(record Record) []ID {
	topic := strings.ToLower(record.Topic)
	found := make(candidates, 0, 8)
	found.addHeaders(record.Headers, topic)
	found.addFields(record.Value, Field, topic)
	found.addKey(record.Key, topic)
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.depth, b.depth))
	})
	var ids []ID
	for _, c := range found {
		if len(ids) < mostIDs && !slices.ContainsFunc(ids, func(id ID) bool { return id.Text == c.Text }) {
			c.Shared = c.rank >= sharedRank
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// addKey comes last, since the fields and headers that repeat a key say what it is.
func (c *candidates) addKey(key []byte, topic string) {
	if c.addFields(key, Key, topic) || len(key) > longestID {
		return
	}
	text := keyText(key)
	r := sharedRank
	if strings.ContainsAny(text, "0123456789") {
		r = keyRank
	}
	for _, other := range *c {
		switch {
		case other.Text != text:
		case other.rank <= fieldRank:
			r = confirmedRank
		case other.rank >= sharedRank && r != confirmedRank:
			r = sharedRank
		}
	}
	// Among ids of one rank, the key comes before any field.
	c.add(ID{Text: text, Kind: Key}, r, -1)
}

// keyText reads a key that is a JSON string, a binary UUID, or a number of Java's LongSerializer or IntegerSerializer.
func keyText(key []byte) string {
	const intSize, longSize = 4, 8
	text := string(key)
	switch {
	case isText(text) && len(text) > 1 && text[0] == '"' && gjson.Valid(text):
		return gjson.Parse(text).String()
	case isText(text):
		return text
	case len(key) == intSize:
		return strconv.Itoa(int(int32(binary.BigEndian.Uint32(key))))
	case len(key) == longSize:
		return strconv.FormatInt(int64(binary.BigEndian.Uint64(key)), 10)
	}
	return textOrUUID(key)
}

// textOrUUID reads 16 bytes that are not text as a UUID, which is how Spring writes kafka_correlationId.
func textOrUUID(data []byte) string {
	if id, err := uuid.FromBytes(data); err == nil && !isText(string(data)) {
		return id.String()
	}
	return string(data)
}
