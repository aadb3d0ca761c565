package filter

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func pick(t *rapid.T, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(t, "choice")
}

// The words are few, so that expressions and records often meet.
func drawName(t *rapid.T) string {
	return pick(t, `"a"`, `"a"`, `"a"`, `"b"`, `"\u0061"`, `"é"`, `""`, "\"\xff\"", `"a.b"`)
}

func drawJSON(t *rapid.T, depth int) string {
	kind := rapid.IntRange(0, 9).Draw(t, "kind")
	switch {
	case depth > 0 && kind < 6:
		members := make([]string, rapid.IntRange(0, 3).Draw(t, "members"))
		for i := range members {
			members[i] = drawName(t) + pick(t, ":", " : ") + drawJSON(t, depth-1)
		}
		return "{" + strings.Join(members, ",") + "}"
	case depth > 0 && kind == 6:
		return "[" + drawJSON(t, depth-1) + "]"
	default:
		return pick(t, `"x"`, `"y"`, `"z"`, `"\u0078"`, `"é"`, `"\u00e9"`, `"x\"y"`, `"\/"`, `"\ud800"`, "\"\xff\"", `""`, "null", "true", "1", "1e999", "-0")
	}
}

func drawBytes(t *rapid.T) []byte {
	text := drawJSON(t, 3)
	at := rapid.IntRange(0, len(text)).Draw(t, "at")
	switch rapid.IntRange(0, 11).Draw(t, "fault") {
	case 7:
		return nil
	case 8:
		text = text[:at]
	case 9:
		text = text[:at] + pick(t, " ", "\n", "\x00", "\x1f", "\x7f", "\xff", ",", "}", "0", "-", ".", "e", "\ufeff", "\v") + text[at:]
	case 10:
		text = pick(t, "x", "é", "\xff", "", "null", "nan", `{"a":01}`, `{"a":1.}`, `{"a":-}`, `{"a":tru}`, `{"a":1,}`, `{}{}`)
	}
	return []byte(text)
}

func drawRecord(t *rapid.T) *Record {
	record := &Record{Topic: "x", Offset: 1, Key: drawBytes(t), Value: drawBytes(t)}
	if rapid.Bool().Draw(t, "has a header") {
		record.Headers = []kmsg.Header{{Key: pick(t, "x", "h"), Value: drawBytes(t)}}
	}
	return record
}

func drawPath(t *rapid.T) string {
	path := pick(t, ".value", ".value", ".value", ".key", `."value"`, `.["key"]`, ".topic", ".headers", ".missing")
	for range rapid.IntRange(0, 3).Draw(t, "steps") {
		path += pick(t, ".a", ".a", ".a", ".b", `["a"]`, `."é"`, `[""]`, `["a.b"]`, `["\ufffd"]`, ".a?", "[]", "[0]", "[.key]", `["\(.key)"]`, "[1:]")
	}
	return path
}

func drawJQ(t *rapid.T, depth int) string {
	text := pick(t, `"x"`, `"x"`, `"y"`, `"é"`, `"\u0078"`, `"x\"y"`, `"/"`, `"\ufffd"`, `""`, `"null"`, `"1"`, `"\(.key)"`, `@text "x"`, `"xy"[:1]`, "null", "1")
	shapes := []string{"%[1]s == %[2]s", "%[1]s == %[2]s", "%[2]s == %[1]s", "%[1]s != %[2]s", "%[1]s", "%[1]s | . == %[2]s", "%[1]s as $v | .key == $v", "tojson | contains(%[2]s)"}
	if depth == 0 || rapid.Bool().Draw(t, "simple") {
		return strings.NewReplacer("%[1]s", drawPath(t), "%[2]s", text).Replace(pick(t, shapes...))
	}
	return strings.NewReplacer("A", drawJQ(t, depth-1), "B", drawJQ(t, depth-1)).Replace(pick(t,
		"select(A)", "(A)", "A and B", "A or B", "(A) or (B)", "A // B", "A, B", "A | not", "(A)?", "[A] | any", "(def select(f): true; select(A))", "select(A).key",
	))
}

// stored stands for a batch's bytes, which hold every part of the record as it is.
func stored(record *Record) []byte {
	return (&kmsg.Record{Key: record.Key, Value: record.Value, Headers: record.Headers}).AppendTo(nil)
}

func TestTheFastPathsMatchAndFailExactlyAsThePlainOne(t *testing.T) {
	var ruledOut, cutShort, narrowed, matches, failures int
	rapid.Check(t, func(rt *rapid.T) {
		spec := Spec{JQ: drawJQ(rt, 2), Text: pick(rt, "", "", "", "", "x", "é")}
		if rapid.IntRange(0, 9).Draw(rt, "by key") == 9 {
			spec.Key = []byte(pick(rt, "", `"x"`))
		}
		fast, err := New(spec)
		if err != nil {
			rt.Fatalf("%s: %v", spec.JQ, err)
		}
		plain := *fast
		plain.shortcut, plain.needs = nil, nil
		fastMatcher, plainMatcher := fast.NewMatcher(rt.Context()), plain.NewMatcher(rt.Context())
		for range 12 {
			record := drawRecord(rt)
			want, wantErr := plainMatcher.Match(record)
			got, gotErr := fastMatcher.Match(record)
			if fastMatcher.RulesOut(stored(record)) {
				got, gotErr = false, nil
				ruledOut++
			} else if fast.shortcut != nil && fast.shortcut(record) {
				cutShort++
			} else if fast.needs != nil {
				narrowed++
			}
			if got != want || (gotErr == nil) != (wantErr == nil) {
				rt.Fatalf("%+v on key %q and value %q: fast %v, %v; plain %v, %v", spec, record.Key, record.Value, got, gotErr, want, wantErr)
			}
			if want {
				matches++
			} else if wantErr != nil {
				failures++
			}
		}
	})
	if reached := []int{ruledOut, cutShort, narrowed, matches, failures}; slices.Min(reached) < 100 {
		t.Errorf("some path was hardly tried: ruled out, cut short, narrowed, matched and failed %v", reached)
	}
}

func TestAShortcutNeverHidesAMatchOrAFailure(t *testing.T) {
	var matchers []*Matcher
	for _, path := range []string{".value", ".value.a", ".value.a.a", ".value.a.b.a", `.value."é".a`, `.value[""].a`, ".key", ".key.a", ".key.a.a"} {
		for _, text := range []string{"x", "é", "/"} {
			f, err := New(Spec{JQ: fmt.Sprintf("%s == %s", path, strconv.Quote(text))})
			if err != nil || f.shortcut == nil {
				t.Fatalf("%s should have a shortcut: %v", path, err)
			}
			matchers = append(matchers, f.NewMatcher(t.Context()))
		}
	}
	check := func(t rapid.TB, data []byte) {
		record := &Record{Key: data, Value: data}
		for _, m := range matchers {
			if m.shortcut(record) {
				if matched, err := m.run(record); matched || err != nil {
					t.Fatalf("%s on %.200q: %v, %v", m.spec.JQ, data, matched, err)
				}
			}
		}
	}
	rapid.Check(t, func(rt *rapid.T) { check(rt, drawBytes(rt)) })
	for _, depth := range []int{9_990, 10_001} {
		check(t, []byte(`{"b":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}"))
	}
}
