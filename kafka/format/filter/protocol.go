package filter

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The parent sends a child its expression as one frame, and then requests. A request is a frame of one or more inputs.
// The child writes one reply for each input.

// A frame is its length in four bytes, and then its bytes.
const lengthSize = 4

func writeFrame(out io.Writer, data []byte) error {
	if _, err := out.Write(binary.BigEndian.AppendUint32(nil, uint32(len(data)))); err != nil {
		return err
	}
	_, err := out.Write(data)
	return err
}

func readFrame(in io.Reader, reuse []byte) ([]byte, error) {
	var length [lengthSize]byte
	if _, err := io.ReadFull(in, length[:]); err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint32(length[:]))
	if size > memoryLimit {
		return nil, errTooLarge
	}
	frame := slices.Grow(reuse[:0], size)[:size]
	_, err := io.ReadFull(in, frame)
	return frame, err
}

func appendInput(out []byte, in *input) []byte {
	out = kbin.AppendCompactString(out, in.Topic)
	out = kbin.AppendInt32(out, in.Partition)
	out = kbin.AppendInt64(out, in.Offset)
	out = kbin.AppendInt64(out, in.Timestamp)
	out = kbin.AppendNullableBytes(out, in.Key)
	out = kbin.AppendBool(out, in.keyDecoded)
	out = kbin.AppendNullableBytes(out, in.Value)
	out = kbin.AppendBool(out, in.valueDecoded)
	out = kbin.AppendArrayLen(out, len(in.Headers))
	for _, header := range in.Headers {
		out = kbin.AppendCompactString(out, header.Key)
		out = kbin.AppendNullableBytes(out, header.Value)
	}
	return out
}

func readInput(r *kbin.Reader) (in input, err error) {
	in.Topic = r.CompactString()
	in.Partition = r.Int32()
	in.Offset = r.Int64()
	in.Timestamp = r.Int64()
	in.Key = r.NullableBytes()
	in.keyDecoded = r.Bool()
	in.Value = r.NullableBytes()
	in.valueDecoded = r.Bool()
	for range r.ArrayLen() {
		in.Headers = append(in.Headers, kmsg.Header{Key: r.CompactString(), Value: r.NullableBytes()})
	}
	return in, r.Complete()
}

// reply is what the expression gave for one input.
type reply struct {
	matched bool
	// value is the result, for a Rewriter.
	value   []byte
	failure error
}

// A reply is sent as one of these bytes. A frame follows replyFailed with the message, and replyValue with the value.
const (
	replyNoMatch = iota
	replyMatched
	replyFailed
	replyValue
)

func appendReply(out []byte, r reply) []byte {
	switch {
	case r.failure != nil:
		return kbin.AppendBytes(append(out, replyFailed), []byte(r.failure.Error()))
	case r.value != nil:
		return kbin.AppendBytes(append(out, replyValue), r.value)
	case r.matched:
		return append(out, replyMatched)
	}
	return append(out, replyNoMatch)
}

func readReply(in *bufio.Reader) (reply, error) {
	kind, err := in.ReadByte()
	if err != nil || kind != replyFailed && kind != replyValue {
		return reply{matched: kind == replyMatched}, err
	}
	frame, err := readFrame(in, nil)
	if kind == replyValue {
		return reply{value: frame}, err
	}
	return reply{failure: errors.New(string(frame))}, err
}
