package filter

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"
)

func mustNew(t rapid.TB, jq string) *Filter {
	t.Helper()
	f, err := New(Spec{JQ: jq})
	if err != nil {
		t.Fatalf("%s: %v", jq, err)
	}
	return f
}

// started lists the children that are waiting for a record.
func started(f *Filter) (found []*child) {
	for range cap(f.children) {
		c := <-f.children
		if c != nil {
			found = append(found, c)
		}
		f.children <- c
	}
	return found
}

func TestASingleBuiltinIsStoppedAtALimit(t *testing.T) {
	for _, c := range []struct {
		jq, value string
		want      error
	}{
		{"[]|.[500000000]=1", "1", errTooLarge},
		{".value.text * .value.times", `{"text":"ab","times":900000000}`, errTooLarge},
		{"try (.value * 1e9) catch true", `"a"`, errTooLarge},
		{"reduce range(40) as $i (1; [.,.]) | .==.", "1", ErrTooSlow},
		{strings.Repeat("[.,.] | ", 40) + ".==.", "1", ErrTooSlow},
		{".value.a - .value.b", `{"a":[` + strings.Repeat("1,", 99_999) + `1],"b":[` + strings.Repeat("2,", 99_999) + "2]}", ErrTooSlow},
	} {
		t.Run(fmt.Sprintf("%.30s", c.jq), func(t *testing.T) {
			t.Parallel()
			f, record := mustNew(t, c.jq), valued(c.value)
			// On a busy machine the time can run out before the memory does.
			if _, err := f.NewMatcher(t.Context()).Match(&record); !errors.Is(err, c.want) && !errors.Is(err, ErrTooSlow) || !EndsSearch(err) || len(started(f)) > 0 {
				t.Errorf("got %v, with %d children left", err, len(started(f)))
			}
		})
	}
}

func TestAnExpressionThatKeepsTheProcessBusyMeetsTheTimeLimit(t *testing.T) {
	t.Parallel()
	f, record := mustNew(t, ".value as $all | any($all[]; any($all[]; . == 2))"), valued("["+strings.Repeat("1,", 99_999)+"1]")
	if _, err := f.NewMatcher(t.Context()).Match(&record); !errors.Is(err, ErrTooSlow) || f.largestInProcess < len(record.Value) {
		t.Errorf("got %v, in the process up to %d bytes", err, f.largestInProcess)
	}
}

func TestEverydayFiltersStartNoChild(t *testing.T) {
	record := valued(`{"id":"a-1","total":41.5,"qty":2,"at":"2026-03-01T12:00:00Z","tags":["x"],"items":[{"sku":"s","price":3}],"note":"` + strings.Repeat("n", 1500) + `"}`)
	record.Key, record.Headers = []byte("k-1"), []kmsg.Header{{Key: "h", Value: []byte("v")}}
	for _, jq := range []string{
		".value.total > 40", `select(.value.id == "a-1" and .partition != 3)`, ".value.total * .value.qty - 1 > 80", ".offset % 2 == 0", ".value.total / 2 < 30",
		`.value.id | test("^a-\\d{1,4}$"; "i")`, `.key | startswith("k")`, `.value.tags | index("x")`, `.value | has("id")`, `.value.note | ascii_downcase | contains("nn")`,
		`.headers[] | select(.key == "h") | .value == "v"`, `any(.value.items[]; .price > 2)`, `.value.items | map(.price) | add > 2`, `[.value.items[].sku] | unique | length == 1`,
		`.value.id | IN("a-1", "b")`, `(.value.missing // 1) == 1`, `.value.at | fromdate < now`, `.value | tostring | contains("sku")`, `.headers | from_entries | .h == "v"`,
		`.. | strings | test("a-")`, `.value as $v | $v.items[0].price > $v.qty`, `if .value.qty > 1 then .value.tags[-1] else false end`, `try (.value.id | tonumber) catch true`,
		`.key | split("-")[1] == "1"`, `.value.id | gsub("-"; "") == "a1"`, `.value.id | capture("(?<n>\\d+)").n == "1"`, `"\(.topic)/\(.key)" == "/k-1"`, `.value | keys | length > 3`,
		`.value | contains({tags: ["x"]})`, `.value.tags | join(",") == "x"`, `.key | @base64 | length > 0`, `first(.value.items[]).sku?`, `.value | to_entries | any(.key == "id")`,
	} {
		f := mustNew(t, jq)
		if matched, err := f.NewMatcher(t.Context()).Match(&record); !matched || err != nil || len(started(f)) > 0 {
			t.Errorf("%s: %v, %v, in the process up to %d bytes", jq, matched, err, f.largestInProcess)
		}
	}
}

func TestALargeRecordOrALongNumberGoesToAChild(t *testing.T) {
	for _, value := range []string{`{"a":2,"b":"` + strings.Repeat("x", largestParsed) + `"}`, `{"a":` + strings.Repeat("9", 256) + "}"} {
		f, record := mustNew(t, ".value.a > 1"), valued(value)
		if matched, err := f.NewMatcher(t.Context()).Match(&record); !matched || err != nil || len(started(f)) != 1 {
			t.Errorf("%.20s: %v, %v", value, matched, err)
		}
	}
}

func TestAChildEndsWithItsSearchAndTheNextSearchStartsAnother(t *testing.T) {
	f, record := mustNew(t, "reduce .value[] as $n (0; . + $n) == 3"), valued("[1,2]")
	for range 3 {
		ctx, cancel := context.WithCancel(t.Context())
		for range 4 {
			if matched, err := f.NewMatcher(ctx).Match(&record); !matched || err != nil {
				t.Fatal(matched, err)
			}
		}
		running := started(f)
		cancel()
		for _, c := range running {
			if _, err := c.replies.ReadByte(); err == nil {
				t.Error("a child wrote unasked")
			}
		}
	}
}

func TestAChildEndsWhenItsParentIsGone(t *testing.T) {
	c, err := startChild(t.Context(), "true")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(c.requests.Close(), c.command.Wait()); err != nil {
		t.Errorf("%v: %s", err, c.stderr)
	}
}

func TestAChildThatIsKilledEndsTheSearchWithTheCause(t *testing.T) {
	f, record := mustNew(t, "def f: true; f"), valued("1")
	m := f.NewMatcher(t.Context())
	_, err := m.Match(&record)
	if err = errors.Join(err, started(f)[0].command.Process.Signal(os.Kill)); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < cap(f.children) && err == nil; i++ {
		_, err = m.Match(&record)
	}
	if !errors.Is(err, errChildFailed) || !EndsSearch(err) {
		t.Errorf("got %v", err)
	}
}

func TestAChildGivesTheSameResultsAndErrors(t *testing.T) {
	for _, jq := range []string{
		`[.topic, .partition, .offset, .key, .value, .headers] | tojson | error`, `.value.a * 2 == "xx"`, `(.value.a - [1])? // 1 - 1 * 2 | error`, `(.value | length) - 1 > 0`,
	} {
		here, there := mustNew(t, jq).NewMatcher(t.Context()), mustNew(t, jq).NewMatcher(t.Context())
		there.largestInProcess = 0
		rapid.Check(t, func(rt *rapid.T) {
			record := drawRecord(rt)
			if got, want := fmt.Sprint(here.Match(record)), fmt.Sprint(there.Match(record)); got != want {
				rt.Fatalf("%s on %q: %s, and in a child %s", jq, record.Value, got, want)
			}
		})
	}
}

func drawGrowing(t *rapid.T, depth int) string {
	if depth == 0 {
		return pick(t, ".", ".", ".[]?", "..", ".a?", `"a long piece of text"`, "12", "tojson", "keys?", "to_entries?", "explode?", "add?", "flatten?", "@base64", "@uri", "length?",
			`join("----")?`, `(./"")?`, `gsub(""; "---")?`, `match("(.)"; "g")?`, `capture("(?<name>.)")?`, "$v", "{$v}", "unique?")
	}
	return strings.NewReplacer("A", drawGrowing(t, depth-1), "B", drawGrowing(t, depth-1)).Replace(pick(t,
		"A | B", "A | B", "[A]", "[A, B]", "((A) + (B))?", "{a: (A), b: (B)}", `"\(A)\(B)"`, "map(A)?", "(A) as $v | B", "if A then B end", "try (A | error) catch (B)",
		"(A) // (B)", "select(A)", "group_by(A)?", "limit(2; A)", "(A)[B]?",
	))
}

func TestTheEstimateIsNeverBelowWhatAnExpressionGives(t *testing.T) {
	compared := 0
	rapid.Check(t, func(rt *rapid.T) {
		jq, object := ". as $v | "+drawGrowing(rt, 2), parseJSON([]byte("["+drawJSON(rt, 3)+`,"some text",[1,2,3]]`))
		query, err := gojq.Parse(jq)
		if err != nil {
			rt.Fatalf("%s: %v", jq, err)
		}
		sizeOf := func(value jqValue) float64 {
			text, _ := gojq.Marshal(value)
			return float64(len(text))
		}
		var e estimate
		bound, total := e.query(query, stream{count: 1, size: sizeOf(object), total: sizeOf(object)}), 0.0
		if e.unknown {
			rt.Fatalf("%s has no estimate", jq)
		}
		if math.IsInf(e.built, 1) || bound.total > mostBuilt {
			return
		}
		results := query.Run(object)
		for result, more := results.Next(); more; result, more = results.Next() {
			if _, failed := result.(error); failed {
				break
			}
			// The estimate leaves out that a null can be longer than the value that it was looked for in.
			const slack = 4
			total += sizeOf(result)
			if sizeOf(result) > slack*bound.size || total > slack*bound.total {
				rt.Fatalf("%s on %v gave %v bytes, %v in all, against %+v", jq, object, sizeOf(result), total, bound)
			}
			compared++
		}
	})
	if compared < 1000 {
		t.Errorf("only %d results were compared", compared)
	}
}

func TestAnExpressionPastTheLimitIsRefused(t *testing.T) {
	if _, err := New(Spec{JQ: strings.Repeat("[", longestExpression+1)}); err == nil || !strings.Contains(err.Error(), "64 KiB") {
		t.Errorf("got %v", err)
	}
}
