package kafkatest

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// AddMutations seeds a fuzz test with Mutations, so that a plain test run fuzzes a little too.
func AddMutations(f *testing.F, sound ...[]byte) {
	for _, data := range Mutations(sound...) {
		f.Add(data)
	}
}

// Mutations returns sound inputs, and copies with the same damage each time.
func Mutations(sound ...[]byte) [][]byte {
	const mutations = 500
	random := rand.New(rand.NewPCG(1, 1))
	all := slices.Clone(sound)
	for range mutations {
		data := slices.Clone(sound[random.IntN(len(sound))])
		for range 1 + random.IntN(3) {
			if len(data) == 0 {
				break
			}
			at := random.IntN(len(data))
			switch random.IntN(5) {
			case 0:
				data = data[:at]
			case 1:
				data = slices.Insert(data, at, 0x7f, 0xff, 0xff, 0xff)
			case 2:
				data = slices.Delete(data, at, at+1)
			default:
				data[at] = byte(random.Uint32())
			}
		}
		all = append(all, data)
	}
	return all
}
