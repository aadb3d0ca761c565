package testbroker

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// AddMutations seeds a fuzz test with sound inputs and with seeded damage to them, so that a plain test run fuzzes a little too.
func AddMutations(f *testing.F, sound ...[]byte) {
	const mutations = 500
	random := rand.New(rand.NewPCG(1, 1))
	for _, data := range sound {
		f.Add(data)
	}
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
		f.Add(data)
	}
}
