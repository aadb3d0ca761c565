package jsonl

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func pick(t *rapid.T, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(t, "choice")
}

func drawString(t *rapid.T) string {
	text := `"`
	for range rapid.IntRange(0, 4).Draw(t, "parts") {
		text += pick(t, "a", "AAAA", "/w==", `\"`, "open", "long plain text", `\\`, `\n`, `\/`, "ё", `\u0451`, `\ud83d\ude00`, `\ufffd`, "{", "}", `\u0000`, `\ud800`)
	}
	return text + `"`
}

func drawField(t *rapid.T) string {
	name := pick(t, "value", "key", "headers", "topic", "partition", "offset", "timestamp", "ts", "payload", "key_base64", "value_base64", "transaction", "decoded", "tstype", "broker", `k\u0065y`)
	number, text := pick(t, "0", "7", "999999999", "2147483648", "9007199254740993", "9223372036854775808", "-1", "01", "1.0", "1e3"), drawString(t)
	value := pick(t, text, text, "null")
	switch name {
	case "partition", "offset", "timestamp", "ts", "broker":
		value = number
	case "transaction":
		value = pick(t, `"open"`, `"aborted"`, `"committed"`, `"op\u0065n"`)
	case "decoded":
		value = pick(t, `{"key":null,"value":{"a":[1,"}"]}}`, "{}", "{\n}", `{"a":}`)
	case "headers":
		value = strings.NewReplacer("NAME", text, "VALUE", value).Replace(pick(t, "[]", "[NAME,VALUE]", `[{"key":NAME,"value":VALUE},NAME, VALUE]`, "[NAME]",
			`[{"key":NAME,"value_base64":VALUE}]`, `[{"key":VALUE,"value":NAME}]`, `[NAME,{"key":NAME,"value":VALUE}]`, `[{"key":NAME}]`, "{NAME:VALUE}"))
	}
	if rapid.IntRange(0, 19).Draw(t, "of another type") == 13 {
		value = pick(t, "null", number, text, "[]", "{}", "true")
	}
	return `"` + name + `"` + pick(t, ":", ": ") + value
}

func drawLine(t *rapid.T) []byte {
	fields := make([]string, rapid.IntRange(1, 3).Draw(t, "fields"))
	for i := range fields {
		fields[i] = drawField(t)
	}
	if !strings.Contains(strings.Join(fields, ""), `"value`) {
		fields = append(fields, pick(t, `"value":null`, `"value":"v"`, `"payload":""`, `"offset":1`))
	}
	line := "{" + strings.Join(fields, pick(t, ",", ", ")) + "}"
	at := rapid.IntRange(0, len(line)).Draw(t, "at")
	switch rapid.IntRange(0, 9).Draw(t, "fault") {
	case 7:
		line = line[:at]
	case 8:
		line = line[:at] + pick(t, " ", "\n", "\x1f", "\xff", ",", "}", `"`, `\`, "\ufeff") + line[at:]
	case 9:
		line = line[:at] + line[min(at+1, len(line)):]
	}
	return []byte(line + pick(t, "", "\n", " x", "\n{\"value\":\"next\"}"))
}

func TestTheQuickReaderEndsAndReadsARecordAsThePlainOnesDo(t *testing.T) {
	var quick quickReader
	taken := 0
	rapid.Check(t, func(t *rapid.T) {
		data := drawLine(t)
		var got Record
		size := quick.read(data, &got)
		if size == 0 {
			return
		}
		taken++
		var splitter Splitter
		whole := splitter.scan(data)
		want, err := Parse(data[:size])
		if !whole || splitter.scanned != size || splitter.newlines != 0 || err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: read %d bytes as %#v, and not %d as %#v, %v", data, size, got, splitter.scanned, want, err)
		}
	})
	if taken < 300 {
		t.Errorf("only %d records were taken", taken)
	}
}

func TestStringsAreEscapedAndUnescapedAsByTheLibrary(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", "abc", `"`, `"`, `\`, `\"`, `\"`, `\\`, `\n`, `\u20ac`, "!#[]", " ", "\x7f", "ё", "€", "¢", "\n", "\x1f", "\u2027", "\u2028", "\u2029"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(part, 0, 30).Draw(t, "parts"), "")
		escaped := appendEncoded([]byte("x"), text)
		if got := appendEscaped([]byte("x"), []byte(text)); string(got) != string(escaped) {
			t.Fatalf("%q is escaped as %q, and not %q", text, got, escaped)
		}
		for _, written := range []string{text + `"`, string(escaped) + `","next":"a"`} {
			var want string
			decoder := json.NewDecoder(strings.NewReader(`"` + written))
			wantRead := 0
			if decoder.Decode(&want) == nil {
				wantRead = int(decoder.InputOffset()) - 1
			}
			got := make([]byte, len(written))
			if size, read := unescape(got, []byte(written)); read != wantRead || string(got[:size]) != want {
				t.Fatalf("%q is read as %q in %d bytes, and not as %q in %d", written, got[:size], read, want, wantRead)
			}
		}
	})
}
