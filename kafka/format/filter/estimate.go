package filter

import (
	"math"
	"slices"

	"github.com/itchyny/gojq"
)

// stream bounds the values that pass one point of an expression. Sizes are in bytes of JSON.
type stream struct {
	count float64
	// size is of one value, and total of all together.
	size, total float64
	// each is how many values come of one input to the expression that gave them.
	each float64
}

// scalarSize holds any boolean, type name or 64-bit number.
const scalarSize = 24

// constant is one value of a fixed size in the place of each.
func (s stream) constant(size int) stream {
	return stream{s.count, float64(size), s.count * float64(size), s.each}
}

func (s stream) grown(factor float64) stream {
	return stream{s.count, s.size * factor, s.total * factor, s.each}
}

func (s stream) plus(size float64) stream {
	return stream{s.count, s.size + size, s.total + s.count*size, s.each}
}

func (s stream) repeated(times float64) stream {
	return stream{s.count * times, s.size, s.total * times, s.each * times}
}

func (s stream) members() stream { return stream{s.total, s.size, s.total, s.each * s.size} }

func (s stream) followedBy(next stream) stream {
	return stream{s.count + next.count, max(s.size, next.size), s.total + next.total, s.each + next.each}
}

// pairedWith joins each value with each that other gives for the same input.
func (s stream) pairedWith(other stream) stream {
	return stream{min(s.count*other.each, other.count*s.each), s.size + other.size, s.total*other.each + other.total*s.each, s.each * other.each}
}

// estimate gathers upper bounds over a syntax tree. It visits each node once.
type estimate struct {
	built, work float64
	// unknown is set by anything that has no rule here, such as a definition, a loop or an assignment.
	unknown bool
	guarded []*gojq.Query
	// variable is the size of the largest value that any variable has been bound to.
	variable float64
}

func (e *estimate) giveUp() stream {
	e.unknown = true
	return stream{1, 1, 1, 1}
}

// builds counts values that are new, and not parts of the input.
func (e *estimate) builds(s stream) stream {
	e.built += s.size
	return s
}

func (e *estimate) works(steps float64) { e.work = max(e.work, steps) }

func (e *estimate) query(q *gojq.Query, in stream) stream {
	in.each = 1
	// A bound that has overflowed could turn into NaN, which no comparison would catch.
	if in.total > math.MaxFloat32 {
		e.built, in = math.Inf(1), stream{1, 1, 1, 1}
	}
	switch {
	case q == nil:
		return in
	case len(q.FuncDefs) > 0 || len(q.Imports) > 0 || q.Meta != nil:
		return e.giveUp()
	case q.Term != nil:
		return e.term(q.Term, in)
	case len(q.Patterns) > 0:
		return e.binding(q, in)
	case q.Op == gojq.OpPipe:
		return e.pipe(e.query(q.Left, in), q.Right)
	}
	left, right := e.query(q.Left, in), e.query(q.Right, in)
	pairs := left.pairedWith(right)
	switch q.Op {
	case gojq.OpComma, gojq.OpAlt:
		return left.followedBy(right)
	case gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe, gojq.OpAnd, gojq.OpOr:
		return pairs.constant(scalarSize)
	case gojq.OpMul, gojq.OpSub:
		e.guarded = append(e.guarded, q)
		return e.builds(pairs.plus(scalarSize))
	case gojq.OpAdd, gojq.OpMod:
		return e.builds(pairs.plus(scalarSize))
	case gojq.OpDiv:
		return e.builds(pairs.grown(splitGrowth))
	}
	return e.giveUp()
}

func (e *estimate) pipe(in stream, next *gojq.Query) stream {
	out := e.query(next, in)
	out.each *= in.each
	return out
}

func (e *estimate) binding(q *gojq.Query, in stream) stream {
	if len(q.Patterns) > 1 || q.Patterns[0].Name == "" {
		return e.giveUp()
	}
	bound := e.query(q.Left, in)
	e.variable = max(e.variable, bound.size)
	return e.pipe(in.repeated(bound.each), q.Right)
}

func (e *estimate) term(t *gojq.Term, in stream) stream {
	out := e.bareTerm(t, in)
	for _, suffix := range t.SuffixList {
		if suffix.Iter {
			out = out.members()
		} else if suffix.Index != nil {
			out = e.index(suffix.Index, out, in)
		}
	}
	return out
}

func (e *estimate) bareTerm(t *gojq.Term, in stream) stream {
	switch t.Type {
	case gojq.TermTypeIdentity:
		return in
	case gojq.TermTypeRecurse:
		return in.repeated(in.size)
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse:
		return in.constant(len("false"))
	case gojq.TermTypeNumber:
		return in.constant(len(t.Number))
	case gojq.TermTypeString:
		return e.text(t.Str, in)
	case gojq.TermTypeFormat:
		if t.Str != nil {
			return e.builds(e.text(t.Str, in).grown(escapeGrowth))
		}
		return e.builds(in.grown(escapeGrowth * escapeGrowth))
	case gojq.TermTypeIndex:
		return e.index(t.Index, in, in)
	case gojq.TermTypeQuery:
		return e.query(t.Query, in)
	case gojq.TermTypeUnary:
		return e.term(t.Unary.Term, in).plus(1)
	case gojq.TermTypeArray:
		return e.collect(e.query(t.Array.Query, in), in)
	case gojq.TermTypeObject:
		return e.object(t.Object, in)
	case gojq.TermTypeIf:
		return e.choice(slices.Concat([]*gojq.IfElif{{Cond: t.If.Cond, Then: t.If.Then}}, t.If.Elif), t.If.Else, in)
	case gojq.TermTypeTry:
		body := e.query(t.Try.Body, in)
		if t.Try.Catch == nil {
			return body
		}
		// What is caught is a message, which may quote any value that the body has seen.
		const longestMessage = 200
		return body.followedBy(e.query(t.Try.Catch, in.constant(longestMessage).plus(escapeGrowth*(in.size+e.variable+e.built))))
	case gojq.TermTypeFunc:
		return e.call(t.Func, in)
	}
	return e.giveUp()
}

// index takes a part of each value. Its own expressions see the term's input.
func (e *estimate) index(index *gojq.Index, of, in stream) stream {
	if index.Str != nil {
		of = of.repeated(e.text(index.Str, in).each)
	}
	start, end := e.query(index.Start, in), e.query(index.End, in)
	if index.Start != nil && !index.IsSlice && !isLiteral(index.Start) {
		// An array as the index is searched for.
		e.works(of.size * start.size)
		of = e.builds(of.grown(splitGrowth))
	}
	return of.repeated(start.each * end.each)
}

func isLiteral(q *gojq.Query) bool {
	term := q.Term
	if term != nil && term.Type == gojq.TermTypeUnary && len(term.SuffixList) == 0 {
		term = term.Unary.Term
	}
	return term != nil && len(term.SuffixList) == 0 && (term.Type == gojq.TermTypeNumber || term.Type == gojq.TermTypeString)
}

func (e *estimate) text(s *gojq.String, in stream) stream {
	out := in.constant(len(s.Str) + len(`""`))
	for _, part := range s.Queries {
		out = e.builds(out.pairedWith(e.query(part, in).grown(escapeGrowth)))
	}
	return out
}

func (e *estimate) collect(items, in stream) stream {
	items = items.plus(len64(","))
	return e.builds(stream{in.count, min(items.total, items.each*items.size), items.total, in.each}.plus(len64("[]")))
}

func len64(text string) float64 { return float64(len(text)) }

func (e *estimate) object(object *gojq.Object, in stream) stream {
	out := in.constant(len("{}"))
	for _, member := range object.KeyVals {
		name := in.constant(len(member.Key) + len(`"":,`)).plus(e.variableIf(member.Key))
		if member.KeyString != nil {
			name = e.text(member.KeyString, in)
		} else if member.KeyQuery != nil {
			name = e.query(member.KeyQuery, in)
		}
		out = out.pairedWith(name).pairedWith(e.query(member.Val, in))
	}
	return e.builds(out)
}

func (e *estimate) variableIf(name string) float64 {
	if name != "" && name[0] == '$' {
		return e.variable + scalarSize
	}
	return 0
}

func (e *estimate) choice(cases []*gojq.IfElif, otherwise *gojq.Query, in stream) stream {
	if len(cases) == 0 {
		return e.pipe(in, otherwise)
	}
	in = in.repeated(e.query(cases[0].Cond, in).each)
	then, rest := e.pipe(in, cases[0].Then), e.choice(cases[1:], otherwise, in)
	either := then.followedBy(rest)
	either.each = max(then.each, rest.each)
	return either
}
