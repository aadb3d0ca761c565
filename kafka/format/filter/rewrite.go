package filter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
	"github.com/tidwall/gjson"
)

// Rewriter changes JSON values by a jq expression. The expression runs in a child process, within a filter's limits.
type Rewriter struct {
	expression string
	children   children
}

// NewRewriter checks an expression.
func NewRewriter(expression string) (*Rewriter, error) {
	checked, err := New(Spec{JQ: expression})
	if err != nil {
		// The example in a filter's message is of no use for a change.
		problem, _, _ := strings.Cut(err.Error(), "; expected an expression")
		return nil, errors.New(problem)
	}
	if checked == nil {
		return nil, errors.New("jq: the expression is empty")
	}
	// One value is changed at a time.
	one := make(children, 1)
	one <- nil
	return &Rewriter{expression: expression, children: one}, nil
}

// Rewrite returns the expression's result for a JSON value, and fails unless there is exactly one. If the result equals
// the input, it has the input's bytes. Otherwise it has no spaces, but keeps the order of the members and the spelling
// of each number and string that was not changed. The child process ends when ctx does.
func (r *Rewriter) Rewrite(ctx context.Context, value []byte) ([]byte, error) {
	request := appendInput(nil, &input{Record: Record{Value: value}})
	replies, err := r.children.run(ctx, program{rewriterArgument, r.expression}, request, 1)
	if err != nil {
		return nil, err
	}
	return replies[0].value, replies[0].failure
}

// rewrite is the child's part of Rewrite.
func rewrite(code *gojq.Code, stored []byte, value jqValue) (rewritten []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			rewritten, err = nil, fmt.Errorf("the jq library failed: %v", cause)
		}
	}()
	var found []jqValue
	for results := code.Run(value); len(found) < 2; {
		result, ok := results.Next()
		if err, failed := result.(error); failed {
			return nil, shortened(err)
		}
		if !ok {
			break
		}
		found = append(found, result)
	}
	switch {
	case len(found) == 0:
		return nil, errors.New("the expression gave no result")
	case len(found) > 1:
		return nil, errors.New("the expression gave more than one result")
	}
	spelling := gjson.ParseBytes(stored)
	if rewritten = appendLike(nil, found[0], spelling); bytes.Equal(rewritten, appendLike(nil, value, spelling)) {
		return stored, nil
	}
	return rewritten, nil
}

// appendLike writes a value as JSON, in the order and spelling of the stored one wherever the two agree.
func appendLike(out []byte, value jqValue, stored gjson.Result) []byte {
	switch value := value.(type) {
	case map[string]jqValue:
		return appendObjectLike(out, value, stored)
	case []jqValue:
		var items []gjson.Result
		if stored.IsArray() {
			items = stored.Array()
		}
		out = append(out, '[')
		for i, item := range value {
			var storedItem gjson.Result
			if i < len(items) {
				storedItem = items[i]
			}
			if i > 0 {
				out = append(out, ',')
			}
			out = appendLike(out, item, storedItem)
		}
		return append(out, ']')
	case string:
		if stored.Type == gjson.String && parseJSON([]byte(stored.Raw)) == jqValue(value) {
			return append(out, stored.Raw...)
		}
	}
	// A number that was only copied still has its digits. Marshal returns no errors.
	written, _ := gojq.Marshal(value)
	return append(out, written...)
}

func appendObjectLike(out []byte, object map[string]jqValue, stored gjson.Result) []byte {
	out = append(out, '{')
	unwritten := maps.Clone(object)
	write := func(name string, storedName, storedValue gjson.Result) {
		if len(unwritten) < len(object) {
			out = append(out, ',')
		}
		out = append(appendLike(out, name, storedName), ':')
		out = appendLike(out, object[name], storedValue)
		delete(unwritten, name)
	}
	if stored.IsObject() {
		for name, value := range stored.ForEach {
			if _, kept := unwritten[name.Str]; kept {
				write(name.Str, name, value)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unwritten)) {
		write(name, gjson.Result{}, gjson.Result{})
	}
	return append(out, '}')
}
