package filter

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/itchyny/gojq"
)

// shortcut decides an expression of a common form from the few parts of a record that it reads.
// It never fails: wherever jq might, or might answer otherwise, it is in doubt and jq decides.
type shortcut struct {
	step step
	root *want
	// key and value are nil if step does not read them.
	key, value *want
	// decodesKey and decodesValue say that jq's input would be decoded, so that a failure to do so counts.
	decodesKey, decodesValue bool
	// largest is the most bytes of a key or value that it takes. It has no timer, and its work is the expression's length times that.
	largest int
}

func (f *Filter) findShortcut(query *gojq.Query) *shortcut {
	const largestValue, mostWork = 256 << 10, 1 << 25
	root := &want{}
	compiled, _ := compileStep(query, root)
	if compiled == nil {
		return nil
	}
	return &shortcut{
		step: compiled, root: root, key: root.member("key"), value: root.member("value"),
		decodesKey: f.spec.DecodeKey != nil && f.mayRead("key"), decodesValue: f.spec.DecodeValue != nil && f.mayRead("value"),
		largest: min(largestValue, mostWork/len(f.spec.JQ)),
	}
}

func (m *Matcher) tryShortcut(record *Record) (matched, sure bool) {
	if m.shortcut == nil || !m.pick(record) || !m.shortcut.step(&m.tree, &m.tree.nodes[0]) {
		return false, false
	}
	return slices.ContainsFunc(m.tree.results, (*node).isTrue), true
}

// pick fills the tree with the wanted parts of what input.object would build.
func (m *Matcher) pick(record *Record) bool {
	s, t := m.shortcut, &m.tree
	t.reset(s.root)
	t.Object()
	for _, member := range s.root.members {
		t.next = member
		switch member.name {
		case "topic":
			t.addString(record.Topic)
		case "partition":
			t.Int(int64(record.Partition))
		case "offset":
			t.Int(record.Offset)
		case "timestamp":
			t.Int(record.Timestamp)
		case "headers":
			if len(record.Headers) > s.largest {
				return false
			}
			t.addHeaders(record)
		}
	}
	key, value := field{data: record.Key, want: s.key, textUnlessStructured: true}, field{data: record.Value, want: s.value}
	if (s.decodesKey || s.decodesValue) && (m.spec.Plain == nil || !m.spec.Plain(record)) {
		if s.decodesKey {
			key.decoder, key.picker = m.spec.DecodeKey, m.pickKey
		}
		if s.decodesValue {
			value.decoder, value.picker = m.spec.DecodeValue, m.pickValue
		}
	}
	sure := m.pickField(record, &key) && m.pickField(record, &value)
	t.End()
	return sure
}

// field is a key or a value, and how it is read.
type field struct {
	data                 []byte
	want                 *want
	decoder              Decoder
	picker               Picker
	textUnlessStructured bool
}

// unread stands for a field that is decoded only to see whether it can be.
var unread = &want{}

func (m *Matcher) pickField(record *Record, f *field) bool {
	t := &m.tree
	t.next = cmp.Or(f.want, unread)
	switch {
	case f.want == nil && f.decoder == nil:
		return true
	case f.data == nil:
		t.Null()
		return true
	case len(f.data) > m.shortcut.largest:
		return false
	case f.picker != nil:
		nodes, open, next := len(t.nodes), len(t.open), t.next
		if f.picker(record, t) {
			return true
		}
		t.nodes, t.open, t.next = t.nodes[:nodes], t.open[:open], next
	}
	if f.decoder != nil {
		asJSON, err := f.decoder(record)
		if asJSON != nil || err != nil {
			return err == nil && len(asJSON) <= m.shortcut.largest && t.addJSON(asJSON)
		}
	}
	return f.want == nil || t.addUndecoded(f)
}

// addUndecoded follows parseField.
func (t *Tree) addUndecoded(f *field) bool {
	if len(f.data) > 0 && f.data[0] == '{' || isStructured(f.data) {
		return t.addJSON(bytes.TrimPrefix(f.data, []byte("\ufeff")))
	}
	at := len(t.nodes)
	if f.textUnlessStructured || !t.addJSON(f.data) || t.nodes[at].kind == null {
		t.nodes, t.next = t.nodes[:at], f.want
		t.add(text).text = f.data
	}
	return true
}

func (t *Tree) addHeaders(record *Record) {
	t.Array()
	for _, header := range record.Headers {
		if !t.Item() {
			break
		}
		t.Object()
		if t.Member("key") {
			t.addString(header.Key)
		}
		switch {
		case !t.Member("value"):
		case header.Value == nil:
			t.Null()
		default:
			t.add(text).text = header.Value
		}
		t.End()
	}
	t.End()
}
