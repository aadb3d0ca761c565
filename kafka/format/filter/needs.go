package filter

import "github.com/itchyny/gojq"

// collectNeeds notes the fields that query reads, and reports false if it may read the record as a whole.
func collectNeeds(query *gojq.Query, needs map[string]bool) bool {
	switch {
	case len(query.FuncDefs) > 0 || len(query.Patterns) > 0:
		return false
	case query.Term != nil:
		return collectTermNeeds(query.Term, needs)
	case query.Op == gojq.OpPipe:
		// What follows a field sees only that field.
		path, ok := pathOf(query.Left)
		if ok {
			needs[path[0]] = true
		}
		return ok
	case query.Op >= gojq.OpAdd && query.Op <= gojq.OpAlt:
		return collectNeeds(query.Left, needs) && collectNeeds(query.Right, needs)
	}
	return false
}

func collectTermNeeds(term *gojq.Term, needs map[string]bool) bool {
	for _, suffix := range term.SuffixList {
		// An index that is itself an expression is evaluated against the whole record.
		if _, named := nameOf(suffix.Index); suffix.Index != nil && !named {
			return false
		}
	}
	switch term.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeString:
		return term.Str.Queries == nil
	case gojq.TermTypeQuery:
		return collectNeeds(term.Query, needs)
	case gojq.TermTypeIndex:
		name, named := nameOf(term.Index)
		needs[name] = true
		return named
	default:
		return false
	}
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
