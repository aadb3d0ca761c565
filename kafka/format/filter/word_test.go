package filter_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"batchscope/kafka/format/filter"
	"batchscope/kafka/kafkatest"
)

func wordMatcher(t testing.TB, spec filter.Spec) *filter.Matcher {
	t.Helper()
	f, err := filter.New(spec)
	kafkatest.Must(t, err)
	return f.NewMatcher(t.Context())
}

const (
	someUUID   = "0b54a1c2-77de-4701-9f3a-5c1e8d20b6aa"
	binaryUUID = "\x0b\x54\xa1\xc2\x77\xde\x47\x01\x9f\x3a\x5c\x1e\x8d\x20\xb6\xaa"
)

func TestAWordIsFoundOnlyWhole(t *testing.T) {
	for _, c := range []struct {
		word       string
		in, absent []string
	}{
		{
			word: "4701",
			in: []string{
				"4701", "order-4701", "order_4701", `{"id":4701}`, "[1,4701,2]", "It is 4701.", "4701.json",
				"pay-4701dcda and 4701", `{"note":"first\n4701"}`, `"\u0034701"`, `{"p":"{\u0022id\u0022:\u00224701\u0022}"}`,
				`{"payload":"{\"note\":\"a\\n4701\"}"}`, "заказ 4701", "订单4701已付", someUUID + " 4701",
			},
			absent: []string{
				"", "pay-4701dcda", "14701", "47010", "a4701", `{"total":4701.5}`, "0.4701", "12:00:01.4701", "é4701",
				`"4701\u00e9"`, `"\u4701"`, `{"path":"C:\\n4701"}`, "4701ж", someUUID, "4701e3",
			},
		},
		{word: "order-7", in: []string{"order-7.2", "(order-7)"}, absent: []string{"order-70", "reorder-7", "Order-7"}},
		{word: "#12", in: []string{"order#12"}, absent: []string{"#123"}},
		{word: "YQ==", in: []string{"YQ==x"}, absent: []string{"xYQ=="}},
		{word: "a/b", in: []string{`{"id":"a\/b"}`}, absent: []string{`{"id":"a\/bc"}`}},
		{word: `CORP\tom`, in: []string{`[INFO] CORP\tom`, `{"user":"CORP\\tom"}`}},
		{word: "ёж", in: []string{`"\u0451\u0436"`, "ёж!"}, absent: []string{"ёжик", "ёж\u0301"}},
		{word: "11", in: []string{"111 11"}, absent: []string{"111"}},
		{
			word: someUUID,
			// The length of a string in Avro looks like the letter H, and the next field may look like one too.
			in:     []string{binaryUUID, "\x00\x00\x00\x00\x01H" + someUUID + "a"},
			absent: []string{"H" + someUUID, "\x01" + binaryUUID},
		},
	} {
		m := wordMatcher(t, filter.Spec{Word: c.word})
		for want, values := range map[bool][]string{true: c.in, false: c.absent} {
			for _, value := range values {
				if got := m.Match([]filter.Record{{Value: []byte(value)}})[0].Matched; got != want {
					t.Errorf("%q in %q: got %v", c.word, value, got)
				}
				if want && m.RulesOut([]byte("\x10\x00a"+value+"b")) {
					t.Errorf("%q: a batch with %q was ruled out", c.word, value)
				}
			}
		}
	}
}

func TestAWordIsFoundHoweverJSONWritesIt(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		letters := rapid.RuneFrom([]rune("an4u\\\"/<\n .ж😀"))
		word := rapid.StringOfN(letters, 1, 6, -1).Draw(r, "word")
		before, after := rapid.StringOf(letters).Draw(r, "before"), rapid.StringOf(letters).Draw(r, "after")
		value, _ := json.Marshal(map[string]string{"text": before + "\n" + word + "\t" + after})
		m := wordMatcher(t, filter.Spec{Word: word})
		if m.RulesOut(value) || !m.Match([]filter.Record{{Value: value}})[0].Matched {
			r.Fatalf("%q was not found in %s", word, value)
		}
	})
}

func TestAWordIsLocatedInEveryPlace(t *testing.T) {
	record := filter.Record{
		Key:   []byte("\x00\x00\x00\x00\x00\x00\x12\x5d"),
		Value: []byte("47012"),
		Headers: []kmsg.Header{
			{
				Key:   "4701",
				Value: []byte("no"),
			},
			{Key: "id", Value: []byte("4701")},
			{Key: "id", Value: []byte("x-4701")},
			{Key: "offset", Value: []byte("\x00\x00\x00\x00\x00\x00\x12\x5d")},
		},
	}
	m := wordMatcher(t, filter.Spec{Word: "4701"})
	kafkatest.Equal(t, "places", m.Locate(&record), filter.Places{Key: true, Headers: []string{"id"}})
	kafkatest.Equal(t, "a batch with the binary key is ruled out", m.RulesOut(record.Key), false)
}

func TestAFieldIsSearchedAsItDecodes(t *testing.T) {
	down := errors.New("the registry is down")
	decoded := map[string]string{"4701": `{"a":26,"b":-28}`, "\x01\x02": `{"id":4701}`, "id 4701": `"69642034373031"`}
	m := wordMatcher(t, filter.Spec{Word: "4701", DecodeValue: func(r *filter.Record) ([]byte, error) {
		if asJSON := decoded[string(r.Value)]; asJSON != "" {
			return []byte(asJSON), nil
		}
		if bytes.HasPrefix(r.Value, []byte{0xff}) {
			return nil, nil
		}
		return nil, filter.UndecidedError{Cause: down}
	}})
	for value, want := range map[string]filter.Result{
		"4701":          {},
		"\x01\x02":      {Matched: true},
		"id 4701":       {Matched: true},
		"text, 4701":    {Matched: true},
		"other text":    {},
		"\x00\x09":      {Err: filter.UndecidedError{Cause: down}},
		"\x00\x084701x": {Matched: true},
		"\xff\x09":      {Opaque: true},
	} {
		kafkatest.Equal(t, value, m.Match([]filter.Record{{Value: []byte(value)}})[0], want)
	}
}
