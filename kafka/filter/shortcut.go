package filter

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/itchyny/gojq"
	"github.com/tidwall/gjson"
)

// shortcut reports, from a record's bytes, that the expression is sure to give
// false and sure not to fail. When in doubt it says no, and jq decides.
type shortcut func(*Record) bool

// findShortcut knows PATH == "text", alone, in select(), first in an `and`, or on both sides of an `or`.
func findShortcut(query *gojq.Query) shortcut {
	if len(query.FuncDefs) > 0 {
		return nil
	}
	if term := query.Term; term != nil {
		if term.Type == gojq.TermTypeFunc && term.Func.Name == "select" && len(term.Func.Args) == 1 && len(term.SuffixList) == 0 {
			return findComparison(term.Func.Args[0])
		}
	}
	return findComparison(query)
}

func findComparison(query *gojq.Query) shortcut {
	switch {
	case len(query.FuncDefs) > 0:
		return nil
	case query.Term != nil:
		if query.Term.Type == gojq.TermTypeQuery && len(query.Term.SuffixList) == 0 {
			return findComparison(query.Term.Query)
		}
	case query.Op == gojq.OpAnd:
		return findComparison(query.Left)
	case query.Op == gojq.OpOr:
		if left, right := findComparison(query.Left), findComparison(query.Right); left != nil && right != nil {
			return func(record *Record) bool { return left(record) && right(record) }
		}
	case query.Op == gojq.OpEq:
		if found := lacksText(query.Left, query.Right); found != nil {
			return found
		}
		return lacksText(query.Right, query.Left)
	}
	return nil
}

func lacksText(field, constant *gojq.Query) shortcut {
	path, isPath := pathOf(field)
	text, isText := textOf(constant)
	// Decoding writes the replacement character for bytes that are not UTF-8.
	if !isPath || !isText || strings.ContainsRune(text+strings.Join(path, ""), utf8.RuneError) || path[0] != "key" && path[0] != "value" {
		return nil
	}
	wanted, inKey := []byte(text), path[0] == "key"
	return func(record *Record) bool {
		data := record.Value
		if inKey {
			data = record.Key
		}
		// An escape can spell any text, or any name, in other bytes.
		if bytes.Contains(data, wanted) || bytes.IndexByte(data, '\\') >= 0 {
			return false
		}
		return data == nil || len(path) == 1 || isObject(data) && holdsObjects(data, path[1:len(path)-1])
	}
}

// isObject leaves long values to the decoder, whose limit on nesting only they can reach.
func isObject(data []byte) bool {
	const tooShortToNestTooDeep = 20_000
	return len(data) > 0 && len(data) < tooShortToNestTooDeep && data[0] == '{' && gjson.ValidBytes(data)
}

// holdsObjects reports whether all that lies along path is an object, null or missing, so that indexing cannot fail.
func holdsObjects(object []byte, path []string) bool {
	return len(path) == 0 || membersAreObjects(gjson.ParseBytes(object), path)
}

func membersAreObjects(object gjson.Result, path []string) bool {
	fine := true
	object.ForEach(func(name, member gjson.Result) bool {
		if name.Str == path[0] && member.Type != gjson.Null {
			fine = member.IsObject() && (len(path) == 1 || membersAreObjects(member, path[1:]))
		}
		return fine
	})
	return fine
}

// pathOf reads a query such as .value.customer.id.
func pathOf(query *gojq.Query) ([]string, bool) {
	term := query.Term
	if len(query.FuncDefs) > 0 || term == nil || term.Type != gojq.TermTypeIndex {
		return nil, false
	}
	name, ok := nameOf(term.Index)
	path := []string{name}
	for _, suffix := range term.SuffixList {
		name, named := nameOf(suffix.Index)
		path, ok = append(path, name), ok && named && !suffix.Iter && !suffix.Optional
	}
	return path, ok
}

func nameOf(index *gojq.Index) (string, bool) {
	switch {
	case index == nil || index.IsSlice:
		return "", false
	case index.Name != "":
		return index.Name, true
	case index.Str != nil:
		return index.Str.Str, index.Str.Queries == nil
	default:
		return textOf(index.Start)
	}
}

func textOf(query *gojq.Query) (string, bool) {
	term := query.Term
	if len(query.FuncDefs) > 0 || term == nil || term.Type != gojq.TermTypeString || term.Str.Queries != nil || len(term.SuffixList) > 0 {
		return "", false
	}
	return term.Str.Str, true
}
