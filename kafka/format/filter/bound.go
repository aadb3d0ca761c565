package filter

import (
	"slices"

	"github.com/itchyny/gojq"
)

// An expression runs in this process if its syntax tree shows that it stays within these on an input of a given size.
// The number of builtins that it calls needs no bound, since gojq can be stopped between them.
const (
	// mostBuilt bounds the values that it holds at once, in bytes of JSON.
	mostBuilt = 4 << 20
	// mostWork bounds the steps within one builtin.
	mostWork = 1 << 25
	// A larger input goes to a child whatever the expression, since parsing alone can take thirty times its size.
	largestParsed = 1 << 20
)

// errUnboundedOperand stops a run that must be repeated in a child. No jq expression can catch this type.
var errUnboundedOperand = &gojq.HaltError{}

// compileBounded gives code for this process, and the size of the largest input that it may be run on, which can be 0.
func compileBounded(expression string) (code *gojq.Code, largest int, err error) {
	query, err := gojq.Parse(expression)
	if err != nil {
		return nil, 0, err
	}
	if code, err = gojq.Compile(query); err != nil {
		return nil, 0, err
	}
	const smallest = 128
	for size := largestParsed; size >= smallest; size /= 2 {
		var e estimate
		e.query(query, stream{count: 1, size: float64(size), total: float64(size)})
		if e.unknown {
			break
		}
		if e.built <= mostBuilt && e.work <= mostWork {
			code, err = compileGuarded(query, e.guarded)
			return code, size, err
		}
	}
	return code, 0, nil
}

// compileGuarded checks the operands of * and - as they run. On numbers these cost nothing, but * repeats a string and - compares all pairs of two arrays.
func compileGuarded(query *gojq.Query, operations []*gojq.Query) (*gojq.Code, error) {
	const name = "_bounded_operand"
	guard := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name}}}
	for _, operation := range operations {
		operation.Left = &gojq.Query{Left: operation.Left, Op: gojq.OpPipe, Right: guard}
		operation.Right = &gojq.Query{Left: operation.Right, Op: gojq.OpPipe, Right: guard}
	}
	return gojq.Compile(query, gojq.WithFunction(name, 0, 0, func(operand jqValue, _ []jqValue) jqValue {
		switch operand.(type) {
		case string, []jqValue:
			return errUnboundedOperand
		}
		return operand
	}))
}

// hasLongNumber finds any run of 256 digits, and some shorter ones. gojq parses a number anew for each use, in quadratic time.
func hasLongNumber(data []byte) bool {
	const stride = 128
	for at := 0; at+stride <= len(data); at += stride {
		if !slices.ContainsFunc(data[at:at+stride], func(b byte) bool { return b < '0' || b > '9' }) {
			return true
		}
	}
	return false
}
