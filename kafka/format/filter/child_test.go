package filter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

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

func TestAnExpressionIsStoppedAtALimitEvenInsideABuiltin(t *testing.T) {
	for _, c := range []struct {
		jq, value string
		want      error
	}{
		{"[]|.[500000000]=1", "1", errTooLarge},
		{".value.text * .value.times", `{"text":"ab","times":900000000}`, errTooLarge},
		{"try (.value * 1e9) catch true", `"a"`, errTooLarge},
		{"reduce range(40) as $i (1; [.,.]) | .==.", "1", ErrTooSlow},
		{strings.Repeat("[.,.] | ", 40) + ".==.", "1", ErrTooSlow},
		{".value as $all | any($all[]; any($all[]; . == 2))", "[" + strings.Repeat("1,", 99_999) + "1]", ErrTooSlow},
		{".value.a - .value.b", `{"a":[` + strings.Repeat("1,", 99_999) + `1],"b":[` + strings.Repeat("2,", 99_999) + "2]}", ErrTooSlow},
	} {
		t.Run(fmt.Sprintf("%.30s", c.jq), func(t *testing.T) {
			t.Parallel()
			f, record := mustNew(t, c.jq), valued(c.value)
			// On a busy machine the time can run out before the memory does.
			_, err := f.NewMatcher(t.Context()).matchOne(&record)
			if !errors.Is(err, c.want) && !errors.Is(err, ErrTooSlow) || !EndsSearch(err) || len(started(f)) > 0 {
				t.Errorf("got %v, with %d children left", err, len(started(f)))
			}
		})
	}
}

func TestALargeRecordOrALongNumberGoesToAChild(t *testing.T) {
	for _, value := range []string{
		`{"a":2,"b":"` + strings.Repeat("x", 1<<20) + `"}`,
		`{"a":` + strings.Repeat("9", 256) + "}",
	} {
		f, record := mustNew(t, ".value.a > 1"), valued(value)
		if matched, err := f.NewMatcher(t.Context()).matchOne(&record); !matched || err != nil || len(started(f)) != 1 {
			t.Errorf("%.20s: %v, %v", value, matched, err)
		}
	}
}

func TestAChildEndsWithItsSearchAndTheNextSearchStartsAnother(t *testing.T) {
	f, record := mustNew(t, "reduce .value[] as $n (0; . + $n) == 3"), valued("[1,2]")
	for range 3 {
		ctx, cancel := context.WithCancel(t.Context())
		for range 4 {
			if matched, err := f.NewMatcher(ctx).matchOne(&record); !matched || err != nil {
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
	c, err := startChild(t.Context(), program{childArgument, "true"})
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
	_, err := m.matchOne(&record)
	if err = errors.Join(err, started(f)[0].command.Process.Signal(os.Kill)); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < cap(f.children) && err == nil; i++ {
		_, err = m.matchOne(&record)
	}
	if !errors.Is(err, errChildFailed) || !EndsSearch(err) {
		t.Errorf("got %v", err)
	}
}

func TestAnExpressionPastTheLimitIsRefused(t *testing.T) {
	_, err := New(Spec{JQ: strings.Repeat("[", longestExpression+1)})
	if err == nil || !strings.Contains(err.Error(), "64 KiB") {
		t.Errorf("got %v", err)
	}
}

func TestAChildGivesGojqsResultsAndErrorsForManyRecordsAtOnce(t *testing.T) {
	t.Parallel()
	for _, jq := range []string{
		`[.topic, .partition, .offset, .timestamp, .key, .value, .headers] | tojson | error`,
		`(.value | length) - 1 > 0`,
		// The shortcut decides some of the records, and leaves the others to the child.
		`.value.a > 1`,
	} {
		m := mustNew(t, jq).NewMatcher(t.Context())
		plain := runHere(t, jq)
		var records []Record
		for seed := range 500 {
			records = append(records, *rapid.Custom(drawRecord).Example(seed))
		}
		// This record fills a request, so that there are several.
		records[250] = valued(`"` + strings.Repeat("x", 300<<10) + `"`)
		results := m.Match(records)
		if len(results) != len(records) {
			t.Fatalf("%s gave %d results", jq, len(results))
		}
		for i, got := range results {
			want, wantErr := plain(&records[i])
			if got.Matched != want || fmt.Sprint(got.Err) != fmt.Sprint(wantErr) {
				t.Fatalf("%s on %.200q: got %+v, want %v, %v", jq, records[i].Value, got, want, wantErr)
			}
		}
	}
}

func TestALimitIsReportedForTheRecordThatMetIt(t *testing.T) {
	t.Parallel()
	m := mustNew(t, `.offset % 2 == 1 or .offset == 2 and ([] | .[500000000] = 1)`).NewMatcher(t.Context())
	results := m.Match([]Record{{Offset: 0}, {Offset: 1}, {Offset: 2}, {Offset: 3}})
	want := []Result{{}, {Matched: true, Judged: true}}
	if len(results) != 3 || !slices.Equal(results[:2], want) || !EndsSearch(results[2].Err) {
		t.Errorf("got %+v", results)
	}
}

func TestACommonFormStartsNoChild(t *testing.T) {
	f := mustNew(t, ".value.total > 40")
	results := f.NewMatcher(t.Context()).Match([]Record{valued(order), {}})
	if !slices.Equal(results, []Result{{Matched: true, Judged: true}, {}}) || len(started(f)) > 0 {
		t.Errorf("got %+v, with %d children", results, len(started(f)))
	}
}
