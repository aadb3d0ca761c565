// Package ids finds the ids that a record holds, such as a trace id or an order number.
package ids

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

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
	// Name is that of the header, or the path of the field. It is "" for the key.
	Name string
}

// Record is a record whose key and value have been decoded, if they have a schema.
type Record struct {
	Key, Value []byte
	Headers    []batch.Header
}

// TraceParent is the header of W3C Trace Context.
const TraceParent = "traceparent"

var traceParentForm = regexp.MustCompile(`^[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-`)

// TraceID is that of a record's traceparent header, or "".
func TraceID(headers []batch.Header) string {
	for _, header := range headers {
		if header.Key == TraceParent {
			if found := traceParentForm.FindSubmatch(header.Value); found != nil {
				return string(found[1])
			}
		}
	}
	return ""
}

// Of lists a record's ids, each text once. The one that is likeliest to follow the record from topic to topic is first.
func Of(record Record) []ID {
	found := []ID{{TraceID(record.Headers), Trace, TraceParent}, {Text: string(record.Key), Kind: Key}}
	for _, header := range record.Headers {
		switch name := strings.ToLower(header.Key); {
		case strings.Contains(name, "correlation"):
			found = append(found, ID{string(header.Value), Correlation, header.Key})
		case namesAnID(header.Key):
			found = append(found, ID{string(header.Value), Header, header.Key})
		}
	}
	found = append(found, fields(record.Value)...)
	slices.SortStableFunc(found, func(a, b ID) int { return int(a.Kind - b.Kind) })
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(id ID) bool {
		repeated := seen[id.Text]
		seen[id.Text] = true
		return repeated || id.Text == "" || !utf8.ValidString(id.Text) || strings.ContainsFunc(id.Text, unicode.IsControl)
	})
}

var idName = regexp.MustCompile(`(^|[-_.])(?i:id|uuid)$|[a-z](Id|ID)$`)

func namesAnID(name string) bool { return idName.MatchString(name) }

func fields(value []byte) (found []ID) {
	var members map[string]json.RawMessage
	if json.Unmarshal(value, &members) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		raw := members[name]
		if !namesAnID(name) || bytes.ContainsAny(raw[:1], "{[tfn") {
			continue
		}
		text, err := strconv.Unquote(string(raw))
		if err != nil {
			text = string(raw)
		}
		found = append(found, ID{text, Field, name})
	}
	return found
}
