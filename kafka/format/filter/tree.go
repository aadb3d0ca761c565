package filter

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
)

// want is a place in a record that an expression reads, with the places that it reads below.
type want struct {
	name    string
	members []*want
	// items is what it reads of each item of an array, or nil.
	items *want
}

func (w *want) member(name string) *want {
	for _, member := range w.members {
		if member.name == name {
			return member
		}
	}
	return nil
}

func (w *want) addMember(name string) *want {
	member := w.member(name)
	if member == nil {
		member = &want{name: name}
		w.members = append(w.members, member)
	}
	return member
}

func (w *want) addItems() *want {
	if w.items == nil {
		w.items = &want{}
	}
	return w.items
}

// kind is a value's type, in the order in which jq sorts them.
type kind uint8

const (
	null kind = iota
	no
	yes
	number
	text
	array
	object
)

// precision says which field holds a number.
type precision uint8

const (
	// beyond is a number that only jq can compare.
	beyond precision = iota
	asInteger
	asFloat
)

// node is one value. Of an object or an array, the tree has only the wanted parts.
type node struct {
	want    *want
	text    []byte
	integer int64
	float   float64
	// first is the place in the tree of what it holds, and end that of the next node outside it.
	first, end int32
	kind       kind
	precision  precision
}

func (n *node) isTrue() bool { return n.kind > no }

// setNumber reads digits as gojq does.
func (n *node) setNumber(digits []byte) {
	if n.setShortNumber(digits) {
		return
	}
	var err error
	if bytes.ContainsAny(digits, ".eE") {
		n.float, err = strconv.ParseFloat(string(digits), 64)
		n.precision = asFloat
	} else {
		n.integer, err = strconv.ParseInt(string(digits), 10, 64)
		n.float, n.precision = float64(n.integer), asInteger
	}
	if err != nil {
		n.precision = beyond
	}
}

// setShortNumber takes up to 15 digits with no sign or exponent. They and their scale are exact as floats, so one division rounds rightly.
func (n *node) setShortNumber(digits []byte) bool {
	if len(digits) > 15 {
		return false
	}
	whole, scale, how := int64(0), 1.0, asInteger
	for _, b := range digits {
		switch {
		case b == '.':
			how = asFloat
		case b-'0' > 9:
			return false
		case how == asFloat:
			whole, scale = 10*whole+int64(b-'0'), 10*scale
		default:
			whole = 10*whole + int64(b-'0')
		}
	}
	n.integer, n.float, n.precision = whole, float64(whole)/scale, how
	return true
}

// compare is gojq.Compare.
func compare(a, b *node) (order int, sure bool) {
	switch {
	case a.kind != b.kind || a.kind < number:
		return cmp.Compare(a.kind, b.kind), true
	case a.kind == text:
		return bytes.Compare(a.text, b.text), true
	case a.kind != number || a.precision == beyond || b.precision == beyond:
		return 0, false
	case a.precision == asInteger && b.precision == asInteger:
		return cmp.Compare(a.integer, b.integer), true
	}
	return cmp.Compare(a.float, b.float), true
}

// Tree holds the parts of one record that an expression reads. Its memory is used again for the next record.
// A Picker adds one value to it. Within an object or an array, it adds a value only after Member or Item has asked for one.
type Tree struct {
	// nodes has each object and array before what it holds.
	nodes []node
	// open is the objects and arrays that await their End.
	open []int32
	// next is the place of the value that is to be added.
	next *want
	// copies holds the bytes that a Picker only lent.
	copies []byte
	// results is the stack on which steps leave their values.
	results []*node
}

func (t *Tree) reset(root *want) {
	t.nodes, t.open, t.copies, t.results, t.next = t.nodes[:0], t.open[:0], t.copies[:0], t.results[:0], root
}

// add does not clear what an earlier record left in the node, since each kind sets the fields that it reads.
func (t *Tree) add(k kind) *node {
	after := int32(len(t.nodes) + 1)
	if len(t.nodes) == cap(t.nodes) {
		t.nodes = append(t.nodes, node{})
	}
	t.nodes = t.nodes[:after]
	n := &t.nodes[after-1]
	n.want, n.kind, n.precision, n.first, n.end = t.next, k, beyond, after, after
	return n
}

func (t *Tree) begin(k kind) {
	t.open = append(t.open, int32(len(t.nodes)))
	t.add(k)
}

func (t *Tree) innermost() *node { return &t.nodes[t.open[len(t.open)-1]] }

// Object begins one.
func (t *Tree) Object() { t.begin(object) }

// Array begins one.
func (t *Tree) Array() { t.begin(array) }

// End ends the innermost object or array.
func (t *Tree) End() {
	t.innermost().end = int32(len(t.nodes))
	t.open = t.open[:len(t.open)-1]
}

// Member reports whether the object's member of this name is wanted. Of two with one name, the later counts.
func (t *Tree) Member(name string) bool {
	t.next = t.innermost().want.member(name)
	return t.next != nil
}

// Item reports whether the array's next item is wanted.
func (t *Tree) Item() bool {
	t.next = t.innermost().want.items
	return t.next != nil
}

// Null adds one.
func (t *Tree) Null() { t.add(null) }

// Bool adds one.
func (t *Tree) Bool(value bool) { t.add(boolean(value).kind) }

// Int adds a whole number.
func (t *Tree) Int(value int64) {
	n := t.add(number)
	n.integer, n.float, n.precision = value, float64(value), asInteger
}

// Float adds a finite number.
func (t *Tree) Float(value float64) {
	n := t.add(number)
	// As JSON a larger one may be written as a whole number, with other last digits.
	if math.Abs(value) < 1<<53 {
		n.float, n.precision = value, asFloat
	}
}

// Text adds a copy of a string.
func (t *Tree) Text(value []byte) { t.add(text).text = keep(t, value) }

func (t *Tree) addString(value string) { t.add(text).text = keep(t, value) }

// JSON adds a copy of any value. It reports false if that is not JSON, or is nested very deep.
func (t *Tree) JSON(value []byte) bool { return t.addJSON(keep(t, value)) }

func keep[T string | []byte](t *Tree, lent T) []byte {
	t.copies = append(t.copies, lent...)
	return t.copies[len(t.copies)-len(lent):]
}
