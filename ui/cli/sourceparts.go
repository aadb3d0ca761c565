package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"batchscope/kafka/format/jsonl"
	"batchscope/kafka/producer"
	"batchscope/state/storage"
)

// eachPart makes a message of each part that split cuts. line is where the latest part, or the one that failed, begins.
func eachPart(in io.Reader, split bufio.SplitFunc, line *int64, convert func(part []byte) (*producer.Message, error)) messages {
	return func(yield func(*producer.Message, error) bool) {
		parts := bufio.NewScanner(in)
		parts.Buffer(make([]byte, 64<<10), storage.LargestInput+len("\r\n"))
		parts.Split(split)
		var err error
		for parts.Scan() {
			var m *producer.Message
			// After a failed read the scanner still hands over what it has of a part.
			if err = parts.Err(); err == nil {
				m, err = convert(parts.Bytes())
			}
			if err != nil {
				break
			}
			m.Number = *line
			if !yield(m, nil) {
				return
			}
		}
		if err == nil {
			err = parts.Err()
		}
		if errors.Is(err, bufio.ErrTooLong) {
			err = storage.ErrTooLarge
		}
		if err != nil {
			yield(nil, fmt.Errorf("line %d: %w", *line, err))
		}
	}
}

// splitLines is bufio.ScanLines, but searches each byte once. That searches a line from its start again after each read.
func splitLines(line *int64) bufio.SplitFunc {
	searched, done := 0, int64(0)
	return func(data []byte, atEOF bool) (int, []byte, error) {
		*line = done + 1
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched, done = 0, done+1
		return bufio.ScanLines(data, atEOF)
	}
}

// withOwnBytes copies what a source only lends, since the producer needs a record's bytes until its receipt. Many share one allocation.
func withOwnBytes(all messages) messages {
	var block []byte
	own := func(lent []byte) []byte {
		if len(lent) == 0 || len(lent) > jsonl.LongestLent {
			return lent
		}
		if len(lent) > len(block) {
			block = make([]byte, 2*jsonl.LongestLent)
		}
		size := copy(block, lent)
		kept := block[:size:size]
		block = block[size:]
		return kept
	}
	return func(yield func(*producer.Message, error) bool) {
		for m, err := range all {
			if err == nil {
				m.Key, m.Value = own(m.Key), own(m.Value)
			}
			if !yield(m, err) {
				return
			}
		}
	}
}

// unmarkedReader gives UTF-8 with no byte-order mark. Only input that may begin with a mark goes through
// the library's reader, which copies it twice in small pieces.
type unmarkedReader struct {
	in     io.Reader
	chosen bool
}

func (r *unmarkedReader) Read(into []byte) (int, error) {
	if !r.chosen {
		buffered := bufio.NewReader(r.in)
		first, err := buffered.Peek(1)
		if err != nil {
			return 0, err
		}
		r.in, r.chosen = buffered, true
		if first[0] >= "\ufeff"[0] {
			r.in = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
		}
	}
	return r.in.Read(into)
}
