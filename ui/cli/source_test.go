package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"batchscope/kafka/format/jsonl"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/producer"
)

func TestARecordKeepsItsBytesWhileLaterLinesAreRead(t *testing.T) {
	t.Parallel()
	var want []string
	var lines, exported strings.Builder
	for n := range 60 {
		value := strings.Repeat(string(rune('a'+n%26)), []int{0, 200, jsonl.LongestLent - 40, jsonl.LongestLent, jsonl.LongestLent + 1}[n%5])
		want = append(want, fmt.Sprintf("k%d=%s", n, value))
		fmt.Fprintln(&lines, want[n])
		fmt.Fprintf(&exported, "{\"key\":\"k%d\",\"value\":%q}\n", n, value)
	}
	flags, draft := &produceFlags{separator: "="}, producer.Draft{Key: producer.Field{Format: serde.String}, Value: producer.Field{Format: serde.String}}
	inPieces := func(text string) io.Reader { return iotest.HalfReader(strings.NewReader(text)) }
	for name, all := range map[string]messages{
		"lines":         flags.fromLines(inPieces(lines.String()), draft),
		"JSON":          flags.fromJSON(inPieces(exported.String()), draft),
		"JSON and mark": flags.fromJSON(inPieces("\ufeff"+exported.String()), draft),
	} {
		var kept []producer.Message
		for m, err := range withOwnBytes(all) {
			if err != nil {
				t.Fatal(err)
			}
			kept = append(kept, *m)
		}
		if len(kept) != len(want) {
			t.Fatalf("%s: got %d records", name, len(kept))
		}
		for n, m := range kept {
			if string(m.Key)+"="+string(m.Value) != want[n] || m.Value == nil || m.Number != int64(n+1) {
				t.Fatalf("%s: record %d is line %d, %q, %.20q", name, n, m.Number, m.Key, m.Value)
			}
		}
	}
}
