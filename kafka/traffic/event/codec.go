package event

import "fmt"

// Codec is a batch's compression.
type Codec int8

// The codecs, by their numbers in a batch's attributes.
const (
	NoCodec Codec = iota
	Gzip
	Snappy
	LZ4
	Zstd
)

func (c Codec) String() string {
	if c < NoCodec || c > Zstd {
		return fmt.Sprintf("unknown-%d", int8(c))
	}
	return [...]string{"none", "gzip", "snappy", "lz4", "zstd"}[c]
}
