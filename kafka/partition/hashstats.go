package partition

// HashStats counts how many stored keys lie where each hash would put them.
type HashStats struct {
	Keys   int
	Agree  map[Hash]int
	sawKey map[string]bool
}

// Add counts a key found in one partition of count. A key counts once, so that a hot key is not a crowd.
func (c *HashStats) Add(key []byte, found, count int32) {
	if len(key) == 0 || c.sawKey[string(key)] {
		return
	}
	if c.sawKey == nil {
		c.sawKey, c.Agree = map[string]bool{}, map[Hash]int{}
	}
	c.sawKey[string(key)] = true
	c.Keys++
	for _, hash := range Hashes {
		if hash.Partition(key, count) == found {
			c.Agree[hash]++
		}
	}
}

// Moving counts the keys that a hash would send to another partition if their count went from one to another.
func (c *HashStats) Moving(hash Hash, from, to int32) (keys int) {
	for key := range c.sawKey {
		if hash.Partition([]byte(key), from) != hash.Partition([]byte(key), to) {
			keys++
		}
	}
	return keys
}

// Dominant returns the hash that explains nine in ten of the keys, if chosen does not.
func (c *HashStats) Dominant(chosen Hash) (Hash, bool) {
	// With fewer keys a hash agrees by luck too often.
	const enoughKeys = 5
	explains := func(h Hash) bool { return c.Agree[h]*10 >= c.Keys*9 }
	if c.Keys < enoughKeys || explains(chosen) {
		return "", false
	}
	for _, hash := range Hashes {
		if explains(hash) {
			return hash, true
		}
	}
	return "", false
}
