package filter

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// step is a part of an expression. It pushes its results for one input on the tree's stack, or reports false for doubt.
// It finds all of them, though jq may stop at the first: if none fails, then none of those that jq reaches does.
// No step gives more results than its input has nodes, which bounds the work.
type step func(t *Tree, in *node) (sure bool)

var nullNode, falseNode, trueNode = &node{kind: null}, &node{kind: no}, &node{kind: yes}

func boolean(value bool) *node {
	if value {
		return trueNode
	}
	return falseNode
}

func (t *Tree) push(n *node) bool {
	t.results = append(t.results, n)
	return true
}

// single runs a step that must give just one result. It gives nil for doubt.
func (t *Tree) single(s step, in *node) *node {
	from := len(t.results)
	if s == nil || !s(t, in) || len(t.results) != from+1 {
		return nil
	}
	result := t.results[from]
	t.results = t.results[:from]
	return result
}

// memberOf gives nil for a member that the object lacks.
func (t *Tree) memberOf(in *node, member *want) (last *node) {
	for at := in.first; at < in.end; at = t.nodes[at].end {
		if t.nodes[at].want == member {
			last = &t.nodes[at]
		}
	}
	return last
}

func identity(t *Tree, in *node) bool { return t.push(in) }

func constant(n *node) step {
	return func(t *Tree, _ *node) bool { return t.push(n) }
}

// The steps that look into a value check its place, since the tree has the parts that they need only there.

func memberStep(of, member *want) step {
	return func(t *Tree, in *node) bool {
		if in.kind != object || in.want != of {
			return in.kind == null && t.push(in)
		}
		if found := t.memberOf(in, member); found != nil {
			return t.push(found)
		}
		return t.push(nullNode)
	}
}

func hasStep(of, member *want) step {
	return func(t *Tree, in *node) bool {
		return in.kind == object && in.want == of && t.push(boolean(t.memberOf(in, member) != nil))
	}
}

// itemsStep is .[], or .[]? if optional.
func itemsStep(of *want, optional bool) step {
	return func(t *Tree, in *node) bool {
		if in.kind != array || in.want != of {
			return optional && in.kind < array
		}
		for at := in.first; at < in.end; at = t.nodes[at].end {
			t.push(&t.nodes[at])
		}
		return true
	}
}

func itemStep(of *want, index int64) step {
	return func(t *Tree, in *node) bool {
		if in.kind != array || in.want != of {
			return in.kind == null && t.push(in)
		}
		at := in.first
		for passed := int64(0); passed < index && at < in.end; passed++ {
			at = t.nodes[at].end
		}
		if at == in.end {
			return t.push(nullNode)
		}
		return t.push(&t.nodes[at])
	}
}

func lengthStep(of *want) step {
	return func(t *Tree, in *node) bool {
		length := 0
		switch {
		case in.kind == text:
			length = utf8.RuneCount(in.text)
		case in.kind == array && in.want == of:
			for at := in.first; at < in.end; at = t.nodes[at].end {
				length++
			}
		case in.kind != null:
			return false
		}
		t.Int(int64(length))
		return t.push(&t.nodes[len(t.nodes)-1])
	}
}

// pipe gives nil if either step is.
func pipe(first, second step) step {
	if first == nil || second == nil {
		return nil
	}
	return func(t *Tree, in *node) bool {
		from := len(t.results)
		if !first(t, in) {
			return false
		}
		until := len(t.results)
		if until == from+1 {
			in, t.results = t.results[from], t.results[:from]
			return second(t, in)
		}
		for at := from; at < until; at++ {
			if !second(t, t.results[at]) {
				return false
			}
		}
		t.results = append(t.results[:from], t.results[until:]...)
		return true
	}
}

// comparison holds if the order of the two sides, plus one, is true in holds.
func comparison(left, right step, holds [3]bool) step {
	return func(t *Tree, in *node) bool {
		from, other := len(t.results), t.single(right, in)
		if other == nil || !left(t, in) {
			return false
		}
		for at := from; at < len(t.results); at++ {
			order, sure := compare(t.results[at], other)
			if !sure {
				return false
			}
			t.results[at] = boolean(holds[order+1])
		}
		return true
	}
}

// logical is `or` if true decides it, and `and` if false does. right may be nil, and is then doubt only where it is reached.
func logical(left, right step, decides bool) step {
	return func(t *Tree, in *node) bool {
		from := len(t.results)
		if !left(t, in) {
			return false
		}
		var other *node
		for at := from; at < len(t.results); at++ {
			if t.results[at].isTrue() == decides {
				t.results[at] = boolean(decides)
				continue
			}
			if other == nil {
				other = t.single(right, in)
			}
			if other == nil {
				return false
			}
			t.results[at] = boolean(other.isTrue())
		}
		return true
	}
}

// alternative is the operator //.
func alternative(left, right step) step {
	return func(t *Tree, in *node) bool {
		found := t.single(left, in)
		if found != nil && !found.isTrue() {
			found = t.single(right, in)
		}
		return found != nil && t.push(found)
	}
}

func not(t *Tree, in *node) bool { return t.push(boolean(!in.isTrue())) }

func selectStep(condition step) step {
	return func(t *Tree, in *node) bool {
		from := len(t.results)
		if !condition(t, in) {
			return false
		}
		kept := t.results[:from]
		for _, result := range t.results[from:] {
			if result.isTrue() {
				kept = append(kept, in)
			}
		}
		t.results = kept
		return len(kept) <= from+1
	}
}

// quantifier is `any` if true decides it, and `all` if false does.
func quantifier(conditions step, decides bool) step {
	return func(t *Tree, in *node) bool {
		from := len(t.results)
		if !conditions(t, in) {
			return false
		}
		decided := slices.ContainsFunc(t.results[from:], func(n *node) bool { return n.isTrue() == decides })
		t.results = t.results[:from]
		return t.push(boolean(decided == decides))
	}
}

var textTests = map[string]func(whole, part []byte) bool{"startswith": bytes.HasPrefix, "endswith": bytes.HasSuffix, "contains": bytes.Contains}

func textStep(test func(whole, part []byte) bool, part []byte) step {
	return func(t *Tree, in *node) bool { return in.kind == text && t.push(boolean(test(in.text, part))) }
}
