package filter

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/itchyny/gojq"
)

var comparisons = map[gojq.Operator][3]bool{
	gojq.OpLt: {true, false, false}, gojq.OpLe: {true, true, false}, gojq.OpEq: {false, true, false},
	gojq.OpGt: {false, false, true}, gojq.OpGe: {false, true, true}, gojq.OpNe: {true, false, true},
}

// compileStep gives nil for a form that it does not know. It notes under in what the query reads of its input.
// out is the place of its results in the record, or a new one for results that it makes.
func compileStep(query *gojq.Query, in *want) (_ step, out *want) {
	switch {
	case len(query.FuncDefs) > 0 || len(query.Patterns) > 0 || query.Term == nil && query.Left == nil:
		return nil, &want{}
	case query.Term != nil:
		return compileTerm(query.Term, in)
	}
	left, out := compileStep(query.Left, in)
	if query.Op == gojq.OpPipe {
		right, out := compileStep(query.Right, out)
		return pipe(left, right), out
	}
	right, _ := compileStep(query.Right, in)
	holds, compares := comparisons[query.Op]
	switch {
	case left == nil:
	case query.Op == gojq.OpAnd || query.Op == gojq.OpOr:
		return logical(left, right, query.Op == gojq.OpOr), &want{}
	case query.Op == gojq.OpAlt:
		return alternative(left, right), out
	case compares && right != nil:
		return comparison(left, right, holds), &want{}
	}
	return nil, &want{}
}

// compileTerm passes over most uses of ?, since what it would catch is doubt.
func compileTerm(term *gojq.Term, in *want) (compiled step, out *want) {
	compiled, out = compileBareTerm(term, in)
	for i, suffix := range term.SuffixList {
		var next step
		switch {
		case suffix.Iter:
			optional := i+1 < len(term.SuffixList) && term.SuffixList[i+1].Optional
			next, out = itemsStep(out, optional), out.addItems()
		case suffix.Index != nil:
			next, out = compileIndex(suffix.Index, out)
		default:
			continue
		}
		compiled = pipe(compiled, next)
	}
	return compiled, out
}

func compileBareTerm(term *gojq.Term, in *want) (_ step, out *want) {
	switch term.Type {
	case gojq.TermTypeIdentity:
		return identity, in
	case gojq.TermTypeIndex:
		return compileIndex(term.Index, in)
	case gojq.TermTypeQuery:
		return compileStep(term.Query, in)
	case gojq.TermTypeFunc:
		return compileCall(term.Func, in)
	}
	if value := literal(term); value != nil {
		return constant(value), &want{}
	}
	return nil, &want{}
}

// literal does not look at the term's suffixes. It gives nil for any other term.
func literal(term *gojq.Term) *node {
	sign := ""
	if term.Type == gojq.TermTypeUnary && term.Unary.Op == gojq.OpSub && term.Unary.Term.Type == gojq.TermTypeNumber && len(term.Unary.Term.SuffixList) == 0 {
		sign, term = "-", term.Unary.Term
	}
	switch {
	case term.Type == gojq.TermTypeNull:
		return nullNode
	case term.Type == gojq.TermTypeTrue || term.Type == gojq.TermTypeFalse:
		return boolean(term.Type == gojq.TermTypeTrue)
	case term.Type == gojq.TermTypeString && term.Str.Queries == nil:
		return &node{kind: text, text: []byte(term.Str.Str)}
	case term.Type == gojq.TermTypeNumber:
		value := &node{kind: number}
		value.setNumber([]byte(sign + term.Number))
		return value
	}
	return nil
}

// isPlainName refuses the replacement character, which jq also sees in a name for bytes that are not UTF-8.
func isPlainName(name string) bool { return !strings.ContainsRune(name, utf8.RuneError) }

func compileIndex(index *gojq.Index, in *want) (_ step, out *want) {
	if name, named := nameOf(index); named && isPlainName(name) {
		out = in.addMember(name)
		return memberStep(in, out), out
	}
	if start := index.Start; !index.IsSlice && start != nil && len(start.FuncDefs) == 0 && start.Term != nil && len(start.Term.SuffixList) == 0 {
		if place := literal(start.Term); place != nil && place.precision == asInteger && place.integer >= 0 {
			return itemStep(in, place.integer), in.addItems()
		}
	}
	return nil, &want{}
}

func compileCall(call *gojq.Func, in *want) (compiled step, out *want) {
	switch fmt.Sprintf("%s/%d", call.Name, len(call.Args)) {
	case "not/0":
		compiled = not
	case "length/0":
		in.addItems()
		compiled = lengthStep(in)
	case "has/1":
		if name, isText := textOf(call.Args[0]); isText && isPlainName(name) {
			compiled = hasStep(in, in.addMember(name))
		}
	case "startswith/1", "endswith/1", "contains/1":
		if part, isText := textOf(call.Args[0]); isText {
			compiled = textStep(textTests[call.Name], []byte(part))
		}
	case "select/1":
		condition, _ := compileStep(call.Args[0], in)
		if condition != nil {
			return selectStep(condition), in
		}
	case "any/0", "all/0", "any/1", "all/1", "any/2", "all/2":
		conditions := compileConditions(call.Args, in)
		if conditions != nil {
			compiled = quantifier(conditions, call.Name == "any")
		}
	}
	return compiled, &want{}
}

// compileConditions takes the arguments of any or all.
func compileConditions(args []*gojq.Query, in *want) (values step) {
	var each *want
	if len(args) == 2 {
		values, each = compileStep(args[0], in)
	} else {
		values, each = itemsStep(in, false), in.addItems()
	}
	if len(args) == 0 {
		return values
	}
	condition, _ := compileStep(args[len(args)-1], each)
	return pipe(values, condition)
}
