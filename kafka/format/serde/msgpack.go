package serde

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// packReader goes token by token. Decoding a whole value would lose the order of keys, and has no limit on nesting.
type packReader struct {
	*jsonWriter
	data    []byte
	left    *bytes.Reader
	decoder *msgpack.Decoder
}

func (w *jsonWriter) messagePack(data []byte) error {
	left := bytes.NewReader(data)
	err := packReader{w, data, left, msgpack.NewDecoder(left)}.value()
	return cmp.Or(err, nothingFollows(left.Len()))
}

func (r packReader) value() error {
	code, err := r.decoder.PeekCode()
	switch {
	case err != nil:
		return err
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return r.container(true, r.decoder.DecodeMapLen)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		return r.container(false, r.decoder.DecodeArrayLen)
	case msgpcode.IsString(code):
		return r.bytes(r.text)
	case msgpcode.IsBin(code):
		return r.bytes(r.binary)
	case msgpcode.IsExt(code):
		return r.extension()
	}
	scalar, err := r.decoder.DecodeInterface()
	switch scalar := scalar.(type) {
	case nil:
		r.raw("null")
	case float32:
		r.float(float64(scalar), 32)
	case float64:
		r.float(scalar, 64)
	default:
		r.out = fmt.Append(r.out, scalar)
	}
	return err
}

func (r packReader) container(isMap bool, length func() (int, error)) error {
	count, err := length()
	if err != nil {
		return err
	}
	return r.members(isMap, func(done int) bool { return done < count }, r.value)
}

func (r packReader) bytes(write func([]byte)) error {
	size, err := r.decoder.DecodeBytesLen()
	return cmp.Or(err, r.take(size, write))
}

// take allocates nothing for a size that the data only claims.
func (r packReader) take(size int, write func([]byte)) error {
	if size < 0 || size > r.left.Len() {
		return ErrCutOff
	}
	rest := r.data[len(r.data)-r.left.Len():]
	write(rest[:size])
	r.left.Reset(rest[size:])
	return nil
}

func (r packReader) extension() error {
	const timestamp = -1
	whole := r.data[len(r.data)-r.left.Len():]
	kind, size, err := r.decoder.DecodeExtHeader()
	if err != nil {
		return err
	}
	if kind == timestamp && size <= r.left.Len() {
		r.left.Reset(whole)
		at, err := r.decoder.DecodeTime()
		r.time(at)
		return err
	}
	return r.within(`{"ext":`+strconv.Itoa(int(kind))+`,"data":`, "}", func() error { return r.take(size, r.binary) })
}
