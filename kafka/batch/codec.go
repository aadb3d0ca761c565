package batch

import (
	"bytes"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Option is the codec as franz-go's producer takes it.
func Option(c Codec) kgo.CompressionCodec {
	return [...]kgo.CompressionCodec{
		kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression(),
	}[c]
}

var compressors = sync.OnceValue(func() map[Codec]kgo.Compressor {
	all := map[Codec]kgo.Compressor{}
	for _, codec := range Codecs[1:] {
		compressor, err := kgo.DefaultCompressor(Option(codec))
		if err != nil {
			panic(err)
		}
		all[codec] = compressor
	}
	return all
})

// StoredSize compresses raw and returns the size of the batch that would hold it.
// To bound the memory, more than 16 MiB is compressed in parts of that size.
func StoredSize(c Codec, raw []byte) int {
	if c == None {
		return HeaderSize + len(raw)
	}
	size := HeaderSize
	for part := range slices.Chunk(raw, scratchBytes) {
		packed, _ := compressors()[c].Compress(new(bytes.Buffer), part)
		size += len(packed)
	}
	return size
}
