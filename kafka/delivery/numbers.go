package delivery

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
)

const (
	firstNumber = 100_000_000_000
	numberLimit = 1_000_000_000_000
	// The first numbers of all scenarios are multiples of this. A rule such as id%3 or id%100 therefore treats an
	// input in the same way in each of them.
	stride = 42_000
)

// numbers are the consecutive numbers of one scenario's inputs. An input is known by its index among them.
type numbers struct {
	first uint64
	count int
}

func newNumbers(count int) numbers {
	const lowest = firstNumber/stride + 1
	highest := (numberLimit - uint64(count)) / stride
	return numbers{first: (lowest + rand.Uint64N(highest-lowest)) * stride, count: count}
}

func (n numbers) id(index int) string { return strconv.FormatUint(n.first+uint64(index), 10) }

func (n numbers) ids(indexes []int) []string {
	var ids []string
	for _, index := range indexes {
		ids = append(ids, n.id(index))
	}
	return ids
}

// in lists, once each, the inputs whose numbers are in any of the parts. A number may be written in decimal digits,
// as a 64-bit big-endian integer, or as Avro and Protobuf write an integer.
func (n numbers) in(parts ...[]byte) []int {
	var found []int
	try := func(number uint64) {
		if number >= n.first && number-n.first < uint64(n.count) {
			found = append(found, int(number-n.first))
		}
	}
	for _, data := range parts {
		var lastDigits uint64
		for at, b := range data {
			if b >= '0' && b <= '9' {
				lastDigits = (lastDigits*10 + uint64(b-'0')) % numberLimit
				try(lastDigits)
				continue
			}
			lastDigits = 0
			if b >= 0x80 {
				number, _ := binary.Uvarint(data[at:])
				try(number)
				// Zigzag encoding doubles a positive number.
				if number%2 == 0 {
					try(number / 2)
				}
			} else if b == 0 && at+8 <= len(data) {
				try(binary.BigEndian.Uint64(data[at:]))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
