package batch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A small batch can claim to unpack to gigabytes.
const maxRawBytes = 256 << 20

// franz-go hands out a decompressor with a limit only as part of a client. This one never connects.
var decompressor = sync.OnceValue(func() kgo.Decompressor {
	client, err := kgo.NewClient(kgo.MaxDecompressBatchBytes(maxRawBytes), kgo.DisableClientMetrics())
	if err != nil {
		panic(err)
	}
	defer client.Close()
	return client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
})

// Raw checks the CRC and returns the records' bytes, decompressed.
func (b *Batch) Raw() ([]byte, error) {
	if b.Flaw != nil {
		return nil, b.Flaw
	}
	if sum := b.Checksum(); sum != b.CRC {
		return nil, fmt.Errorf("the batch is corrupt: its CRC is %08x, but its bytes give %08x", b.CRC, sum)
	}
	if b.Codec() == None {
		return b.Body(), nil
	}
	raw, err := b.Codec().decompress(b.Body())
	if errors.Is(err, kgo.ErrMaxDecompress) {
		return nil, fmt.Errorf("the batch unpacks to more than the limit of %d MiB", maxRawBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("the batch cannot be unpacked as %s: %w", b.Codec(), err)
	}
	return raw, nil
}

// decompress streams zstd. franz-go decodes it in one call, which copies all that it has for each further frame.
func (c Codec) decompress(body []byte) ([]byte, error) {
	if c != Zstd {
		return decompressor().Decompress(body, kgo.CompressionCodecType(c))
	}
	var first zstd.Header
	if first.Decode(body) == nil && first.FrameContentSize > maxRawBytes {
		return nil, kgo.ErrMaxDecompress
	}
	decoder, pooled := zstdDecoders.Get().(*zstd.Decoder)
	if !pooled {
		var err error
		if decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxRawBytes)); err != nil {
			return nil, err
		}
	}
	defer zstdDecoders.Put(decoder)
	if err := decoder.Reset(bytes.NewReader(body)); err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(decoder, maxRawBytes+1))
	if len(raw) > maxRawBytes {
		return nil, kgo.ErrMaxDecompress
	}
	return raw, err
}

var zstdDecoders sync.Pool

// Option is the codec as franz-go's producer takes it.
func (c Codec) Option() kgo.CompressionCodec {
	return [...]kgo.CompressionCodec{
		kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression(),
	}[c]
}

var compressors = sync.OnceValue(func() map[Codec]kgo.Compressor {
	all := map[Codec]kgo.Compressor{}
	for _, codec := range Codecs[1:] {
		compressor, err := kgo.DefaultCompressor(codec.Option())
		if err != nil {
			panic(err)
		}
		all[codec] = compressor
	}
	return all
})

// StoredSize compresses raw and returns the size of the batch that would hold it.
func (c Codec) StoredSize(raw []byte) int {
	if c == None {
		return HeaderSize + len(raw)
	}
	packed, _ := compressors()[c].Compress(new(bytes.Buffer), raw)
	return HeaderSize + len(packed)
}
