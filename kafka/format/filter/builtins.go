package filter

import (
	"fmt"
	"regexp/syntax"
	"strings"

	"github.com/itchyny/gojq"
)

const (
	// escapeGrowth is how much longer a string can be as JSON, and splitGrowth as an array of its characters or their positions.
	escapeGrowth = 6
	splitGrowth  = 8
)

// rule bounds a builtin's results. Each of its arguments has been estimated, on the input or on its members.
type rule func(e *estimate, in stream, args []stream) stream

// rules is by name and number of arguments. A builtin that is not here runs in a child.
var rules = func() map[string]rule {
	byName := map[string]rule{}
	for names, bound := range map[string]rule{
		`type/0 not/0 utf8bytelength/0 toboolean/0 has/1 in/1 startswith/1 endswith/1 any/0 all/0 any/1 all/1 any/2 all/2 isempty/1 IN/1 IN/2
		 now/0 infinite/0 nan/0 isnan/0 isinfinite/0 isfinite/0 isnormal/0 floor/0 ceil/0 round/0 trunc/0 fabs/0 sqrt/0 log/0 log2/0 log10/0 exp/0 pow/2
		 mktime/0 fromdate/0 fromdateiso8601/0 env/0`: givesScalar,
		`select/1 empty/0 error/0 values/0 nulls/0 booleans/0 numbers/0 strings/0 arrays/0 objects/0 iterables/0 scalars/0 first/0 last/0
		 length/0 abs/0 tonumber/0 ltrimstr/1 rtrimstr/1 trimstr/1 ltrim/0 rtrim/0 trim/0 getpath/1`: givesPart,
		`add/0 flatten/0 flatten/1 reverse/0 ascii_downcase/0 ascii_upcase/0`:            grows(1),
		`tostring/0 tojson/0 fromjson/0 implode/0 from_entries/0`:                        grows(escapeGrowth),
		`keys/0 explode/0 split/1`:                                                       grows(splitGrowth),
		`to_entries/0 todate/0 todateiso8601/0 gmtime/0 localtime/0`:                     grows(scalarSize),
		`sort/0 unique/0 min/0 max/0 sort_by/1 unique_by/1 group_by/1 min_by/1 max_by/1`: compares,
		`contains/1 inside/1 index/1 rindex/1`: func(e *estimate, in stream, args []stream) stream {
			e.works(in.size * args[0].size)
			return givesScalar(e, in, args)
		},
		`join/1 strftime/1 strflocaltime/1 strptime/1`: func(e *estimate, in stream, args []stream) stream {
			return e.builds(givesPart(e, in, args).grown(args[0].size).plus(args[0].size * scalarSize))
		},
		`map/1`: func(e *estimate, in stream, args []stream) stream { return e.collect(args[0], in) },
		`first/1 last/1`: func(_ *estimate, in stream, args []stream) stream {
			return stream{in.count, args[0].size, args[0].total, 1}
		},
		`limit/2`: func(_ *estimate, _ stream, args []stream) stream { return args[1].repeated(args[0].each) },
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = bound
		}
	}
	return byName
}()

func givesPart(_ *estimate, in stream, args []stream) stream {
	for _, arg := range args {
		in = in.repeated(arg.each)
	}
	return in
}

func givesScalar(e *estimate, in stream, args []stream) stream {
	return givesPart(e, in, args).constant(scalarSize)
}

func grows(factor float64) rule {
	return func(e *estimate, in stream, args []stream) stream {
		return e.builds(givesPart(e, in, args).grown(factor))
	}
}

// compares is quadratic, since one large member can be compared with each small one, and gojq sorts an object's names each time.
func compares(e *estimate, in stream, args []stream) stream {
	const bytesOfAPair = 32
	compared := in
	if len(args) > 0 {
		compared = e.collect(args[0], in)
	}
	e.works(compared.size * compared.size / bytesOfAPair)
	return e.builds(in.grown(2))
}

func (e *estimate) call(f *gojq.Func, in stream) stream {
	name := fmt.Sprintf("%s/%d", f.Name, len(f.Args))
	switch name {
	case "test/1", "test/2", "match/1", "match/2", "capture/1", "capture/2", "scan/1", "splits/1", "sub/2", "gsub/2":
		return e.regexpCall(f, in)
	}
	if f.Name[0] == '$' {
		return in.constant(0).plus(e.variableIf(f.Name))
	}
	bound := rules[name]
	if bound == nil {
		return e.giveUp()
	}
	args := make([]stream, len(f.Args))
	for i, arg := range f.Args {
		switch {
		case name == "map/1" || name == "any/1" || name == "all/1" || strings.HasSuffix(name, "_by/1"):
			args[i] = e.pipe(in.members(), arg)
		case i == 1 && (name == "any/2" || name == "all/2"):
			args[i] = e.pipe(args[0], arg)
		default:
			args[i] = e.query(arg, in)
		}
	}
	// These give one result, however many their arguments give.
	if f.Name == "any" || f.Name == "all" || f.Name == "IN" || f.Name == "isempty" {
		args = nil
	}
	return bound(e, in, args)
}

// regexpCall takes only literal arguments. gojq keeps every pattern that it compiles, so patterns from records would add up.
func (e *estimate) regexpCall(f *gojq.Func, in stream) stream {
	const longestPattern, sizeOfAGroup = 256, 80
	var literals [2]string
	for i, arg := range f.Args {
		var isText bool
		literals[i], isText = textOf(arg)
		if !isText || len(literals[i]) > longestPattern {
			return e.giveUp()
		}
	}
	pattern, err := syntax.Parse(literals[0], syntax.Perl)
	if err != nil {
		return e.giveUp()
	}
	program, err := syntax.Compile(pattern.Simplify())
	if err != nil {
		return e.giveUp()
	}
	e.works(in.size * float64(len(program.Inst)))
	if f.Name == "test" {
		return in.constant(scalarSize)
	}
	groups := float64(pattern.MaxCap() + 1)
	found := in.plus(sizeOfAGroup + len64(literals[0]+literals[1])).grown(groups)
	replaces := strings.HasSuffix(f.Name, "sub")
	if global := f.Name == "gsub" || f.Name == "scan" || f.Name == "splits" || !replaces && strings.Contains(literals[1], "g"); !global {
		return e.builds(found)
	}
	// gojq counts the characters from the start for each match.
	e.works(in.size * in.size * groups)
	all := e.builds(in.grown(groups * (sizeOfAGroup + len64(literals[0]+literals[1]))))
	if replaces {
		return in.grown(1 + len64(literals[1]))
	}
	return stream{in.total, found.size, all.total, in.size}
}
