package filter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"batchscope/kafka/format/serde"
)

func finds(t rapid.TB, text string, record Record) bool {
	f, err := New(Spec{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	m := f.NewMatcher(context.Background())
	found, err := m.matchOne(&record)
	if err != nil {
		t.Fatal(err)
	}
	return found && !m.RulesOut(stored(&record))
}

func TestTextIsFoundInJSONHoweverItIsEscaped(t *testing.T) {
	letters := rapid.SampledFrom([]rune("aun/\"\\\n\té<К😀"))
	rapid.Check(t, func(rt *rapid.T) {
		meant, sought := rapid.StringOfN(letters, 0, 6, -1).Draw(rt, "meant"), rapid.StringOfN(letters, 1, 2, -1).Draw(rt, "sought")
		var spelt strings.Builder
		for _, r := range meant {
			form, short := pick(rt, "", `\u%04x`, `\u%04X`), serde.ShortEscape(r)
			switch {
			case form != "":
				for _, unit := range utf16.AppendRune(nil, r) {
					fmt.Fprintf(&spelt, form, unit)
				}
			case short != nil:
				spelt.Write(short)
			default:
				spelt.WriteRune(r)
			}
		}
		data := []byte(`["` + spelt.String() + `"]`)
		var read []string
		if err := json.Unmarshal(data, &read); err != nil || read[0] != meant {
			rt.Fatalf("%s does not mean %q", data, meant)
		}
		want := strings.Contains(`["`+meant+`"]`, sought) || strings.Contains(string(data), sought) || strings.Contains(string(serde.Readable(data)), sought)
		for _, record := range []Record{{Value: data}, {Key: data}, {Headers: []kmsg.Header{{Value: data}}}} {
			if got := finds(rt, sought, record); got != want {
				rt.Fatalf("%q in %s: %v", sought, data, got)
			}
		}
	})
}

func TestEscapesCountOnlyInJSON(t *testing.T) {
	for value, want := range map[string]bool{
		`{"city":"\u041a\u0430\u0437\u0430\u043d\u044c"}`: true, ` "\u041A\u0430зань"`: true, `{"city":"\\u041aазань"}`: false, `a log line: \u041aазань`: false,
	} {
		if got := finds(t, "Казань", valued(value)); got != want {
			t.Errorf("%s: %v", value, got)
		}
	}
}

func TestATextSearchIsUndecidedOnlyWhereTheTextIsNotFound(t *testing.T) {
	for _, c := range []struct {
		value            string
		failure          error
		found, undecided bool
	}{
		{"hay", UndecidedError{errors.New("down")}, false, true}, {"needle", UndecidedError{errors.New("down")}, true, false}, {"hay", errors.New("not Avro"), false, false},
	} {
		found, err := match(t.Context(), t, Spec{Text: "needle", DecodeValue: func(*Record) ([]byte, error) { return nil, c.failure }}, valued(c.value))
		if found != c.found || Undecided(err) != c.undecided || !c.undecided && err != nil {
			t.Errorf("%+v: %v, %v", c, found, err)
		}
	}
}

// FuzzMatch covers what is decided in this process, where no limit guards it.
func FuzzMatch(f *testing.F) {
	for _, jq := range []string{"", `.value.a != "x"`, `any(.value[]; . > 1) or (.key | length) == 3`, `.value | add`} {
		f.Add(jq, "К", []byte(`{"a":"\u041a\ud83d\ude00\/"}`))
		f.Add(jq, "", []byte(`[1,2e400,null]`))
	}
	f.Fuzz(func(t *testing.T, jq, text string, data []byte) {
		_, _ = readInput(&kbin.Reader{Src: data})
		filter, err := New(Spec{JQ: jq, Text: text})
		if err != nil || filter == nil {
			return
		}
		m, record := filter.NewMatcher(t.Context()), &Record{Key: data, Value: data}
		if result, _ := m.decide(record); result.Matched && m.RulesOut(stored(record)) {
			t.Error("a batch with a match was ruled out")
		}
	})
}
