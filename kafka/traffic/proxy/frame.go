package proxy

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"sync"
	"sync/atomic"

	"batchscope/kafka"
	"batchscope/kafka/traffic/wire"
)

// frame is a request or a reply, in a buffer that is used again once all who hold it have let go.
type frame struct {
	bytes   []byte
	holders atomic.Int32
}

// Buffers are pooled by powers of two, up to the size of a usual fetch from a few partitions.
const smallestClass, largestClass = 8, 24

var pools [largestClass + 1]sync.Pool

func classOf(size int) int { return max(smallestClass, bits.Len(uint(size-1))) }

func newFrame(size int) *frame {
	class := classOf(size)
	var f *frame
	if class > largestClass {
		f = &frame{bytes: make([]byte, size)}
	} else if f, _ = pools[class].Get().(*frame); f == nil {
		f = &frame{bytes: make([]byte, 1<<class)}
	}
	f.bytes = f.bytes[:size]
	f.holders.Store(1)
	return f
}

func (f *frame) hold() *frame {
	f.holders.Add(1)
	return f
}

// release may be called on nil.
func (f *frame) release() {
	if f != nil && f.holders.Add(-1) == 0 && classOf(len(f.bytes)) <= largestClass {
		pools[classOf(len(f.bytes))].Put(f)
	}
}

var errTooLarge = unseenClient{&kafka.Problem{
	What: fmt.Sprintf("a connection was closed, since a frame was above the limit of %d MiB", wire.LargestFrame>>20),
}}

func readFrame(in *bufio.Reader) (*frame, error) {
	start, err := in.Peek(wire.SizeField)
	if err != nil {
		return nil, err
	}
	claimed := binary.BigEndian.Uint32(start)
	if claimed > wire.LargestFrame {
		return nil, errTooLarge
	}
	// Memory grows with the bytes that come, and not with the size that they claim.
	const atOnce, growth = 2 << 20, 8
	size := wire.SizeField + int(claimed)
	f := newFrame(min(size, atOnce))
	for filled := 0; ; {
		if _, err := io.ReadFull(in, f.bytes[filled:]); err != nil {
			f.release()
			return nil, err
		}
		if len(f.bytes) == size {
			return f, nil
		}
		larger := newFrame(min(size, growth*len(f.bytes)))
		filled = copy(larger.bytes, f.bytes)
		f.release()
		f = larger
	}
}
