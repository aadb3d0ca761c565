package partition_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"os"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"batchscope/kafka/partition"
)

func TestMain(m *testing.M) {
	// A seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestTheArithmeticIsSpeltOut(t *testing.T) {
	for hash, want := range map[partition.Hash]string{
		partition.Murmur2: "murmur2 0xd0e47bbe & 0x7fffffff = 1357151166, % 12 = 6",
		partition.CRC32:   "crc32 0x9ef61f95 = 2666930069, % 12 = 5",
		partition.FNV1a:   "fnv1a 0xbf9cf968 as |int32| = 1080231576, % 12 = 0",
	} {
		if got := hash.Arithmetic([]byte("foobar"), 12); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachHashAgreesWithFranzGosVersionOfIt(t *testing.T) {
	hashers := map[partition.Hash]kgo.PartitionerHasher{
		partition.Murmur2: nil,
		partition.CRC32:   kgo.SaramaHasher(crc32.ChecksumIEEE),
		partition.FNV1a: kgo.SaramaCompatHasher(func(key []byte) uint32 {
			hash := fnv.New32a()
			hash.Write(key)
			return hash.Sum32()
		}),
	}
	rapid.Check(t, func(t *rapid.T) {
		key, count := append([]byte{}, rapid.SliceOf(rapid.Byte()).Draw(t, "key")...), rapid.Int32Range(1, 5000).Draw(t, "count")
		for hash, hasher := range hashers {
			want := kgo.StickyKeyPartitioner(hasher).ForTopic("").Partition(&kgo.Record{Key: key}, int(count))
			if got := hash.Partition(key, count); int(got) != want {
				t.Fatalf("%s gives %d, want %d", hash, got, want)
			}
		}
	})
}

func hashStatsOf(keys int, writers ...partition.Hash) *partition.HashStats {
	var stats partition.HashStats
	for i := range keys {
		key := fmt.Append(nil, "key-", i)
		stats.Add(key, writers[i%len(writers)].Partition(key, 12), 12)
	}
	return &stats
}

func TestACensusNamesARivalOnlyOnGoodEvidence(t *testing.T) {
	hot := hashStatsOf(0)
	for range 100 {
		hot.Add([]byte("foobar"), 5, 12)
		hot.Add(nil, 0, 12)
	}
	for name, c := range map[string]struct {
		stats    *partition.HashStats
		dominant partition.Hash
	}{
		"keys by crc32":           {hashStatsOf(50, partition.CRC32), partition.CRC32},
		"keys by fnv1a":           {hashStatsOf(5, partition.FNV1a), partition.FNV1a},
		"keys by the chosen hash": {hashStatsOf(50, partition.Murmur2), ""},
		"keys by two hashes":      {hashStatsOf(50, partition.CRC32, partition.FNV1a), ""},
		"too few keys":            {hashStatsOf(4, partition.CRC32), ""},
		"no keys":                 {hashStatsOf(0), ""},
		"one hot key":             {hot, ""},
	} {
		if dominant, found := c.stats.Dominant(partition.Murmur2); dominant != c.dominant || found != (c.dominant != "") {
			t.Errorf("%s: the dominant is %q", name, dominant)
		}
	}
}
