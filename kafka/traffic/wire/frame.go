package wire

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
)

const (
	// SizeField is the bytes at the start of a frame, which give the size of the rest.
	SizeField = 4
	// LargestFrame is Apache Kafka's default limit. What claims to be larger is not its protocol.
	LargestFrame = 100 << 20
	// RequestStart is the bytes that BeginsRequest looks at, and the least that a request has.
	RequestStart = SizeField + 10
)

// Header is the start of a request.
type Header struct {
	API         kmsg.Key
	Version     int16
	Correlation int32
	ClientID    string
	// Body points into the frame.
	Body []byte
}

// BeginsRequest reports whether the first RequestStart bytes of a frame could be those of a request, also of a Kafka that is newer than we know.
func BeginsRequest(start []byte) bool {
	const mostKeys, mostVersions = 1024, 256
	r := kbin.Reader{Src: start}
	size, key, version, _, idSize := r.Int32(), r.Int16(), r.Int16(), r.Int32(), r.Int16()
	return r.Ok() && key >= 0 && key < mostKeys && version >= 0 && version < mostVersions && idSize >= -1 && size >= RequestStart-SizeField+int32(max(0, idSize))
}

// ReadHeader reports false for bytes that are not one whole request.
func ReadHeader(frame []byte) (h Header, ok bool) {
	r := kbin.Reader{Src: frame}
	size := r.Int32()
	h = Header{API: kmsg.Key(r.Int16()), Version: r.Int16(), Correlation: r.Int32()}
	if id := r.NullableString(); id != nil {
		h.ClientID = event.Text(*id)
	}
	if !BeginsRequest(frame) || int(size) != len(frame)-SizeField {
		return Header{}, false
	}
	if request := h.API.Request(); request != nil {
		request.SetVersion(h.Version)
		if request.IsFlexible() {
			kmsg.SkipTags(&r)
		}
	}
	h.Body = r.Src
	return h, r.Ok()
}

// Name is the request's, or else its number.
func (h Header) Name() string {
	if h.API.Request() == nil {
		return fmt.Sprint("API ", int16(h.API))
	}
	return h.API.Name()
}

// IsLogin reports whether the request is a step of SASL.
func (h Header) IsLogin() bool { return h.API == kmsg.SASLHandshake || h.API == kmsg.SASLAuthenticate }

// Readable reports whether the bodies of this request and of its reply may be read.
func (h Header) Readable() bool {
	request := h.API.Request()
	return !h.IsLogin() && request != nil && h.Version <= request.MaxVersion()
}

// Request decodes the body, and gives nil if it cannot or must not be read. The result points into the frame.
func (h Header) Request() kmsg.Request {
	if !h.Readable() {
		return nil
	}
	request := h.API.Request()
	request.SetVersion(h.Version)
	if request.ReadFrom(h.Body) != nil {
		return nil
	}
	return request
}

// NoReply reports whether the request is a Produce with acks=0. It reads no further than that field.
func (h Header) NoReply() bool {
	if h.API != kmsg.Produce {
		return false
	}
	const firstWithTransactionalID = 3
	r := kbin.Reader{Src: h.Body}
	if (&kmsg.ProduceRequest{Version: h.Version}).IsFlexible() {
		r.UnsafeCompactNullableString()
	} else if h.Version >= firstWithTransactionalID {
		r.UnsafeNullableString()
	}
	return r.Int16() == 0 && r.Ok()
}

// DecodeReply reads a frame into reply, whose version must be set. It returns the frame up to its body.
func DecodeReply(frame []byte, reply kmsg.Response) (head []byte, err error) {
	r := kbin.Reader{Src: frame[SizeField:]}
	r.Int32() // The correlation id.
	if hasHeaderTags(reply) {
		kmsg.SkipTags(&r)
	}
	if err := r.Complete(); err != nil {
		return nil, err
	}
	return frame[:len(frame)-len(r.Src)], reply.ReadFrom(r.Src)
}

// Reframe makes a frame of another's head and a new body.
func Reframe(head []byte, body interface{ AppendTo([]byte) []byte }) []byte {
	frame := body.AppendTo(slices.Clone(head))
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-SizeField))
	return frame
}

// ReplyFrame makes the frame that answers a request.
func ReplyFrame(h Header, reply kmsg.Response) []byte {
	head := kbin.AppendInt32(make([]byte, SizeField), h.Correlation)
	if hasHeaderTags(reply) {
		const noTags = 0
		head = append(head, noTags)
	}
	return Reframe(head, reply)
}

// ApiVersions never has them, since a client must read it before it knows the broker's versions.
func hasHeaderTags(reply kmsg.Response) bool {
	return reply.IsFlexible() && reply.Key() != kmsg.ApiVersions.Int16()
}
