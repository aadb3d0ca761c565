package ids

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Only the start of a large value is looked at, and the first items of an array.
const (
	mostBytes  = 256 << 10
	mostFields = 2000
	mostItems  = 3
	deepest    = 6
)

// walk looks through one JSON document for fields that are named like ids.
type walk struct {
	found *candidates
	kind  Kind
	topic string
	// left counts the fields that may still be looked at.
	left int
}

// where is the place of an object or a field in the document.
type where struct {
	path string
	// parent is the name of the object, or "" if that is the record itself or an envelope around it.
	parent string
	depth  int
	// best is the best rank that an id has here.
	best rank
}

// addFields reports whether the data is a JSON object or array.
func (c *candidates) addFields(data []byte, kind Kind, topic string) bool {
	data = bytes.TrimLeft(data, " \t\r\n\ufeff")
	if len(data) == 0 || data[0] != '{' && data[0] != '[' {
		return false
	}
	document := string(data[:min(len(data), mostBytes)])
	if len(data) <= mostBytes && !looksClosed(document) {
		return false
	}
	if len(data) > mostBytes {
		// The cut must not leave the first half of an id.
		document = document[:strings.LastIndexByte(document, ',')+1]
	}
	w := walk{found: c, kind: kind, topic: topic, left: mostFields}
	root := gjson.Parse(document)
	if root.Get("specversion").Exists() {
		w.cloudEvent(root)
	} else {
		w.container(root, where{})
	}
	return true
}

func looksClosed(document string) bool {
	document = strings.TrimRight(document, " \t\r\n")
	return strings.HasSuffix(document, "}") || strings.HasSuffix(document, "]")
}

// cloudEvent reads an event in structured mode. Its own id is new on each hop, so those in its data come first.
func (w *walk) cloudEvent(event gjson.Result) {
	event.ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "id":
			w.add(value, name.Str, messageRank, 0)
		case "subject":
			w.add(value, name.Str, fieldRank, 0)
		default:
			w.member(name.Str, value, where{})
		}
		return w.left > 0
	})
}

func (w *walk) container(value gjson.Result, at where) {
	if at.depth > deepest {
		return
	}
	if value.IsObject() {
		value.ForEach(func(name, member gjson.Result) bool {
			w.member(name.Str, member, at)
			return w.left > 0
		})
		return
	}
	w.eachItem(value, at.path, func(item gjson.Result, path string) {
		if item.Type == gjson.JSON {
			w.container(item, where{path, at.parent, at.depth + 1, at.best})
		}
	})
}

func (w *walk) eachItem(array gjson.Result, path string, visit func(item gjson.Result, path string)) {
	index := 0
	array.ForEach(func(_, item gjson.Result) bool {
		visit(item, path+"["+strconv.Itoa(index)+"]")
		index++
		w.left--
		return index < mostItems && w.left > 0
	})
}

func (w *walk) member(name string, value gjson.Result, in where) {
	w.left--
	if len(name) > longestID {
		return
	}
	// Debezium's outbox, and its connector for MongoDB, keep a document inside a string.
	if value.Type == gjson.String && strings.HasPrefix(value.Str, `{"`) {
		value = gjson.Parse(value.Str)
	}
	if name == TraceParent {
		if found := traceParentForm.FindStringSubmatch(value.Str); found != nil {
			w.found.add(ID{Text: found[1], Kind: w.kind, Name: in.pathOf(name)}, max(traceRank, in.best), in.depth)
		}
		return
	}
	r, isID := rankOfName(name, in.parent, w.topic)
	r = max(r, in.best)
	switch {
	case isID && value.IsArray():
		w.eachItem(value, in.pathOf(name), func(item gjson.Result, path string) {
			w.add(item, path, max(r, fieldRank), in.depth+1)
		})
	case isID && isWrapped(value):
		value.ForEach(func(_, wrapped gjson.Result) bool {
			w.add(wrapped, in.pathOf(name), r, in.depth)
			return false
		})
	case value.Type == gjson.JSON:
		// The schema in Kafka Connect's envelope describes the fields, and holds none of them.
		if name != "schema" || in.path != "" {
			w.container(value, in.enter(name))
		}
	case isID:
		w.add(value, in.pathOf(name), r, in.depth)
	}
}

// isWrapped tells one value in an object that names its type, as in an Avro union or MongoDB's {"$oid": "…"}.
func isWrapped(value gjson.Result) (wrapped bool) {
	if value.IsObject() {
		value.ForEach(func(name, _ gjson.Result) bool {
			wrapped = name.Str == "string" || name.Str == "long" || name.Str == "int" || name.Str == "value" ||
				strings.HasPrefix(name.Str, "$")
			return false
		})
	}
	return wrapped
}

func (at where) pathOf(name string) string {
	if at.path == "" {
		return name
	}
	return at.path + "." + name
}

func (at where) enter(name string) where {
	inside := where{at.pathOf(name), name, at.depth + 1, at.best}
	switch strings.ToLower(name) {
	// Envelopes: Kafka Connect's, Debezium's, CloudEvents' and the usual ones of applications.
	case "payload", "after", "data", "body", "value", "detail", "fulldocument":
		inside.parent = at.parent
	case "before":
		inside.parent, inside.depth = at.parent, at.depth+2
	case "meta", "metadata", "header", "headers":
		inside.parent = "message"
	// Debezium says here which server and transaction a change is from.
	case "source":
		inside.best = constantRank
	}
	// Avro's JSON names the branch of a union, such as shop.orders.Value.
	if strings.Contains(name, ".") && at.path != "" {
		inside.parent = at.parent
	}
	return inside
}

func (w *walk) add(value gjson.Result, path string, r rank, depth int) {
	text := value.Str
	// The digits of a number are taken as they are written, since a float64 would round a long one.
	if value.Type == gjson.Number && !strings.ContainsAny(value.Raw, ".eE") {
		text = value.Raw
	}
	if w.kind == Key && r < sharedRank {
		r = min(r, keyRank)
	}
	w.found.add(ID{Text: text, Kind: w.kind, Name: path}, r, depth)
}
