package event

import "slices"

// KeySample holds the lowest distinct hashes of a batch's keys, in ascending order.
// Every client's sample favours the same keys, so small samples of two clients can be compared.
type KeySample []Hash

const mostSampledKeys = 64

// Add offers the hash of one key to the sample.
func (s *KeySample) Add(key Hash) {
	at, known := slices.BinarySearch(*s, key)
	if known || at == mostSampledKeys {
		return
	}
	*s = slices.Insert((*s)[:min(len(*s), mostSampledKeys-1)], at, key)
}
