package compose

import (
	"reflect"
	"testing"

	"batchscope/kafka/batch"
)

func FuzzHeadersAsShownReadBackTheSame(f *testing.F) {
	for _, seed := range [][2]string{{"a", "1,2"}, {"", ""}, {"a=b", " x "}, {`"q"`, `"`}, {"(null)", "(null)"}, {"\xff\n", "\x00=\u00a0"}, {"'a'", "`b`"}} {
		f.Add(seed[0], []byte(seed[1]))
	}
	f.Fuzz(func(t *testing.T, name string, value []byte) {
		want := []batch.Header{{Key: name, Value: append([]byte{}, value...)}, {Key: name}}
		shown := formatHeaders(want)
		if got, err := parseHeaders(shown); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q read back as %q, %v", shown, got, err)
		}
	})
}
