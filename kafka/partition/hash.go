// Package partition holds the key hashes by which Kafka's clients choose a partition.
package partition

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"math"
)

// Hash is one client family's way from a key to a partition.
type Hash string

// The hashes in common use.
const (
	Murmur2 Hash = "murmur2"
	CRC32   Hash = "crc32"
	FNV1a   Hash = "fnv1a"
)

// Hashes lists every Hash, Java's first.
var Hashes = []Hash{Murmur2, CRC32, FNV1a}

// Clients names who uses h by default.
func (h Hash) Clients() string {
	switch h {
	case CRC32:
		return "librdkafka, kcat"
	case FNV1a:
		return "Sarama"
	default:
		return "Java, franz-go"
	}
}

// Applies reports whether h's clients hash this key. They spread the other keys instead.
func (h Hash) Applies(key []byte) bool {
	if h == CRC32 {
		return len(key) > 0
	}
	return key != nil
}

// Partition returns the partition, of count, for key.
func (h Hash) Partition(key []byte, count int32) int32 {
	return int32(h.dividend(h.sum(key)) % int64(count))
}

// Arithmetic spells out how Partition reaches its answer.
func (h Hash) Arithmetic(key []byte, count int32) string {
	sum := h.sum(key)
	step := ""
	switch h {
	case Murmur2:
		step = " & 0x7fffffff"
	case FNV1a:
		step = " as |int32|"
	}
	return fmt.Sprintf("%s 0x%08x%s = %d, %% %d = %d", h, sum, step, h.dividend(sum), count, h.Partition(key, count))
}

func (h Hash) dividend(sum uint32) int64 {
	switch h {
	case CRC32:
		return int64(sum)
	case FNV1a:
		signed := int64(int32(sum))
		return max(signed, -signed)
	default:
		return int64(sum & math.MaxInt32)
	}
}

func (h Hash) sum(key []byte) uint32 {
	switch h {
	case CRC32:
		return crc32.ChecksumIEEE(key)
	case FNV1a:
		hash := fnv.New32a()
		hash.Write(key)
		return hash.Sum32()
	default:
		return murmur2(key)
	}
}

// murmur2 is written out because franz-go gives only the partition, and the screens show the hash.
func murmur2(key []byte) uint32 {
	const kafkaSeed, multiplier = 0x9747b28c, 0x5bd1e995
	hash := kafkaSeed ^ uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		word := binary.LittleEndian.Uint32(key) * multiplier
		hash = hash*multiplier ^ (word^word>>24)*multiplier
	}
	if len(key) > 0 {
		var rest [4]byte
		copy(rest[:], key)
		hash = (hash ^ binary.LittleEndian.Uint32(rest[:])) * multiplier
	}
	hash = (hash ^ hash>>13) * multiplier
	return hash ^ hash>>15
}
