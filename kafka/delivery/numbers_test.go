package delivery

import (
	"encoding/binary"
	"slices"
	"testing"
)

func TestANumberIsFoundInEachOfItsEncodings(t *testing.T) {
	t.Parallel()
	n := numbers{first: 420_000_000_000, count: 10}
	const seventh = 420_000_000_007
	for name, c := range map[string]struct {
		data []byte
		want []int
	}{
		"JSON":                 {[]byte(`{"order":"420000000007"}`), []int{7}},
		"between other digits": {[]byte("994200000000071"), []int{7}},
		"twice":                {[]byte("420000000007 420000000007"), []int{7}},
		"two inputs":           {[]byte("420000000009,420000000000"), []int{0, 9}},
		"Avro":                 {binary.AppendVarint([]byte{0, 0, 0, 0, 1}, seventh), []int{7}},
		"Protobuf":             {binary.AppendUvarint([]byte{8}, seventh), []int{7}},
		"a long":               {binary.BigEndian.AppendUint64(nil, seventh), []int{7}},
		"the next scenario's":  {[]byte("420000000010"), nil},
		"the one before":       {[]byte("419999999999"), nil},
		"split by a space":     {[]byte("420000 000007"), nil},
		"cut off":              {binary.AppendUvarint(nil, seventh)[:5], nil},
	} {
		if got := n.in(c.data); !slices.Equal(got, c.want) {
			t.Errorf("%s: found %v, want %v", name, got, c.want)
		}
	}
}

func TestNewNumbersHaveTwelveDigitsAndKeepTheirRemainders(t *testing.T) {
	t.Parallel()
	for range 1000 {
		n := newNumbers(2 * MostRecords)
		if len(n.id(0)) != 12 || len(n.id(n.count-1)) != 12 || n.first%(3*7*1000) != 0 {
			t.Fatalf("the numbers run from %s to %s", n.id(0), n.id(n.count-1))
		}
	}
}

func TestALineCountsOnceForEachNumberInIt(t *testing.T) {
	t.Parallel()
	n := numbers{first: 420_000_000_000, count: 10}
	counts := n.inLines([]byte("id\r\n420000000001|420000000001\r\n420000000001\r\n420000000002"))
	if len(counts) != 2 || counts[1] != 2 || counts[2] != 1 {
		t.Errorf("counted %v", counts)
	}
}
